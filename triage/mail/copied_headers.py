"""Finding the From, Date, To and Subject lines that a mail app copies above an older mail. Lines come stripped."""

import re

from triage.languages import groups, vocabulary
from triage.mail.subjects import is_forward, is_reply, topic

LONGEST_HEADING = 60  # lines
TIME = re.compile(r"\d:\d\d|(?<![\d.])\d\d?[.h]\d\d(?![\d.])")
YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d|\d[/.]\d\d?[/.]\d\d")
ADDRESS = re.compile(r"\w@\w")
RULE = re.compile(r"[-_]{8,}|={4,}|[-_=‐–—]{3,}+[^?？]{1,60}?[-_=‐–—]{3,}+")  # with or without a title
_MOST_FIELDS = 10
_LONGEST_SUBJECT = 300
_FIELD = re.compile(r"\*?[^\W\d_][^\d:：?@<]{0,30}+[:：](?!//)\*?\s*+(.*)")
_MAILBOX = re.compile(r"(?:<(?!mailto:)|\[mailto:)[^\s<>@]++@")
_ANY_PREFIX = re.compile(r"[^\s\d:：]{1,5} ?[:：]\s*+")
_NOTES_STAMP = re.compile(r"\d\d[/.]\d\d[/.]\d{2,4} \d\d?:\d\d(?::\d\d)?(?: [AP]M)?(?: [A-Z]{2,4})?$")


def header_kind(line: str) -> str | None:
    """Which copied header the line is: "sender", "sent", "date", "to", "copy" or "subject"."""
    header = (":" in line or "：" in line) and vocabulary()["quoting.header"].match(line)
    return next(iter(groups(header))) if header else None


def by_labels(lines: list[str], number: int) -> range | None:
    """Outlook's block of From, Sent, To and Subject, or that of Lotus Notes, which starts with a name and a time."""
    first = header_kind(lines[number])
    if first in (None, "copy"):
        return None
    kinds: dict[str, int] = {}
    for later in range(number, min(number + LONGEST_HEADING, len(lines))):
        if kind := header_kind(lines[later]):
            if kind in kinds and kind != "copy":
                break
            kinds[kind] = later
        elif not lines[later] and not any(map(header_kind, lines[later + 1 : later + 3])):
            break
        if "subject" in kinds and "to" in kinds:
            break
    stop = max(kinds.values()) + 1
    stamp = next((n for n in range(number - 1, max(number - 7, -1), -1) if _NOTES_STAMP.search(lines[n])), None)
    if first == "to" and "subject" in kinds and stamp is not None:
        return range(_notes_start(lines, stamp), stop)
    if "sender" not in kinds or len(kinds) < 3:
        return None
    # An itinerary has From, To and Date too, but nothing else of a mail.
    if kinds.keys() & {"subject", "sent"} or "@" in lines[kinds["sender"]]:
        return range(number, stop)
    return None


def by_shape(lines: list[str], number: int, subject: str) -> range | None:
    """In any language: "Label: value" lines with a mailbox and a time, in a reply or a forward with this subject.

    A pasted booking has those too. So the block must also repeat the subject, or have two parties and a rule above it.
    """
    if not _FIELD.match(lines[number]):
        return None
    values = _values(lines[number : number + _MOST_FIELDS])
    if len(values) < 3 or not any(map(_is_stamp, values)) or not any(map(_MAILBOX.search, values)):
        return None
    subject = subject[:_LONGEST_SUBJECT]
    prefix = _ANY_PREFIX.match(subject)
    if not (prefix or is_reply(subject) or is_forward(subject)):
        return None
    topics = {topic(subject), topic(subject[prefix.end() :] if prefix else "")} - {""}
    repeats = [topic(value) in topics for value in values]
    if not (repeats[0] or ADDRESS.search(values[0]) or _is_stamp(values[0])):
        return None  # The line is the writer's own.
    ruled = RULE.fullmatch(next(filter(None, reversed(lines[max(number - 3, 0) : number])), ""))
    two_parties = ADDRESS.search(values[0]) and any(map(ADDRESS.search, values[1:])) and len(values) > 3
    return range(number, number + len(values)) if any(repeats) or (ruled and two_parties) else None


def _values(lines: list[str]) -> list[str]:
    """One for each line of the block. A long list of addresses is wrapped."""
    values: list[str] = []
    for line in lines:
        if field := _FIELD.match(line):
            values.append(field[1])
        elif values and "@" in values[-1] and _MAILBOX.search(f"<{line}"):
            values.append(line)
        else:
            break
    return values


def _is_stamp(value: str) -> bool:
    return bool(TIME.search(value) and YEAR.search(value))


def _notes_start(lines: list[str], stamp: int) -> int:
    """Notes puts the writer on the line of the time, or on the lines before it."""
    start = stamp
    if _NOTES_STAMP.match(lines[start]) and start and lines[start - 1]:
        start -= 1
        if vocabulary()["quoting.sent_by"].match(lines[start]) and start:
            start -= 1
    return start
