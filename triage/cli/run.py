"""`triage run`."""

import logging
from collections.abc import Callable
from typing import Annotated

import typer

from triage.approvals.service import Approvals
from triage.cli.access import PortOption, link_to, show_link
from triage.cli.output import command_group, complain, tell
from triage.cli.serving import daemon_for
from triage.domain import TriageError
from triage.reports.status import status_of
from triage.settings import Settings, load_settings
from triage.worker.daemon import Daemon

app = command_group()


@app.command()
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
    with daemon_for(settings, logging.ERROR) as daemon:
        daemon.run_once()
        status = status_of(Approvals(daemon.services.db, settings))
    for problem in dict.fromkeys([*(job.problem for job in status.stuck), *status.unconfigured.values()]):
        complain(str(problem))
    paused = [account for account in status.accounts if account.problem]
    for account in paused:
        complain(f"account {account.name}: {account.problem}")
    raise typer.Exit(bool(paused))
