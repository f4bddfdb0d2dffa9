"""`triage login`."""

from typing import Annotated

import typer

from triage.cli.output import AccountOption, command_group, tell
from triage.providers.connections import connections_of
from triage.settings import load_settings

app = command_group()


@app.command()
def login(
    account: AccountOption = None,
    no_browser: Annotated[
        bool, typer.Option("--no-browser", help="Sign in on another device, and paste the address that it ends at.")
    ] = False,
) -> None:
    """Sign in to the account's provider, where that takes no password. A running daemon picks the sign-in up."""
    settings = load_settings()
    with connections_of(settings, settings.account_name(account)) as connections:
        connections.sign_in(browser=not no_browser, say=tell, ask=lambda question: typer.prompt(question, err=True))
