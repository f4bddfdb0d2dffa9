"""LangGraph's checkpoints, kept in Triage's own database."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver, ChannelVersions, Checkpoint, CheckpointMetadata
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer

from triage.db.database import POSTGRES_TIMEOUTS, Database


class _InOrder(BaseCheckpointSaver[str]):
    """LangGraph takes the highest id for the last checkpoint, and ids come from a clock, which can step back."""

    def put(
        self,
        config: RunnableConfig,
        checkpoint: Checkpoint,
        metadata: CheckpointMetadata,
        new_versions: ChannelVersions,
    ) -> RunnableConfig:
        before = config["configurable"]
        if checkpoint["id"] < (before.get("checkpoint_id") or ""):
            self.delete_thread(before["thread_id"])
            new_versions = checkpoint["channel_versions"]
        return super().put(config, checkpoint, metadata, new_versions)


@contextmanager
def open_checkpoints(db: Database) -> Iterator[BaseCheckpointSaver[Any]]:
    url = db.url
    # The state is plain JSON, so a checkpoint is never allowed to name a class to load.
    serde = JsonPlusSerializer(allowed_msgpack_modules=None)
    if url.startswith("sqlite"):
        from langgraph.checkpoint.sqlite import SqliteSaver

        class Sqlite(_InOrder, SqliteSaver): ...

        with closing(sqlite3.connect(url.removeprefix("sqlite:///"), timeout=60, check_same_thread=False)) as file:
            # A power cut may then cost the last checkpoints, and a run finds its place again from its cards.
            file.execute("PRAGMA synchronous = NORMAL")
            saver = Sqlite(file, serde=serde)
            saver.setup()
            yield saver
        return

    from langgraph.checkpoint.postgres import PostgresSaver
    from psycopg import Connection
    from psycopg.rows import DictRow, dict_row
    from psycopg_pool import ConnectionPool

    class Postgres(_InOrder, PostgresSaver): ...

    options = {"autocommit": True, "row_factory": dict_row, **POSTGRES_TIMEOUTS}
    # The saver uses one connection at a time. The pool is here to replace it after an outage.
    Pool = ConnectionPool[Connection[DictRow]]
    with Pool(url, min_size=1, max_size=1, kwargs=options, check=Pool.check_connection) as pool:
        postgres = Postgres(pool, serde=serde)
        with db.exclusively("checkpoint set-up"):
            postgres.setup()
        yield postgres
