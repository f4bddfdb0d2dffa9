"""Real Apprise, against servers on loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from sqlalchemy import event

from tests.support.drip import dripping
from tests.support.maildir import deliver, make_maildir
from tests.support.office import model_that
from triage.approvals import lifecycle
from triage.db import credentials, key_values
from triage.domain import Postponed
from triage.worker import notifications


class Hook(BaseHTTPRequestHandler):
    def do_POST(self):
        posted = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.server.status == 200:
            self.server.received.append(posted | {"path": self.path})
        self.send_response(self.server.status)
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def hook():
    with ThreadingHTTPServer(("127.0.0.1", 0), Hook) as server:
        server.received, server.status, server.url = [], 200, f"json://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def tick(office, **wait):
    office.work(**wait)
    for _ in range(2):  # as two workers would
        notifications.tick(office.services)
    office.work()


def titles(hook):
    return [each["title"] for each in hook.received]


def test_a_new_card_is_announced_once_with_a_link_and_nothing_of_the_mail(offices, hook):
    offices.start(notify={"urls": [hook.url]}).receive()
    with offices.db.write() as connection:
        credentials.record_inbox_url(connection, offices.services.settings.web, 9001)
        mark = key_values.own_mark(connection)
    tick(offices)
    tick(offices, hours=1)
    assert titles(hook) == ["[Triage] 1 question"]
    assert hook.received[0]["message"].split() == ["Question", f"http://127.0.0.1:9001/cards/{offices.card.id}", mark]


def test_without_urls_a_tick_does_not_touch_the_database(office):
    office.start().receive()
    statements = []
    event.listen(office.db.engine, "before_execute", lambda *arguments: statements.append(arguments))
    notifications.tick(office.services)
    assert statements == []


def test_cards_that_follow_closely_share_a_notification_and_settled_ones_are_left_out(office, hook):
    office.start(notify={"urls": [hook.url]})
    for number in range(9):
        office.receive(subject=f"Matter {number}")
        tick(office)
    office.verdict("ignore", card=office.cards[-1])
    tick(office, minutes=5)
    assert titles(hook) == ["[Triage] 1 question", "[Triage] 7 questions"]
    assert "And 2 more" in hook.received[1]["message"]


def test_quiet_hours_are_in_the_owners_zone_and_hold_notifications_until_they_end(office, hook):
    office.start(notify={"urls": [hook.url], "quiet_hours": "16:00-07:00"}, account={"timezone": "Asia/Tokyo"})
    office.receive()  # at 17:00 in Tokyo
    tick(office)
    tick(office, hours=13)
    assert titles(hook) == []
    tick(office, hours=1)
    assert len(titles(hook)) == 1


def test_a_card_that_wakes_is_announced_again(office, hook):
    office.start(notify={"urls": [hook.url]}).receive()
    tick(office)
    office.approvals.snooze(office.card.id, office.clock().replace(hour=12))
    tick(office, hours=3)
    assert len(titles(hook)) == 1
    tick(office, hours=1)
    assert len(titles(hook)) == 2


def test_details_stay_text_and_trouble_comes_first(offices, hook):
    offices.start(notify={"urls": [hook.url], "details": True})
    offices.receive(subject="<b>Pay</b> @everyone [here](https://pay.example) \u202enow?")
    with offices.db.write() as connection:
        lifecycle.alert(connection, "work", "test", "The password was refused.", offices.clock())
    tick(offices)
    assert titles(hook) == ["[Triage] 1 problem, 1 question"]
    lines = hook.received[0]["message"].splitlines()
    assert lines[0] == "Problem · The password was refused."
    assert lines[3] == "Question · Ada Brook: ‹b›Pay‹/b› ＠everyone ［here］(https: //pay.example) now?"


def test_a_failed_delivery_waits_as_one_job_and_shows_no_secret(office, hook, caplog):
    hook.status = 500
    office.start(notify={"urls": [f"{hook.url}/s3cret"]}).receive()
    for _ in range(3):
        tick(office, seconds=5)
    [job] = office.stuck
    assert "URL 1 in [notify] (JSON)" in job.problem
    assert "s3cret" not in job.problem + caplog.text
    hook.status = 200
    tick(office, minutes=10)
    assert (len(titles(hook)), office.stuck) == (1, [])


def test_one_broken_url_is_reported_through_the_others_without_repeats(office, hook):
    office.start(notify={"urls": ["nonsense://s3cret", hook.url]}).receive()
    for _ in range(4):
        tick(office, minutes=10)
    assert titles(hook) == ["[Triage] 1 question", "[Triage] 1 problem"]
    assert office.cards[0].proposal.text.endswith("URL 1 in [notify] is not one that Apprise knows.")


def test_an_account_has_its_own_urls_from_a_file_as_windows_saves_it(office, hook):
    make_maildir(office.home / "Home", ".Sent")
    (office.home / "urls").write_bytes(f"\ufeff# phone\r\n{hook.url}/a\r\n\r\n{hook.url}/b\r\n".encode())
    (office.home / "urls").chmod(0o600)
    home = {"address": "mia@example.net", "mail": {"kind": "maildir", "path": "Home"}}
    notify = {"urls": [hook.url], "accounts": {"home": {"urls_file": "urls"}, "work": {}}}
    office.start(accounts={"home": home}, notify=notify).receive()
    office.receive(folder="../Home", to=home["address"])
    tick(office)
    assert [each["path"] for each in hook.received] == ["/a", "/b"]
    assert set(titles(hook)) == {"[Triage] 1 question (home)"}


def test_a_missing_variable_postpones_and_is_named(office, hook, monkeypatch):
    office.start(notify={"urls_env": "NOTIFY_URLS"}).receive()
    tick(office)
    assert "NOTIFY_URLS is not set" in office.stuck[0].problem
    monkeypatch.setenv("NOTIFY_URLS", hook.url)
    tick(office, minutes=1)
    assert len(titles(hook)) == 1


def test_every_service_gets_the_text_with_the_mark(office, hook):
    by_mail = f"mailto://127.0.0.1:{office.smtp.port}?from=triage@example.org&to=me@example.org"
    settings = office.start(notify={"urls": [by_mail, hook.url]}).services.settings
    notifications.send(settings, "work", "Today", "Plain words")
    with office.db.write() as connection:
        mark = key_values.own_mark(connection)
    [mail] = office.sent
    assert mail["Subject"] == "[Triage] Today"
    assert mail.get_body(["plain"]).get_content().split() == ["Plain", "words", mark]
    assert hook.received[0]["message"].split() == ["Plain", "words", mark]


def test_a_notification_that_comes_back_by_mail_makes_no_card(office):
    by_mail = f"mailto://127.0.0.1:{office.smtp.port}?from=triage@example.net&to=me@example.org"
    office.start(notify={"urls": [by_mail]}).receive()
    tick(office)
    deliver(office.home / "Mail", office.smtp.received[0].content, received=office.clock())
    tick(office, hours=1)
    assert office.approvals.mail(office.sent[0]["Message-ID"]).decision.label == "ignore"
    assert len(office.cards) == len(office.sent) == 1


def test_send_raises_when_no_service_takes_it(office, hook):
    hook.status = 403
    settings = office.start(notify={"urls": [hook.url]}).services.settings
    with pytest.raises(Postponed, match="refused it"):
        notifications.send(settings, "work", "Today", "Words")


def test_a_dripping_service_is_hung_up_on(office, monkeypatch):
    monkeypatch.setattr(notifications, "TIMEOUT_SECONDS", 1)
    with dripping() as server:
        settings = office.start(notify={"urls": [f"json://127.0.0.1:{server.port}"]}).services.settings
        with pytest.raises(Postponed, match="could not be reached"):
            notifications.send(settings, next(iter(settings.accounts)), "Title", "Body")
        assert server.hung_up.wait(30)


def test_a_kind_of_action_from_outside_the_package_is_announced_by_its_noun(office, hook, made_up_action, tmp_path):
    turn = [("add_task", {"task": "Send figures", "file": str(tmp_path / "todo")})]
    office.start(model_that(turn), notify={"urls": [hook.url]}).receive()
    tick(office)
    assert titles(hook) == ["[Triage] 1 task to approve"]
