from dataclasses import replace
from datetime import timedelta

import pytest
from sqlalchemy import false, select

from tests.support.long_threads import SHAPES, mails_of
from tests.support.maildir import deliver
from tests.support.mails import DATE, OWNER, raw_mail
from tests.support.sorting import ME, store
from triage.approvals import superseding
from triage.approvals.corrections import correct
from triage.classify.signals import is_automated
from triage.db import arrivals, follow_ups, history, mails, retention, tables
from triage.db.database import temporary_database
from triage.domain import Decision, Label
from triage.mail.arrival import arrival
from triage.mail.parse import parse
from triage.worker.tasks import TASKS


def triage(connection, folder, raw, date):
    """Every query that storing and superseding make for a new mail. Alerts stay open."""
    message = parse(raw)
    new = arrival(message, raw, date, outgoing=bool(folder))
    new = replace(new, triaged=not folder, automated=is_automated(message))
    mail = mails.get(connection, arrivals.insert(connection, "work", ME, new).id)
    follow_ups.in_thread(connection, mail.thread_id)
    if not folder:
        history.past(connection, mail)
        superseding.floor(connection, mail)
        label = Label.NOTIFY if new.automated else Label.RESPOND
        mails.decide(connection, mail.id, Decision(label=label, reason="", decided_by="signal"), date)
        mails.stored_after(connection, mail.thread_id, mails.last_seq(connection, mail.thread_id))
        for other in [] if new.automated else mails.open_in_thread(connection, mail):
            superseding.park(connection, other.id)
            superseding.bring_back(connection, other, date)
    return mail


@pytest.mark.parametrize(
    ("shape", "options"),
    [*((shape, {}) for shape in SHAPES if shape != "notices"), ("answered", {"references": False, "people": 1})],
)
def test_sqlite_takes_as_many_steps_for_a_mail_late_in_a_thread_as_for_an_early_one(shape, options, monkeypatch):
    for name in ("_JUDGED_OF_LIST", "_JUDGED_OF_SENDER"):  # a sender's history levels off only after 500 mails
        monkeypatch.setattr(history, name, select(tables.mails.c.decision).where(false()))
    steps, costs, threads = [], [], set()
    with temporary_database() as connection:
        connection.connection.set_progress_handler(lambda: steps.append(1), 10)
        for mail in mails_of(shape, 192, DATE, **options):
            threads.add(triage(connection, *mail).thread_id)
            costs.append(len(steps))
    early, late = costs[83] - costs[71], costs[191] - costs[179]
    assert len(threads) <= 2
    assert 0 < late <= 1.1 * early


def test_an_answer_reaches_mail_of_a_thread_that_was_merged_into_its_own(db):
    asked = [store(db, raw_mail(subject=name, message_id=f"<{name}@example.com>")) for name in "ab"]
    both = {"References": "<a@example.com> <b@example.com>"}
    store(db, raw_mail(sender="bob@example.com", headers=both, date=DATE + timedelta(hours=1)))
    store(
        db, raw_mail(sender=OWNER, to="ada@example.com", in_reply_to="<a@example.com>", date=DATE + timedelta(hours=2))
    )
    with db.read() as connection:
        assert [mails.get(connection, mail.id).answered for mail in asked] == [True, True]


def test_in_a_group_mail_that_is_read_after_its_answer_is_answered_though_a_later_reply_went_to_someone_else(office):
    office.start()
    for folder, raw, date in mails_of("answered", 8, office.clock()):
        deliver(office.home / "Mail" / folder, raw, received=date)
    office.work(seconds=10)
    with office.db.read() as connection:
        questions = tables.mails.c.sender.startswith("person")
        rows = connection.execute(select(tables.mails).where(questions).order_by(tables.mails.c.date)).all()
    assert [row.decided_by == "answered" for row in rows] == [True, True, False]


def test_a_card_that_newer_mail_replaces_leaves_no_job_and_no_checkpoint(offices, monkeypatch):
    offices.start()
    advanced, advance = [], TASKS["advance"]
    monkeypatch.setitem(TASKS, "advance", lambda services, job: (advanced.append(job), advance(services, job)))
    for _, raw, date in mails_of("questions", 3, offices.clock()):
        deliver(offices.home / "Mail", raw, received=date)
    offices.work(seconds=10)
    with offices.db.read() as connection:
        assert connection.scalars(retention.every_run()).all() == [offices.card.mail_id]
    assert len(advanced) == 3


def test_a_second_answer_from_elsewhere_retires_the_card_of_a_reopened_mail(offices):
    mail = offices.start().receive(body="FYI, it went out.")
    offices.reply_elsewhere(mail)
    offices.work()
    correct(offices.approvals, mail.id, Label.RESPOND)
    offices.work()
    assert offices.card.mail_id == mail.id
    offices.reply_elsewhere(mail, "One more thing.")
    offices.work()
    assert offices.cards == []


def test_a_waiting_draft_is_replaced_however_many_open_mails_came_after_it(office):
    first = office.start().receive()
    reply = {"subject": "Re: The budget", "in_reply_to": first.message.message_id}
    for number in range(15):  # as if the model were down when each was to be drafted
        office.clock.advance(seconds=1)
        mail = store(office.db, raw_mail(sender=f"p{number}@example.com", date=office.clock(), **reply))
        with office.db.write() as connection:
            mails.decide(connection, mail.id, first.decision, office.clock())
            mails.set_open(connection, mail, True)
    last = office.receive(**reply)
    assert office.card.mail_id == last.id
