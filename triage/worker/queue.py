"""Running this worker's jobs. A DBOS workflow fills one slot, and runs due jobs in turn until none is left.

The `jobs` table alone says what is to be done and who is doing it. DBOS's tables say nothing about any job, and no
workflow is replayed, so they can be lost or left out of a backup.
"""

import hashlib
import logging
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path

from dbos import DBOS, DBOSClient, DBOSConfig, DBOSPortableJSONSerializer
from filelock import FileLock, Timeout

from triage.db import jobs, workers
from triage.db.database import Database, new_id, queue_engine
from triage.db.jobs import Job, Rank
from triage.worker.attempts import DATABASE_ERRORS, attempt, log_fields, needs_isolation, release, time_limit
from triage.worker.logs import position_of
from triage.worker.services import Services

log = logging.getLogger(__name__)

STOP_SECONDS = 20
SLOW_SECONDS = 300.0  # a job that has run for this long is reported
HANDOVER = timedelta(seconds=30)  # after its time limit, when a job that still runs is given up for a new try
SPARE_SLOTS = 8  # for what the owner is waiting for, while all the others are taken
_KEEP_UNFINISHED = timedelta(days=1)  # DBOS's record of a workflow whose worker is gone
_SPARE_EVERY_SECONDS = 1.0
_ISOLATION_SECONDS = 30.0  # the longest that a job waits to be alone


@dataclass
class _Slot:
    job: Job
    since: float = field(default_factory=time.monotonic)
    reported: bool = False
    thread: int | None = None

    @property
    def seconds(self) -> float:
        return time.monotonic() - self.since

    def log_fields(self) -> dict[str, object]:
        return {**log_fields(self.job), "seconds": round(self.seconds), "at": position_of(self.thread)}


