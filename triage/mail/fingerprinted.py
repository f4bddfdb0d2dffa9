"""The reading of a mail from which its fingerprint is made.

Stored fingerprints cannot be made again, as the mail's bytes are not kept. So this reading stays that of the first
release however `parse` improves, or a rebuilt mailbox would have its mail triaged twice. tests/mail/test_fingerprint.py
holds that release's values. Whatever makes `parse` give another subject, body or list of files must set `recovered`.
"""

from typing import Any

from triage.domain import Message
from triage.mail import limits
from triage.mail.attachments import MESSAGE_TYPES, attached_parts, describe
from triage.mail.body import plain_body
from triage.mail.headers import decode_unlabelled, decode_words, read_addresses
from triage.mail.mime import Part, read_children, read_root

_UNREAD: dict[str, Any] = {"body": "", "attachments": ()}


def fingerprinted(message: Message, raw: bytes) -> Message:
    """With no header repaired, no bare name as its sender, its plain alternative, and S/MIME left sealed."""
    bare_sender = message.sender and "@" not in message.sender.email.strip("@")
    holds_mail = any(file.content_type in MESSAGE_TYPES for file in message.attachments)  # Its subject is its name.
    if not (message.recovered or message.problem or bare_sender or holds_mail):
        return message
    root = read_root(raw, repair=False)
    sender, subject = (decode_unlabelled(root.fields.get(name, [b""])[0], root.charset) for name in ("from", "subject"))
    literal = {
        "sender": next(read_addresses(sender), None),
        "subject": decode_words(subject)[: limits.KEPT_HEADER_CHARS],
    }
    too_large = len(raw) > limits.MAX_MESSAGE_BYTES or len(message.recipients) > limits.MAX_RECIPIENTS
    return message.model_copy(update=literal | (_UNREAD if root.problem or too_large else _content(root)))


def _content(root: Part) -> dict[str, Any]:
    if not root.body:  # Only the headers of a mail that is too large are fetched.
        return {}
    try:
        read_children(root)
        return {"body": plain_body(root), "attachments": tuple(map(describe, attached_parts(root)))}
    except Exception:  # `parse` met the same fault, and has reported it
        return _UNREAD
