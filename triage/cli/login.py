"""`triage login`."""

from contextlib import closing
from typing import Annotated

import typer

from triage.cli.output import AccountOption, command_group, tell
from triage.db.database import Database
from triage.providers.google.access import GoogleAccess
from triage.providers.google.login import sign_in
from triage.settings import load_settings

app = command_group()


@app.command()
def login(
    account: AccountOption = None,
    no_browser: Annotated[
        bool, typer.Option("--no-browser", help="Sign in on another device, and paste the address that it ends at.")
    ] = False,
) -> None:
    """Sign in to Google, for Gmail and Google Calendar. A running daemon picks the sign-in up."""
    settings = load_settings()
    name = settings.account_name(account)
    with closing(Database(settings.database_url)) as db:
        access = GoogleAccess(db, settings.home, name, settings.accounts[name])
        sign_in(access, browser=not no_browser, say=tell, ask=lambda question: typer.prompt(question, err=True))
