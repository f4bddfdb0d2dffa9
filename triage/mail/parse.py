"""From a mail's bytes to a Message."""

import logging
from itertools import islice
from typing import Any

from triage.domain import Address, Message, storable
from triage.mail import limits
from triage.mail.attachments import MESSAGE_TYPES, attached_parts, describe
from triage.mail.headers import decode_unlabelled, decode_words, one_line, read_addresses, read_date, read_ids
from triage.mail.html_text import html_to_text
from triage.mail.limits import PastLimit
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
_CALENDAR_TYPES = ("text/calendar", "application/ics")
_ENCRYPTED_TYPES = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")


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
        "sender": next(read_addresses(first("from")), None),
        "to": addresses("to"),
        "cc": addresses("cc"),
        "bcc": addresses("bcc"),
        "reply_to": addresses("reply-to"),
        "subject": decode_words(first("subject"))[: limits.KEPT_HEADER_CHARS],
        "date": read_date(root.header("date")),
        "headers": headers,
    }


def _read_body(root: Part, subject: str) -> dict[str, Any]:
    read_children(root)
    body, attached = _body(root), attached_parts(root)
    calendar = next((part for part in root.walk() if part.content_type in _CALENDAR_TYPES), None)
    text = new_text(body)
    if not text and not is_reply(subject):
        text = forwarded_text(body) or _attached_mail_text(attached)
    problem = None
    if not root.fields:
        problem = "The mail has no header such as From or Subject."
    elif root.content_type in _ENCRYPTED_TYPES:
        problem = "The mail is encrypted or sealed with S/MIME; open it in your mail app."
    return {
        "text": text,
        "body": body,
        "html": _html(root),
        "calendar": storable(calendar.text(limits.KEPT_TEXT_CHARS)) if calendar else "",
        "attachments": tuple(map(describe, attached)),
        "problem": problem,
    }


def _attached_mail_text(attached: list[Part]) -> str:
    """The text of the first mail that was forwarded as an attachment."""
    part = next((part for part in attached if part.content_type in MESSAGE_TYPES), None)
    if part is None:
        return ""
    inner = read_root(part.content())
    read_children(inner)
    body = _body(inner)
    return new_text(body) or forwarded_text(body)


def _html(root: Part) -> str:
    html = ""
    for part in _shown(root, prefer_html=True):
        if part.is_html:
            html += part.text(limits.KEPT_HTML_CHARS - len(html))
    return storable(html)


def _body(root: Part) -> str:
    """The mail as plain text. No more is decoded than is kept."""
    body, html_room = "", limits.KEPT_HTML_CHARS
    for part in _shown(root, prefer_html=False):
        if len(body) >= limits.KEPT_TEXT_CHARS:
            break
        if part.is_html:
            html = part.text(html_room)
            html_room -= len(html)
            text = html_to_text(html)
        else:
            text = _plain_text(part)
        body = f"{body}\n\n{text}".strip("\n").rstrip()[: limits.KEPT_TEXT_CHARS]
    return storable(body)


def _shown(part: Part, *, prefer_html: bool) -> list[Part]:
    """The parts that a reader sees, in order: of alternatives only one (RFC 2046 §5.1.4)."""
    if not part.children:
        return [part] if part.is_text else []
    branches = [_shown(child, prefer_html=prefer_html) for child in part.children]
    if part.content_type != "multipart/alternative":
        return [leaf for branch in branches for leaf in branch]
    filled = [branch for branch in branches if any(leaf.content(1000).strip() for leaf in branch)] or branches
    return next((branch for branch in filled if any(leaf.is_html for leaf in branch) == prefer_html), filled[0])


def _plain_text(part: Part) -> str:
    text = part.text(limits.KEPT_TEXT_CHARS)
    if part.parameters.get("format", "").lower() != "flowed":
        return text
    return _unflowed(text, delete_space=part.parameters.get("delsp", "").lower() == "yes")


def _unflowed(text: str, *, delete_space: bool) -> str:
    """Join the lines that the sender's app wrapped (RFC 3676 §4)."""
    pieces = []
    open_depth = None  # the quote depth of a paragraph that goes on
    for line in text.split("\n"):
        rest = line.lstrip(">")
        depth = len(line) - len(rest)
        rest = rest.removeprefix(" ")
        if open_depth != depth or rest == "-- ":
            pieces.append("\n" + (">" * depth + " " if depth else ""))
        open_depth = depth if rest.endswith(" ") and rest != "-- " else None
        pieces.append(rest[:-1] if delete_space and open_depth is not None else rest)
    return "".join(pieces)[1:]
