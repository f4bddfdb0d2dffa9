"""Searching threads, and resuming one with the owner's response."""

import json
import uuid
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Response
from pydantic import BaseModel, Field, ValidationError

from triage.approvals.edits import Changes, Invalid
from triage.approvals.service import Approvals
from triage.db import cards
from triage.domain import VerdictKind
from triage.web.access import Visitor
from triage.web.agent_inbox import threads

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
    approvals = visitor.approvals
    named = [name for name in approvals.accounts if name in (wanted.metadata or {}).values()]
    approvals = Approvals(approvals.db, approvals.settings, approvals.clock, only=named or approvals.accounts)
    if wanted.status == "interrupted":
        found = [listed.card for listed in approvals.waiting(limit=wanted.limit, offset=wanted.offset)]
    else:
        statuses = [ours for ours, theirs in threads.STATUSES.items() if wanted.status in (None, theirs)]
        with approvals.db.read() as connection:
            found = cards.newest(connection, approvals.accounts, statuses, limit=wanted.limit, offset=wanted.offset)
    return [threads.thread(approvals, card) for card in found]


@router.get("/{card_id}")
def get_thread(visitor: Visitor, card_id: str) -> dict[str, Any]:
    return threads.thread(visitor.approvals, visitor.approvals.card(card_id))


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
    if request.action != threads.action_name(card):
        raise Invalid(f"the action of this card is {threads.action_name(card)}, and cannot be changed")
    proposed = threads.arguments(approvals, card)
    return {name: value for name, value in request.args.items() if str(value) != proposed.get(name)}
