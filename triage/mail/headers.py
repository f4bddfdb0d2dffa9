"""What header values mean: charsets, encoded words, addresses, message ids and dates. Mistakes are forgiven."""

import binascii
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from email.errors import HeaderParseError
from email.header import decode_header
from email.utils import parsedate_to_datetime
from hashlib import sha256

from fast_mail_parser import parse_email

from triage.domain import Address, storable
from triage.languages import vocabulary
from triage.mail.limits import KEPT_NAME_CHARS

# Windows' names for the supersets that the WHATWG Encoding Standard lists under other labels.
_WHATWG_LABELS = {"cp932": "shift_jis", "cp936": "gbk", "cp949": "euc-kr", "cp50220": "iso-2022-jp"}
_LONG = 2_000  # bytes; such a text may have been cut in its last character
_LABEL = re.compile(r"(?!(?:us-)?ascii)[a-z0-9_.:-]{1,40}")  # ASCII is a default that mail apps leave on any text
_WORD = r"=\?[\w.:*-]{1,60}+\?[bqBQ]\?[ ->@-~]*+\?="
_WORDS = re.compile(rf"{_WORD}(?:[ \t]*+{_WORD})*+", re.ASCII)
_ANY_WORD = re.compile(rb"=\?([\w.:-]{1,60}+)(?:\*[\w-]{1,40}+)?\?([bqBQ])\?([^?]*+)\?=")
_IDLE_ESCAPE = re.compile(rb"\x1b\([BJ](?=\x1b)")  # where ISO-2022-JP words meet; decoders take it for an error
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029]+")
_ADDRESS_TOKEN = re.compile(
    rf"""(?P<quoted>"(?:[^"\\]|\\.){{0,300}}+")
    | \((?P<comment>(?:[^()\\]|\\.|\([^()]*+\)){{0,300}}+)\)
    | <(?P<angle>[^<>]*+)>
    | (?P<separator>[,;:])
    | {_WORD} | \[[^\[\]\s]*+\] | [^"(<,;:=\[]++ | .""",
    re.VERBOSE | re.DOTALL,
)
_BARE_ADDRESS = re.compile(r'(?:^|(?<=\s))(?:"[^"]*+"|[^\s@"]++)@[^\s@]++')
_QUOTING = re.compile(r'\\(.)|"')
_COMMENT = re.compile(r"\([^()]*+\)")
_BRACKETED_ID = re.compile(r"<([^<>]++)>")
_PLAIN_IDS = re.compile(rf"(?:<[!-;=?-~]{{1,{KEPT_NAME_CHARS - 2}}}+>(?:[ \t]++|\Z))++")


def decode_text(content: bytes, charset: str = "") -> str:
    """Decode as mail apps do: Shift_JIS with NEC and IBM characters, GB2312 as GBK, Latin-1 as Windows-1252."""
    if label := _LABEL.match(charset.strip(" '").lower()):
        # The library offers its decoders only through a message. It warns of a label that it does not know.
        head = f'Content-Type: text/plain; charset="{_WHATWG_LABELS.get(label[0], label[0])}"\n\n'
        decoded = parse_email(head.encode() + content)
        if not decoded.warnings:
            return "".join(decoded.text_plain)
    return decode_unlabelled(content)


def decode_unlabelled(content: bytes, legacy_charset: str = "") -> str:
    """Mail with no label is ISO-2022-JP by its escapes (RFC 1468), or UTF-8 (RFC 6532), or older than both rules."""
    if content.isascii() and 0x1B not in content:  # An integer is found several times faster than bytes.
        return content.decode()
    if b"\x1b$B" in content:
        return decode_text(content, "iso-2022-jp")
    text = content.decode(errors="replace")
    if "\ufffd" not in text[: -1 if len(content) >= _LONG else None]:
        return text.removeprefix("\ufeff")
    return decode_text(content, legacy_charset or "windows-1252")


def one_line(text: str) -> str:
    return (text if text.isprintable() else storable(_CONTROL.sub(" ", text))).strip()


def decode_words(value: str) -> str:
    """A header's text on one line, with its encoded words (RFC 2047) decoded."""
    return one_line(_WORDS.sub(_decode_run, value) if "=?" in value else value)


def _decode_run(run: re.Match[str]) -> str:
    """Neighbouring words are decoded together, as mail apps split characters between them."""
    try:
        pieces = decode_header(run[0])
    except HeaderParseError:
        return run[0]
    return "".join(decode_text(_IDLE_ESCAPE.sub(b"", data), (label or "").partition("*")[0]) for data, label in pieces)


