"""The owner's mails that asked for something and have had no answer."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection, bindparam, func, or_, select

from triage.db.database import unindexed
from triage.db.tables import follow_ups, mails

# Waits are few, and a thread can be long.
_THREAD_OF_WAIT = select(mails.c.thread_id).where(mails.c.id == follow_ups.c.mail_id).scalar_subquery()
_IN_THREAD = select(follow_ups.c.mail_id).where(bindparam("thread") == _THREAD_OF_WAIT)
_AWAITED = select(follow_ups).join(mails).where(or_(follow_ups.c.offered_at.is_(None), mails.c.open))
_AWAITED = _AWAITED.where(follow_ups.c.account.in_(bindparam("accounts"))).order_by(follow_ups.c.due_at)
_LAST_SEQ = select(func.max(mails.c.seq))
_WAITING_THREADS = select(_THREAD_OF_WAIT.correlate(follow_ups)).select_from(follow_ups)
_NEWS = select(mails.c.date, mails.c.seq, mails.c.id).where(
    mails.c.seq > bindparam("after"),
    unindexed(mails.c.account) == bindparam("account"),
    or_(mails.c.outgoing, mails.c.thread_id.in_(_WAITING_THREADS)),
)


@dataclass(frozen=True)
class FollowUp:
    mail_id: str
    account: str
    due_at: datetime
    offered_at: datetime | None


def add(connection: Connection, account: str, mail_id: str, due_at: datetime) -> None:
    connection.execute(follow_ups.insert(), {"mail_id": mail_id, "account": account, "due_at": due_at})


def remove(connection: Connection, mail_id: str) -> None:
    connection.execute(follow_ups.delete().filter_by(mail_id=mail_id))


def mark_offered(connection: Connection, mail_id: str, now: datetime) -> None:
    connection.execute(follow_ups.update().filter_by(mail_id=mail_id).values(offered_at=now))


def awaited(connection: Connection, accounts: Collection[str]) -> list[FollowUp]:
    """Soonest due first. One whose nudge the owner has turned down is over."""
    return [FollowUp(*row) for row in connection.execute(_AWAITED, {"accounts": list(accounts)})]


def in_thread(connection: Connection, thread_id: str) -> list[str]:
    return list(connection.scalars(_IN_THREAD, {"thread": thread_id}))


def count_offered(connection: Connection, account: str, since: datetime) -> int:
    query = select(func.count()).where(follow_ups.c.account == account, follow_ups.c.offered_at > since)
    return connection.scalar(query) or 0


def last_seq(connection: Connection) -> int:
    return connection.scalar(_LAST_SEQ) or 0


def news(connection: Connection, account: str, after_seq: int, since: datetime) -> list[str]:
    """Newly stored mail that may start or end a wait: the owner's own, and any in a thread that waits."""
    rows = connection.execute(_NEWS, {"after": after_seq, "account": account})
    return [row.id for row in sorted(rows) if row.date >= since]
