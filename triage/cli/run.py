"""`triage run` and `triage worker`: the daemon in this process, until a signal stops it."""

import ctypes
import gc
import logging
import os
import platform
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Annotated

import typer

from triage.approvals.service import Approvals
from triage.cli.access import PortOption, link_to, show_link
from triage.cli.fetching import encoder_for
from triage.cli.output import complain, one_line, tell
from triage.domain import TriageError
from triage.reports.status import status_of
from triage.settings import Settings, load_settings
from triage.worker import queue
from triage.worker.daemon import Daemon
from triage.worker.fetching import is_first_run
from triage.worker.logs import configure_logs
from triage.worker.services import open_services

_CLOSING_SECONDS = 8
_M_ARENA_MAX = -8


def run(
    once: Annotated[bool, typer.Option("--once", help="Sync, finish all due work and exit, as for cron.")] = False,
    port: PortOption = None,
) -> None:
    """Run the daemon: the scheduler, the workers and the web inbox."""
    settings = load_settings()
    if once:
        if port is not None:
            raise TriageError("--once serves nothing, so it takes no --port")
        _run_once(settings)
        return
    with daemon_for(settings) as daemon:
        serve(daemon, port, lambda link: show_link(settings, link))


def serve(daemon: Daemon, port: int | None, on_ready: Callable[[str], None]) -> None:
    """Run the daemon with its web inbox until it stops. `on_ready` is given a link that signs in.

    Port 0 is any free one. None is the configured one, and if that is taken the daemon runs without the inbox.
    """
    # Imported here, so that a run from cron does not pay for it.
    from triage.web.app import create_app
    from triage.web.server import PortTaken, listen, running_beside

    settings, db, clock = daemon.services.settings, daemon.services.db, daemon.services.clock
    try:
        listener = listen(settings.web.host, settings.web.port if port is None else port)
    except PortTaken:
        if port is not None:
            raise
        tell(f"Port {settings.web.port} is taken, so this process carries on as a worker, without the web inbox.")
        daemon.run()
        return
    with running_beside(daemon, create_app(settings, db, clock), listener):
        on_ready(link_to(listener, settings, db, clock))
        daemon.run()


def _run_once(settings: Settings) -> None:
    with daemon_for(settings, logging.ERROR, once=True) as daemon:
        daemon.run_once()
        status = status_of(Approvals(daemon.services.db, settings))
    for problem in dict.fromkeys([*(job.problem for job in status.stuck), *status.unconfigured.values()]):
        complain(str(problem))
    paused = [account for account in status.accounts if account.problem]
    for account in paused:
        complain(f"account {account.name}: {account.problem}")
    raise typer.Exit(bool(paused))


def worker(
    port: Annotated[int | None, typer.Option(min=0, max=65535, help="Serve health and metrics on this port.")] = None,
) -> None:
    """Run the scheduler and the workers, without the web inbox. Any number may share a database."""
    settings = load_settings()
    with daemon_for(settings) as daemon:
        if port is None:
            daemon.run()
            return
        # Imported here, so that a worker without a port does not pay for it.
        from triage.web.app import create_monitoring_app
        from triage.web.server import listen, running_beside

        listener = listen(settings.web.host, port)
        tell(f"Health and metrics are at {settings.web.local_url(listener.getsockname()[1])}")
        with running_beside(daemon, create_monitoring_app(settings, daemon.services.db), listener):
            daemon.run()


@contextmanager
def daemon_for(settings: Settings, level: int = logging.INFO, *, once: bool = False) -> Iterator[Daemon]:
    if not settings.accounts:
        settings.account_name(None)  # raises the error that says how to set one up
    configure_logs(level)
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)  # or each thread keeps a heap as large as its biggest job
    closed = threading.Event()
    try:
        with open_services(settings) as services:
            # A single run would end before a download in the background. It comes first, so that Ctrl-C stops it.
            if once or (sys.stderr.isatty() and is_first_run(services)):
                encoder_for(settings, quiet=not sys.stderr.isatty())
            daemon = Daemon(services)
            gc.freeze()  # or every full collection, and the exit, walks all that was imported
            for number in (signal.SIGTERM, signal.SIGINT):
                # In a thread, because a handler can interrupt the holder of a lock that `stop` needs.
                signal.signal(number, lambda *_: threading.Thread(target=daemon.stop).start())
            threading.Thread(target=_exit_if_shutdown_hangs, args=(daemon, closed), daemon=True).start()
            try:
                yield daemon
            except Exception as error:
                if daemon.jobs_left_running:
                    complain(one_line(error) or f"an internal error ({type(error).__name__})")
                    os._exit(1)
                raise
            if daemon.jobs_left_running:
                os._exit(0)  # Python would wait for their threads
    finally:
        closed.set()


def _exit_if_shutdown_hangs(daemon: Daemon, closed: threading.Event) -> None:
    daemon.stopping.wait()
    if not closed.wait(queue.STOP_SECONDS + _CLOSING_SECONDS):
        complain("the daemon did not stop in time; its unfinished work will be taken over")
        os._exit(1)
