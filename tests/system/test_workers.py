import signal
from datetime import timedelta
from functools import partial

import pytest
from sqlalchemy import text

from tests.faults import tampering
from tests.faults.site import Site
from tests.support.model_server import ModelServer
from tests.support.office import model_that
from tests.support.servers import wait_for
from triage.db import tables

HANGING = partial(tampering.on_classifying, "Slow", tampering.hang)
NO_TAKEOVER_BY_SILENCE = partial(tampering.assign, "triage.db.workers.SILENT_AFTER", timedelta(hours=1))
IMPATIENT = partial(tampering.assign, "triage.worker.queue.STOP_SECONDS", 0.2)


@pytest.fixture
def site(tmp_path, database_url):
    with Site(tmp_path, database_url) as opened:
        yield opened


def hang_on_a_mail(site, *changes):
    """A worker in the middle of a job that it will never finish."""
    site.deliver(subject="Slow")
    worker = site.start("worker", HANGING, *changes)
    wait_for(lambda: "hanging" in worker.output)
    return worker


def test_daemons_and_cron_runs_may_overlap_from_the_first_start(site):
    site.configure("home", poll_seconds=30)
    site.deliver(12)
    daemons = [site.start("worker") for _ in range(2)]
    runs = [site.start("run --once") for _ in range(2)]
    assert [run.wait() for run in runs] == [0, 0], [run.output for run in runs]
    assert len(site.cards) == len(site.rows(tables.cards)) == 12
    for card in site.cards:
        site.approvals.feedback(card.id, "Yes, on Friday.")
    for card in site.wait_for_cards(12):
        site.approvals.accept(card.id)
    runs = [site.start("run --once") for _ in range(2)]
    assert [run.wait() for run in runs] + [daemon.started().stop() for daemon in daemons] == [0] * 4
    assert len({envelope.rcpt_tos[0] for envelope in site.smtp.received}) == len(site.smtp.received) == 12
    assert not [event for each in site.processes.all for event in each.events if event["level"] != "info"]


def test_a_run_after_a_kill_finishes_the_dead_workers_jobs_without_waiting_for_its_silence(site):
    hang_on_a_mail(site).kill()
    site.configure("home", slots=3)  # so that its queue is another
    assert site.start("run --once", NO_TAKEOVER_BY_SILENCE).wait() == 0
    assert len(site.cards) == 1
    assert site.rows(tables.workers) == list((site.home / "workers").iterdir()) == []


def test_a_worker_on_another_machine_that_never_returns_is_taken_over(site):
    hang_on_a_mail(site).kill()
    site.start("worker", tampering.shorten_waits, home=site.configure("elsewhere"))
    site.wait_for_cards(1)


def test_a_worker_that_is_only_slow_keeps_its_job(site):
    hang_on_a_mail(site, tampering.shorten_waits)
    other = site.start("worker", NO_TAKEOVER_BY_SILENCE).started()
    site.deliver()
    site.wait_for_cards(1)
    assert other.stop() == 0
    assert [job.tries for job in site.rows(tables.jobs, tables.jobs.c.kind == "advance")] == [1]


def test_a_stop_leaves_a_job_that_hangs_for_the_next_worker_and_does_not_count_it_as_failed(site):
    assert hang_on_a_mail(site, IMPATIENT).stop() == 0
    [job] = site.rows(tables.jobs, tables.jobs.c.kind == "advance")
    assert (job.queued_at, job.failures) == (None, 0)


def test_jobs_that_hang_in_one_account_leave_slots_for_another(site):
    site.configure("home", accounts=["work", "quiet"], slots=4)
    site.deliver(30, subject="Slow")
    worker = site.start("worker", HANGING)
    wait_for(lambda: worker.output.count("hanging") >= 3)
    site.deliver(3, account="quiet")
    assert {card.account for card in site.wait_for_cards(3)} == {"quiet"}


def test_workers_with_different_accounts_do_their_own_jobs_at_the_first_try(site):
    site.configure("home", accounts=["work", "other"])
    homes = [site.configure("first", accounts=["work"]), site.configure("second", accounts=["other"])]
    workers = [site.start("worker", HANGING, home=home).started() for home in homes]
    for account in ("work", "other"):
        site.deliver(10, account=account)
        site.deliver(account=account, subject="Slow")
    site.wait_for_cards(20)
    wait_for(lambda: all("hanging" in worker.output for worker in workers))
    assert {job.tries for job in site.rows(tables.jobs, tables.jobs.c.kind == "advance")} == {1}


def test_a_frozen_worker_loses_its_locks_on_postgres(tmp_path, postgres):
    with Site(tmp_path, postgres.new_database()) as site:
        (tmp_path / "after making a card*").write_text(str(int(signal.SIGSTOP)))
        site.deliver()
        frozen = site.start("worker", tampering.shorten_waits, partial(tampering.obey_traps, tmp_path))
        wait_for(lambda: frozen.is_paused)
        site.start("worker", tampering.shorten_waits, home=site.configure("elsewhere"))
        site.wait_for_cards(1)
        frozen.signal(signal.SIGCONT)
        assert frozen.stop() == 0
        assert len(site.rows(tables.cards)) == 1
        assert not [event for event in frozen.events if event["logger"] == "dbos"]


def test_four_busy_workers_and_a_web_process_fit_the_connections_that_postgres_allows_by_default(tmp_path, postgres):
    others = text("SELECT count(*) - 1 FROM pg_stat_activity WHERE datname = current_database()")
    seen = []

    def all_decided():
        with site.db.read() as connection:
            seen.append(connection.scalar(others))
        return len(site.decided) == 80

    with Site(tmp_path, postgres.new_database()) as site, ModelServer(model_that(label="notify"), delay=0.1) as model:
        site.configure("home", model=model.settings())
        site.deliver(80)
        site.start("worker")
        wait_for(all_decided)
    reserved_for_superusers, web_process = 3, 12
    assert 4 * max(seen) + web_process <= 100 - reserved_for_superusers
