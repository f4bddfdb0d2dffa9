"""Telling what a mail newly says from the history that it quotes.

Every pattern is tried on one line of bounded length, so the time taken is linear in the length of the mail.
"""

import re

from triage.languages import groups, vocabulary
from triage.mail.signatures import is_signature, signature_start

_LONGEST_MARKER = 300
_LONGEST_HEADING = 60  # lines
_QUOTE = re.compile(r"[ \t]{0,8}[>＞](?!From )")  # ">From " is an mbox's escape
_RULE = re.compile(r"[-_]{8,}")
_TIME = re.compile(r"\d:\d\d")
_YEAR = re.compile(r"\b(?:19|20)\d\d|\d/\d\d?/\d\d")
_ADDRESS_LAST = re.compile(r"@[^\s@>]++ ?>\)?\s?[:：]$")  # Gmail's in Japanese and Russian has no verb
_NOTES_STAMP = re.compile(r"\d\d[/.]\d\d[/.]\d{2,4} \d\d?:\d\d(?::\d\d)?(?: [AP]M)?(?: [A-Z]{2,4})?$")


def split_quoted(body: str) -> tuple[str, str]:
    """What is shown, signature and interleaved quotations included, and the quoted history that trails it."""
    lines = body.splitlines()
    start, _ = _history(lines)
    return _joined(lines[:start]), _joined(lines[start:])


def new_text(body: str) -> str:
    """What the writer wrote this time, without quotations or signature."""
    lines = body.replace("\xa0", " ").splitlines()
    start, quoted = _history(lines)
    own = ["" if number in quoted else line for number, line in enumerate(lines[:start])]
    end = signature_start(own)
    if not any(map(str.strip, own[:end])) and not any(map(str.strip, lines[start:])):
        end = len(own)  # a signature is all that there is to read
    return re.sub(r"\n{3,}", "\n\n", _joined([line.rstrip() for line in own[:end]]))


def forwarded_text(body: str) -> str:
    """The newest text in a mail that was passed on without comment."""
    for _ in range(5):
        lines = [re.sub(r"^ ?[>＞](?!>> ) ?", "", line) for line in split_quoted(body)[1].splitlines()]
        body = "\n".join(lines[_heading_length(lines) :])
        if text := new_text(body):
            return text
    return ""


def _joined(lines: list[str]) -> str:
    return "\n".join(lines).strip()


def _head(line: str) -> str:
    return line.strip()[:_LONGEST_MARKER].replace("\xa0", " ")


def _history(lines: list[str]) -> tuple[int, set[int]]:
    """Where the trailing history starts, and the numbers of the earlier lines that quote or introduce a quotation."""
    heads = [_head(line) for line in lines]
    quoted: set[int] = set()
    end = len(lines)
    for number, head in enumerate(heads):
        if not head or number in quoted:
            continue
        if marker := _marker(heads, number):
            if not _quotation_follows(heads, marker.stop):
                end = _with_rule_above(heads, marker.start)
                break
            quoted.update(marker)
        elif _QUOTE.match(lines[number]) or (_names_a_writer(head) and _quotation_follows(heads, number + 1)):
            quoted.add(number)
    last_quoted = max((number for number in quoted if number < end), default=None)
    if last_quoted is not None and is_signature(lines[last_quoted + 1 : end]):
        end = last_quoted
    while end and (not heads[end - 1] or end - 1 in quoted):
        end -= 1
    return end, {number for number in quoted if number < end}


def _with_rule_above(heads: list[str], start: int) -> int:
    above = next((number for number in reversed(range(start)) if heads[number]), None)
    return above if above is not None and _RULE.fullmatch(heads[above]) else start


