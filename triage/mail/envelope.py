"""The little that a transport reads of the messages it carries."""

import re
from datetime import UTC, datetime
from email.message import EmailMessage

from triage.mail.headers import read_date
from triage.mail.limits import MAX_HEADER_BLOCK_BYTES
from triage.mail.mime import read_root


def headers_of(raw: bytes) -> bytes:
    start = raw[:MAX_HEADER_BLOCK_BYTES]
    blank = re.search(rb"\n\r?\n", start)
    return start[: blank.end()] if blank else start


def message_id_of(raw: bytes) -> str | None:
    found = re.search(r"<[^<>\s]+>", read_root(raw).header("message-id"))
    return found[0] if found else None


def date_of(raw: bytes) -> datetime | None:
    return _time(read_root(raw).header("date"))


def arrival_of(raw: bytes) -> datetime | None:
    """When the last server took the mail (RFC 5322 §3.6.7), or else when it was written."""
    return _time(read_root(raw).header("received").rpartition(";")[2]) or date_of(raw)


def stand_in(text: str) -> bytes:
    """A note to the owner in place of mail that cannot be read."""
    note = EmailMessage()
    note["Subject"] = "Triage cannot read some of your mail"
    note.set_content(text)
    return bytes(note)


def with_crlf(raw: bytes) -> bytes:
    return re.sub(rb"\r\n|\r|\n", b"\r\n", raw)


def _time(text: str) -> datetime | None:
    date = read_date(text)
    return date and date.astimezone(UTC)
