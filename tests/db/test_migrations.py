import os
import subprocess
import sys
from contextlib import closing

import pytest
from alembic import command
from alembic.autogenerate import compare_metadata
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import MetaData, create_engine, inspect, select

from triage.db import secrets
from triage.db.database import MIGRATIONS, Database, DatabaseError
from triage.db.tables import mails, metadata, people

OPEN_ON_CUE = """
import sys
import alembic.command
from triage.upkeep.copying import open_database
print(flush=True)
sys.stdin.read()
with open_database(sys.argv[1]):
    pass
"""


def test_the_migrations_make_the_schema_that_the_code_declares(db):
    def declared(name, kind, _):
        return kind != "table" or not name.startswith("search")  # the full-text index differs between the databases

    with db.read() as connection:
        options = {"include_name": declared, "compare_server_default": True}
        assert compare_metadata(MigrationContext.configure(connection, opts=options), metadata) == []
        for table in metadata.sorted_tables:  # Alembic does not compare these
            key = inspect(connection).get_pk_constraint(table.name)["constrained_columns"]
            assert key == table.primary_key.columns.keys()


def test_the_migrations_are_one_line_in_the_order_of_their_file_names():
    config = Config()
    config.set_main_option("script_location", str(MIGRATIONS))
    revisions = [script.revision for script in ScriptDirectory.from_config(config).walk_revisions()]
    assert revisions[::-1] == sorted(path.name[:4] for path in (MIGRATIONS / "versions").glob("*.py"))


def test_mail_of_the_first_format_is_indexed_as_new_mail_is(office, database_url):
    answered = office.start().receive(headers={"Reply-To": "desk@example.com"}, cc="cy@example.com")
    office.reply_elsewhere(answered)
    office.receive(sender="bob@example.com", subject="Lunch", headers={"Reply-To": "desk@example.com"})
    office.receive(sender="no-reply@status.test", subject="Outage", body="The service is down.")
    with office.db.read() as connection:
        expected = {table: connection.execute(select(table)).all() for table in (mails, people)}
    assert sum(row.automated for row in expected[mails]) == 1
    assert sum(bool(row.unanswered_in) for row in expected[people]) == 3

    engine, old = create_engine(database_url.replace("postgresql:", "postgresql+psycopg:")), MetaData()
    with engine.begin() as connection:
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(MIGRATIONS))
        command.upgrade(config, "0001")
        old.reflect(connection, only=["mails", "people"])
        assert "automated" not in old.tables["mails"].c
        for table, rows in expected.items():
            first = old.tables[table.name]
            connection.execute(first.insert(), [{name: row._mapping[name] for name in first.c.keys()} for row in rows])  # noqa: SIM118
    engine.dispose()
    with closing(Database(database_url)) as db, db.read() as connection:
        for table, names in [(mails, ["id", "automated"]), (people, ["mail_id", "address", "topic", "unanswered_in"])]:
            migrated = connection.execute(select(table.c[*names]))
            assert set(map(tuple, migrated)) == {tuple(row._mapping[name] for name in names) for row in expected[table]}


def test_a_database_of_a_newer_version_is_refused_in_one_line(db):
    with db.write() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(DatabaseError, match=r"\Athe database has format 9999, newer .* upgrade Triage\Z"):
        Database(db.url)


def test_several_processes_can_open_an_empty_database_at_once(database_url):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    processes = [subprocess.Popen([sys.executable, "-c", OPEN_ON_CUE, database_url], **pipes) for _ in range(3)]
    for process in processes:
        process.stdout.readline()
    for process in processes:
        process.stdin.close()
    for process in processes:
        with process:
            assert (process.stderr.read().decode(), process.wait()) == ("", 0)


def test_a_new_home_is_private_whatever_the_umask(tmp_path):
    home, before = tmp_path / "home", os.umask(0)
    try:
        db = Database(f"sqlite:///{home / 'triage.sqlite'}")
        with db.write() as connection:
            secrets.put(connection, home, "work", "google", "grant")
    finally:
        os.umask(before)
    modes = {path.name: path.stat().st_mode & 0o077 for path in (home, *home.iterdir()) if path.stat().st_size}
    db.close()
    assert modes == dict.fromkeys(["home", "secret.key", "triage.sqlite", "triage.sqlite-wal", "triage.sqlite-shm"], 0)
