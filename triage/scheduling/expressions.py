"""What the readers of days, times and zones share: plain text, and phrases found in it by a pack's patterns.

General date parsers find a date in almost any sentence, and know nothing of ranges or of days that are ruled out.
"""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import timedelta
from difflib import SequenceMatcher
from typing import Generic, TypeVar

from triage.languages import Vocabulary, groups

T = TypeVar("T", covariant=True)

HOUR, DAY, WEEK = timedelta(hours=1), timedelta(days=1), timedelta(weeks=1)
IT = "\ufffc"  # what a pack's {it} matches

_LIST_NUMBERS = str.maketrans("①②③④⑤⑥⑦⑧⑨", " " * 9)  # NFKC would join them to the date that follows.
_PLAIN = str.maketrans("–—−‐‑〜’´\t#", "-----~'' №")  # "#" marks what has been read.
_NEAR_MISS = 0.85


@dataclass(frozen=True)
class Phrase(Generic[T]):
    start: int
    end: int
    value: T


def normalise(words: Vocabulary, text: str) -> str:
    """Narrow digits, one kind of dash and apostrophe, single spaces, usual spellings, and "p.m." without its stops."""
    text = re.sub(" +", " ", unicodedata.normalize("NFKC", text.translate(_LIST_NUMBERS)).translate(_PLAIN))
    for spelling, pattern in words.each("meetings.spelling"):
        text = pattern.sub(spelling, text)
    names = words.language.weekdays

    def mended(word: re.Match[str]) -> str:
        name = next((name for name in names if _is_slip(word[0].lower(), name)), None)
        return name if name and not words["meetings.no_slip"].fullmatch(word[0]) else word[0]

    text = re.sub(r"[^\W\d]{5,}", mended, text)
    return words["times.dotted"].sub(lambda match: re.sub(r"\. ?(?=.)|\.", "", match[0]), text)


def _is_slip(word: str, name: str) -> bool:
    if word == name or word[0] != name[0] or word[-1] != name[-1] or abs(len(word) - len(name)) > 1:
        return False
    return len(name) > 5 and (sorted(word) == sorted(name) or SequenceMatcher(None, word, name).ratio() >= _NEAR_MISS)


def number(words: Vocabulary, match: re.Match[str], group: str = "number") -> float:
    text = groups(match).get(group, "0").replace(",", ".")
    return float(text if text[0].isdigit() else words.label("times.number_words", text))


def label_at(words: Vocabulary, key: str, match: re.Match[str]) -> str:
    """The label of the table's entry that made this match."""
    return words.label(key, match.string, match.start())


def blank(text: str, phrases: Sequence[Phrase[object]]) -> str:
    """The text with the phrases struck out, and everything else in its place."""
    for phrase in phrases:
        text = text[: phrase.start] + "#" * (phrase.end - phrase.start) + text[phrase.end :]
    return text


def around(text: str, phrase: Phrase[object]) -> str:
    """The text with {it} for the phrase."""
    return text[: phrase.start] + IT + text[phrase.end :]


def scan(words: Vocabulary, text: str, readers: dict[str, Callable[[re.Match[str]], T]]) -> list[Phrase[T | None]]:
    """Each key's matches, earlier keys taking precedence. Where a reader finds no sense, the value is None."""
    phrases: list[Phrase[T | None]] = []
    for key, read in readers.items():
        # A list is tried in order, but a table's entries all at once.
        for pattern in [words[key]] if words.is_table(key) else [pattern for _, pattern in words.each(key)]:
            found: list[Phrase[T | None]] = []
            for match in pattern.finditer(text):
                try:
                    found.append(Phrase(*match.span(), read(match)))
                except (ValueError, OverflowError, LookupError, OSError):
                    found.append(Phrase(*match.span(), None))
            text = blank(text, found)
            phrases += found
    return sorted(phrases, key=lambda phrase: phrase.start)
