"""Operations on a database as a whole: freezing it, emptying it, copying it, and removing or renaming an account."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from sqlalchemy import JSON, Column, Connection, Insert, Select, Table, TableClause, column, func, select, table, text

from triage.db import key_values, retention
from triage.db.database import Database, is_postgres
from triage.db.tables import cards, credentials, jobs, mails, metadata, notes, usage, workers

_ROWS_AT_ONCE = 100  # a row can hold a whole mail or an attached file
# One side of a copy waits for the other, for longer than a worker's transaction is allowed to.
_MAY_IDLE = text("SET LOCAL idle_in_transaction_session_timeout = 0")

# Neither is in the metadata: the first differs between the databases, and the second is LangGraph's, for memory.
_search = table("search", column("rowid"), column("terms"))
_store = table("store", column("prefix"), column("key"), column("value", JSON))
_counters = table("sqlite_sequence", column("name"), column("seq"))


@contextmanager
def snapshot(db: Database) -> Iterator[Connection]:
    """Sees the database as it was at one moment, and holds up no writer."""
    with db.engine.connect() as connection:
        if is_postgres(connection):
            connection.execution_options(isolation_level="REPEATABLE READ")
            connection.execute(_MAY_IDLE)
        else:
            connection.exec_driver_sql("BEGIN")
        yield connection


def keep_writers_out(connection: Connection) -> None:
    """Until the write transaction ends. SQLite's writers exclude each other anyway."""
    if is_postgres(connection):
        connection.execute(_MAY_IDLE)
        names = ", ".join(f'"{each.name}"' for each in _all_tables(connection))
        connection.execute(text(f"LOCK TABLE {names} IN EXCLUSIVE MODE"))


def _all_tables(connection: Connection) -> list[TableClause]:
    return [*metadata.sorted_tables, _search, _store, *retention.checkpoint_tables(connection)]


def has_data(connection: Connection) -> bool:
    return any(connection.scalar(select(select(each).exists())) for each in (mails, cards, _store))


def count_mails(connection: Connection) -> int:
    return connection.scalar(select(func.count()).select_from(mails)) or 0


def replace(source: Connection, target: Connection, *, with_credentials: bool) -> None:
    """Make the target hold what the source holds, but for checkpoints, which only LangGraph can translate."""
    left: Collection[Table] = (workers,) if with_credentials else (workers, credentials)
    for old in reversed(_all_tables(target)):
        if old not in left:
            target.execute(old.delete())
    for each in metadata.sorted_tables:
        if each not in left:
            _copy(source, select(each), target, each.insert())
            if (serial := each.autoincrement_column) is not None:
                _carry_counter(source, target, each, serial)
    _copy(source, select(_store), target, _store.insert())
    terms = func.array_to_string(func.tsvector_to_array(_search.c.terms), " ")
    indexed = select(_search.c.rowid, terms.label("terms")) if is_postgres(source) else select(_search)
    vector = {"terms": text("CAST(:terms AS tsvector)")} if is_postgres(target) else {}
    _copy(source, indexed.join(mails, mails.c.seq == _search.c.rowid), target, _search.insert().values(vector))
    target.execute(jobs.update().values(queued_at=None, once=None))  # the workers with their leases are not copied


def _copy(source: Connection, rows: Select[Any], target: Connection, insert: Insert) -> None:
    for some in source.execute(rows.execution_options(yield_per=_ROWS_AT_ONCE)).mappings().partitions():
        target.execute(insert, [dict(row) for row in some])


def _last_serial(connection: Connection, of: Table, serial: Column[int]) -> int:
    """Deleted rows count too: a mail's number is never used twice, as others remember how far they have read."""
    if is_postgres(connection):
        counter = select(func.pg_sequence_last_value(func.pg_get_serial_sequence(of.name, serial.name)))
    else:
        counter = select(_counters.c.seq).where(_counters.c.name == of.name)
    return max(connection.scalar(counter) or 0, connection.scalar(select(func.max(serial))) or 0)


def _carry_counter(source: Connection, target: Connection, of: Table, serial: Column[int]) -> None:
    last = max(_last_serial(source, of, serial), _last_serial(target, of, serial), 1)
    if is_postgres(target):
        target.execute(select(func.setval(func.pg_get_serial_sequence(of.name, serial.name), last)))
    elif of.dialect_options["sqlite"]["autoincrement"]:
        target.execute(_counters.delete().where(_counters.c.name == of.name))
        target.execute(_counters.insert().values(name=of.name, seq=last))


