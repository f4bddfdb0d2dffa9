"""A card as the LangGraph thread that Agent Inbox shows.

A resume names no interrupt. So each card is a thread of its own, and a repeated approval cannot reach the next card.
"""

import html
import re
from typing import Any

from triage.actions import Action, actions_of
from triage.actions.edits import Changes
from triage.approvals.service import Approvals, allowed_verdicts
from triage.domain import Card, CardStatus, VerdictKind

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
