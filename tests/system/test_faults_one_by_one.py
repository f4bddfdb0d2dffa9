import os
import resource
import signal
import subprocess
from contextlib import contextmanager, suppress
from functools import partial

import pytest

from tests.faults import tampering
from tests.faults.site import Site
from tests.support.servers import wait_for

PRIVATE = "marzipan"


@pytest.fixture
def site(tmp_path):
    with Site(tmp_path, f"sqlite:///{tmp_path / 'triage.sqlite'}") as opened:
        yield opened


@pytest.mark.parametrize(
    "function",
    [
        "triage.db.workers.beat",  # a tick
        "triage.db.jobs.any_due",  # the dispatcher
        "apscheduler.schedulers.background.BackgroundScheduler._process_jobs",
        "dbos._dbos.DBOSRegistry.internal_queues",  # the thread that minds DBOS's queues
    ],
)
def test_a_background_loop_that_dies_stops_the_process_and_its_error_is_not_quoted(site, tmp_path, function):
    breaking = partial(tampering.break_when_there_is, tmp_path / "broken", function)
    worker = site.start("worker", tampering.shorten_waits, breaking).started()
    (tmp_path / "broken").write_text(PRIVATE)
    assert worker.wait() == 1
    assert [event["error"] for event in worker.events if event["level"] == "critical"] == ["RuntimeError"]
    assert worker.output.splitlines()[-1].startswith("triage: the daemon has stopped")
    assert PRIVATE not in worker.output


def test_logs_quote_no_error_of_a_job_or_of_dbos_and_the_jobs_are_done_all_the_same(site, tmp_path):
    (tmp_path / "broken").write_text(PRIVATE)
    site.deliver(subject="Poison", body=f"About the {PRIVATE}.")
    recording = "dbos._sys_db.SystemDatabase.update_workflow_outcome"
    worker = site.start(
        "worker",
        tampering.shorten_waits,
        partial(tampering.on_classifying, "Poison", tampering.choke),
        partial(tampering.break_when_there_is, tmp_path / "broken", recording),
    )
    wait_for(lambda: any(event["logger"] == "dbos" for event in worker.events))
    (tmp_path / "broken").unlink()
    [card] = site.wait_for_cards(1)
    assert "ValueError" in card.proposal.text
    assert worker.stop() == 0
    assert len(worker.events) == len(worker.output.splitlines())
    assert PRIVATE not in worker.output


def test_a_job_that_kills_its_worker_each_time_becomes_a_card_and_the_jobs_beside_it_do_not(site):
    site.deliver(4)
    site.deliver(subject="Poison")
    site.deliver(4)
    deadly = partial(tampering.on_classifying, "Poison", tampering.die)
    assert [site.start("run --once", deadly).wait() for _ in range(4)] == [-signal.SIGKILL] * 3 + [0]
    assert [mail.subject for mail in site.decided if mail.decided_by == "failure"] == ["Poison"]
    assert len(site.cards) == 9
    assert "its worker died" in site.cards[0].proposal.text


@contextmanager
def _disk_full(folder, worker):
    with suppress(OSError), (folder / "filler").open("wb", buffering=0) as filler:
        while True:
            filler.write(bytes(4096))
    yield
    (folder / "filler").unlink()


@contextmanager
def _file_size_limited(folder, worker):
    before = resource.prlimit(worker.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(worker.pid, resource.RLIMIT_FSIZE, (100_000, before[1]))
    yield
    resource.prlimit(worker.pid, resource.RLIMIT_FSIZE, before)


@pytest.fixture(params=["tmpfs", "limit"])
def disk(request, tmp_path):
    """A folder, and a way to leave no room in it."""
    folder = tmp_path / "disk"
    folder.mkdir()
    if request.param == "limit":
        if not hasattr(resource, "prlimit"):
            pytest.skip("another process's limits cannot be set here")
        yield folder, _file_size_limited
        return
    mount = ["mount", "-t", "tmpfs", "-o", "size=24m", "tmpfs", folder]
    if os.geteuid() != 0 or subprocess.run(mount, capture_output=True, check=False).returncode:
        pytest.skip("mounting a tmpfs is not allowed")
    yield folder, _disk_full
    subprocess.run(["umount", folder], check=True)


def test_a_full_disk_loses_nothing(tmp_path, disk):
    folder, no_room = disk
    with Site(tmp_path, f"sqlite:///{folder / 'triage.sqlite'}") as site:
        site.configure("home", undo_seconds=0.5)
        worker = site.start("worker", tampering.shorten_waits).started()
        for draft in site.drafts(2):
            site.approvals.accept(draft.id)
        with no_room(folder, worker):
            site.deliver(10, body="Could you read this?\n" + "A line of a long mail.\n" * 20_000)
            wait_for(lambda: sum(event.get("error") == "OperationalError" for event in worker.events) > 5)
        wait_for(lambda: len(site.decided) == 12 and len(site.smtp.received) == 2)
        assert worker.stop() == 0
        assert not [mail for mail in site.decided if mail.decided_by == "failure"]
        assert len({envelope.rcpt_tos[0] for envelope in site.smtp.received}) == len(site.smtp.received) == 2
