"""Recognising a mail that Gmail has stored, although it rewrites headers and wraps lines."""

import hashlib
from email import message_from_bytes, policy
from email.message import Message
from email.utils import getaddresses

from triage.providers.google.access import Resource
from triage.providers.google.gmail.api import raw_of


def fingerprint(raw: bytes) -> str:
    """A digest of the subject, the visible recipients and the content, blind to white space."""
    message = message_from_bytes(raw, policy=policy.default)
    parts = [
        str(message.get("subject", "")).encode(errors="replace"),
        ",".join(sorted(visible_recipients(message))).encode(errors="replace"),
        *(content for part in message.walk() if isinstance(content := part.get_payload(decode=True), bytes)),
    ]
    return hashlib.sha256(b"\0".join(part.translate(None, b" \t\r\n") for part in parts)).hexdigest()[:16]


def visible_recipients(message: Message) -> set[str]:
    fields = [str(field) for name in ("to", "cc") for field in message.get_all(name, ()) if field]
    return {address.lower() for _, address in getaddresses(fields)}


def is_untouched(draft_message: Resource, saved_id: str, saved_fingerprint: str) -> bool:
    """Gmail gives a draft's message a new id at every edit. The content is a second witness."""
    return draft_message["id"] == saved_id and fingerprint(raw_of(draft_message)) == saved_fingerprint
