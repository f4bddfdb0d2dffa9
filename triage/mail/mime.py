"""A raw mail's headers and MIME structure, cut up within the limits and without copying bodies that nobody reads.

`email.parser` cannot be used for this: it holds every line of every part as an object before any limit can apply.
"""

import binascii
import codecs
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from email.utils import decode_params, unquote
from functools import cached_property

from triage.mail import limits
from triage.mail.headers import decode_text, decode_unlabelled, decode_words, read_date, repair_words
from triage.mail.limits import PastLimit

_FIELD = re.compile(rb"^([!-9;-~]++)[ \t]*+:(.*+(?:\n[ \t].*+)*+)", re.MULTILINE)  # RFC 5322 §2.2, §4.5
_LINE_END = re.compile(rb"\r?\n")
_BLANK_LINE = re.compile(rb"\n\r?\n")
_MEDIA_TYPE = re.compile(r"[\w.+-]{1,60}/[\w.+-]{1,120}", re.ASCII)
_PARAMETER = re.compile(r'[;\s]([^\s=;"]++)\s*+=\s*+("(?:[^"\\]|\\.)*+"|[^;]*+)')  # RFC 2045 §5.1
_INNER_CHARSET = re.compile(rb"charset=(?:3D)?[\"']?([\w-]{1,40})", re.IGNORECASE)
_FIRST_DELIMITER = re.compile(rb"^--([!-~]{1,70})\r?\nContent-", re.MULTILINE | re.IGNORECASE)
_NOT_BASE64 = bytes(byte for byte in range(256) if not re.match(rb"[A-Za-z0-9+/=]", bytes([byte])))
_USUAL_FIELDS = {"from", "to", "subject", "date", "message-id", "received", "return-path", "content-type"}
_TEXT_TYPES = ("text/plain", "text/enriched", "text/markdown", "text/html")
_MOST_PADDINGS = 20_000
_PEEK = 4096
_CHUNK = 1024 * 1024


@dataclass
class Part:
    fields: dict[str, list[bytes]]  # lower-case name: every value, unfolded and not decoded
    body: memoryview
    problem: str | None = None  # the limit that its headers are past
    default_type: str = "text/plain"
    is_first: bool = True  # among the parts of its multipart
    children: list["Part"] = field(default_factory=list)
    names: list[str] = field(default_factory=list)  # of its fields, from the top, with repeats
    repair: bool = True  # whether broken encoded words and overlong References are mended, here and in its children
    repaired: bool = False

    def header(self, name: str) -> str:
        values = self.fields.get(name)
        return decode_unlabelled(values[0][: limits.KEPT_HEADER_CHARS]) if values else ""

    @cached_property
    def content_type(self) -> str:
        stated = _MEDIA_TYPE.match(self.header("content-type"))
        return stated[0].lower() if stated else self.default_type

    @cached_property
    def parameters(self) -> dict[str, str]:
        """Those of Content-Type and Content-Disposition."""
        return _parameters(self.header("content-disposition")) | _parameters(self.header("content-type"))

    @property
    def charset(self) -> str:
        """The part's own label, or else that of its HTML's meta element or of its first child."""
        if stated := self.parameters.get("charset"):
            return stated
        inner = self.content_type.startswith(("text/html", "multipart/")) and _INNER_CHARSET.search(self.content(_PEEK))
        return inner[1].decode() if inner else ""

    @property
    def boundary(self) -> str:
        """One that the header leaves out is taken from the body."""
        if stated := self.parameters.get("boundary", "").rstrip():
            return stated
        first = _FIRST_DELIMITER.search(self.body[:_PEEK])
        return first[1].decode() if first else ""

    @property
    def filename(self) -> str:
        return decode_words(self.parameters.get("filename") or self.parameters.get("name", ""))

    @property
    def size(self) -> int:
        """Of the content, found without holding it all in memory."""
        if "base64" not in self.header("content-transfer-encoding").lower():
            return len(self.content())
        chunks = (bytes(self.body[start : start + _CHUNK]) for start in range(0, len(self.body), _CHUNK))
        return sum(len(chunk.translate(None, _NOT_BASE64 + b"=")) for chunk in chunks) * 3 // 4

    @property
    def is_html(self) -> bool:
        return self.content_type == "text/html"

    @property
    def is_text(self) -> bool:
        """A multipart whose boundary never appears is shown as it is, rather than lost."""
        if self.content_type.startswith("multipart/"):
            return not self.children
        is_attachment = self.header("content-disposition").lower().startswith("attachment")
        return self.content_type in _TEXT_TYPES and not is_attachment and (self.is_first or not self.filename)

    def content(self, limit: int | None = None) -> bytes:
        """The body, or its first `limit` encoded bytes, without the transfer encoding."""
        body = self.body[:limit]
        encoding = self.header("content-transfer-encoding").lower()
        if "base64" in encoding:
            return _from_base64(bytes(body))
        return binascii.a2b_qp(body) if "quoted-printable" in encoding else bytes(body)

    def text(self, chars: int) -> str:
        widest = 10  # three bytes of UTF-8 as quoted-printable, and their share of line breaks
        text = decode_text(self.content(chars * widest), self.charset)
        return text[:chars].replace("\r\n", "\n").replace("\r", "\n")

    def walk(self) -> Iterator["Part"]:
        yield self
        for child in self.children:
            yield from child.walk()


