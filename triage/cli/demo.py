"""`triage demo`."""

import logging
import os
import sys
import tempfile
import threading
import webbrowser
from pathlib import Path
from typing import Annotated
from zoneinfo import ZoneInfo

import typer

from triage.approvals.service import Approvals
from triage.cli.output import show, tell
from triage.cli.run import daemon_for, serve
from triage.demo.home import make_home
from triage.domain import TriageError, system_clock
from triage.reports.digest import as_text, digest_of
from triage.settings import load_settings
from triage.settings.machine import has_screen, system_zone


def demo(
    model: Annotated[str | None, typer.Option(help="Put a model behind it, as provider:model.")] = None,
    base_url: Annotated[str | None, typer.Option(help="The address of the model's server.")] = None,
    home: Annotated[Path | None, typer.Option(help="An empty folder to use. By default, a temporary one.")] = None,
    port: Annotated[int, typer.Option(min=0, max=65535, help="The inbox's port. By default, a free one.")] = 0,
    once: Annotated[bool, typer.Option("--once", help="Print the result and exit, without the web inbox.")] = False,
) -> None:
    """Run the whole daemon on an invented mailbox. Approved mail is written to a folder and goes nowhere."""
    home = (home or Path(tempfile.mkdtemp(prefix="triage-demo-"))).absolute()
    home.mkdir(parents=True, exist_ok=True)
    if any(home.iterdir()):
        raise TriageError(f"{home} is not empty; to go on with an earlier demo, run `TRIAGE_HOME={home} triage run`")
    os.environ.pop("TRIAGE_DATABASE", None)  # the invented mail must not land in the real database
    make_home(home, system_clock(), ZoneInfo(system_zone()), model, base_url)
    settings = load_settings(home)

    tell("Sorting Noor Haddad's invented mailbox...")
    with daemon_for(settings, logging.ERROR) as daemon:
        daemon.run_once()
        services = daemon.services
        digest = digest_of(Approvals(services.db, settings), "demo", services.memory.account("demo"))
    show(f"\n{as_text(digest, details=True)}\n")
    if not services.encoder:
        show("This was sorted by signals alone. After `triage doctor --fetch`, a new demo uses the encoder too.\n")
    program = "triage" if sys.argv[0].endswith(".py") else sys.argv[0]
    show(f"Approved mail lands in {home / 'Outgoing'}. To use the commands too:\n\n  export TRIAGE_HOME={home}")
    for command in ("inbox show ID", "inbox accept ID", "why ID", "memory list", *["run --once"] * once):
        show(f"  {program} {command}")
    if not once:
        with daemon_for(settings, logging.ERROR) as daemon:
            serve(daemon, port, _welcome)


def _welcome(link: str) -> None:
    show(f"\nThe inbox is open until you press Ctrl-C:\n\n  {link}\n")
    if sys.stdout.isatty() and has_screen():
        threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()
