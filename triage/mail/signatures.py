"""Finding the signature at the end of what someone wrote. A sign-off and the name under it are part of the text."""

import re

from triage.languages import vocabulary

_LONGEST_SIGNATURE = 20  # lines
_LONGEST_LINE = 100
_RULE = re.compile(r"[-_=*~+#/─━＝＊■□◆◇☆★]{8,}")
_CONTACT = re.compile(r"\w@\w|https?://|www\.|\d{2}[ .)/-]{1,2}\d{3,4}[ .-]?\d{3}|\+\d\d? ?\(?\d|〒")
_NAME = re.compile(r"-?[\w.,'’-]++(?: [\w.,'’-]++){0,3}")
_QUESTION = re.compile(r"\?(?!\w)|？")
_PROSE = re.compile(rf"{_QUESTION.pattern}|\d:\d\d|。|(?: [a-z']++){{4}}[.!]$", re.IGNORECASE)


def is_signature(lines: list[str]) -> bool:
    """Whether these lines hold nothing but a signature."""
    return not any(line.strip() for line in lines[: signature_start(lines)])


def signature_start(lines: list[str]) -> int:
    """The number of the signature's first line, or of the line after the text if there is none."""
    words = vocabulary()
    written = [number for number in range(_disclaimer_start(lines)) if lines[number].strip()]
    last = written[-_LONGEST_SIGNATURE:]
    tail = [lines[number].strip() for number in last]
    for place, line in enumerate(tail):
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
        if words["signatures.closing"].fullmatch(line) and _is_contact_block(rest[1:]) and _NAME.fullmatch(rest[0]):
            return last[place + 2]
    return written[-1] + 1 if written else 0


def _is_prose(line: str) -> bool:
    return len(line) > _LONGEST_LINE or bool(_PROSE.search(line)) or vocabulary().has("signatures.postscript", line)


def _is_contact_block(lines: list[str]) -> bool:
    return len(lines) <= 12 and not any(map(_is_prose, lines)) and any(map(_CONTACT.search, lines))


def _disclaimer_start(lines: list[str]) -> int:
    """Where a legal notice in the last paragraph starts, and otherwise the end."""
    words, end = vocabulary(), len(lines)
    while end and not lines[end - 1].strip():
        end -= 1
    start = end
    while start and lines[start - 1].strip():
        start -= 1
    start = next((at for at in range(start, end) if words["signatures.disclaimer_line"].match(lines[at])), end)
    paragraph = " ".join(" ".join(lines[start:end])[:3000].lower().split())
    legal = words.has("signatures.confidential", paragraph) and words.has("signatures.disclaimer", paragraph)
    return start if legal and "?" not in paragraph else end
