"""The running daemon: it starts the background loops, and stops the process if one of them dies."""

import logging
import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime, timedelta
from functools import partial

from apscheduler.schedulers.background import BackgroundScheduler
from apscheduler.triggers.interval import IntervalTrigger

from triage.db import jobs
from triage.domain import TriageError, system_clock
from triage.llm.tracing import configure_tracing
from triage.worker import fetching, ticks
from triage.worker.attempts import RETRY_SECONDS, is_outage
from triage.worker.queue import Heartbeat, Queue
from triage.worker.services import Services

log = logging.getLogger(__name__)

BEAT_SECONDS = 4.0
RECOVER_SECONDS = 5.0
ONCE_WAITS_SECONDS = 60.0  # for a database that is away
_IDLE_SECONDS = 0.5  # between looks for jobs that other processes add
_BUSY_SECONDS = 0.1


class _FromNow(IntervalTrigger):  # type: ignore[misc]
    """APScheduler's own would count out every run that a step forward has skipped, which can be millions."""

    def get_next_fire_time(self, previous_fire_time: datetime | None, now: datetime) -> datetime:
        return now + timedelta(seconds=self.interval_length)


class Daemon:
    def __init__(self, services: Services) -> None:
        self.services = services
        self.stopping = threading.Event()
        self._wake = threading.Event()
        self._queue = Queue(services, on_change=self._wake.set)
        self._scheduler = BackgroundScheduler(timezone=UTC, job_defaults={"misfire_grace_time": None})
        self._last_time = services.clock()
        self._died: str | None = None

    @property
    def jobs_left_running(self) -> bool:
        return self._queue.jobs_left_running

    def stop(self) -> None:
        self.stopping.set()
        self._wake.set()

    def run(self) -> None:
        """Until `stop` is called."""
        with self._working():
            self._fetch_encoder()
            self._every(self.services.settings.poll_seconds, self._poll)
            self._every(ticks.ROUTINE_SECONDS, partial(ticks.routine, self.services))
            for name in self.services.accounts:
                self.keep_running(f"watch of {name}", partial(self._watch, name))
            self._dispatch(until=lambda: False)

    def run_once(self) -> None:
        """Sync, wait out undo windows, finish all due work, and return."""
        with self._working():
            self._dispatch(until=self._nothing_ahead, patience=ONCE_WAITS_SECONDS)
            ticks.routine(self.services)  # last, so that it sees the cards that this run made
            self._dispatch(until=self._nothing_ahead, patience=ONCE_WAITS_SECONDS)

    def keep_running(self, name: str, loop: Callable[[], None]) -> threading.Thread:
        """Run a loop beside the daemon. If it raises, the daemon stops rather than go on half alive."""

        def supervised() -> None:
            try:
                loop()
            except BaseException as error:
                self._die(name, error)

        thread = threading.Thread(target=supervised, name=name, daemon=True)
        thread.start()
        return thread

    @contextmanager
    def _working(self) -> Iterator[None]:
        heartbeat = Heartbeat(self.services.db, self.services.settings.home, self._queue.worker_id, BEAT_SECONDS)
        with ExitStack() as stack:
            stack.callback(configure_tracing(self.services.settings.tracing))
            # The scheduler and DBOS start threads of their own.
            stack.callback(setattr, threading, "excepthook", threading.excepthook)
            threading.excepthook = lambda hook: self._die("background loop", hook.exc_value)
            ticks.resume(self.services)
            ticks.poll(self.services)
            stack.enter_context(heartbeat.registered())
            self._scheduler.start()
            stack.callback(self._scheduler.shutdown)
            self._every(BEAT_SECONDS, heartbeat.beat)
            stack.enter_context(self._queue.running())
            stack.callback(self.stopping.set)
            ticks.report_unconfigured(self.services, alert=not self._queue.other_configs)
            log.info("started", extra={"worker": self._queue.worker_id})  # From here on, an outage is waited out.
            yield
        if self._died:
            raise TriageError(f"the daemon has stopped because its {self._died} died; the log has the cause")

    def _fetch_encoder(self) -> None:
        """In the background. Only a first run waits for it, since no approval can be held up then."""
        if encoder := self.services.encoder:
            self.keep_running("fetching of the encoder", partial(fetching.keep_fetched, encoder, self.stopping))
            if encoder.is_due() and fetching.is_first_run(self.services):
                fetching.wait_for_first_try(encoder, self.stopping)

    def _dispatch(self, until: Callable[[], bool], patience: float = math.inf) -> None:
        recovered = worked = time.monotonic()
        while not self.stopping.is_set():
            self._wake.clear()
            try:
                self._follow_clock()
                if time.monotonic() - recovered > RECOVER_SECONDS:
                    self._queue.check_running_times()
                    self._queue.recover()
                    recovered = time.monotonic()
                self._queue.dispatch()
                if until():
                    return
                worked = time.monotonic()
            except Exception as error:
                if is_outage(error) and time.monotonic() - worked > patience:
                    raise
                self._wait_out_or_die("dispatcher", error)
                self.stopping.wait(1)
            self.stopping.wait(_BUSY_SECONDS)
            self._wake.wait(_IDLE_SECONDS)

    def _follow_clock(self) -> None:
        """The scheduler and stored due times go by the wall clock, and would wait for it to make up a step back."""
        for tick in self._scheduler.get_jobs():
            if tick.next_run_time > system_clock() + tick.trigger.interval:
                tick.modify(next_run_time=system_clock())
        now = self.services.clock()
        if now < self._last_time - jobs.CLOCK_SKEW:
            log.warning("the clock stepped back", extra={"seconds": round((self._last_time - now).total_seconds())})
            ticks.resume(self.services)
        self._last_time = now

    def _nothing_ahead(self) -> bool:
        soon = self.services.clock() + timedelta(seconds=max(RETRY_SECONDS) + 1)
        with self.services.db.read() as connection:
            return not jobs.any_ahead(connection, list(self.services.accounts), soon)

    def _poll(self) -> None:
        if self._queue.leads:  # or each further worker would have every mailbox read once more
            ticks.poll(self.services)
            self._wake.set()

    def _every(self, seconds: float, tick: Callable[[], None]) -> None:
        self._scheduler.add_job(self._tick, _FromNow(seconds=seconds, timezone=UTC), args=[tick])

    def _tick(self, tick: Callable[[], None]) -> None:
        try:
            tick()
        except Exception as error:
            self._wait_out_or_die("scheduler", error)

    def _watch(self, name: str) -> None:
        """Polling goes on behind the watch, and reports any lasting trouble."""

        def on_change() -> None:
            self._tick(partial(ticks.poll, self.services, name))
            self._wake.set()

        pause = 2.0
        while not self.stopping.is_set():
            try:
                return self.services.accounts[name].mailbox.watch(self.stopping, on_change)
            except TriageError as error:
                log.info("watch interrupted", extra={"account": name, "cause": str(error)})
                pause = 600 if getattr(error, "needs_owner", True) else min(2 * pause, 120)
                self.stopping.wait(pause)
        return None

    def _wait_out_or_die(self, name: str, error: Exception) -> None:
        if is_outage(error):
            log.warning("the database is unavailable", exc_info=error)
        else:
            self._die(name, error)

    def _die(self, name: str, error: BaseException | None) -> None:
        if not self.stopping.is_set():
            log.critical("a background loop died", exc_info=error, extra={"loop": name})
            self._died = name
            self.stop()
