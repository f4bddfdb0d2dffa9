"""Shortcuts for the many tests that need a database but are not about making one."""

import shutil
import sqlite3
from pathlib import Path

from sqlalchemy import Pool, event

from triage.db.database import Database


@event.listens_for(Pool, "connect")
def _never_sync_to_disk(connection, _):
    """Only a power cut could tell the difference."""
    if isinstance(connection, sqlite3.Connection):
        connection.execute("PRAGMA synchronous = OFF")


class StatementCache(dict):
    """SQLAlchemy's compiled statements, shared by all engines of a kind. Its own keys start with the dialect."""

    def get(self, key, default=None):
        return super().get((type(key[0]), *key[1:]), default)

    def __setitem__(self, key, compiled):
        super().__setitem__((type(key[0]), *key[1:]), compiled)


class Templates:
    """Migrating takes longer than most tests do, so it is done once for each kind of database, and copied."""

    def __init__(self, folder):
        self._file = folder / "template.sqlite"
        self._postgres_url = None
        self._statements = StatementCache()
        Database(f"sqlite:///{self._file}").close()

    def copy_sqlite(self, path):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        shutil.copy(self._file, path)

    def copy_postgres(self, server):
        if not self._postgres_url:
            url = server.new_database()
            Database(url).close()
            self._postgres_url = url
        return server.new_database(template=self._postgres_url)

    def install(self, monkeypatch):
        """In this process, a home's new SQLite database starts as a copy, and no statement is compiled twice."""
        open_database = Database.__init__

        def open_copy(db, url, *arguments, **options):
            path = Path(url.removeprefix("sqlite:///"))
            if url.startswith("sqlite") and path.name == "triage.sqlite" and not path.exists():
                self.copy_sqlite(path)
            open_database(db, url, *arguments, **options)
            db.engine.update_execution_options(compiled_cache=self._statements)

        monkeypatch.setattr(Database, "__init__", open_copy)
