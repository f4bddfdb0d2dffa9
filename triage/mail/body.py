"""The text and the HTML that a mail shows."""

import re
from html import unescape
from typing import NamedTuple

from triage.domain import storable
from triage.mail import limits
from triage.mail.html_text import html_to_text
from triage.mail.limits import PastLimit
from triage.mail.mime import Part

_MARKUP = r"<(?:style|script|title)\b[^<>]*+>[^<]*+|<!--(?:[^-]++|-(?!->))*+(?:-->)?|<[^<>]*+>?"
_NEXT_TEXT = re.compile(rf"(?:{_MARKUP}|\s++|&(?:nbsp|zwnj|shy|#847|#8204);)*+([^<]{{0,1000}}+)", re.IGNORECASE)
_SOURCE_CODE = re.compile(r"\s*+<(?:!doctype|html|head|body|div|table|style|p)[\s>]", re.IGNORECASE)
_WORD = re.compile(r"[^\W_]{2,}+")
_SAMPLE_CHARS = 1000  # of the HTML's text
_SEARCHED_CHARS = 20_000  # of the plain part, in which links take much room
_MOST_MISSING = 0.1  # of the words


class Body(NamedTuple):
    text: str
    html: str
    had_stub: bool = False


def read_body(root: Part) -> Body:
    """The mail as text, and its HTML.

    A person sees the HTML alternative. The plain one has the links' addresses and better quotation marks, but it can be
    a stub, cut short or about something else, so it is used only if it says what the HTML does.
    """
    plain = _shown(root, prefer_html=False)
    has_choice = any(part.content_type == "multipart/alternative" for part in root.walk())
    rich = _shown(root, prefer_html=True) if has_choice else plain
    html, text = _html(rich), _text(plain)
    if list(map(id, plain)) == list(map(id, rich)) or _says_the_same(text, html):
        return Body(text, html)
    try:
        return Body(_text(rich) or text, html, had_stub=True)
    except PastLimit:
        return Body(text, html)


def plain_body(root: Part) -> str:
    """The mail as text, from the plain alternative whatever it says."""
    return _text(_shown(root, prefer_html=False))


def _says_the_same(text: str, html: str) -> bool:
    """Whether the text has the words with which the HTML opens. Converting all of it would cost several times more."""
    sample = ""
    for found in _NEXT_TEXT.finditer(html):
        sample += f"{found[1]} "
        if len(sample) >= _SAMPLE_CHARS:
            break
    words, searched = set(_WORD.findall(unescape(sample).lower())), text[:_SEARCHED_CHARS].lower()
    missing = sum(word not in searched for word in words)
    return missing <= len(words) * _MOST_MISSING and not _SOURCE_CODE.match(text)


def _html(parts: list[Part]) -> str:
    html = ""
    for part in parts:
        if part.is_html:
            html += part.text(limits.KEPT_HTML_CHARS - len(html))
    return storable(html)


def _text(parts: list[Part]) -> str:
    """No more is decoded than is kept."""
    body, html_room = "", limits.KEPT_HTML_CHARS
    for part in parts:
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
