"""The few routes of a LangGraph server that LangChain's Agent Inbox calls.

A resume names no interrupt. So each card is a thread of its own, and a repeated approval cannot reach the next card.
"""

import html
import json
import re
import uuid
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Response
from pydantic import BaseModel, Field, ValidationError

from triage.actions import Action, actions_of
from triage.actions.edits import Changes, Invalid
from triage.approvals.service import Approvals, allowed_verdicts
from triage.db import cards
from triage.domain import Card, CardStatus, VerdictKind
from triage.web.access import Visitor

STATUSES = {
    CardStatus.WAITING: "interrupted",
    CardStatus.DECIDED: "busy",
    CardStatus.CLOSED: "idle",
    CardStatus.RETIRED: "idle",
}
LONGEST_TEXT = 20_000

_MARKUP = re.compile(r"[\\`*_\[\]!#|~$]|^[-+=]|(?<=\d)[.)](?!\S)")


def thread(approvals: Approvals, card: Card) -> dict[str, Any]:
    waiting = card.status == CardStatus.WAITING
    return {
        "thread_id": card.id,
        "status": STATUSES[card.status],
        "created_at": card.created_at,
        "updated_at": card.due_at or card.created_at,
        "metadata": {"graph_id": card.account},
        # No mail text here: it could be rendered, and could not be escaped without changing it.
        "values": card.model_dump(include={"account", "mail_id", "status", "successor"}) | {"kind": card.proposal.kind},
        "interrupts": {card.id: [{"id": card.id, "value": [_request(approvals, card)]}]} if waiting else {},
    }


def action_name(card: Card) -> str:
    return card.proposal.tool_name if isinstance(card.proposal, Action) else card.proposal.kind


def arguments(approvals: Approvals, card: Card) -> dict[str, str]:
    """Flat and all strings, which is how edits come back."""
    fields = approvals.fields(card) or Changes()
    return {name: str(value) for name, value in fields.model_dump(exclude_none=True).items()}


def _request(approvals: Approvals, card: Card) -> dict[str, Any]:
    allowed = allowed_verdicts(card)
    return {
        "action_request": {"action": action_name(card), "args": arguments(approvals, card)},
        "config": {
            "allow_accept": VerdictKind.ACCEPT in allowed,
            "allow_edit": VerdictKind.EDIT in allowed,
            "allow_respond": VerdictKind.FEEDBACK in allowed,
            "allow_ignore": VerdictKind.IGNORE in allowed,
        },
        "description": _description(approvals, card),
    }


def _description(approvals: Approvals, card: Card) -> str:
    proposal, zone = card.proposal, approvals.zone(card.account)
    parts: list[tuple[str, str]] = [("Check", warning) for warning in card.warnings]
    if isinstance(proposal, Action) and proposal.fields(zone):
        parts += proposal.details(zone).items()
    else:
        parts.append((proposal.kind.capitalize(), proposal.summary(zone)))
    for position, action in enumerate(actions_of(proposal)):
        if position:
            parts.append((f"Then this {action.noun}", action.full_text(zone)))
        parts.append(("With the files", ", ".join(file.name for file in approvals.uploads(card, action).values())))
    parts += [("Why", card.reason), ("Account", card.account)]
    if card.author != "system":
        parts.append(("Written by", "a template, not a model" if card.author == "template" else card.author))
    quoted = ""
    if card.mail_id:
        message = approvals.mail(card.mail_id).message
        parts += [("From", str(message.sender or "")), ("Subject", message.subject)]
        parts.append(("Attached", ", ".join(file.name for file in message.attachments)))
        text = message.text[:LONGEST_TEXT] + "…" * (len(message.text) > LONGEST_TEXT)
        quoted = "\n".join(f"> {line}" for line in _escaped(text).split("\n"))
    return "\n\n".join([*(f"**{name}:** {_escaped(text)}" for name, text in parts if text), quoted])


def _escaped(text: str) -> str:
    """Markdown that shows as this text. Agent Inbox renders raw HTML and images."""
    lines = html.escape(text, quote=False).splitlines()
    return "  \n".join(_MARKUP.sub(r"\\\g<0>", line.strip()) for line in lines)


router = APIRouter(prefix="/threads")


