"""`triage backup`, `restore`, `move`, `rename` and `remove`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from triage.cli.output import tell
from triage.domain import TriageError
from triage.settings import load_settings
from triage.upkeep import accounts, backups, moving


def backup(
    file: Annotated[Path, typer.Argument(help="The file to write. An earlier backup is replaced.")],
    quiet: Annotated[bool, typer.Option("--quiet", help="Print only errors, as for cron.")] = False,
) -> None:
    """Save mail, cards, jobs and memory in one private file. The daemon may be running."""
    manifest = backups.back_up(load_settings(), file)
    if quiet:
        return
    tell(f"Saved {manifest.mails:,} mails, with their cards and memory, in {file}. It is not encrypted.")
    tell(f"Not in it: {'; '.join(manifest.not_included)}.")


def restore(
    file: Annotated[Path, typer.Argument(help="A file made by `triage backup`.")],
    replace: Annotated[bool, typer.Option("--replace", help="Overwrite the data that the database holds.")] = False,
) -> None:
    """Load a backup into the configured database. Nothing in it is sent without a new approval."""
    settings = load_settings(required=False)
    restored = backups.restore(settings, file, replace=replace)
    tell(f"Restored {restored.manifest.mails:,} mails as of {restored.manifest.made_at:%Y-%m-%d %H:%M %Z}.")
    if restored.approvals:
        tell(f"Approvals taken back, since they may have been sent: {restored.approvals}. See `triage inbox list`.")
    if missing := [name for name in restored.accounts if name not in settings.accounts]:
        tell(f"These accounts are not in triage.toml, and stay idle until they are: {', '.join(missing)}.")


def move(
    url: Annotated[str, typer.Argument(help='An empty database: "postgresql://user@host/name", or "sqlite".')],
) -> None:
    """Move everything to another database, and use that from now on. Stop the daemon first."""
    moved = moving.move(load_settings(), url)
    tell(f"Moved {moved.mails:,} mails, with their cards and memory, to {moved.place}.")
    if moved.configured:
        tell("triage.toml now names it. The old database can send none of its cards; delete it when you are ready.")
    else:
        tell("Before you start Triage, name it in TRIAGE_DATABASE if you set that, or else in `database`.")


def rename(
    old: Annotated[str, typer.Argument(help="The name under which the account is stored.")],
    new: Annotated[str, typer.Argument(help="Its new name, which triage.toml may already have.")],
) -> None:
    """Rename an account, with its mail, cards, approvals, memory, sign-in and tokens."""
    accounts.rename(load_settings(), old, new)
    tell(f"Renamed {old} to {new}.")


def remove(
    account: Annotated[str, typer.Argument(help="The account's name in triage.toml.")],
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
) -> None:
    """Remove an account and all that Triage has stored about it. The mailbox is not touched."""
    settings = load_settings()
    if not yes:
        accounts.check_known(settings, account)
        if not sys.stdin.isatty():
            raise TriageError(f"this deletes all data of {account} for good; add --yes to go ahead")
        typer.confirm(f"Delete the stored mail, cards, memory and settings of {account}?", abort=True, err=True)
    accounts.remove(settings, account)
    tell(f"Removed {account}. Earlier backups still hold its data.")
