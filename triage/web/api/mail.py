"""Decided mail: search, explanation and correction."""

from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from triage.approvals import corrections
from triage.approvals.records import DecisionRecord
from triage.db.listing import Filter
from triage.db.usage import Totals
from triage.domain import Label
from triage.reports import browsing
from triage.web.api.common import Body, Limit, Narrowed

router = APIRouter(prefix="/mail", tags=["mail"])


class Found(BaseModel):
    id: str
    account: str
    sender: str | None = Field(serialization_alias="from")
    subject: str
    date: datetime
    decision: Label


class Event(BaseModel):
    at: datetime
    text: str


class Explained(DecisionRecord):
    text: str = Field(description="Without quoted history.")
    cards: list[str]
    events: list[Event] = Field(description="What has happened since the decision.")
    usage: Totals


class Correction(Body):
    decision: Label
    always: bool = Field(False, description="Make it the rule for this sender.")


@router.get("")
def search_mail(
    approvals: Narrowed,
    q: Annotated[str, Query(max_length=500, description="Each word must start a word of the mail.")] = "",
    decision: Label | None = None,
    decided_by: str = "",
    after: Annotated[str | None, Query(description="The id of the previous page's last mail.")] = None,
    limit: Limit = 100,
) -> list[Found]:
    """Everything decided, ignored mail too, newest first."""
    return [
        Found(
            id=each.id,
            account=each.account,
            sender=each.sender or None,
            subject=each.subject,
            date=each.date,
            decision=Label(each.label),
        )
        for each in browsing.decided_mail(approvals, Filter(q, decision, decided_by), after=after, limit=limit)
    ]


@router.get("/{mail_id:path}")
def explain_mail(approvals: Narrowed, mail_id: str) -> Explained:
    """What was recorded when the mail was decided. Its card's id or its Message-ID also names a mail."""
    found = corrections.explain(approvals, mail_id)
    return Explained.of(
        found.mail,
        text=found.mail.message.text,
        cards=[card.id for card in found.cards],
        events=[Event(at=at, text=text) for at, text in found.events],
        usage=found.spent,
    )


@router.post("/{mail_id:path}/correct")
def correct_mail(approvals: Narrowed, mail_id: str, correction: Correction) -> DecisionRecord:
    """Fix the decision, and learn from it."""
    return DecisionRecord.of(corrections.correct(approvals, mail_id, correction.decision, always=correction.always))
