"""What came before a mail. Each query reads a bounded stretch of one index."""

from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Select, Text, bindparam, cast, or_, select

from triage.db import search
from triage.db.database import unindexed
from triage.db.tables import bodies, mails, people
from triage.domain import Address, Category, Decision, Label, Mail, Message

RECENT = 20
_FEW = 3


class Earlier(NamedTuple):
    date: datetime
    topic: str
    answered: bool


@dataclass(frozen=True, slots=True)
class Past:
    """Each tuple holds up to RECENT items, newest first."""

    received: tuple[Earlier, ...] = ()  # from this sender
    written: tuple[datetime, ...] = ()  # by the owner, to this sender
    thread: tuple[bool, ...] = ()  # whether each earlier mail of the thread is the owner's
    judged: tuple[Decision, ...] = ()  # by the model or the owner, among the last STREAM_DEPTH mails of the stream
    known: bool = False  # the owner has written to this sender, even if only after this mail
    posts: bool = False  # the owner has written to a recipient of this list's post


STREAM_DEPTH = 500
_JUDGES = ("model", "owner")


class Outcome(NamedTuple):
    mail_id: str
    date: datetime
    answered: bool
    correction: Label | None


class Corrected(NamedTuple):
    mail_id: str
    label: Label
    category: Category | None
    sender: str
    subject: str


_BEFORE = (mails.c.date <= bindparam("date"), mails.c.id != bindparam("id"))
_INCOMING = (mails.c.account == bindparam("account"), ~mails.c.outgoing, *_BEFORE)
_NEWEST = (mails.c.date.desc(), mails.c.seq.desc())
_SAME_SENDER = mails.c.sender == bindparam("sender")


def _judged(same_stream: ColumnElement[bool]) -> Select[Any]:
    columns = mails.c.seq, mails.c.decided_by
    stream = select(*columns).where(*_INCOMING, same_stream).order_by(*_NEWEST).limit(STREAM_DEPTH).subquery()
    judged = select(cast(mails.c.decision, Text)).join(stream, stream.c.seq == mails.c.seq)
    return judged.where(or_(*(stream.c.decided_by == judge for judge in _JUDGES))).order_by(*_NEWEST).limit(RECENT)


_FROM_SENDER = select(mails.c.date, mails.c.topic, mails.c.answered_at).where(*_INCOMING, _SAME_SENDER)
_RECEIVED = _FROM_SENDER.order_by(*_NEWEST).limit(RECENT)
_TO_SENDER = (
    select(people.c.date)
    .filter_by(account=bindparam("account"), address=bindparam("sender"), outgoing=True)
    .where(people.c.role != "from", people.c.role != "reply-to")
)
_WRITTEN = _TO_SENDER.where(people.c.date <= bindparam("date")).order_by(people.c.date.desc()).limit(RECENT)
_EVER_WRITTEN = _TO_SENDER.limit(1)
_IN_THREAD = select(mails.c.outgoing).where(mails.c.thread_id == bindparam("thread"), *_BEFORE)
_THREAD = _IN_THREAD.order_by(*_NEWEST).limit(RECENT)
# A stream is a list's mail, or else a sender's mail that comes through no list.
_JUDGED_OF_LIST = _judged(mails.c.list_id == bindparam("list"))
# In the index of lists, "" would match most mail.
_JUDGED_OF_SENDER = _judged(_SAME_SENDER & (unindexed(mails.c.list_id) == ""))


def past(connection: Connection, mail: Mail) -> Past:
    sender, list_id = mail.message.sender_email, mail.message.list_id
    values = {"account": mail.account, "id": mail.id, "date": mail.date, "thread": mail.thread_id}
    values |= {"sender": sender, "list": list_id}
    received = connection.execute(_RECEIVED, values).all() if sender else []
    known = is_known(connection, mail, sender)
    judged = []
    if list_id or received or not sender:
        judged = list(connection.scalars(_JUDGED_OF_LIST if list_id else _JUDGED_OF_SENDER, values))
    return Past(
        received=tuple(Earlier(date, topic, at is not None and at <= mail.date) for date, topic, at in received),
        written=tuple(connection.scalars(_WRITTEN, values)) if known else (),
        thread=tuple(connection.scalars(_THREAD, values)),
        judged=tuple(map(_decision, judged)),
        known=known,
        posts=bool(list_id) and any(is_known(connection, mail, to.email) for to in mail.message.recipients[:_FEW]),
    )


@lru_cache(maxsize=1000)  # each is read again for the next RECENT mails of its stream
def _decision(stored: str) -> Decision:
    return Decision.model_validate_json(stored)


def is_known(connection: Connection, mail: Mail, address: str) -> bool:
    """Whether the owner of this mail has written to that address."""
    return connection.scalar(_EVER_WRITTEN, {"account": mail.account, "sender": address}) is not None


def named(connection: Connection, mail: Mail, name: str) -> list[Address]:
    """The senders, and the owner's recipients, of the latest mails by others that hold the longest words of a name."""
    others = (unindexed(mails.c.account) == mail.account, mails.c.sender != mail.message.sender_email)
    longest = sorted(search.terms(name), key=len)[-2:]
    # Each word alone too, since the other may be spelled differently.
    matches = (search.matches(connection, words) for words in {" ".join(longest), *longest})
    queries = (select(mails.c.id).where(*others, match).order_by(mails.c.seq.desc()).limit(RECENT) for match in matches)
    found: list[Address] = []
    stored = select(bodies.c.message, mails.c.outgoing).join(mails).order_by(mails.c.seq.desc())
    if ids := {id_ for query in queries for id_ in connection.scalars(query)}:
        for text, outgoing in connection.execute(stored.where(mails.c.id.in_(ids))):
            message = Message.model_validate_json(text)
            found += message.recipients if outgoing else filter(None, [message.sender])
    return found


_CORRECTED = (
    select(mails.c.id, mails.c.sender_name, mails.c.sender, mails.c.subject, cast(mails.c.decision, Text))
    .where(mails.c.decided_by == "owner", unindexed(mails.c.account) == bindparam("account"))
    .order_by(mails.c.date.desc())
    .limit(bindparam("limit"))
)


def corrected(connection: Connection, account: str, limit: int) -> list[Corrected]:
    """The latest mails that the owner corrected. One that they made a rule of says nothing about other senders."""
    rows = connection.execute(_CORRECTED, {"account": account, "limit": limit})
    return [
        Corrected(mail_id, decision.label, decision.category, name or sender, subject)
        for mail_id, name, sender, subject, stored in rows
        if not (decision := _decision(stored)).evidence.get("always")
    ]


def outcomes(connection: Connection, account: str, limit: int) -> list[Outcome]:
    """What the owner did about the latest received mail, oldest first."""
    rows = connection.execute(
        select(mails.c.id, mails.c.date, mails.c.answered_at, mails.c.label, mails.c.decided_by)
        .where(mails.c.account == account, ~mails.c.outgoing)
        .order_by(mails.c.date.desc(), mails.c.seq.desc())
        .limit(limit)
    ).all()
    return [
        Outcome(row.id, row.date, row.answered_at is not None, Label(row.label) if row.decided_by == "owner" else None)
        for row in reversed(rows)
    ]


def replied_to(connection: Connection, account: str, limit: int) -> set[str]:
    """The Message-IDs of the very mails that the owner's latest replies are to."""
    sent = select(bodies.c.message).join(mails).where(mails.c.account == account, mails.c.outgoing)
    stored = connection.scalars(sent.order_by(mails.c.date.desc()).limit(limit))
    return {parent for text in stored for parent in Message.model_validate_json(text).in_reply_to}
