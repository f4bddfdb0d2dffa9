import shutil
from datetime import timedelta

import pytest
from sqlalchemy import func, select

from tests.support.maildir import deliver, make_maildir
from tests.support.mails import raw_mail
from triage.db import accounts, jobs, tables
from triage.domain import Label, NotFound, TriageError


def count(office, table):
    with office.db.read() as connection:
        return connection.scalar(select(func.count()).select_from(table))


def test_of_what_was_there_only_recent_unanswered_mail_gets_a_card(offices):
    def ago(days):
        return offices.clock() - timedelta(days=days)

    ancient = offices.deliver(subject="Ancient", date=ago(500))
    old = offices.deliver(subject="Old", date=ago(10))
    answered = offices.deliver(subject="Answered", date=ago(2))
    offices.deliver(".Sent", sender="me@example.org", to="ada@example.com", subject="Re: Answered", date=ago(1))
    recent = offices.deliver(subject="Recent", date=ago(1))
    offices.deliver(".Junk", subject="Spam", date=ago(1))
    offices.start()
    assert offices.card.mail_id == offices.approvals.mail(recent).id
    assert offices.approvals.mail(old).decision is None
    assert offices.approvals.mail(answered).decision.decided_by == "answered"
    with pytest.raises(NotFound):
        offices.approvals.mail(ancient)


def test_mail_that_arrives_during_downtime_is_triaged_however_long_it_lasted(office):
    office.start().deliver()
    office.clock.advance(days=30)
    assert office.start().card.proposal.kind == "question"


def test_a_second_copy_of_a_mail_is_not_triaged_again(offices):
    raw = raw_mail(date=offices.clock())
    offices.start()
    for _ in range(2):
        deliver(offices.home / "Mail", raw)
        offices.work()
    assert count(offices, tables.mails) == count(offices, tables.cards) == 1


@pytest.mark.parametrize("message_id", [None, "<same@example.com>"])
def test_mails_without_an_id_of_their_own_each_get_a_card(offices, message_id):
    offices.start()
    for name in ("ada", "bob"):
        offices.deliver(sender=f"{name}@example.com", subject=f"From {name}", message_id=message_id)
    offices.work()
    assert len(offices.cards) == 2
    with pytest.raises(TriageError, match="several mails" if message_id else "no mail"):
        offices.approvals.mail("same@example.com")


def test_a_failure_while_storing_loses_nothing(offices, monkeypatch):
    offices.start().deliver()
    with monkeypatch.context() as broken:
        broken.setattr(jobs, "advance", lambda *_: 1 / 0)
        offices.work()
    assert count(offices, tables.mails) == 0
    offices.work(seconds=5)
    assert len(offices.cards) == 1


def test_odd_mail_does_not_hold_up_the_rest(offices):
    offices.start()
    latin = b"From: ada@example.com\r\nTo: me@example.org\r\n"
    latin += b"Subject: caf\xe9 \x00\r\n\r\nCould you come to the caf\xe9?\r\n"
    for raw in (latin, b"\xff\xfe\x00garbage", raw_mail(cc=[f"p{n}@example.com" for n in range(5000)])):
        deliver(offices.home / "Mail", raw)
    assert offices.receive(sender="bob@example.com").decision.label == Label.RESPOND
    assert len(offices.cards) == 4
    assert any("limit" in getattr(card.proposal, "text", "") for card in offices.cards)


def test_an_account_that_fails_pauses_alone_tells_the_owner_and_resumes(offices):
    other = make_maildir(offices.home / "Other")
    offices.start(accounts={"home": {"address": "mia@home.test", "mail": {"kind": "maildir", "path": "Other"}}})
    shutil.move(other, offices.home / "Away")
    deliver(offices.home / "Away", raw_mail(to="mia@home.test"))
    offices.receive()
    for _ in range(3):
        offices.work(minutes=11)
    alert, question = offices.cards
    assert "home is paused" in alert.proposal.text and question.account == "work"

    shutil.move(offices.home / "Away", other)
    offices.work(minutes=11)
    assert sorted((card.account, card.proposal.kind) for card in offices.cards) == [
        ("home", "question"),
        ("work", "question"),
    ]
    with offices.db.read() as connection:
        assert accounts.get(connection, "home").problem is None


