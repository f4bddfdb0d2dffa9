"""From a mail's bytes to a Message."""

import logging
import re
from itertools import chain, islice
from typing import Any

from triage.domain import Address, Message, storable
from triage.mail import limits
from triage.mail.attachments import MESSAGE_TYPES, attached_parts, describe
from triage.mail.authentication import dmarc_result
from triage.mail.body import read_body
from triage.mail.headers import (
    decode_unlabelled,
    decode_words,
    one_line,
    read_addresses,
    read_date,
    read_ids,
    read_sender,
)
from triage.mail.limits import PastLimit
from triage.mail.mime import Part, read_children, read_root
from triage.mail.quoting import forwarded_text, new_text
from triage.mail.smime import is_packed, is_sealed, open_signed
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
_CALENDAR_TYPES = ("text/calendar", "application/ics")
_CALENDAR_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*BEGIN:VCALENDAR", re.IGNORECASE)


def parse(raw: bytes, size: int | None = None) -> Message:
    """Never raises: `problem` says why a mail could not be read whole. `size` is given when `raw` is only its start."""
    found: dict[str, Any] = {}
    try:
        root = read_root(raw)
        found |= _read_headers(root)
        if root.problem or sum(len(found[name]) for name in ("to", "cc", "bcc", "reply_to")) > limits.MAX_RECIPIENTS:
            found["reply_to"] = ()  # It is cut short, or too long to send to. A reply then goes to the sender.
            too_many = f"counting Reply-To, it has more recipients than the limit of {limits.MAX_RECIPIENTS:,}"
            raise PastLimit(root.problem or too_many)
        if max(size or 0, len(raw)) > limits.MAX_MESSAGE_BYTES:
            raise PastLimit(f"it is larger than the limit of {limits.MAX_MESSAGE_BYTES // 2**20} MB")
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
        return tuple(islice(read_addresses(listed), limits.MAX_RECIPIENTS + 1))

    kept = islice((name for name in root.fields if not name.startswith(_BULKY_HEADERS)), limits.KEPT_HEADERS)
    headers = {name[: limits.KEPT_NAME_CHARS]: decode_words(first(name))[: limits.KEPT_HEADER_CHARS] for name in kept}
    references = read_ids(first("references"))
    own_id = read_ids(first("message-id")) or read_ids(f"<{one_line(first('message-id'))}>")
    return {
        "message_id": next(iter(own_id), None),
        "in_reply_to": read_ids(first("in-reply-to"))[: limits.KEPT_REFERENCES],
        "references": references[:1] + references[1:][1 - limits.KEPT_REFERENCES :],  # the root and the nearest
        "sender": read_sender(first("from")),
        "to": addresses("to"),
        "cc": addresses("cc"),
        "bcc": addresses("bcc"),
        "reply_to": addresses("reply-to"),
        "subject": decode_words(first("subject"))[: limits.KEPT_HEADER_CHARS],
        "date": read_date(root.header("date")),
        "headers": headers,
        "dmarc": dmarc_result(root),
    }


def _read_body(root: Part, subject: str) -> dict[str, Any]:
    read_children(root)
    open_signed(root)
    (body, html, had_stub), attached = read_body(root), attached_parts(root)
    text = new_text(body, subject)
    if not text and not is_reply(subject):
        text = forwarded_text(body, subject) or _attached_mail_text(attached)
    problem = None
    if not root.fields:
        problem = "The mail has no header such as From or Subject."
    elif is_sealed(root):
        problem = "The mail is encrypted or sealed with S/MIME; open it in your mail app."
    return {
        "text": text,
        "body": body,
        "html": html,
        "calendar": _calendar(root, attached),
        "attachments": tuple(map(describe, attached)),
        "recovered": had_stub or any(part.repaired or is_packed(part) for part in root.walk()),
        "problem": problem,
    }


def _attached_mail_text(attached: list[Part]) -> str:
    """The text of the first mail that was forwarded as an attachment."""
    part = next((part for part in attached if part.content_type in MESSAGE_TYPES), None)
    if part is None:
        return ""
    inner = read_root(part.content())
    read_children(inner)
    open_signed(inner)
    body = read_body(inner).text
    subject = decode_words(inner.header("subject"))
    return new_text(body, subject) or forwarded_text(body, subject)


def _calendar(root: Part, attached: list[Part]) -> str:
    """Many programs attach an invitation as application/octet-stream, so a file is also known by how it starts."""
    labelled = (part for part in root.walk() if part.content_type in _CALENDAR_TYPES)
    unlabelled = (part for part in attached if _CALENDAR_START.match(part.content(200)))
    part = next(chain(labelled, unlabelled), None)
    return storable(part.text(limits.KEPT_TEXT_CHARS)) if part else ""