def repair_words(value: bytes) -> bytes:
    """Encode again each encoded word that holds a raw 8-bit byte, which RFC 2047 §2 forbids and mail apps forgive."""
    return _ANY_WORD.sub(_repair_word, value)


def _repair_word(word: re.Match[bytes]) -> bytes:
    label, encoding, encoded = word[1], word[2], word[3].translate(None, b"\r\n")
    if encoded.isascii():
        return word[0]
    if encoding in b"bB":
        return bytes(byte for byte in word[0] if byte < 128)
    # The byte is as often UTF-8 under another label as it is Latin-1 under the label of UTF-8.
    legacy_charset = "" if label.lower() in (b"utf-8", b"utf8") else label.decode()
    text = decode_unlabelled(binascii.a2b_qp(encoded, header=True), legacy_charset)
    return b"=?utf-8?b?%b?=" % binascii.b2a_base64(text.encode(), newline=False)


def read_sender(value: str) -> Address | None:
    """The first address. A server's own mail can come from a name with no domain, such as "mailer-daemon"."""
    if address := next(read_addresses(value), None):
        return address
    words, comment, _ = next(_entries(value))
    local = _unquoted(words).removesuffix("@")
    if not vocabulary()["senders.daemon"].fullmatch(local):
        return None
    return Address(email=local, name=decode_words(comment)[:KEPT_NAME_CHARS])


def read_addresses(value: str) -> Iterator[Address]:
    """The mailboxes in an address list (RFC 5322 §3.4), groups flattened. Names with no address are left out."""
    surname = ""  # of "Doe, Jane <jane@example.org>", which should have been quoted
    for words, comment, angle in _entries(value):
        if angle is not None:
            email = _COMMENT.sub("", angle).strip()
            email = email if '"' in email else ".".join(atom.strip() for atom in email.split("."))  # RFC 5322 §4.4
            email = email.partition(":")[2] if email.startswith("@") else email  # a source route
            name = ", ".join(filter(None, (surname, _unquoted(words))))
        elif bare := _BARE_ADDRESS.search(words):
            email, name = bare[0], _unquoted(words[: bare.start()]) or comment
        else:
            surname = _unquoted(words)
            continue
        surname = ""
        if email := one_line(email).strip("'"):
            yield Address(email=email[:KEPT_NAME_CHARS], name=decode_words(name)[:KEPT_NAME_CHARS])


def _entries(value: str) -> Iterator[tuple[str, str, str | None]]:
    """Each entry's plain words, its comment, and what it has in angle brackets."""
    words, comment, angle = "", "", None
    for token in _ADDRESS_TOKEN.finditer(value):
        if token.lastgroup == "separator":
            if token[0] != ":" or angle is not None:  # what comes before a colon names a group
                yield words.strip(), comment, angle
            words, comment, angle = "", "", None
        elif token.lastgroup == "angle":
            if angle is not None and "@" in angle:  # a missing comma
                yield words.strip(), comment, angle
                words = ""
            angle = token["angle"]
        elif token.lastgroup == "comment":
            comment = token["comment"]
        else:
            words += token[0]
    yield words.strip(), comment, angle


def _unquoted(words: str) -> str:
    return " ".join("".join(filter(None, _QUOTING.split(words))).split())


def read_ids(value: str) -> tuple[str, ...]:
    """Message ids, each in angle brackets. An overlong one is shortened in a way that keeps it distinct."""
    if _PLAIN_IDS.fullmatch(value):  # as nearly all are, and a long thread has a hundred
        return tuple(dict.fromkeys(value.split()))
    ids = _BRACKETED_ID.findall(value) or [word for word in value.split() if "@" in word]
    compact = ("".join(one_line(each).split()).strip("<>") for each in ids)
    return tuple(dict.fromkeys(f"<{_shortened(each)}>" for each in compact if each))


def _shortened(identifier: str) -> str:
    if len(identifier) + 2 <= KEPT_NAME_CHARS:
        return identifier
    return f"{sha256(identifier.encode()).hexdigest()}@shortened.invalid"


def read_date(value: str) -> datetime | None:
    """A date with no zone is taken as UTC (RFC 5322 §3.3). One that no calendar could hold is None."""
    for read in (parsedate_to_datetime, datetime.fromisoformat):
        with suppress(ValueError, OverflowError, IndexError):
            date = read(" ".join(_COMMENT.sub(" ", value).split()))
            if 1900 <= date.year < 9000:
                return date if date.tzinfo else date.replace(tzinfo=UTC)
    return None
