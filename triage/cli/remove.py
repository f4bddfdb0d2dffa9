"""`triage remove`."""

import sys
from typing import Annotated

import typer

from triage.cli.output import command_group, tell
from triage.domain import TriageError
from triage.settings import load_settings

app = command_group()


@app.command()
def remove(
    account: Annotated[str, typer.Argument(help="The account's name in triage.toml.")],
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
) -> None:
    """Remove an account and all that Triage has stored about it. The mailbox is not touched."""
    from triage.upkeep import accounts

    settings = load_settings()
    if not yes:
        accounts.check_known(settings, account)
        if not sys.stdin.isatty():
            raise TriageError(f"this deletes all data of {account} for good; add --yes to go ahead")
        typer.confirm(f"Delete the stored mail, cards, memory and settings of {account}?", abort=True, err=True)
    accounts.remove(settings, account)
    tell(f"Removed {account}. Earlier backups still hold its data.")
