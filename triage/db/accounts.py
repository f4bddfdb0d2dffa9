"""How far each account has been read, and whether it is in trouble."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, bindparam, select

from triage.db import database
from triage.db.tables import accounts, locations
from triage.domain import Owner

_KEYS_A_QUERY = 1000
_THIS = accounts.c.account == bindparam("name")
_GET, _UPDATE = select(accounts).where(_THIS), accounts.update().where(_THIS)
_ALIASES = select(accounts.c.aliases).where(_THIS)
_READ_KEYS = select(locations.c.key).where(
    locations.c.account == bindparam("name"), locations.c.key.in_(bindparam("keys"))
)


@dataclass(frozen=True)
class AccountState:
    account: str
    started_at: datetime
    cursor: dict[str, Any]
    synced_at: datetime | None
    history_cursor: dict[str, Any]
    history_left: int | None
    aliases: list[str]
    problem: str | None
    failures: int
    paused_until: datetime | None
    aliases_at: datetime | None


def register(connection: Connection, account: str, now: datetime) -> None:
    row = {"account": account, "started_at": now, "cursor": {}, "history_cursor": {}, "aliases": [], "failures": 0}
    connection.execute(database.upsert(connection, accounts).on_conflict_do_nothing(), row)


def get(connection: Connection, account: str) -> AccountState:
    return AccountState(*connection.execute(_GET, {"name": account}).one())


def every(connection: Connection) -> dict[str, AccountState]:
    return {row.account: AccountState(*row) for row in connection.execute(select(accounts))}


def update(connection: Connection, account: str, **values: Any) -> None:
    connection.execute(_UPDATE, values | {"name": account})


def owner(connection: Connection, account: str, configured: Owner) -> Owner:
    """The owner with all their addresses: those in triage.toml, and those that the provider last reported."""
    reported = connection.scalar(_ALIASES, {"name": account}) or []
    return configured.model_copy(update={"aliases": tuple(dict.fromkeys([*configured.aliases, *reported]))})


def unread_keys(connection: Connection, account: str, keys: Sequence[str]) -> list[str]:
    """Those of the mailbox's keys that no sync has read."""
    read: set[str] = set()
    for start in range(0, len(keys), _KEYS_A_QUERY):
        read.update(connection.scalars(_READ_KEYS, {"name": account, "keys": keys[start : start + _KEYS_A_QUERY]}))
    return [key for key in keys if key not in read]


def add_keys(connection: Connection, account: str, keys: dict[str, str | None]) -> None:
    """Record mailbox keys as read, each with the id of its stored mail if there is one."""
    if keys:
        rows = [{"account": account, "key": key, "mail_id": mail_id} for key, mail_id in keys.items()]
        connection.execute(database.upsert(connection, locations).on_conflict_do_nothing(), rows)
