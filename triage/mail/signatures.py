"""Finding the signature and footers under what someone wrote. The sign-off and the name are part of the text."""

import re
from collections.abc import Iterator
from itertools import chain, groupby, islice, pairwise

from triage.languages import vocabulary
from triage.mail.banners import without_banner

_LONGEST_SIGNATURE = 20  # lines
_LONGEST_LINE = 100
_MOST_FOOTERS = 8  # paragraphs
_LONGEST_FOOTER = 3000
_LONGEST_NOTE = 400
_RULE = re.compile(r"[-_=*~+#/─━＝＊■□◆◇☆★]{8,}|[—–]++|__++")  # Apple's apps turn "--" into a dash
_LINK = re.compile(r" ?<https?://[^<>]*+>")
_CONTACT = re.compile(r"\w@\w|^@\w+$|https?://|www\.|\d{2}[ .)/-]{1,2}\d{3,4}[ .-]?\d{3}|\+\d\d? ?\(?\d|〒")
_NAME = re.compile(r"-?[\w.,'’-]++(?: [\w.,'’-]++){0,3}")
_QUESTION = re.compile(r"\?(?!\w)|？")
_PROSE = re.compile(rf"{_QUESTION.pattern}|\d:\d\d|。|(?: [a-z']++){{4}}[.!]$", re.IGNORECASE)


def is_signature(lines: list[str]) -> bool:
    """Whether these lines hold nothing but a signature."""
    return not any(line.strip() for line in lines[: signature_start(lines)])


def signature_start(lines: list[str]) -> int:
    """The number of the signature's first line, or of the line after the text if there is none."""
    words = vocabulary()
    written = [number for number in range(_footer_start(lines)) if lines[number].strip()]
    last = written[-_LONGEST_SIGNATURE:]
    tail = [lines[number].strip() for number in last]
    for place, line in enumerate(tail):
        line = _LINK.sub("", line) if "<" in line else line
        if len(line) > _LONGEST_LINE:
            continue
        rest = tail[place + 1 :]
        if lines[last[place]] == "-- " or (line == "--" and not any(map(_QUESTION.search, rest))):  # RFC 3676 §4.3
            return last[place]
        if _RULE.fullmatch(line) and _is_contact_block(rest):
            return last[place]
        app_note = words["signatures.app_note"].fullmatch(line) and words.has("signatures.app", line)
        if app_note and not any(map(_is_prose, rest)):
            return last[place]
        signed = len(rest) > 1 and _NAME.fullmatch(rest[0]) and words["signatures.closing"].fullmatch(line)
        if signed and _is_contact_block(rest[1:]):
            return last[place + 2]
    return written[-1] + 1 if written else 0


def _is_prose(line: str) -> bool:
    return len(line) > _LONGEST_LINE or bool(_PROSE.search(line)) or vocabulary().has("signatures.postscript", line)


def _is_contact_block(lines: list[str]) -> bool:
    return len(lines) <= 12 and not any(map(_is_prose, lines)) and any(map(_CONTACT.search, lines))


def _footer_start(lines: list[str]) -> int:
    """Where the legal notices and other standing notes in the last paragraphs start, and otherwise the end."""
    footer = len(lines)
    paragraphs = chain(islice(_paragraphs_upwards(lines), _MOST_FOOTERS), [range(0)])
    for paragraph, above in pairwise(paragraphs):
        written = lines[paragraph.start : paragraph.stop]
        found = _footer_in(written, lines[above.start : above.stop])
        if found is not None and not _only_rules(written[:found]):
            return paragraph.start + found
        if found is not None or (_only_rules(written) and footer < len(lines)):
            footer = paragraph.start
        elif not (above and footer == len(lines) and (_only_rules(written) or _is_contact_block(written))):
            break  # Only a company's address may stand below a footer.
    return footer


def _paragraphs_upwards(lines: list[str]) -> Iterator[range]:
    for written, run in groupby(reversed(range(len(lines))), lambda number: bool(lines[number].strip())):
        if written:
            numbers = list(run)
            yield range(numbers[-1], numbers[0] + 1)


def _only_rules(lines: list[str]) -> bool:
    return all(_RULE.fullmatch(line.strip()) for line in lines)


def _footer_in(paragraph: list[str], above: list[str]) -> int | None:
    """The line of this paragraph at which a footer starts. A legal notice may have claimed secrecy in the one above."""
    words = vocabulary()
    for at in reversed(range(len(paragraph))[-_LONGEST_SIGNATURE * 2 :]):
        if words["signatures.disclaimer_line"].match(paragraph[at]) and _is_legal(_flat(paragraph[at:])):
            return _legal_start(paragraph, at)
    note = _flat(paragraph)
    second_half = words["signatures.disclaimer_line"].match(note) and _is_legal(note, _flat(above))
    standing = second_half or (len(note) <= _LONGEST_NOTE and words["signatures.footer"].match(note))
    if standing and not _QUESTION.search(note):
        return 0
    return None if without_banner("\n".join(paragraph)).strip() else 0


def _is_legal(text: str, above: str = "") -> bool:
    words = vocabulary()
    legal = words.has("signatures.disclaimer", text) and words.has("signatures.confidential", f"{above} {text}")
    return legal and not _QUESTION.search(text)


def _legal_start(paragraph: list[str], at: int) -> int:
    """Earlier lines belong to the notice if they open as one does, and are its heading or speak of secrecy too."""
    words = vocabulary()
    for earlier in reversed(range(max(at - _LONGEST_SIGNATURE, 0), at)):
        text = _flat(paragraph[earlier:at])
        fits = len(text.split()) <= 2 or words.has("signatures.confidential", text)
        if fits and words["signatures.disclaimer_line"].match(text) and not _QUESTION.search(text):
            at = earlier
    return at


def _flat(lines: list[str]) -> str:
    return " ".join(" ".join(lines[:_LONGEST_FOOTER])[:_LONGEST_FOOTER].split())
