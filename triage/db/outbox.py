"""One row for each step of an approved card. Moving it from READY to CLAIMED is what allows the step, once."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import ColumnElement, Connection, select

from triage.db.tables import cards, outbox
from triage.domain import Card, Span


class Status(StrEnum):
    READY = "ready"
    CLAIMED = "claimed"
    DONE = "done"
    HELD = "held"  # not attempted: the thread moved after the approval, or an earlier step did not succeed
    FAILED = "failed"  # certainly not done
    UNCLEAR = "unclear"


UNFINISHED = (Status.READY, Status.CLAIMED)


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


def add(connection: Connection, card: Card, step: int, message_id: str, reserves: Span | None, now: datetime) -> None:
    row = {"card_id": card.id, "step": step, "account": card.account, "created_at": now, "message_id": message_id}
    span = {"starts_at": reserves.start, "ends_at": reserves.end} if reserves else {}
    connection.execute(outbox.insert(), row | span | {"status": Status.READY, "detail": ""})


def of_card(connection: Connection, card_id: str) -> list[OutboxEntry]:
    rows = connection.execute(select(outbox).filter_by(card_id=card_id).order_by(outbox.c.step))
    return [OutboxEntry(*row) for row in rows]


def update(connection: Connection, entry: OutboxEntry, **values: Any) -> None:
    connection.execute(outbox.update().filter_by(card_id=entry.card_id, step=entry.step).values(values))


def move(connection: Connection, entry: OutboxEntry, old: Status, new: Status, **values: Any) -> bool:
    """False if another worker moved it first."""
    statement = outbox.update().filter_by(card_id=entry.card_id, step=entry.step, status=old)
    return connection.execute(statement.values(status=new, **values)).rowcount == 1


def stop(connection: Connection, card_id: str, why: str) -> None:
    """End the card's unfinished steps."""
    for old, new in ((Status.READY, Status.HELD), (Status.CLAIMED, Status.UNCLEAR)):
        connection.execute(outbox.update().filter_by(card_id=card_id, status=old).values(status=new, detail=why))


def is_ours(connection: Connection, account: str, message_id: str | None, key: str | None) -> bool:
    """Whether Triage sent this mail. Gmail replaces the Message-ID, so there the key tells."""
    same = (outbox.c.message_id == (message_id or "")) | (outbox.c.key == (key or ""))
    return account in connection.scalars(select(outbox.c.account).where(same)).all()


def under_way(connection: Connection, mail_id: str) -> str | None:
    """The mail's approved card that has no result yet, if there is one."""
    unfinished = outbox.c.status.in_(UNFINISHED)
    query = select(outbox.c.card_id).join(cards).where(cards.c.mail_id == mail_id, unfinished)
    card_id: str | None = connection.scalar(query)
    return card_id


def approved_times(connection: Connection, account: str, after: datetime) -> list[Span]:
    """The times of approved steps, as long as no calendar holds them."""
    return _times(connection, account, after, outbox.c.status.in_([*UNFINISHED, Status.DONE]))


def reserved(connection: Connection, entry: OutboxEntry, after: datetime) -> list[Span]:
    """Those of other steps that have been claimed. One that waits for a retry keeps its time."""
    claimed = outbox.c.status.in_([Status.CLAIMED, Status.DONE, Status.UNCLEAR])
    retrying = (outbox.c.status == Status.READY) & outbox.c.ticket.is_not(None)
    other = (outbox.c.card_id != entry.card_id) | (outbox.c.step != entry.step)
    return _times(connection, entry.account, after, (claimed | retrying) & other)


def _times(connection: Connection, account: str, after: datetime, condition: ColumnElement[bool]) -> list[Span]:
    query = select(outbox).where(outbox.c.account == account, outbox.c.ends_at > after, condition)
    return [Span(start=row.starts_at, end=row.ends_at) for row in connection.execute(query)]
