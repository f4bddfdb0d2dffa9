"""`triage rename`."""

from typing import Annotated

import typer

from triage.cli.output import command_group, tell
from triage.settings import load_settings

app = command_group()


@app.command()
def rename(
    old: Annotated[str, typer.Argument(help="The name under which the account is stored.")],
    new: Annotated[str, typer.Argument(help="Its new name, which triage.toml may already have.")],
) -> None:
    """Rename an account, with its mail, cards, approvals, memory, sign-in and tokens."""
    from triage.upkeep import accounts

    accounts.rename(load_settings(), old, new)
    tell(f"Renamed {old} to {new}.")
