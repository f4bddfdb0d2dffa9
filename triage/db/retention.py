"""What is old enough to go, and deleting it. Each `old_` query selects one column that names its rows."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, TableClause, bindparam, column, func, or_, select, table, text

from triage.db import search
from triage.db.cards import LIVE
from triage.db.database import is_postgres
from triage.db.outbox import Status
from triage.db.tables import bodies, cards, credentials, jobs, locations, mails, outbox, thread_links, usage
from triage.domain import CardStatus, Priority

Rows = Select[Any]


def names(connection: Connection, rows: Rows, among: Sequence[Any] | None = None) -> list[Any]:
    return list(connection.scalars(rows if among is None else rows.where(rows.selected_columns[0].in_(among))))


def in_use() -> ColumnElement[bool]:
    """A condition on `mails`: its thread has work left. A draft is written from, and held by, the whole thread."""
    other, card = mails.alias(), cards.alias()
    sending = select(outbox).where(outbox.c.card_id == card.c.id, outbox.c.status.in_([Status.READY, Status.CLAIMED]))
    card_at_work = or_(card.c.status.in_(LIVE), sending.exists(), _has_job(card.c.id))
    has_card = select(card.c.id).where(card.c.mail_id == other.c.id, card_at_work).exists()
    at_work = or_(other.c.open, _has_job(other.c.id), has_card)
    return select(other.c.id).where(other.c.thread_id == mails.c.thread_id, at_work).correlate(mails).exists()


def _has_job(subject: ColumnElement[str]) -> ColumnElement[bool]:
    return select(jobs.c.id).where(jobs.c.subject == subject).exists()


def old_notices(account: str, before: datetime) -> Rows:
    """Not those that report trouble, or stand for a reply that could not be drafted."""
    return select(cards.c.id).where(
        cards.c.status == CardStatus.WAITING,
        cards.c.account == account,
        cards.c.kind == "notice",
        cards.c.priority.in_([Priority.NOTICE, Priority.URGENT]),
        func.coalesce(cards.c.snoozed_until, cards.c.created_at) < before,
    )


def old_cards(account: str, before: datetime, now: datetime) -> Rows:
    return (
        select(cards.c.id)
        .outerjoin(mails)
        .where(cards.c.account == account, cards.c.changed_at < before, cards.c.status.not_in(LIVE))
        .where(~in_use(), ~_holds_a_time(now))
    )


def _holds_a_time(now: datetime) -> ColumnElement[bool]:
    """A meeting that no calendar knows of keeps its time busy through its outbox row."""
    return select(outbox.c.card_id).where(outbox.c.card_id == cards.c.id, outbox.c.ends_at > now).exists()


def delete_cards(connection: Connection, ids: list[str]) -> None:
    connection.execute(cards.delete().where(cards.c.id.in_(ids)))


def _old(account: str, before: datetime) -> Rows:
    """A mail that arrives with an old date is as old as its decision."""
    decided = func.coalesce(mails.c.decided_at, mails.c.date)
    return select(mails.c.seq).where(mails.c.account == account, mails.c.date < before, decided < before, ~in_use())


def old_bodies(account: str, before: datetime) -> Rows:
    return _old(account, before).join(bodies)


def delete_bodies(connection: Connection, seqs: list[int]) -> None:
    search.remove(connection, seqs)
    connection.execute(bodies.delete().where(bodies.c.mail_id.in_(select(mails.c.id).where(mails.c.seq.in_(seqs)))))


def old_mails(account: str, before: datetime) -> Rows:
    return _old(account, before).where(~select(cards.c.id).where(cards.c.mail_id == mails.c.id).exists())


def delete_mails(connection: Connection, seqs: list[int]) -> datetime:
    """With all that refers to them. Returns the date of the newest."""
    search.remove(connection, seqs)
    gone = connection.execute(mails.delete().where(mails.c.seq.in_(seqs)).returning(mails.c.thread_id, mails.c.date))
    threads, dates = zip(*gone, strict=True)
    has_mail = select(mails.c.seq).where(mails.c.thread_id == thread_links.c.thread_id).exists()
    connection.execute(thread_links.delete().where(thread_links.c.thread_id.in_(threads), ~has_mail))
    newest: datetime = max(dates)
    return newest


def old_keys(account: str) -> Rows:
    """Mailbox keys whose mail has been deleted."""
    stored = select(mails.c.seq).where(mails.c.id == locations.c.mail_id).exists()
    return select(locations.c.key).where(locations.c.account == account, locations.c.mail_id.is_not(None), ~stored)


def release_keys(connection: Connection, keys: list[str], *, account: str, remember: bool) -> None:
    statement = locations.update().values(mail_id=None) if remember else locations.delete()
    connection.execute(statement.where(locations.c.account == account, locations.c.key.in_(keys)))


def old_usage(before: datetime) -> Rows:
    return select(usage.c.id).where(usage.c.at < before)


def delete_usage(connection: Connection, ids: list[int]) -> None:
    connection.execute(usage.delete().where(usage.c.id.in_(ids)))


def delete_expired_credentials(connection: Connection, now: datetime) -> None:
    connection.execute(credentials.delete().where(credentials.c.expires_at < now))


def merge_search(connection: Connection, *, first: bool) -> bool:
    """One step of dropping deleted terms from SQLite's index, which only marks them. False when none is left."""
    if is_postgres(connection):
        return False
    before = connection.execute(select(func.total_changes())).scalar_one()
    # https://sqlite.org/fts5.html#the_merge_command
    pages = -200 if first else 200
    connection.execute(text("INSERT INTO search (search, rank) VALUES ('merge', :pages)"), {"pages": pages})
    return bool(connection.execute(select(func.total_changes())).scalar_one() - before >= 2)


# LangGraph's. A run's thread id is its mail's id.
_CHECKPOINT_TABLES = _checkpoints, _blobs, _postgres_writes, _sqlite_writes = [
    table(name, column("thread_id")) for name in ("checkpoints", "checkpoint_blobs", "checkpoint_writes", "writes")
]
_DELETE_RUN = {each: each.delete().where(each.c.thread_id == bindparam("mail")) for each in _CHECKPOINT_TABLES}


def checkpoint_tables(connection: Connection) -> list[TableClause]:
    return [_checkpoints, *((_blobs, _postgres_writes) if is_postgres(connection) else (_sqlite_writes,))]


def every_run() -> Select[tuple[str]]:
    return select(_checkpoints.c.thread_id).distinct()


def finished_runs(account: str) -> Select[tuple[str]]:
    """The account's runs that have nothing left to do, and any run whose mail is gone."""
    runs = every_run().outerjoin_from(_checkpoints, mails, mails.c.id == _checkpoints.c.thread_id)
    return runs.where(or_(mails.c.id.is_(None), (mails.c.account == account) & ~in_use()))


def delete_runs(connection: Connection, mail_ids: Sequence[str]) -> None:
    for each in checkpoint_tables(connection):
        connection.execute(_DELETE_RUN[each], [{"mail": mail_id} for mail_id in mail_ids])


def delete_orphan_runs(connection: Connection) -> None:
    for each in checkpoint_tables(connection):
        connection.execute(each.delete().where(~select(mails.c.seq).where(mails.c.id == each.c.thread_id).exists()))