def read_root(raw: bytes, *, repair: bool = True) -> Part:
    """The top of a mail. Text with none of the usual headers is all body, and has no fields."""
    data = memoryview(raw)[len(codecs.BOM_UTF8) if raw.startswith(codecs.BOM_UTF8) else 0 :]
    root = _read_part(data, repair)
    return root if root.problem or _USUAL_FIELDS & root.fields.keys() else Part({}, data)


def _repaired(name: str, value: bytes) -> bytes:
    if name == "references" and value.count(b"<") > limits.KEPT_REFERENCES:
        # It grows with its thread, and only the first and the nearest are kept.
        return b"<".join([*value.split(b"<", 2)[:2], *value.rsplit(b"<", limits.KEPT_REFERENCES - 1)[1:]])
    return repair_words(value) if len(value) <= limits.MAX_HEADER_BYTES else value


def _read_part(data: memoryview, repair: bool) -> Part:
    if no_headers := _LINE_END.match(data):
        return Part({}, data[no_headers.end() :])
    window = data[: limits.MAX_HEADER_BLOCK_BYTES + 4]
    blank = _BLANK_LINE.search(window)
    head_end, body_start = blank.span() if blank else (len(window), len(window))
    part, fields_end = Part({}, data, repair=repair), 0
    for found in _FIELD.finditer(window[:head_end]):
        name, value, fields_end = found[1].decode(), found[2], found.end()
        key = name.lower()
        if repair and (key == "references" or not value.isascii()):
            value = _repaired(key, value)
            # References bear on the rest of the reading only where they are past the limit.
            part.repaired |= len(found[2]) > limits.MAX_HEADER_BYTES if key == "references" else value != found[2]
        if len(value) > limits.MAX_HEADER_BYTES:
            part.problem = f"its {name[:40]} header is longer than the limit of {limits.MAX_HEADER_BYTES // 1024} KB"
        part.fields.setdefault(key, []).append(value[: limits.MAX_HEADER_BYTES].translate(None, b"\r\n").strip())
        part.names.append(key)
    if part.fields and head_end > limits.MAX_HEADER_BLOCK_BYTES:
        part.problem = f"its headers are longer than the limit of {limits.MAX_HEADER_BLOCK_BYTES // 1024} KB"
    if part.fields:  # text that follows them with no blank line between is body too
        part.body = data[body_start if fields_end == head_end else fields_end + 1 :]
    return part


def _parameters(value: str) -> dict[str, str]:
    if "=" not in value:
        return {}
    stated = [(name.lower(), text.strip()) for name, text in _PARAMETER.findall(value)]
    try:
        joined = decode_params([("", ""), *stated])[1:]
    except TypeError:  # sections numbered in a way that RFC 2231 §3 does not allow
        return {}
    return {name: unquote(text) if isinstance(text, str) else _extended(text[0], text[2]) for name, text in joined}


