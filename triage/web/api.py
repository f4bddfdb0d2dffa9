"""The JSON API: cards and verdicts, decided mail, and the status."""

from datetime import datetime
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query, UploadFile
from fastapi.openapi.utils import get_openapi
from pydantic import BaseModel, ConfigDict, Field

from triage.actions.edits import Changes
from triage.approvals import corrections
from triage.approvals.records import CardRecord, DecisionRecord
from triage.approvals.service import Approvals, allowed_verdicts
from triage.db.listing import Filter
from triage.db.usage import Totals
from triage.domain import Card, CardStatus, Label, TriageError, Upload, VerdictKind, storable
from triage.encoder import EncoderStatus
from triage.reports import browsing, status
from triage.scheduling.when import parse_when
from triage.web.access import Visitor
from triage.web.errors import Problem

card_routes = APIRouter(prefix="/cards", tags=["cards"])
mail_routes = APIRouter(prefix="/mail", tags=["mail"])
status_routes = APIRouter(prefix="/status", tags=["status"])

Limit = Annotated[int, Query(ge=1, le=1000, description="A full page means that there may be more.")]
Offset = Annotated[int, Query(ge=0, le=10**9)]


class Body(BaseModel):
    """A misspelt field is refused rather than passed over."""

    model_config = ConfigDict(extra="forbid")


async def _narrowed(
    visitor: Visitor, account: Annotated[str | None, Query(description="Only this account.")] = None
) -> Approvals:
    return visitor.approvals if account is None else visitor.approvals_of([account])


Narrowed = Annotated[Approvals, Depends(_narrowed)]


class CardDetail(CardRecord):
    text: str = Field(description="The mail's text, without quoted history.")
    actions: list[VerdictKind] = Field(description="The verdicts that the card takes now.")


class Feedback(Body):
    text: str


class Snooze(Body):
    until: str | None = Field(description="Plain words or a date and time. Null wakes the card.", examples=["monday"])


class Dismissal(Body):
    ids: list[str] = Field(max_length=1000)


class Dismissed(BaseModel):
    dismissed: list[str]
    refused: dict[str, str] = Field(description="The cause, by id.")


class Stored(BaseModel):
    id: str = Field(description="For `uploads` in an edit of this card.")
    name: str
    size: int


@card_routes.get("")
def list_cards(approvals: Narrowed, snoozed: bool = False, limit: Limit = 100, offset: Offset = 0) -> list[CardRecord]:
    """What waits, most urgent first."""
    return [CardRecord.listed(each) for each in approvals.waiting(limit=limit, offset=offset, snoozed=snoozed)]


@card_routes.post("/dismiss")
def dismiss_notices(visitor: Visitor, dismissal: Dismissal) -> Dismissed:
    """Dismiss several notices. Each can be undone singly. Cards of other kinds are refused."""
    done = Dismissed(dismissed=[], refused={})
    for card_id in dict.fromkeys(map(storable, dismissal.ids)):
        try:
            if visitor.approvals.card(card_id).proposal.kind == "notice":
                done.dismissed.append(visitor.approvals.ignore(card_id).id)
            else:
                done.refused[card_id] = f"card {card_id} is not a notice"
        except TriageError as error:
            done.refused[card_id] = str(error)
    return done


@card_routes.get("/{card_id}")
def get_card(visitor: Visitor, card_id: str) -> CardDetail:
    return _detail(visitor.approvals, visitor.approvals.card(card_id))


@card_routes.post("/{card_id}/accept")
def accept(visitor: Visitor, card_id: str) -> CardDetail:
    """Send the reply, or book the meeting, as proposed. A verdict takes effect at `due_at`."""
    return _detail(visitor.approvals, visitor.approvals.accept(card_id))


@card_routes.post("/{card_id}/edit")
def edit(visitor: Visitor, card_id: str, changes: Changes) -> CardDetail:
    """Accept with changes."""
    return _detail(visitor.approvals, visitor.approvals.edit(card_id, changes))


@card_routes.post("/{card_id}/feedback")
def feedback(visitor: Visitor, card_id: str, feedback: Feedback) -> CardDetail:
    """Ask for a redraft, answer a question, or ask for a reply to a notice."""
    return _detail(visitor.approvals, visitor.approvals.feedback(card_id, feedback.text))


