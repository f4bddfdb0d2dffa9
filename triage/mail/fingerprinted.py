"""The reading of a mail from which its fingerprint is made.

Stored fingerprints cannot be made again, as the mail's bytes are not kept. So this reading stays that of the first
release however `parse` improves, or a rebuilt mailbox would have its mail triaged twice. tests/mail/test_fingerprint.py
holds that release's values.
"""

from typing import Any

from triage.domain import Message
from triage.mail import limits
from triage.mail.attachments import attached_parts, describe
from triage.mail.body import plain_body
from triage.mail.headers import decode_unlabelled, decode_words, read_addresses
from triage.mail.mime import Part, read_children, read_root
from triage.mail.smime import is_packed

_UNREAD: dict[str, Any] = {"body": "", "attachments": ()}


def fingerprinted(message: Message, raw: bytes) -> Message:
    """With no header repaired, no bare name as its sender, its plain alternative, and S/MIME left sealed."""
    root = read_root(raw, repair=False)
    sender, subject = (decode_unlabelled(root.fields.get(name, [b""])[0], root.charset) for name in ("from", "subject"))
    literal = {
        "sender": next(read_addresses(sender), None),
        "subject": decode_words(subject)[: limits.KEPT_HEADER_CHARS],
    }
    if root.problem or len(raw) > limits.MAX_MESSAGE_BYTES or len(message.recipients) > limits.MAX_RECIPIENTS:
        return message.model_copy(update=literal | _UNREAD)
    if not root.body or (root.content_type.startswith("text/") and root.is_text and not message.problem):
        return message.model_copy(update=literal)
    return message.model_copy(update=literal | _content(root, message))


def _content(root: Part, message: Message) -> dict[str, Any]:
    try:
        read_children(root)
        same_body = not (message.problem or any(map(_is_read_anew, root.walk())))
        body = message.body if same_body else plain_body(root)  # which spares converting HTML twice
        return {"body": body, "attachments": tuple(map(describe, attached_parts(root)))}
    except Exception:  # `parse` met the same fault, and has reported it
        return _UNREAD


def _is_read_anew(part: Part) -> bool:
    return part.content_type == "multipart/alternative" or is_packed(part)
