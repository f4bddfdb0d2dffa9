"""Copying one database over another, of either kind, inside one transaction on each side."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver, CheckpointTuple
from langgraph.checkpoint.postgres import PostgresSaver
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from langgraph.checkpoint.sqlite import SqliteSaver
from sqlalchemy import Connection, make_url

from memory import open_memory
from triage import languages
from triage.agent.checkpoints import open_checkpoints
from triage.db import bulk, key_values, retention, workers
from triage.db.database import Database, is_postgres
from triage.domain import TriageError


@contextmanager
def open_database(url: str) -> Iterator[Database]:
    """With LangGraph's tables too, which are otherwise made at their first use."""
    with closing(Database(url)) as db:
        with open_checkpoints(db):
            open_memory(url, languages, models_dir=Path(), embedding_model=None).close()
        yield db


def display_url(url: str) -> str:
    """Without its password."""
    if url.startswith("sqlite"):
        return url.removeprefix("sqlite:///")
    return make_url(url).set(query={}).render_as_string(hide_password=True)


@contextmanager
def exclusive(db: Database) -> Iterator[Connection]:
    """A transaction during which nothing else writes, and no worker is running or can start."""
    with db.read() as connection:
        _refuse_workers(db, connection)  # before the locks, which would stall a running one
    with db.write() as connection:
        bulk.keep_writers_out(connection)
        _refuse_workers(db, connection)
        yield connection


def _refuse_workers(db: Database, connection: Connection) -> None:
    if workers.alive(connection):
        raise TriageError(
            f"a worker is running on {display_url(db.url)}; stop it first "
            f"(one that was killed counts for {workers.SILENT_AFTER.seconds} seconds more)"
        )


def refuse_moved(db: Database, connection: Connection) -> None:
    if place := key_values.get(connection, "", key_values.MOVED):
        raise TriageError(f"{display_url(db.url)} was moved to {place}; name that in `database` or TRIAGE_DATABASE")


def copy(source: Connection, target: Connection, *, with_credentials: bool) -> None:
    bulk.replace(source, target, with_credentials=with_credentials)
    saver = _saver(target)
    for latest in _latest_checkpoints(source):
        _put(saver, latest)


def rename_in_checkpoints(connection: Connection, old: str, new: str) -> None:
    for latest in _latest_checkpoints(connection):
        values = latest.checkpoint["channel_values"]
        state = values.get("__start__", values)  # the first checkpoint holds only the run's input
        if state.get("account") == old:
            state["account"] = new
            writes = [(task, key, new if key == "account" else it) for task, key, it in latest.pending_writes or ()]
            retention.delete_runs(connection, [latest.config["configurable"]["thread_id"]])
            _put(_saver(connection), latest._replace(pending_writes=writes))


def _latest_checkpoints(connection: Connection) -> Iterator[CheckpointTuple]:
    """The latest holds a run's whole state, its history with the planner included."""
    saver = _saver(connection)
    for mail_id in connection.scalars(retention.every_run()).all():
        if latest := saver.get_tuple({"configurable": {"thread_id": mail_id, "checkpoint_ns": ""}}):
            yield latest


def _put(saver: BaseCheckpointSaver[Any], saved: CheckpointTuple) -> None:
    config: RunnableConfig = {"configurable": saved.config["configurable"] | {"checkpoint_id": None}}  # no parent
    place = saver.put(config, saved.checkpoint, saved.metadata, saved.checkpoint["channel_versions"])
    by_task = defaultdict(list)
    for task, channel, value in saved.pending_writes or ():
        by_task[task].append((channel, value))
    for task, writes in by_task.items():
        saver.put_writes(place, writes, task)


def _saver(connection: Connection) -> BaseCheckpointSaver[Any]:
    driver: Any = connection.connection.driver_connection
    saver = PostgresSaver if is_postgres(connection) else _SqliteSaverInTransaction
    return saver(driver, serde=JsonPlusSerializer(allowed_msgpack_modules=None))


class _SqliteSaverInTransaction(SqliteSaver):
    """LangGraph's own would commit at its set-up and after each write."""

    @contextmanager
    def cursor(self, transaction: bool = True) -> Iterator[sqlite3.Cursor]:
        with closing(self.conn.cursor()) as cursor:
            yield cursor
