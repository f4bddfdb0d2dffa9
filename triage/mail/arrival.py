"""Preparing a message to be stored."""

from datetime import datetime

from triage.db.arrivals import Arrival, fingerprint
from triage.domain import Message
from triage.mail.fingerprinted import fingerprinted
from triage.mail.subjects import is_reply, topic


def arrival(
    message: Message,
    raw: bytes,
    date: datetime,
    *,
    outgoing: bool,
    key: str | None = None,
    remote_thread: str | None = None,
) -> Arrival:
    return Arrival(
        message=message,
        date=date,
        fingerprint=fingerprint(fingerprinted(message, raw), raw, outgoing=outgoing),
        topic=topic(message.subject),
        loose_reply=is_reply(message.subject) and not (message.references or message.in_reply_to),
        outgoing=outgoing,
        automatic=is_automatic(message),
        key=key,
        remote_thread=remote_thread,
    )


def is_automatic(message: Message) -> bool:
    """Whether a program wrote it in the sender's name (RFC 3834, RFC 8098)."""
    submitted = message.headers.get("auto-submitted", "no").lower()
    return not submitted.startswith("no") or "multipart/report" in message.headers.get("content-type", "").lower()