def test_a_reply_without_references_joins_the_thread_of_its_subject_and_correspondent(offices):
    first = offices.start().receive(subject="会議の件")
    assert offices.receive(subject="RE: 会議の件", body="もう一点").thread_id == first.thread_id
    assert offices.receive(subject="Re: 会議の件", sender="bob@example.com").thread_id != first.thread_id
    assert offices.receive(subject="会議の件", body="別件です").thread_id != first.thread_id


def test_the_owner_is_not_mistaken_for_a_sender_whose_address_ends_the_same(office):
    assert office.start().receive(sender="jaime@example.org").decision.label == Label.RESPOND
    assert office.receive(sender="me@example.org", subject="Note").decision.label != Label.RESPOND


def test_an_automatic_answer_in_sent_does_not_count_as_the_owners(office):
    mail = office.start().receive()
    away = {"sender": "me@example.org", "to": "ada@example.com", "headers": {"Auto-Submitted": "auto-replied"}}
    office.deliver(".Sent", subject="Re: The budget", in_reply_to=mail.message.message_id, **away)
    office.work()
    assert not office.approvals.mail(mail.id).answered
    office.verdict("feedback", "Yes.")
    office.verdict("accept")
    assert len(office.sent) == 1


def test_peoples_mail_and_alerts_are_triaged_before_bulk_mail_that_came_first(office):
    bulk = {"List-Unsubscribe": "<https://example.net/leave>"}
    listed = {"List-Id": "<dev.example.net>", "List-Post": "<mailto:dev@example.net>"}
    office.start()
    later = [
        office.deliver(sender="shop@example.net", subject="Lamps", body="Lamps and chairs.", headers=bulk),
        office.deliver(sender="no-reply@example.net", subject="Your weekly digest", body="Ten stories."),
        office.deliver(subject="Tabs or spaces", to="dev@example.net", headers=listed),
        office.deliver(subject="Away", headers={"Auto-Submitted": "auto-replied"}),
    ]
    first = [
        office.deliver(),
        office.deliver(subject="Your patch", to="dev@example.net", cc="me@example.org", headers=listed),
        office.deliver(sender="alerts@status.test", subject="Outage in Lisbon", body="It is down.", headers=bulk),
        office.deliver(sender="no-reply@bank.test", subject="Security alert", body="A new sign-in."),
        office.deliver(sender="cron@host.test", subject="backup.sh", body="exit 3"),
        office.deliver(sender="mailer-daemon@example.org", subject="Undeliverable: Plan", body="550"),
    ]
    office.services.sync("work").catch_up()
    queued = select(tables.mails.c.message_id).join(tables.jobs, tables.jobs.c.subject == tables.mails.c.id)
    with office.db.read() as connection:
        assert connection.scalars(queued.order_by(tables.jobs.c.rank, tables.jobs.c.id)).all() == first + later


@pytest.mark.parametrize(("reply_to", "cc"), [(1001, 0), (995, 8)])
def test_a_reply_to_that_is_too_long_to_send_to_is_refused_on_reading(office, reply_to, cc):
    first = office.start().receive()
    many = ", ".join(f"p{number}@example.com" for number in range(reply_to))
    copied = [f"c{number}@example.com" for number in range(cc)] or None
    raw = raw_mail(date=office.clock() + timedelta(seconds=1), cc=copied, in_reply_to=first.message.message_id)
    deliver(office.home / "Mail", f"Reply-To: {many}\r\n".encode() + raw)
    office.work(seconds=2)
    [notice] = [card for card in office.cards if card.mail_id != first.id]
    assert "Reply-To" in notice.proposal.text and "limit of 1,000" in notice.proposal.text
    office.verdict("feedback", "Yes, on Thursday.", card=notice)
    office.verdict("accept")
    assert "ada@example.com" in office.sent[0]["To"]


def test_aliases_are_fetched_again_when_mail_comes_and_never_by_an_idle_poll(office, monkeypatch):
    office.start()
    calls = []
    mailbox = office.services.accounts["work"].mailbox
    monkeypatch.setattr(mailbox, "aliases", lambda: calls.append(office.clock()) or ["sales@example.org"])
    office.work(days=2)
    assert calls == []
    office.receive(to="sales@example.org")
    office.receive(subject="Another")
    assert len(calls) == 1
    with office.db.read() as connection:
        assert accounts.owner(connection, "work", office.services.settings.accounts["work"].owner).has(
            "sales@example.org"
        )
    office.clock.now -= timedelta(days=1)
    office.receive(subject="After the clock stepped back")
    assert len(calls) == 2
