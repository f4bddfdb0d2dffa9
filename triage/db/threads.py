"""Which thread a mail belongs to, and whether the owner has answered it. Callers hold the account's lock.

Mail is stored in any order (Sent first, history last), so every link works in both directions. Each query goes
straight to its rows through an index, so that a long thread costs no more than a short one.
"""

from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, bindparam, func, or_, select, union_all

from triage.db.database import new_id, unindexed
from triage.db.tables import Time, bodies, mails, people, thread_links
from triage.domain import Message, storable

MAX_REFERENCES = 20
LOOSE_REPLY_WINDOW = timedelta(days=30)

# An UPDATE reserves its columns' names, so no parameter has one.
_THEM = people.c.address.in_(bindparam("them"))
_THESE_LINKS = (thread_links.c.account == bindparam("of_account")) & thread_links.c.message_id.in_(bindparam("ids"))
_IN_THREAD = mails.c.thread_id == bindparam("thread")
_AT = bindparam("at", type_=Time)


def _nearest(date: ColumnElement[datetime]) -> Select[Any]:
    """Among a period's mails on a topic with any of these people, the one at the first or last date."""
    related = (people.c.account == bindparam("of_account"), _THEM, people.c.topic == bindparam("about"))
    then = select(date).where(*related, people.c.date.between(bindparam("start"), bindparam("end"))).correlate(None)
    query = select(mails.c.thread_id, mails.c.loose_reply).join(people)
    return query.where(*related, people.c.date == then.scalar_subquery()).limit(1)


_LINKED = select(thread_links.c.message_id, thread_links.c.thread_id).where(_THESE_LINKS)
_ADD_LINKS = thread_links.insert()
_SAME_ID = select(mails.c.topic, mails.c.account).where(mails.c.message_id == bindparam("same")).limit(20)
_NEXT_RELATED = _nearest(func.min(people.c.date)).order_by(mails.c.seq)
_PREVIOUS_RELATED = _nearest(func.max(people.c.date)).order_by(mails.c.seq.desc())

_SENT_TO_THEM = select(mails.c.date).where(
    _IN_THREAD,
    mails.c.outgoing,
    select(people).where(people.c.mail_id == mails.c.id, _THEM).exists(),
    func.coalesce(mails.c.message_id, "").not_in(bindparam("earlier")),
)
_NAMED_AT = select(thread_links.c.answered_at).where(_THESE_LINKS, thread_links.c.thread_id == bindparam("thread"))
_ANSWERS = union_all(
    _SENT_TO_THEM.where(mails.c.date == _NAMED_AT.scalar_subquery()),
    _SENT_TO_THEM.where(mails.c.loose_reply.in_(bindparam("loose")), mails.c.date > _AT)
    .order_by(mails.c.date)
    .limit(1)
    .subquery()
    .select(),
)

_NAME_PARENTS = thread_links.update().where(_THESE_LINKS).values(answered_at=_AT)
_AWAITING = union_all(
    select(people.c.mail_id).where(people.c.unanswered_in == bindparam("thread"), _THEM),
    # A mail can be open although it is answered, as after a correction.
    select(people.c.mail_id)
    .join(mails)
    .where(_IN_THREAD, mails.c.open, mails.c.answered_at.is_not(None), _THEM, people.c.role.in_(["from", "reply-to"])),
)
_ANSWERED_BY_REPLY = (
    select(mails.c.id, bodies.c.message)
    .outerjoin(bodies)
    .where(mails.c.id.in_(_AWAITING), or_(mails.c.date < _AT, unindexed(mails.c.message_id).in_(bindparam("ids"))))
)
_MARK_MAILS = mails.update().filter_by(id=bindparam("mail")).values(answered_at=func.coalesce(mails.c.answered_at, _AT))
_MARK_PEOPLE = people.update().filter_by(mail_id=bindparam("mail")).values(unanswered_in=None)


def assign(
    connection: Connection,
    account: str,
    message: Message,
    *,
    topic: str,
    loose_reply: bool,
    correspondents: list[str],
    date: datetime,
) -> tuple[str, bool]:
    """The message's thread, and whether it is new. A reply with no References goes by subject and correspondent."""
    ancestors = set(_ancestors(message))
    ids = {storable(id_) for id_ in (*ancestors, message.message_id) if id_}
    linked = dict(connection.execute(_LINKED, {"of_account": account, "ids": list(ids)}).all())
    unlinked = ids - linked.keys()
    own = message.message_id
    if own and own in linked and own not in ancestors and _is_reused(connection, account, own, topic):
        del linked[own]
    found: set[str] = set(linked.values())
    if topic and correspondents:
        found |= _by_subject(connection, account, topic, loose_reply, correspondents, date)

    thread, *merged = sorted(found) or [new_id()]
    if merged:
        for column in (mails.c.thread_id, thread_links.c.thread_id, people.c.unanswered_in):
            connection.execute(column.table.update().where(column.in_(merged)).values({column: thread}))
    if unlinked:
        rows = [{"account": account, "message_id": id_, "thread_id": thread} for id_ in sorted(unlinked)]
        connection.execute(_ADD_LINKS, rows)
    return thread, not found


def _is_reused(connection: Connection, account: str, message_id: str, topic: str) -> bool:
    """Some senders give unrelated mails one Message-ID."""
    rows = connection.execute(_SAME_ID, {"same": message_id}).all()
    return any(row.account == account and row.topic != topic for row in rows)


def _by_subject(
    connection: Connection, account: str, topic: str, loose_reply: bool, correspondents: list[str], date: datetime
) -> set[str]:
    related = {"of_account": account, "about": topic, "them": correspondents}
    later = connection.execute(_NEXT_RELATED, related | {"start": date, "end": date + LOOSE_REPLY_WINDOW})
    found = {row.thread_id for row in later if row.loose_reply}
    if loose_reply:
        found.update(connection.scalars(_PREVIOUS_RELATED, related | {"start": date - LOOSE_REPLY_WINDOW, "end": date}))
    return found


def answered_at(
    connection: Connection, account: str, thread: str, message: Message, date: datetime, *, strict: bool
) -> datetime | None:
    """When the owner answered this received message, if the answer was stored before it.

    New mail can reach a mailbox late, so if `strict`, an answer that has references must name it among them.
    """
    values = {"of_account": account, "thread": thread, "ids": [message.message_id or ""], "them": message.authors}
    values |= {"at": date, "earlier": _ancestors(message), "loose": [True] if strict else [True, False]}
    return min(connection.scalars(_ANSWERS, values), default=None)


def mark_answered(connection: Connection, account: str, thread: str, reply: Message, date: datetime) -> list[str]:
    """Record the owner's mail, and return the unanswered or open mails that it answers. A forward answers nothing."""
    parents = {"ids": _ancestors(reply), "at": date}
    if parents["ids"]:
        connection.execute(_NAME_PARENTS, parents | {"of_account": account})
    recipients = [address.email for address in reply.recipients]
    rows = connection.execute(_ANSWERED_BY_REPLY, parents | {"thread": thread, "them": recipients})
    # A mail that refers to the reply came after it, whatever their dates say.
    ids = [row.id for row in rows if not (row.message and Message.model_validate_json(row.message).refers_to(reply))]
    if ids:
        connection.execute(_MARK_MAILS, [{"mail": id_, "at": date} for id_ in ids])
        connection.execute(_MARK_PEOPLE, [{"mail": id_} for id_ in ids])
    return ids


def _ancestors(message: Message) -> list[str]:
    return [*message.references[:1], *message.references[-MAX_REFERENCES:], *message.in_reply_to[:MAX_REFERENCES]]