def _marker(heads: list[str], number: int) -> range | None:
    """The lines of an introduction to an older mail, if this line shows that there is one."""
    head, words = heads[number], vocabulary()
    if words["quoting.separator"].match(head):
        return range(number, number + 1)
    if (kind := _header_kind(head)) and kind != "copy":
        return _copied_headers(heads, number, kind)
    if words["quoting.attribution_start"].match(head) and _YEAR.search(head):
        for length in (1, 2, 3):  # mail apps wrap a long one
            attribution = heads[number : number + length]
            if not attribution[-1] or (length > 1 and words["quoting.attribution_start"].match(attribution[-1])):
                break
            if _is_attribution(" ".join(attribution)):
                return range(number, number + length)
    return None


def _header_kind(line: str) -> str | None:
    """Which copied header the line is: "sender", "sent", "date", "to", "copy" or "subject"."""
    header = vocabulary()["quoting.header"].match(line)
    return next(iter(groups(header))) if header else None


def _is_attribution(text: str) -> bool:
    """Whether this is "On DATE, NAME wrote:" beyond doubt. A sentence about what someone wrote is not."""
    words = vocabulary()
    if not (text.endswith((":", "：")) or words.has("quoting.wrote_without_colon", text)) or not _YEAR.search(text):
        return False
    wrote = words.has("quoting.wrote", text) and ("@" in text or _TIME.search(text))
    return bool(wrote or _ADDRESS_LAST.search(text))


def _names_a_writer(head: str) -> bool:
    if not head.endswith((":", "：")):
        return False
    words = vocabulary()
    return bool(words.has("quoting.wrote", head) or _ADDRESS_LAST.search(head) or words["quoting.quoting"].match(head))


def _quotation_follows(heads: list[str], number: int) -> bool:
    return bool(_QUOTE.match(next(filter(None, heads[number : number + 4]), "")))


def _copied_headers(heads: list[str], number: int, first: str) -> range | None:
    """Outlook's block of From, Sent, To and Subject, or that of Lotus Notes, which starts with a name and a time."""
    kinds: dict[str, int] = {}
    for later in range(number, min(number + _LONGEST_HEADING, len(heads))):
        if kind := _header_kind(heads[later]):
            if kind in kinds and kind != "copy":
                break
            kinds[kind] = later
        elif not heads[later] and not any(map(_header_kind, heads[later + 1 : later + 3])):
            break
        if "subject" in kinds and "to" in kinds:
            break
    stop = max(kinds.values()) + 1
    stamp = next((n for n in range(number - 1, max(number - 7, -1), -1) if _NOTES_STAMP.search(heads[n])), None)
    if first == "to" and "subject" in kinds and stamp is not None:
        return range(_notes_start(heads, stamp), stop)
    if "sender" not in kinds or len(kinds) < 3:
        return None
    # An itinerary has From, To and Date too, but nothing else of a mail.
    if kinds.keys() & {"subject", "sent"} or "@" in heads[kinds["sender"]]:
        return range(number, stop)
    return None


def _notes_start(heads: list[str], stamp: int) -> int:
    """Notes puts the writer on the line of the time, or on the lines before it."""
    start = stamp
    if _NOTES_STAMP.match(heads[start]) and start and heads[start - 1]:
        start -= 1
        if vocabulary()["quoting.sent_by"].match(heads[start]) and start:
            start -= 1
    return start


def _heading_length(lines: list[str]) -> int:
    """How many lines introduce a forwarded mail: an attribution, or all up to the end of its copied headers."""
    heads = [_head(line) for line in lines[:_LONGEST_HEADING]]
    if not heads:
        return 0
    if _names_a_writer(heads[0]):
        return 1
    marker = _marker(heads, 0)
    if marker and _is_attribution(" ".join(heads[: marker.stop])):
        return marker.stop
    fields = {number: kind for number, head in enumerate(heads) if (kind := _header_kind(head))}
    last = next((number for number, kind in fields.items() if kind == "subject"), None)
    if last is None:
        return marker.stop if marker else 0
    for number in fields:  # some apps put Date and To after the subject
        if last < number <= last + 3 and all(heads[last:number]):
            last = number
    return last + 1
