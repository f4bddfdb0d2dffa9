"""Turning what the owner did into events for memory. Each is learned later, by a job of its own."""

from datetime import datetime
from typing import Any

from sqlalchemy import Connection

from memory import Event
from triage.classify.signals import is_automated
from triage.db import jobs
from triage.db.database import new_id
from triage.domain import Card, Email, Label, Mail, Meeting, Message, VerdictKind
from triage.mail.quoting import split_quoted

_OF_MAIL = " of mail "


def queue(connection: Connection, mail: Mail, event: Event, now: datetime) -> None:
    payload = event.model_dump(mode="json", exclude_defaults=True)
    jobs.add(connection, mail.account, "learn", now, subject=mail.id, payload=payload, rank=jobs.Rank.PROMPT)


def from_verdict(mail: Mail, card: Card, now: datetime, *, length_named: bool) -> Event | None:
    """A plain accept teaches nothing, and a dismissed notice only means "seen"."""
    if card.verdict is None or card.proposal.kind == "tool":
        return None
    proposal, edited = card.proposal, card.verdict.edited
    fields: dict[str, Any] = {"about": proposal.kind, "words": card.verdict.text, "minutes_requested": length_named}
    if isinstance(proposal, Email):
        fields |= _draft(proposal) | ({"after": edited.body} if isinstance(edited, Email) else {})
    if isinstance(proposal, Meeting):
        fields["minutes_before"] = proposal.minutes
        fields["minutes_after"] = edited.minutes if isinstance(edited, Meeting) else None
    match card.verdict.action, proposal.kind:
        case VerdictKind.EDIT, _:
            kind = "edit"
        case VerdictKind.FEEDBACK, "notice":
            kind = "notice_reply"
        case VerdictKind.FEEDBACK, "question":
            kind = "answer"
        case VerdictKind.FEEDBACK, _:
            kind = "feedback"
        case VerdictKind.IGNORE, "email" | "meeting":
            kind = "ignored_draft"
        case _:
            return None
    return _event(f"card {card.id}", kind, mail, now, fields)


def from_correction(mail: Mail, label: Label, now: datetime, *, always: bool) -> Event:
    fields = {"label_after": label.value, "always": always}
    return _event(f"correction {new_id()}{_OF_MAIL}{mail.id}", "correction", mail, now, fields)


def corrected_mail(event_id: str) -> str:
    """The id of the mail whose correction an event was, or nothing."""
    return event_id.partition(_OF_MAIL)[2]


def from_reply_elsewhere(mail: Mail, card: Card, reply: Message, now: datetime) -> Event:
    fields: dict[str, Any] = {"about": "notice", "after": split_quoted(reply.body)[0].strip()}
    if isinstance(card.proposal, Email):
        fields |= {"about": "email"} | _draft(card.proposal)
    return _event(f"card {card.id}", "sent_elsewhere", mail, now, fields)


def _draft(email: Email) -> dict[str, Any]:
    return {"before": email.body, "recipients": tuple(to.email for to in (*email.to, *email.cc))}


def _event(event_id: str, kind: str, mail: Mail, now: datetime, fields: dict[str, Any]) -> Event:
    message = mail.message
    other = next(iter(message.to), None) if mail.outgoing else message.sender
    about_mail = {
        "sender": other.email if other else "",
        "sender_name": other.name if other else "",
        "list_id": message.list_id,
        "automated": is_automated(message),
        "subject": message.subject,
    }
    return Event.model_validate({"id": event_id, "kind": kind, "at": now} | about_mail | fields)
