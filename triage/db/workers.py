"""Heartbeats. They go by the real clock, even where the rest of the process is given another."""

from datetime import datetime, timedelta

from sqlalchemy import Connection, select

from triage.db.database import upsert
from triage.db.tables import workers
from triage.domain import system_clock

SILENT_AFTER = timedelta(seconds=20)


def beat(connection: Connection, worker_id: str) -> None:
    now = system_clock()
    statement = upsert(connection, workers).values(id=worker_id, seen_at=now)
    connection.execute(statement.on_conflict_do_update(index_elements=["id"], set_={"seen_at": now}))


def heartbeats(connection: Connection) -> dict[str, datetime]:
    return dict(connection.execute(select(workers)).all())


def alive(connection: Connection) -> set[str]:
    """A heartbeat from the future was left by a clock that ran ahead."""
    return {name for name, seen_at in heartbeats(connection).items() if abs(system_clock() - seen_at) < SILENT_AFTER}


def remove(connection: Connection, worker_id: str) -> None:
    connection.execute(workers.delete().filter_by(id=worker_id))
