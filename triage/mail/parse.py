"""From a mail's bytes to a Message."""

import logging
from itertools import islice
from typing import Any

from triage.domain import Address, Message, storable
from triage.mail.charsets import decode_unlabelled
from triage.mail.content import MESSAGE_TYPES, describe, read_content
from triage.mail.headers import decode_words, one_line, read_addresses, read_date, read_ids
from triage.mail.limits import (
    KEPT_HEADER_CHARS,
    KEPT_HEADERS,
    KEPT_NAME_CHARS,
    KEPT_REFERENCES,
    MAX_MESSAGE_BYTES,
    MAX_RECIPIENTS,
    PastLimit,
)
from triage.mail.mime import Part, read_children, read_root
from triage.mail.quoting import forwarded_text, new_text
from triage.mail.subjects import is_reply

log = logging.getLogger(__name__)

_BULKY_HEADERS = (
    "arc-",
    "autocrypt",
    "dkim-signature",
    "domainkey-signature",
    "received",
    "x-gm-message-state",
    "x-google-dkim-signature",
    "x-microsoft-antispam",
    "x-ms-exchange-antispam-",
    "x-received",
)
_ENCRYPTED_TYPES = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")


def parse(raw: bytes, size: int | None = None) -> Message:
    """Never raises: `problem` says why a mail could not be read whole. `size` is given when `raw` is only its start."""
    found: dict[str, Any] = {}
    try:
        root = read_root(raw)
        found |= _read_headers(root)
        if root.problem or sum(len(found[name]) for name in ("to", "cc", "bcc", "reply_to")) > MAX_RECIPIENTS:
            found["reply_to"] = ()  # It is cut short, or too long to send to. A reply then goes to the sender.
            too_many = f"counting Reply-To, it has more recipients than the limit of {MAX_RECIPIENTS:,}"
            raise PastLimit(root.problem or too_many)
        if max(size or 0, len(raw)) > MAX_MESSAGE_BYTES:
            raise PastLimit(f"it is larger than the limit of {MAX_MESSAGE_BYTES // 2**20} MB")
        found |= _read_body(root, found["subject"])
    except PastLimit as limit:
        found["problem"] = f"The mail was not read: {limit}."
    except Exception as error:  # one mail must never stop a sync
        log.error("A mail could not be parsed: %s", type(error).__name__)
        found["problem"] = f"The mail could not be read: its structure caused a {type(error).__name__}."
    return Message(**found)


def _read_headers(root: Part) -> dict[str, Any]:
    charset = root.charset  # raw 8-bit headers from before RFC 6532 are in the body's

    def first(name: str) -> str:
        return decode_unlabelled(root.fields[name][0], charset) if name in root.fields else ""

    def addresses(name: str) -> tuple[Address, ...]:
        if name not in root.fields:
            return ()
        listed = decode_unlabelled(b",".join(root.fields[name]), charset)
        return tuple(islice(read_addresses(listed), MAX_RECIPIENTS + 1))

    kept = islice((name for name in root.fields if not name.startswith(_BULKY_HEADERS)), KEPT_HEADERS)
    headers = {name[:KEPT_NAME_CHARS]: decode_words(first(name))[:KEPT_HEADER_CHARS] for name in kept}
    references = read_ids(first("references"))
    own_id = read_ids(first("message-id")) or read_ids(f"<{one_line(first('message-id'))}>")
    return {
        "message_id": next(iter(own_id), None),
        "in_reply_to": read_ids(first("in-reply-to"))[:KEPT_REFERENCES],
        "references": references[:1] + references[1:][1 - KEPT_REFERENCES :],  # the root and the nearest
        "sender": next(read_addresses(first("from")), None),
        "to": addresses("to"),
        "cc": addresses("cc"),
        "bcc": addresses("bcc"),
        "reply_to": addresses("reply-to"),
        "subject": decode_words(first("subject"))[:KEPT_HEADER_CHARS],
        "date": read_date(root.header("date")),
        "headers": headers,
    }


def _read_body(root: Part, subject: str) -> dict[str, Any]:
    read_children(root)
    content = read_content(root)
    body = storable(content.body)
    text = new_text(body)
    if not text and not is_reply(subject):
        text = forwarded_text(body) or _attached_mail_text(content.attached)
    problem = None
    if not root.fields:
        problem = "The mail has no header such as From or Subject."
    elif root.content_type in _ENCRYPTED_TYPES:
        problem = "The mail is encrypted or sealed with S/MIME; open it in your mail app."
    return {
        "text": text,
        "body": body,
        "html": storable(content.html),
        "calendar": storable(content.calendar),
        "attachments": tuple(map(describe, content.attached)),
        "problem": problem,
    }


def _attached_mail_text(attached: list[Part]) -> str:
    """The text of the first mail that was forwarded as an attachment."""
    part = next((part for part in attached if part.content_type in MESSAGE_TYPES), None)
    if part is None:
        return ""
    inner = read_root(part.content())
    read_children(inner)
    body = storable(read_content(inner).body)
    return new_text(body) or forwarded_text(body)