class Queue:
    """DBOS is a singleton, so a process has one at a time."""

    def __init__(self, services: Services, on_change: Callable[[], None]) -> None:
        self._services = services
        self._on_change = on_change
        self._group = hashlib.sha256(repr(sorted(services.accounts)).encode()).hexdigest()[:12]
        self.worker_id = f"{self._group}-{new_id()}"
        self.leads = True  # for one of the workers that have the same accounts, give or take a few seconds
        self.other_configs = False  # whether any worker has other accounts
        self._changed = threading.Condition()  # guards the next three
        self._slots: dict[str, _Slot] = {}  # by lease, in order of arrival
        self._threads = 0  # in a workflow, even one whose job was given up
        self._closed = False
        self._engine = queue_engine(services.db)
        self._client = DBOSClient(system_database_engine=self._engine, retry_connection_errors=False, lazy=True)

    @property
    def jobs_left_running(self) -> bool:
        return self._threads > 0

    @contextmanager
    def running(self) -> Iterator[None]:
        """At the end, running jobs get some time to finish, and the rest are left for another worker."""
        try:
            self._launch()
            self.recover()
            yield
        finally:
            with self._changed:
                self._closed = True
                self._changed.notify_all()
                self._changed.wait_for(lambda: not self._slots, STOP_SECONDS)
                self._slots.clear()
            with suppress(*DATABASE_ERRORS):
                self.recover()
            DBOS.destroy(destroy_registry=True)
            self._engine.dispose()

    def _launch(self) -> None:
        url = self._engine.url.render_as_string(hide_password=False)
        config: DBOSConfig = {
            "name": "triage",
            "application_version": "1",
            "executor_id": self.worker_id,
            "serializer": DBOSPortableJSONSerializer(),
            "system_database_url": url,
            "system_database_engine": self._engine,
            "run_migrations": False,
            "log_level": "ERROR",
            "enable_otlp": False,
            "use_listen_notify": False,
            "notification_listener_polling_interval_sec": 0.1,  # a stop waits for this long
            "scheduler_polling_interval_sec": 3600,
        }
        with self._services.db.exclusively("queue set-up"):
            DBOS.migrate(url)
            DBOS(config=config)

            @DBOS.workflow(name="run jobs")
            def run_jobs(lease: str) -> None:
                self._run_jobs(lease)

            self._workflow = run_jobs
            DBOS.listen_queues([])  # not those that an older release has left
            DBOS.launch()

    def dispatch(self) -> None:
        """Start a workflow for each due job that has a slot."""
        with self._services.db.read() as connection:
            due = jobs.any_due(connection, self._services.accounts, self._services.clock())
        while due and (lease := self._take()):
            try:
                DBOS.start_workflow(self._workflow, lease)
            except Exception:
                self._free(lease)
                raise

    def _take(self) -> str | None:
        """Lease the next job that may start, and give it a slot."""
        services, slots = self._services, self._services.settings.slots
        with self._changed:
            if self._closed:
                return None
            held = list(self._slots.values())
            # Jobs that hang in one account must leave slots for the others.
            share = slots if len(services.accounts) == 1 else max(1, slots * 3 // 4)
            used = Counter(slot.job.account for slot in held)
            full = len(held) >= slots or any(needs_isolation(slot.job) for slot in held)
            with_room = [name for name in services.accounts if used[name] < share and not full]
            # Prompt jobs are mostly brief, so they pass through the spare slots one at a time, unless one hangs.
            spare = all(slot.seconds > _SPARE_EVERY_SECONDS for slot in held if slot.job.rank == Rank.PROMPT)
            if not (with_room or spare):
                return None
            with services.db.write() as connection:
                take = partial(jobs.take_due, connection, now=services.clock(), limit=1, worker=self.worker_id)
                taken = take(with_room) if with_room else []
                if not taken and spare and len(with_room) < len(services.accounts):
                    kind = None if len(held) < slots + SPARE_SLOTS else "sync"  # of which an account has one at most
                    taken = take(services.accounts, up_to=Rank.PROMPT, kind=kind)
            for job in taken:
                self._slots[_lease(job)] = _Slot(job)
                return _lease(job)
            return None

    def _free(self, lease: str) -> None:
        with self._changed:
            self._slots.pop(lease, None)
            self._changed.notify_all()

    def _run_jobs(self, first: str) -> None:
        lease: str | None = first
        with self._changed:
            self._threads += 1
        try:
            while lease:
                if job := self._wait_for_turn(lease):
                    attempt(self._services, job)
                with self._changed:  # or the dispatcher would start another workflow for this slot
                    self._free(lease)
                    lease = self._take()
                if not lease or len(self._slots) < self._services.settings.slots:
                    self._on_change()  # its job may have made more, for the free slots
        except Exception:
            log.error("a job could not be taken or recorded, so it will run again", exc_info=True)
        finally:
            with self._changed:
                self._threads -= 1
                self._free(lease or "")

    def _wait_for_turn(self, lease: str) -> Job | None:
        """None if the job is not to start after all."""
        with self._changed:
            if (slot := self._slots.get(lease)) and needs_isolation(slot.job):
                self._changed.wait_for(lambda: self._closed or next(iter(self._slots)) == lease, _ISOLATION_SECONDS)
            if not slot or self._closed:
                return None
            slot.thread = threading.get_ident()
            return slot.job

    def recover(self) -> None:
        """Release the leases that nobody is working on, and delete DBOS's records of workflows that are over."""
        with self._changed, self._services.db.read() as connection:
            # Leases first: a worker is registered before it takes one.
            elsewhere = [job for job in jobs.queued(connection) if _lease(job) not in self._slots]
            registered, alive = workers.heartbeats(connection), workers.alive(connection)
        self.leads = not any(worker.startswith(self._group) and worker < self.worker_id for worker in alive)
        self.other_configs = not all(worker.startswith(self._group) for worker in alive)
        for job in elsewhere:
            if job.worker == self.worker_id or job.worker not in registered:
                release(self._services, job, died=job.worker not in ("", self.worker_id))
        listed = self._client.list_workflows(load_input=False, load_output=False)
        # A worker that was taken for dead may wake, and DBOS logs an error if its workflow's record is gone by then.
        long_ago = 1000 * (time.time() - _KEEP_UNFINISHED.total_seconds())
        abandoned = [it for it in listed if it.executor_id not in registered and (it.created_at or 0) < long_ago]
        if over := [it.workflow_id for it in listed if it.status != "PENDING" or it in abandoned]:
            self._client.delete_workflows(over)

    def check_running_times(self) -> None:
        """Report slow jobs, and free the slots of those that not even their deadline has ended.

        No thread can be killed. But every outside call that it makes now fails, and its lease is over.
        """
        with self._changed:
            held = list(self._slots.values())
        for slot in held:
            job, limit = slot.job, time_limit(self._services, slot.job)
            if slot.seconds > limit + HANDOVER.total_seconds():
                problem = f"it did not end within its limit of {limit / 60:.0f} minutes"
                with self._services.db.write() as connection:
                    jobs.put_back(connection, job, job.due_at, problem, failed=True)
                log.error("job timed out", extra=slot.log_fields())
                self._free(_lease(job))
            elif slot.seconds > SLOW_SECONDS and not slot.reported:
                with self._services.db.write() as connection:
                    jobs.update(connection, job, problem="a job is taking unusually long")
                log.warning("job is slow", extra=slot.log_fields())
                slot.reported = True


def _lease(job: Job) -> str:
    return f"{job.id}-{job.tries}"


class Heartbeat:
    """Removes dead workers from `workers`, which ends their leases. A mistake only repeats some work.

    Each has a row for all to see, and a locked file that tells those in the same home of its death at once.
    """

    def __init__(self, db: Database, home: Path, worker_id: str, seconds: float) -> None:
        self._db, self._folder, self._id, self._seconds = db, home / "workers", worker_id, seconds
        self._times_seen: Counter[tuple[str, datetime]] = Counter()

    @contextmanager
    def registered(self) -> Iterator[None]:
        lock = FileLock(self._folder / self._id)
        with suppress(OSError):  # with a read-only home, the row alone has to do
            lock.acquire()
        try:
            self.beat()
            yield
        finally:
            lock.release()
            with suppress(*DATABASE_ERRORS, OSError):
                self._remove(self._id)

    def beat(self) -> None:
        """Silence is counted in this worker's own beats, so neither a clock step nor a database outage adds to it."""
        with self._db.write() as connection:
            workers.beat(connection, self._id)
            beats = workers.heartbeats(connection).items()
            self._times_seen = Counter({beat: self._times_seen[beat] + 1 for beat in beats})
            for (worker, _), times in self._times_seen.items():
                if worker != self._id and (times - 1) * self._seconds >= workers.SILENT_AFTER.total_seconds():
                    workers.remove(connection, worker)
        for file in set(self._folder.glob("*")) - {self._folder / self._id}:
            with suppress(Timeout, OSError), FileLock(file, blocking=False):
                self._remove(file.name)

    def _remove(self, worker_id: str) -> None:
        with self._db.write() as connection:
            workers.remove(connection, worker_id)
        (self._folder / worker_id).unlink(missing_ok=True)