@card_routes.post("/{card_id}/ignore")
def ignore(visitor: Visitor, card_id: str) -> CardDetail:
    """Drop a proposal, or dismiss a notice."""
    return _detail(visitor.approvals, visitor.approvals.ignore(card_id))


@card_routes.post("/{card_id}/undo")
def undo(visitor: Visitor, card_id: str) -> CardDetail:
    """Take back a verdict that has not yet taken effect."""
    return _detail(visitor.approvals, visitor.approvals.undo(card_id))


@card_routes.post("/{card_id}/snooze")
def snooze(visitor: Visitor, card_id: str, snooze: Snooze) -> CardDetail:
    """Hide the card until then, or until its thread moves."""
    approvals = visitor.approvals
    zone = approvals.zone(approvals.card(card_id).account)
    until = None if snooze.until is None else parse_when(snooze.until, approvals.clock(), zone)
    return _detail(approvals, approvals.snooze(card_id, until))


@card_routes.post("/{card_id}/uploads")
def upload(visitor: Visitor, card_id: str, file: UploadFile) -> Stored:
    """Store a file, which an edit of this card can then attach."""
    name, content_type = file.filename or "attachment", file.content_type or "application/octet-stream"
    upload = Upload(name=name, content_type=content_type, content=file.file.read())
    return Stored(id=visitor.approvals.attach(card_id, upload), name=storable(name), size=len(upload.content))


def _detail(approvals: Approvals, card: Card) -> CardDetail:
    message = approvals.message(card)
    actions = allowed_verdicts(card) if card.status == CardStatus.WAITING else ()
    return CardDetail.of(card, message, text=message.text, actions=actions)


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


@mail_routes.get("")
def search_mail(
    approvals: Narrowed,
    q: Annotated[str, Query(max_length=500, description="Each word must start a word of the mail.")] = "",
    decision: Label | None = None,
    decided_by: str = "",
    after: Annotated[str | None, Query(description="The id of the previous page's last mail.")] = None,
    limit: Limit = 100,
) -> list[Found]:
    """Everything decided, ignored mail too, newest first."""
    rows = browsing.decided_mail(approvals, Filter(q, decision, decided_by), after=after, limit=limit)
    return [Found(**vars(row) | {"sender": row.sender or None, "decision": row.label}) for row in rows]


@mail_routes.get("/{mail_id:path}")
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


@mail_routes.post("/{mail_id:path}/correct")
def correct_mail(approvals: Narrowed, mail_id: str, correction: Correction) -> DecisionRecord:
    """Fix the decision, and learn from it."""
    return DecisionRecord.of(corrections.correct(approvals, mail_id, correction.decision, always=correction.always))


class StuckJob(BaseModel):
    account: str
    kind: str
    subject: str = Field(description="The id of its mail or card, if it has one.")
    problem: str
    due_at: datetime = Field(description="When it is tried again.")


class Status(BaseModel):
    accounts: list[status.AccountStatus]
    workers: int = Field(description="Verdicts take effect only while there is one.")
    stuck: list[StuckJob]
    unconfigured: dict[str, str] = Field(description="Stored accounts that the config lacks, and what waits in each.")
    encoder: EncoderStatus = Field(description="Unless it is ready, mail is sorted by its signals alone.")


@status_routes.get("")
def get_status(approvals: Narrowed) -> Status:
    """Each account's last sync, what is waiting or stuck, and today's model use."""
    return Status.model_validate(status.status_of(approvals), from_attributes=True)


@status_routes.post("/retry", status_code=204)
def retry(approvals: Narrowed) -> None:
    """Try paused accounts and stuck jobs again now."""
    status.retry(approvals)


router = APIRouter(
    prefix="/api/v1",
    responses={"4XX": {"model": Problem, "description": "The request was refused."}},
    generate_unique_id_function=lambda route: route.name,
)
for routes in (card_routes, mail_routes, status_routes):
    router.include_router(routes)


@router.get("/openapi.json", include_in_schema=False)
def openapi() -> dict[str, Any]:
    summary = "Waiting cards, verdicts on them, and the decisions behind them."
    document = get_openapi(title="Triage", version="1", summary=summary, routes=router.routes)
    schemes = {
        "bearer": {"type": "http", "scheme": "bearer"},
        "key": {"type": "apiKey", "in": "header", "name": "x-api-key"},
    }
    document["components"]["securitySchemes"] = schemes
    return document | {"security": [{name: []} for name in schemes]}
