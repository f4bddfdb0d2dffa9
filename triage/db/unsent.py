"""Approvals that have not been carried out, for when a second copy of the database may carry them out too."""

from datetime import datetime

from sqlalchemy import Connection, or_, select

from triage.db.cards import LIVE
from triage.db.outbox import UNFINISHED, Status
from triage.db.tables import cards, jobs, mails, outbox
from triage.domain import Card, CardStatus

_UNFINISHED = outbox.c.status.in_(UNFINISHED)


def open_cards(connection: Connection) -> list[Card]:
    """The cards of mails that are live or being sent."""
    sending = cards.c.id.in_(select(outbox.c.card_id).where(_UNFINISHED))
    query = select(cards).where(cards.c.mail_id.is_not(None), or_(cards.c.status.in_(LIVE), sending))
    return [Card.model_validate(row) for row in connection.execute(query).mappings()]


def carried_out(connection: Connection) -> set[tuple[str, str, int]]:
    """Each step that is done, as (mail, card, step)."""
    query = select(cards.c.mail_id, cards.c.id, outbox.c.step).join(outbox).where(outbox.c.status == Status.DONE)
    return {(row.mail_id, row.id, row.step) for row in connection.execute(query)}


def take_from_outbox(connection: Connection, card_id: str) -> None:
    connection.execute(outbox.delete().filter_by(card_id=card_id))


def cancel_all(connection: Connection, why: str, now: datetime) -> None:
    """Every claim and verdict names the status that it expects, so even a worker that wakes later finds none."""
    retired = {"status": CardStatus.RETIRED, "outcome": f"retired because {why}", "changed_at": now}
    connection.execute(cards.update().where(cards.c.status.in_(LIVE)).values(retired))
    connection.execute(outbox.update().where(_UNFINISHED).values(status=Status.HELD, detail=why))
    connection.execute(mails.update().where(mails.c.open).values(open=False))
    connection.execute(jobs.delete())
