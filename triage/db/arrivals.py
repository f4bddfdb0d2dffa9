"""Storing a mail once, with its thread, its people and its search terms. Callers hold the account's lock."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection, bindparam, select

from triage.db import search, threads
from triage.db.database import new_id
from triage.db.tables import bodies, mails, people
from triage.domain import Message, Owner

MAX_PEOPLE = 100  # of each role on a mail
_AUTHOR_ROLES = ("from", "reply-to")

_COPY = select(mails.c.id, mails.c.thread_id).filter_by(account=bindparam("of"), fingerprint=bindparam("print"))
_ADD, _ADD_BODY, _ADD_PEOPLE = mails.insert().returning(mails.c.seq), bodies.insert(), people.insert()


@dataclass(frozen=True)
class Arrival:
    """A message on its way into the database."""

    message: Message
    date: datetime
    fingerprint: str
    topic: str
    loose_reply: bool
    outgoing: bool
    automatic: bool = False  # an absence notice or a read receipt, which answers nothing
    automated: bool = False  # not written by a person
    triaged: bool = False
    can_wait: bool = False  # other mail is triaged first
    key: str | None = None
    remote_thread: str | None = None


@dataclass(frozen=True)
class Stored:
    id: str
    thread_id: str
    seq: int | None = None  # None if a copy was stored before
    answered: bool = False  # by a reply that was stored before it
    answers: Sequence[str] = ()  # the unanswered or open mails that this one answers


def fingerprint(message: Message, raw: bytes, *, outgoing: bool) -> str:
    """The same for every copy of a mail. A Message-ID alone is not enough: it can be missing or reused."""
    files = [(file.name, file.size) for file in message.attachments]
    content = (outgoing, message.message_id, message.sender_email, str(message.date), message.subject, files)
    text = " ".join(message.body.split()).encode() if message.message_id else raw
    return hashlib.sha256(repr(content).encode() + text).hexdigest()[:32]


def store(connection: Connection, account: str, owner: Owner, arrival: Arrival) -> Stored:
    """Store a mail, unless a copy of it is stored."""
    if known := connection.execute(_COPY, {"of": account, "print": arrival.fingerprint}).first():
        if arrival.key:
            connection.execute(mails.update().filter_by(id=known.id).values(key=arrival.key))
        return Stored(known.id, known.thread_id)
    stored = insert(connection, account, owner, arrival)
    search.add(connection, stored.seq or 0, arrival.message)
    return stored


def insert(connection: Connection, account: str, owner: Owner, arrival: Arrival) -> Stored:
    """Add a mail to its thread and to the history of its people."""
    message, date, outgoing = arrival.message, arrival.date, arrival.outgoing
    answering = outgoing and not arrival.automatic
    roles = _roles(message, owner)
    correspondents = [address for address, role in roles.items() if outgoing or role in _AUTHOR_ROLES]
    thread, is_first = threads.assign(
        connection,
        account,
        message,
        topic=arrival.topic,
        loose_reply=arrival.loose_reply,
        correspondents=correspondents,
        date=date,
    )
    answered_at = None
    if not (outgoing or is_first):
        answered_at = threads.answered_at(connection, account, thread, message, date, strict=arrival.triaged)
    mail_id = new_id()
    row = {
        "id": mail_id,
        "account": account,
        "fingerprint": arrival.fingerprint,
        "outgoing": outgoing,
        "thread_id": thread,
        "message_id": message.message_id,
        "sender": message.sender_email,
        "sender_name": message.sender.name if message.sender else "",
        "list_id": message.list_id[:255],
        "subject": message.subject,
        "topic": arrival.topic,
        "loose_reply": arrival.loose_reply,
        "date": date,
        "answered_at": answered_at,
        "key": arrival.key,
        "remote_thread": arrival.remote_thread,
        "triaged": arrival.triaged,
        "open": arrival.triaged,
        "run": 0,
        "automated": arrival.automated,
    }
    seq = connection.execute(_ADD, row).scalar_one()
    # History is only read as text, and its HTML would be most of the database.
    kept = message.model_dump_json(exclude_defaults=True, exclude=None if arrival.triaged else {"html"})
    connection.execute(_ADD_BODY, {"mail_id": mail_id, "message": kept})
    if roles and (answering or not outgoing):
        common = {"mail_id": mail_id, "account": account, "outgoing": outgoing, "date": date, "topic": arrival.topic}
        waiting = {} if outgoing or answered_at else dict.fromkeys(correspondents, thread)
        rows = [
            common | {"address": who, "role": role, "unanswered_in": waiting.get(who)} for who, role in roles.items()
        ]
        connection.execute(_ADD_PEOPLE, rows)
    answers = threads.mark_answered(connection, account, thread, message, date) if answering else []
    return Stored(mail_id, thread, seq, answered_at is not None, answers)


def _roles(message: Message, owner: Owner) -> dict[str, str]:
    roles: dict[str, str] = {}
    for role, addresses in [
        ("from", [message.sender] if message.sender else []),
        ("reply-to", message.reply_to),
        ("to", message.to),
        ("cc", message.cc),
        ("bcc", message.bcc),
    ]:
        for address in addresses[:MAX_PEOPLE]:
            if not owner.has(address.email):
                roles.setdefault(address.email, role)
    return roles