def _extended(charset: str | None, quoted: str) -> str:
    """RFC 2231 §4. `email.utils` gives the bytes as Latin-1."""
    return decode_text(unquote(quoted).encode("latin-1", "replace"), charset or "")


def read_children(root: Part) -> None:
    """Fill in the tree beneath a part. Attached messages stay unopened. Raises PastLimit."""
    parts = fields = 0
    pending = [(root, 0)]
    while pending:
        part, depth = pending.pop()
        if part.problem:
            raise PastLimit(part.problem)
        if depth > limits.MAX_MIME_DEPTH:
            raise PastLimit(f"its parts are nested deeper than the limit of {limits.MAX_MIME_DEPTH}")
        if not part.content_type.startswith("multipart/"):
            continue
        default_type = "message/rfc822" if part.content_type == "multipart/digest" else "text/plain"
        for data in _cut(part.body, part.boundary):
            child = _read_part(data, root.repair)
            parts, fields = parts + 1, fields + sum(map(len, child.fields.values()))
            if parts > limits.MAX_MIME_PARTS:
                raise PastLimit(f"it has more parts than the limit of {limits.MAX_MIME_PARTS:,}")
            if fields > limits.MAX_HEADER_FIELDS:
                raise PastLimit(f"its parts have more headers than the limit of {limits.MAX_HEADER_FIELDS:,}")
            child.default_type, child.is_first = default_type, not part.children
            part.children.append(child)
            pending.append((child, depth + 1))


def _cut(body: memoryview, boundary: str) -> Iterator[memoryview]:
    """What lies between delimiter lines (RFC 2046 §5.1.1). A missing last delimiter is forgiven."""
    if not boundary:
        return
    start = None
    dashed = re.escape(b"--" + boundary.encode())
    # The look behind stands for a "^", which would keep `re` from skipping ahead to the literal.
    for delimiter in re.finditer(rb"%b(?<![^\n]%b)(--)?[ \t]*+(?:\r?\n|\Z)" % (dashed, dashed), body):
        at = delimiter.start()
        if start is not None:
            yield body[start : at - (2 if body[at - 2] == ord("\r") else 1)]
        if delimiter[1]:
            return
        start = delimiter.end()
    if start is not None:
        yield body[start:]


def _from_base64(encoded: bytes) -> bytes:
    """Forgives a truncated end, padding in the middle and a footer after the end, which `binascii` does not."""
    runs = encoded.translate(None, _NOT_BASE64).split(b"=", _MOST_PADDINGS)
    if len(runs) > 1 and (len(runs[-1]) % 4 or len(runs) > _MOST_PADDINGS or not any(runs[1:-1])):
        runs.pop()
    return b"".join(binascii.a2b_base64((run[:-1] if len(run) % 4 == 1 else run) + b"==") for run in runs)


def headers_of(raw: bytes) -> bytes:
    start = raw[: limits.MAX_HEADER_BLOCK_BYTES]
    blank = _BLANK_LINE.search(start)
    return start[: blank.end()] if blank else start


def message_id_of(raw: bytes) -> str | None:
    found = re.search(r"<[^<>\s]+>", read_root(raw).header("message-id"))
    return found[0] if found else None


def date_of(raw: bytes) -> datetime | None:
    return _utc_date(read_root(raw).header("date"))


def arrival_of(raw: bytes) -> datetime | None:
    """When the last server took the mail (RFC 5322 §3.6.7), or else when it was written."""
    return _utc_date(read_root(raw).header("received").rpartition(";")[2]) or date_of(raw)


def _utc_date(text: str) -> datetime | None:
    date = read_date(text)
    return date and date.astimezone(UTC)


def with_crlf(raw: bytes) -> bytes:
    return re.sub(rb"\r\n|\r|\n", b"\r\n", raw)
