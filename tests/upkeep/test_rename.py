import pytest
from sqlalchemy import select

from tests.support.maildir import make_maildir
from tests.support.upkeep import card_of, draft, found, triage
from triage.approvals import lifecycle
from triage.approvals.service import Approvals
from triage.db import credentials, jobs, secrets, workers
from triage.db.tables import metadata
from triage.domain import TriageError
from triage.reports.status import status_of
from triage.settings import load_settings
from triage.upkeep.accounts import remove, rename
from triage.worker import ticks
from triage.worker.services import open_services


def call_it(office, old, new):
    """As the owner would, in an editor."""
    file = office.home / "triage.toml"
    file.write_text(file.read_text().replace(f"[accounts.{old}", f"[accounts.{new}"))
    return load_settings(office.home)


def restart(office):
    """On the config as it is now."""
    office.services = office._running.enter_context(open_services(load_settings(office.home), office.clock))
    office.approvals = Approvals(office.db, office.services.settings, office.clock)
    ticks.resume(office.services)
    ticks.report_unconfigured(office.services, alert=True)
    office.work(seconds=11)


def with_work_waiting(office):
    """An accepted reply, and a question that is not answered yet."""
    reply = draft(office.start(undo_seconds=10), body="Could you send me the walrus figures?")
    asked = office.receive(sender="bob@example.com", subject="Lunch", body="Could you tell me where we eat?")
    office.memory.add("background", "I run the Lisbon office.")
    office.approvals.accept(reply.id)
    with office.db.write() as connection:
        secrets.put(connection, office.home, "work", "google", "old grant")
        credentials.issue(connection, credentials.Kind.TOKEN, office.clock(), name="phone", accounts=["work"])
        lifecycle.alert(connection, "work", "model", "The model is away.", office.clock())
        jobs.add(connection, "work", "history", office.clock())
    return asked


@pytest.mark.parametrize("order", ["command first", "config first", "daemon first"])
def test_a_renamed_account_keeps_everything_and_sends_once(offices, order):
    asked = with_work_waiting(offices)
    if order != "command first":
        call_it(offices, "work", "desk")
    if order == "daemon first":
        restart(offices)
        assert offices.sent == []
        offices.verdict("ignore", card=next(card for card in offices.cards if not card.mail_id))
    rename(load_settings(offices.home), "work", "desk")

    with offices.db.read() as connection:
        rows = [connection.execute(select(table)).all() for table in metadata.sorted_tables if table.name != "notes"]
        assert not [word for word in ("'work'", " work'", "alert work") if word in str(rows)]
        assert secrets.get(connection, offices.home, "desk", "google") == "old grant"
        assert [token.accounts for token in credentials.current(connection, offices.clock())] == [["desk"]]
    restart(offices)
    assert len(offices.sent) == 1
    assert "Lisbon" in str(offices.services.memory.account("desk").history())
    assert len(found(offices, "walrus", "desk")) >= 1
    with offices.db.write() as connection:
        lifecycle.clear_alert(connection, "desk", "model", offices.clock())
    assert offices.card.mail_id == asked.id
    offices.verdict("feedback", "At the harbour.")
    offices.verdict("accept")
    assert [mail["To"] for mail in offices.sent][1:] == ["bob@example.com"]
    assert (offices.cards, offices.stuck, status_of(offices.approvals).unconfigured) == ([], [], {})


def test_a_sign_in_and_a_token_made_under_the_new_name_are_kept(office):
    with_work_waiting(office)
    settings = call_it(office, "work", "desk")
    with office.db.write() as connection:
        secrets.put(connection, office.home, "desk", "google", "new grant")
        credentials.issue(connection, credentials.Kind.TOKEN, office.clock(), name="laptop", accounts=["desk"])
    rename(settings, "work", "desk")
    with office.db.read() as connection:
        assert secrets.get(connection, office.home, "desk", "google") == "new grant"
        assert [token.accounts for token in credentials.current(connection, office.clock())] == [["desk"]] * 2


@pytest.mark.parametrize("work", ["verdict", "preference"])
def test_it_refuses_once_the_owner_has_worked_under_the_new_name_and_its_advice_works(office, work):
    with_work_waiting(office)
    settings = call_it(office, "work", "desk")
    restart(office)
    if work == "verdict":
        office.verdict("feedback", "Soon.", card=next(card for card in office.cards if card.mail_id))
    else:
        office.services.memory.account("desk").add("background", "I have moved to Porto.")
    with pytest.raises(TriageError, match="cannot be merged"):
        rename(settings, "work", "desk")
    remove(call_it(office, "desk", "work"), "desk")
    rename(load_settings(office.home), "work", "desk")
    restart(office)
    assert len(office.sent) == 1


def test_a_stored_account_that_the_config_lacks_is_reported_with_what_waits_in_it(office, caplog, monkeypatch):
    with_work_waiting(office)
    call_it(office, "work", "desk")
    restart(office)
    [alert] = [card for card in office.cards if not card.mail_id]
    monkeypatch.setenv("TRIAGE_HOME", str(office.home))
    for text in (alert.proposal.text, triage("status").stdout):
        assert "Cards waiting in it: 1. Verdicts not carried out: 1." in text
        assert "`triage rename work NEW`" in text
    assert [record.account for record in caplog.records if "not configured" in record.message] == ["work"]
    office.verdict("ignore", card=alert)
    restart(office)
    assert all(card.mail_id for card in office.cards)


def test_the_config_keeps_its_order_its_comments_and_its_references(office, monkeypatch):
    make_maildir(office.home / "Other")
    other = {"home": {"address": "me@example.org", "mail": {"kind": "maildir", "path": "Other"}}}
    office.start(accounts=other)
    mail = office.receive()
    card = card_of(office, mail)
    file = office.home / "triage.toml"
    text = file.read_text().replace("[accounts.work]\n", "[accounts.work]\n# The day job.\n")
    text = text.replace("[accounts.work.send]", "[web]\nport = 0\n\n[accounts.work.send]")
    text += '\n[notify.accounts.work]\nurls = ["json://127.0.0.1:1"]\n'
    file.write_text(f'{text}\n[tools.notes]\ncommand = ["true"]\nallow = ["find"]\naccounts = ["work", "home"]\n')
    monkeypatch.setenv("TRIAGE_HOME", str(office.home))
    done = triage("rename", "work", "desk")
    assert (done.returncode, done.stderr) == (0, "Renamed work to desk.\n")
    settings = load_settings(office.home)
    assert list(settings.accounts) == list(settings.tools["notes"].accounts) == ["desk", "home"]
    assert list(settings.notify.accounts) == ["desk"]
    assert "[accounts.desk]\n# The day job.\n" in file.read_text()
    assert Approvals(office.db, settings).card(card.id).account == "desk"


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [("nobody", "desk", "no account named"), ("work", "work", "already has"), ("work", "my desk", "cannot name")],
)
def test_a_wrong_name_changes_nothing(office, old, new, said):
    office.start().receive()
    with pytest.raises(TriageError, match=said):
        rename(office.services.settings, old, new)
    assert (list(load_settings(office.home).accounts), office.card.account) == (["work"], "work")


def test_it_refuses_while_a_worker_runs(office):
    with office.start().db.write() as connection:
        workers.beat(connection, "one")
    with pytest.raises(TriageError, match="stop it first"):
        rename(office.services.settings, "work", "desk")