class Search(BaseModel):
    offset: int = Field(0, ge=0, le=10**9)
    limit: int = Field(10, ge=1, le=1000)
    status: Literal["interrupted", "idle", "busy", "error"] | None = None
    metadata: dict[str, Any] | None = None


class ActionRequest(BaseModel):
    action: str
    args: dict[str, Any]


class Accept(BaseModel):
    type: Literal["accept"]
    args: ActionRequest | None = None


class Edit(BaseModel):
    type: Literal["edit"]
    args: ActionRequest


class Respond(BaseModel):
    type: Literal["response"]
    args: str


class Ignore(BaseModel):
    type: Literal["ignore"]


HumanResponse = Annotated[Accept | Edit | Respond | Ignore, Field(discriminator="type")]


class Command(BaseModel):
    resume: list[HumanResponse] = Field(min_length=1, max_length=1)


class Run(BaseModel):
    command: Command


class Resolve(BaseModel):
    as_node: Literal["__end__"]


@router.post("/search")
def search(visitor: Visitor, wanted: Search) -> list[dict[str, Any]]:
    """A graph id that is an account's name shows that account. Any other shows them all."""
    named = [name for name in visitor.approvals.accounts if name in (wanted.metadata or {}).values()]
    approvals = visitor.approvals_of(named) if named else visitor.approvals
    if wanted.status == "interrupted":
        found = [listed.card for listed in approvals.waiting(limit=wanted.limit, offset=wanted.offset)]
    else:
        statuses = [ours for ours, theirs in STATUSES.items() if wanted.status in (None, theirs)]
        with approvals.db.read() as connection:
            found = cards.newest(connection, approvals.accounts, statuses, limit=wanted.limit, offset=wanted.offset)
    return [thread(approvals, card) for card in found]


@router.get("/{card_id}")
def get_thread(visitor: Visitor, card_id: str) -> dict[str, Any]:
    return thread(visitor.approvals, visitor.approvals.card(card_id))


@router.post("/{card_id}/runs")
def resume(visitor: Visitor, card_id: str, run: Run) -> dict[str, str]:
    _give_verdict(visitor.approvals, card_id, run.command.resume[0])
    return {"run_id": str(uuid.uuid4()), "thread_id": card_id, "status": "pending"}


@router.post("/{card_id}/runs/stream")
def resume_and_stream(visitor: Visitor, card_id: str, run: Run) -> Response:
    """The stream ends with the verdict, since what follows waits for the undo window."""
    try:
        event, data = "metadata", resume(visitor, card_id, run)
    except Invalid as error:
        event, data = "error", {"error": "Invalid", "message": str(error)}
    return Response(f"event: {event}\ndata: {json.dumps(data)}\n\n", media_type="text/event-stream")


@router.post("/{card_id}/state")
def mark_resolved(visitor: Visitor, card_id: str, _: Resolve) -> dict[str, Any]:
    return {"checkpoint": {"thread_id": visitor.approvals.ignore(card_id).id, "checkpoint_ns": ""}}


def _give_verdict(approvals: Approvals, card_id: str, response: HumanResponse) -> None:
    match response:
        case Accept():
            if response.args and _changed(approvals, card_id, VerdictKind.ACCEPT, response.args):
                raise Invalid("these fields differ from the proposal; send them as an edit")
            approvals.accept(card_id)
        case Edit():
            try:
                changes = Changes.model_validate(_changed(approvals, card_id, VerdictKind.EDIT, response.args))
            except ValidationError as error:
                raise Invalid(f"{error.errors()[0]['loc'][0]}: {error.errors()[0]['msg']}") from None
            approvals.edit(card_id, changes)
        case Respond():
            approvals.feedback(card_id, response.args)
        case Ignore():
            approvals.ignore(card_id)


def _changed(approvals: Approvals, card_id: str, verdict: VerdictKind, request: ActionRequest) -> dict[str, Any]:
    card = approvals.open_for(card_id, verdict)
    if request.action != action_name(card):
        raise Invalid(f"the action of this card is {action_name(card)}, and cannot be changed")
    proposed = arguments(approvals, card)
    return {name: value for name, value in request.args.items() if str(value) != proposed.get(name)}
