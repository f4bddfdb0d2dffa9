"""A clock that steps back, or runs years ahead for a while."""

from datetime import timedelta

import pytest

from tests.support.upkeep import count, draft
from triage.db import accounts, jobs, key_values, workers
from triage.domain import system_clock
from triage.worker import ticks
from triage.worker.tasks import TASKS

ALERT = {"sender": "Parcels <no-reply@parcels.example>", "subject": "Security alert: new sign-in to your account"}


def run(office, **later):
    """What a daemon does on one day."""
    office.work(**later)
    ticks.routine(office.services)
    office.work()


@pytest.mark.parametrize("back", [timedelta(seconds=30), timedelta(hours=1), timedelta(days=1095)])
def test_an_undo_window_neither_ends_early_nor_waits_for_the_clock_to_catch_up(offices, back):
    card = draft(offices.start(undo_seconds=10))
    offices.approvals.accept(card.id)
    offices.clock.now -= back
    run(offices)
    run(offices, seconds=9)
    assert offices.sent == []
    run(offices, seconds=2)
    assert len(offices.sent) == 1


def test_an_approval_is_carried_out_though_the_clock_stepped_back_while_its_job_ran(offices, monkeypatch):
    card = draft(offices.start(undo_seconds=10))
    offices.approvals.accept(card.id)
    advance = TASKS["advance"]

    def step_back_and_advance(services, job):
        offices.clock.now -= timedelta(seconds=5)
        advance(services, job)

    with monkeypatch.context() as stepping:
        stepping.setitem(TASKS, "advance", step_back_and_advance)
        offices.work(seconds=11)
    assert offices.sent == []
    run(offices, seconds=60)
    assert len(offices.sent) == 1


def test_a_longer_undo_window_than_the_daemon_knows_of_is_left_alone(office):
    card = draft(office.start(undo_seconds=600))
    office.approvals.accept(card.id)
    office.start(undo_seconds=5)
    run(office, seconds=599)
    assert office.sent == []
    run(office, seconds=2)
    assert len(office.sent) == 1


def test_jobs_and_pauses_from_the_future_strand_nothing(offices):
    future = offices.start().clock() + timedelta(days=365)
    with offices.db.write() as connection:
        jobs.add(connection, "work", "tidy", future, subject="postponed")
        jobs.put_back(connection, jobs.take_due(connection, ["work"], future, 1)[0], future, "the model is away")
        jobs.add(connection, "work", "sync", future)
        accounts.update(connection, "work", paused_until=future)
    offices.deliver()
    run(offices)
    assert (len(offices.cards), count(offices, "jobs")) == (1, 0)


@pytest.mark.parametrize("years", [[1], [3], [1, 3]])
def test_a_leap_ahead_deletes_nothing_and_daily_work_resumes_after_it(offices, years):
    offices.start().receive(**ALERT)
    offices.memory.add("background", "I am in Porto.", expires=f"{offices.clock() + timedelta(days=90):%F}")
    run(offices)
    today, remembered = offices.clock(), offices.memory.history()
    for leap in years:
        offices.clock.now = today + timedelta(days=365 * leap)
        run(offices)
    offices.clock.now = today
    run(offices, days=1)
    assert (offices.card.proposal.kind, count(offices, "bodies")) == ("notice", 1)
    assert offices.memory.history() == remembered
    for _ in range(31):
        run(offices, days=1)
    assert offices.cards == []


def test_daily_work_that_is_tried_again_after_a_leap_ahead_deletes_nothing(offices):
    offices.start().receive(**ALERT)
    offices.memory.add("background", "I am in Porto.", expires=f"{offices.clock() + timedelta(days=90):%F}")
    remembered = offices.memory.history()
    ticks.routine(offices.services)
    with offices.db.write() as connection:
        for job in jobs.take_due(connection, ["work"], offices.clock(), 10):
            jobs.put_back(connection, job, job.due_at, "the database is away")
    offices.clock.advance(days=1095)
    ticks.resume(offices.services)
    offices.work()
    assert (offices.card.proposal.kind, count(offices, "bodies"), count(offices, "jobs")) == ("notice", 1, 0)
    assert offices.memory.history() == remembered


def test_a_machine_that_was_really_off_for_years_catches_up_on_its_fourth_day(office):
    office.start().receive(**ALERT)
    run(office)
    waiting = []
    for days in (1000, 1, 1, 1):
        run(office, days=days)
        waiting.append(len(office.cards))
    assert waiting == [1, 1, 1, 0]


def test_a_day_is_claimed_again_after_a_leap_but_not_after_a_change_of_zone(db):
    with db.write() as connection:
        days = ["2026-03-02", "2026-03-02", "2026-03-01", "2029-03-02", "2026-03-03"]
        claimed = [key_values.claim_day(connection, "work", "last digest", day) for day in days]
    assert claimed == [True, False, False, True, True]


def test_workers_whose_clocks_are_a_month_apart_claim_each_day_once(db):
    with db.write() as connection:
        days = ["2026-03-02", "2026-04-02"] * 3 + ["2026-03-03", "2026-04-02", "2026-04-03", "2026-03-03"]
        claimed = [day for day in days if key_values.claim_day(connection, "work", "last digest", day)]
    assert claimed == list(dict.fromkeys(days))


def test_a_heartbeat_from_the_future_is_no_sign_of_life(db, monkeypatch):
    with db.write() as connection:
        with monkeypatch.context() as ahead:
            ahead.setattr(workers, "system_clock", lambda: system_clock() + timedelta(days=365))
            workers.beat(connection, "killed")
        assert workers.alive(connection) == set()
