"""How far each account has been read, and whether it is in trouble."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, select

from triage.db import database
from triage.db.tables import accounts
from triage.domain import Owner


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


def lock(connection: Connection, account: str) -> None:
    """Taken first by every transaction that stores the account's mail or changes its cards."""
    database.lock(connection, f"account {account}")


def register(connection: Connection, account: str, now: datetime) -> None:
    row = {"account": account, "started_at": now, "cursor": {}, "history_cursor": {}, "aliases": [], "failures": 0}
    connection.execute(database.upsert(connection, accounts).on_conflict_do_nothing(), row)


def get(connection: Connection, account: str) -> AccountState:
    return AccountState(*connection.execute(select(accounts).filter_by(account=account)).one())


def every(connection: Connection) -> dict[str, AccountState]:
    return {row.account: AccountState(*row) for row in connection.execute(select(accounts))}


def update(connection: Connection, account: str, **values: Any) -> None:
    connection.execute(accounts.update().filter_by(account=account).values(values))


def aliases(connection: Connection, account: str) -> list[str]:
    return connection.scalar(select(accounts.c.aliases).filter_by(account=account)) or []


def owner(connection: Connection, account: str, configured: Owner) -> Owner:
    """The owner with all their addresses: those in triage.toml, and those that the provider last reported."""
    known = dict.fromkeys([*configured.aliases, *aliases(connection, account)])
    return configured.model_copy(update={"aliases": tuple(known)})
