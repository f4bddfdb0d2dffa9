"""Removing an account with all that Triage has stored about it. The mailbox itself is not touched."""

from typing import Any

from triage.db import bulk
from triage.domain import TriageError
from triage.settings import Settings
from triage.settings.loading import FILE_NAME
from triage.upkeep import config, copying


def check_known(settings: Settings, account: str) -> None:
    """An account that has left the config can still have data."""
    if account not in settings.accounts:
        with copying.open_whole(settings.database_url) as db, db.read() as connection:
            if not (account and bulk.has_account(connection, account)):
                settings.account_name(account)


def remove(settings: Settings, account: str) -> None:
    check_known(settings, account)
    with copying.open_whole(settings.database_url) as db:
        with copying.alone(db) as connection:
            copying.refuse_moved(db, connection)
            bulk.delete_account(connection, account)
            # Before the commit: an account left in the config without its data would be imported afresh.
            if account in settings.accounts:
                _remove_section(settings, account)
        if not bulk.scrub(db):
            raise TriageError(
                f"{account} is removed, but another process is reading the database, so traces stay in its log "
                "until every Triage process has stopped"
            )


def _remove_section(settings: Settings, account: str) -> None:
    try:
        config.edit(settings.home, lambda toml: _without(toml, account))
    except OSError as error:
        raise TriageError(
            f"cannot change {settings.home / FILE_NAME}: {error.strerror}; "
            f"delete [accounts.{account}] from it yourself, and run this again"
        ) from None


def _without(toml: Any, account: str) -> None:
    del toml["accounts"][account]
    toml.get("notify", {}).get("accounts", {}).pop(account, None)
    for server in toml.get("tools", {}).values():
        while account in server.get("accounts", ()):
            server["accounts"].remove(account)
