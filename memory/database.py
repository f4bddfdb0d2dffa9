"""LangGraph's `store` table in either database, with the transactions that LangGraph's own classes lack.

LangGraph creates the table, and its rows stay in LangGraph's format. SQLAlchemy pools the connections and makes the
writes. Reads are plain SQL on the driver's connection: recall runs for every mail, and a command that only reads
should not wait for SQLAlchemy to be imported.
"""

import sqlite3
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from functools import cached_property
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

from pydantic_core import from_json, to_json

from memory.preference import MemoryFault

if TYPE_CHECKING:
    from sqlalchemy import Connection, Engine

Item = dict[str, Any]
_KEYS_PER_QUERY = 500
_UPSERT = """INSERT INTO store (prefix, key, value) VALUES (:prefix, :key, :value)
    ON CONFLICT (prefix, key) DO UPDATE SET value = excluded.value, updated_at = CURRENT_TIMESTAMP"""
_DELETE = "DELETE FROM store WHERE prefix = :prefix AND key = :key"


class Database:
    """Safe to share between threads. Unless it is `pooled`, each read opens a connection of its own."""

    def __init__(self, url: str, *, pooled: bool = True) -> None:
        if not url.startswith(("sqlite:///", "postgresql://")):
            raise MemoryFault("the database URL must start with sqlite:/// or postgresql://")
        self._url = url
        self._pooled = pooled
        self._postgres = url.startswith("postgresql://")
        self._driver = import_module("psycopg" if self._postgres else "sqlite3")
        with self.reading() as connection:
            try:
                connection.execute("SELECT ttl_minutes FROM store LIMIT 0")  # the column that is added last
            except self._driver.Error:
                (_create_postgres_table if self._postgres else _create_sqlite_table)(connection)

    def _connect(self) -> Any:
        if self._postgres:
            connection = self._driver.connect(self._url, autocommit=True, connect_timeout=10, prepare_threshold=None)
            connection.execute("SET idle_in_transaction_session_timeout = '15s'")  # or a frozen process keeps its lock
            return connection
        path = Path(self._url.removeprefix("sqlite:///"))
        if not path.exists():
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            path.touch(mode=0o600)
        connection = sqlite3.connect(path, timeout=60, isolation_level=None, check_same_thread=False)
        connection.execute("PRAGMA secure_delete = ON")
        return connection

    @cached_property
    def _engine(self) -> "Engine":
        from sqlalchemy import QueuePool, create_engine

        return create_engine(
            "postgresql+psycopg://" if self._postgres else "sqlite://",
            creator=self._connect,
            poolclass=QueuePool,
            max_overflow=-1,
            pool_pre_ping=self._postgres,
            pool_reset_on_return=None,  # connections are in autocommit mode, and `transaction` ends its own
            json_serializer=to_json,
            hide_parameters=True,
        )

    @contextmanager
    def reading(self) -> Iterator[Any]:
        """The driver's connection, outside any transaction."""
        try:
            with closing(self._engine.raw_connection() if self._pooled else self._connect()) as connection:
                yield connection.driver_connection if self._pooled else connection
        except self._driver.Error as error:
            raise _fault(error) from error

    @contextmanager
    def transaction(self, name: str) -> Iterator["Connection"]:
        """Transactions of one name run one at a time, across processes."""
        from sqlalchemy.exc import DBAPIError

        try:
            with self._engine.begin() as connection:
                if self._postgres:
                    connection.exec_driver_sql("BEGIN")
                    lock = "SELECT pg_advisory_xact_lock(hashtextextended(%s, 0))"
                    connection.exec_driver_sql(lock, (f"memory.{name}",))
                else:
                    connection.exec_driver_sql("BEGIN IMMEDIATE")
                yield connection
        except (DBAPIError, self._driver.Error) as error:
            raise _fault(getattr(error, "orig", error)) from error

    def read(self, connection: Any, prefixes: Sequence[str], keys: Sequence[str] | None) -> list[dict[str, Item]]:
        """For each prefix, the items with these keys, or all of them."""

        def marks(values: Sequence[str]) -> str:
            return ",".join(["%s" if self._postgres else "?"] * len(values))

        query = f"SELECT prefix, key, CAST(value AS TEXT) FROM store WHERE prefix IN ({marks(prefixes)})"
        rows = connection.execute(query, prefixes).fetchall() if keys is None else []
        for start in range(0, len(keys or ()), _KEYS_PER_QUERY):
            some = (keys or ())[start : start + _KEYS_PER_QUERY]
            rows += connection.execute(f"{query} AND key IN ({marks(some)})", [*prefixes, *some]).fetchall()
        return [{key: from_json(value) for prefix, key, value in rows if prefix == wanted} for wanted in prefixes]

    def write(self, connection: "Connection", items: Mapping[tuple[str, str], Item | None]) -> None:
        """Items are named by prefix and key. None deletes."""
        from sqlalchemy import JSON, bindparam, text

        rows = [{"prefix": prefix, "key": key, "value": value} for (prefix, key), value in items.items()]
        if deleted := [row for row in rows if row["value"] is None]:
            connection.execute(text(_DELETE), deleted)
        if saved := [row for row in rows if row["value"] is not None]:
            connection.execute(text(_UPSERT).bindparams(bindparam("value", type_=JSON)), saved)

    def close(self) -> None:
        if "_engine" in vars(self):
            self._engine.dispose()


def _fault(error: BaseException) -> MemoryFault:
    cause = str(error).strip().partition("\n")[0]
    return MemoryFault(f"the memory's database failed: {cause}")


def _create_sqlite_table(connection: sqlite3.Connection) -> None:
    from langgraph.store.sqlite import SqliteStore

    # This fails without waiting when another process is making the same switch.
    with suppress(sqlite3.OperationalError):
        connection.execute("PRAGMA journal_mode = WAL")
    store: Any = SqliteStore(connection)
    # The real `executescript` would commit, and so give up the lock halfway.
    store.conn = SimpleNamespace(execute=connection.execute, executescript=connection.execute)
    with connection:
        connection.execute("BEGIN IMMEDIATE")
        store.setup()


def _create_postgres_table(connection: Any) -> None:
    from langgraph.store.postgres import PostgresStore

    # Polled, because a session that waits for the lock would deadlock with CREATE INDEX CONCURRENTLY.
    while not connection.execute("SELECT pg_try_advisory_lock(hashtextextended('memory', 0))").fetchone()[0]:
        time.sleep(0.05)
    try:
        PostgresStore(connection).setup()
    finally:
        connection.execute("SELECT pg_advisory_unlock_all()")