def secrets(connection: Connection) -> list[tuple[str, str, Any]]:
    """As (account, name, sealed value)."""
    rows = connection.execute(select(notes).where(notes.c.name.startswith("secret:")))
    return [(row.account, row.name, row.value) for row in rows]


def _rows_of(account: str) -> list[tuple[TableClause, Any]]:
    """Each table that names accounts, with the condition for one. The other tables follow by their foreign keys."""
    prefix = f"memory.{account}."
    return [
        (_search, _search.c.rowid.in_(select(mails.c.seq).where(mails.c.account == account))),
        (_store, func.substr(_store.c.prefix, 1, len(prefix)) == prefix),  # SQLite's LIKE would ignore case
        *((each, each.c.account == account) for each in reversed(metadata.sorted_tables) if "account" in each.c),
    ]


def has_account(connection: Connection, account: str) -> bool:
    return any(connection.scalar(select(select(each).where(its).exists())) for each, its in _rows_of(account))


def has_owners_work(connection: Connection, account: str) -> bool:
    """Whether it holds what its mailbox cannot give again: a verdict that matters, a correction or a preference."""
    decided = cards.c.mail_id.is_not(None) & cards.c.verdict.is_not(None) & (cards.c.outcome != "dismissed")
    queries = (
        select(cards).where(cards.c.account == account, decided),
        select(mails).filter_by(account=account, decided_by="owner"),
        select(_store).where(_store.c.prefix == f"memory.{account}.journal"),
    )
    return any(connection.scalar(select(query.exists())) for query in queries)


def delete_account(connection: Connection, account: str, heir: str | None = None) -> None:
    """Its tokens pass to the `heir`, if there is one."""
    for each, its in _rows_of(account):
        connection.execute(each.delete().where(its))
    retention.delete_orphan_runs(connection)
    _rename_in_credentials(connection, account, heir)
    if not is_postgres(connection):
        connection.execute(text("INSERT INTO search (search) VALUES ('rebuild')"))  # a deleted term is only marked


def rename_account(connection: Connection, old: str, new: str) -> None:
    """Of what the new name already holds, only its tokens, its sign-in and its record of model calls are kept."""
    for account, name, sealed in secrets(connection):
        if account == new:
            key_values.put(connection, old, name, sealed)
    connection.execute(usage.update().filter_by(account=new).values(account=old))
    delete_account(connection, new, heir=old)
    _rename_in_credentials(connection, old, new)
    for each in metadata.sorted_tables:
        if "account" in each.c:
            connection.execute(each.update().filter_by(account=old).values(account=new))
    for key in (jobs.c.lane, jobs.c.once):
        connection.execute(jobs.update().where(key == jobs.c.kind + f" {old}").values({key: jobs.c.kind + f" {new}"}))
    for holder, name, prefix in ((_store, "prefix", "memory.{}."), (cards, "origin", "alert {} ")):
        was = prefix.format(old)
        value = prefix.format(new) + func.substr(holder.c[name], len(was) + 1, type_=cards.c.origin.type)
        rows = holder.update().where(func.substr(holder.c[name], 1, len(was)) == was)
        connection.execute(rows.values({name: value}))


def renamed(accounts: Iterable[str], old: str, new: str | None) -> list[str]:
    """None leaves the old name out."""
    return list(dict.fromkeys(filter(None, (new if name == old else name for name in accounts))))


def _rename_in_credentials(connection: Connection, old: str, new: str | None) -> None:
    for credential in connection.execute(select(credentials).where(credentials.c.accounts.is_not(None))).all():
        if old in credential.accounts:
            names = renamed(credential.accounts, old, new)
            change = credentials.update().values(accounts=names) if names else credentials.delete()
            connection.execute(change.where(credentials.c.id == credential.id))


def scrub(db: Database) -> bool:
    """Rewrite SQLite's file and log without their deleted rows. False if a reader kept the log from being emptied."""
    with db.read() as connection:
        if is_postgres(connection):
            return True
        connection.exec_driver_sql("VACUUM")
        return not connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar()
