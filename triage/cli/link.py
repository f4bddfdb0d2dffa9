"""`triage link`."""

import socket
from contextlib import closing
from typing import Annotated

import typer

from triage.cli.output import command_group, show, tell
from triage.db import web_links
from triage.db.database import Database
from triage.domain import Clock, system_clock
from triage.settings import Settings, load_settings

app = command_group()

Accounts = Annotated[list[str] | None, typer.Option("--account", help="Limit it to this account. May be repeated.")]
PortOption = Annotated[int | None, typer.Option(min=0, max=65535, help="Overrides web.port. 0 picks a free one.")]


@app.command()
def link(account: Accounts = None) -> None:
    """Print a link that signs in to the web inbox."""
    settings = load_settings()
    with closing(Database(settings.database_url)) as db, db.write() as connection:
        made = web_links.sign_in_link(connection, settings.web, system_clock(), named_accounts(settings, account))
    show_link(settings, made)


def named_accounts(settings: Settings, names: list[str] | None) -> list[str] | None:
    return [settings.account_name(name) for name in names] if names else None


def link_to(listener: socket.socket, settings: Settings, db: Database, clock: Clock = system_clock) -> str:
    """A link to the server that is starting. Later links and notifications point to it too."""
    with db.write() as connection:
        web_links.record(connection, settings.web, listener.getsockname()[1])
        return web_links.sign_in_link(connection, settings.web, clock())


def show_link(settings: Settings, link: str) -> None:
    tell(f"This link signs in for the next {settings.web.link_minutes} minutes; `triage link` prints another.")
    show(link)
