"""One row for each approved action. Moving it from READY to CLAIMED is what allows the action, once."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import Connection, select

from triage.db.tables import cards, outbox
from triage.domain import Card, Meeting, Span


class Status(StrEnum):
    READY = "ready"
    CLAIMED = "claimed"
    DONE = "done"
    HELD = "held"  # the thread moved after the owner approved
    FAILED = "failed"  # certainly not done
    UNCLEAR = "unclear"


@dataclass(frozen=True)
class OutboxEntry:
    card_id: str
    account: str
    status: str
    created_at: datetime
    message_id: str
    ticket: str | None
    key: str | None
    detail: str
    starts_at: datetime | None
    ends_at: datetime | None
    step: int
    cause: str | None


def add(connection: Connection, card: Card, message_id: str, now: datetime) -> None:
    row = {"card_id": card.id, "account": card.account, "step": 0, "created_at": now, "message_id": message_id}
    span = {"starts_at": m.start, "ends_at": m.end} if isinstance(m := card.approved, Meeting) else {}
    connection.execute(outbox.insert(), row | span | {"status": Status.READY, "detail": ""})


def get(connection: Connection, card_id: str) -> OutboxEntry:
    return OutboxEntry(*connection.execute(select(outbox).filter_by(card_id=card_id)).one())


def move(connection: Connection, card_id: str, old: str, new: Status, **values: Any) -> bool:
    """False if another worker moved it first."""
    statement = outbox.update().filter_by(card_id=card_id, status=old).values(status=new, **values)
    return connection.execute(statement).rowcount == 1


def is_ours(connection: Connection, account: str, message_id: str | None, key: str | None) -> bool:
    """Whether Triage sent this mail. Gmail replaces the Message-ID, so there the key tells."""
    same = (outbox.c.message_id == (message_id or "")) | (outbox.c.key == (key or ""))
    return account in connection.scalars(select(outbox.c.account).where(same)).all()


def under_way(connection: Connection, mail_id: str) -> str | None:
    """The mail's approved card that has no result yet, if there is one."""
    unfinished = outbox.c.status.in_([Status.READY, Status.CLAIMED])
    query = select(outbox.c.card_id).join(cards).where(cards.c.mail_id == mail_id, unfinished)
    card_id: str | None = connection.scalar(query)
    return card_id


def meetings(connection: Connection, account: str, after: datetime, statuses: list[Status]) -> dict[str, Span]:
    """Approved meetings that end after a time, by card."""
    query = select(outbox).where(outbox.c.account == account, outbox.c.ends_at > after, outbox.c.status.in_(statuses))
    return {row.card_id: Span(start=row.starts_at, end=row.ends_at) for row in connection.execute(query)}
