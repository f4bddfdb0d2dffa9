"""Cards, and verdicts on them."""

from fastapi import APIRouter, UploadFile
from pydantic import BaseModel, Field

from triage.actions.edits import Changes
from triage.approvals.records import CardRecord
from triage.approvals.service import Approvals, allowed_verdicts
from triage.domain import Card, CardStatus, TriageError, Upload, VerdictKind, storable
from triage.scheduling.when import parse_when
from triage.web.access import Visitor
from triage.web.api.common import Body, Limit, Narrowed, Offset

router = APIRouter(prefix="/cards", tags=["cards"])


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


@router.get("")
def list_cards(approvals: Narrowed, snoozed: bool = False, limit: Limit = 100, offset: Offset = 0) -> list[CardRecord]:
    """What waits, most urgent first."""
    return [CardRecord.listed(each) for each in approvals.waiting(limit=limit, offset=offset, snoozed=snoozed)]


@router.post("/dismiss")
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


@router.get("/{card_id}")
def get_card(visitor: Visitor, card_id: str) -> CardDetail:
    return _detail(visitor.approvals, visitor.approvals.card(card_id))


@router.post("/{card_id}/accept")
def accept(visitor: Visitor, card_id: str) -> CardDetail:
    """Send the reply, or book the meeting, as proposed. A verdict takes effect at `due_at`."""
    return _detail(visitor.approvals, visitor.approvals.accept(card_id))


@router.post("/{card_id}/edit")
def edit(visitor: Visitor, card_id: str, changes: Changes) -> CardDetail:
    """Accept with changes."""
    return _detail(visitor.approvals, visitor.approvals.edit(card_id, changes))


@router.post("/{card_id}/feedback")
def feedback(visitor: Visitor, card_id: str, feedback: Feedback) -> CardDetail:
    """Ask for a redraft, answer a question, or ask for a reply to a notice."""
    return _detail(visitor.approvals, visitor.approvals.feedback(card_id, feedback.text))


@router.post("/{card_id}/ignore")
def ignore(visitor: Visitor, card_id: str) -> CardDetail:
    """Drop a proposal, or dismiss a notice."""
    return _detail(visitor.approvals, visitor.approvals.ignore(card_id))


@router.post("/{card_id}/undo")
def undo(visitor: Visitor, card_id: str) -> CardDetail:
    """Take back a verdict that has not yet taken effect."""
    return _detail(visitor.approvals, visitor.approvals.undo(card_id))


@router.post("/{card_id}/snooze")
def snooze(visitor: Visitor, card_id: str, snooze: Snooze) -> CardDetail:
    """Hide the card until then, or until its thread moves."""
    approvals = visitor.approvals
    zone = approvals.owner(approvals.card(card_id).account).zone
    until = None if snooze.until is None else parse_when(snooze.until, approvals.clock(), zone)
    return _detail(approvals, approvals.snooze(card_id, until))


@router.post("/{card_id}/uploads")
def upload(visitor: Visitor, card_id: str, file: UploadFile) -> Stored:
    """Store a file, which an edit of this card can then attach."""
    name, content_type = file.filename or "attachment", file.content_type or "application/octet-stream"
    upload = Upload(name=name, content_type=content_type, content=file.file.read())
    return Stored(id=visitor.approvals.attach(card_id, upload), name=storable(name), size=len(upload.content))


def _detail(approvals: Approvals, card: Card) -> CardDetail:
    message = approvals.message(card)
    actions = allowed_verdicts(card) if card.status == CardStatus.WAITING else ()
    return CardDetail.of(card, message, text=message.text, actions=actions)
