"""The languages of mail. Each is a pack: one TOML file in this folder, whose keys en.toml explains."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from functools import cache
from pathlib import Path
from typing import cast

from triage.languages.pack import Pack, Template, load
from triage.languages.patterns import Vocabulary as Vocabulary
from triage.languages.patterns import groups as groups

DEFAULT = "en"
FOLDER = Path(__file__).parent
_SAMPLE_CHARS = 1000


@cache
def _shared() -> Pack:
    return load(FOLDER / "shared.toml")


@cache
def packs() -> dict[str, Pack]:
    """By code, English first. They are read on first use, which spares the commands that read no mail."""
    english = load(FOLDER / f"{DEFAULT}.toml")
    paths = sorted(path for path in FOLDER.glob("*.toml") if path.stem not in (DEFAULT, "shared"))
    return {pack.code: pack for pack in (english, *(load(path, english, _shared()) for path in paths))}


@contextmanager
def register(path: Path) -> Iterator[None]:
    """Check a pack from outside this folder, and use it within the block."""
    pack = load(path, packs()[DEFAULT], _shared())
    Vocabulary([pack], _shared()).check()
    try:
        packs()[pack.code] = pack
        vocabulary.cache_clear()
        yield
    finally:
        packs.cache_clear()
        vocabulary.cache_clear()


@cache
def vocabulary(*codes: str) -> Vocabulary:
    """The words of these languages, or else of all."""
    return Vocabulary([packs()[code] for code in codes or packs()], _shared())


def vocabulary_of(text: str) -> Vocabulary:
    """Times are read in the text's own language, because short words clash: "am", "mar", "an"."""
    pack = detect(text)
    return vocabulary(pack.code, *pack.mixes_with)


def vocabularies() -> Iterator[Vocabulary]:
    return (vocabulary(pack.code, *pack.mixes_with) for pack in packs().values())


def detect(text: str) -> Pack:
    """The language whose script the text has, or else the one with most common words in it. A tie is English."""
    for pack in packs().values():
        if pack.script and pack.script.search(text):
            return pack
    candidates = [pack for pack in packs().values() if "cues.common_words" in pack.patterns]
    if len(candidates) == 1:
        return candidates[0]
    sample = re.sub(r"\{\w+\}", "", text[:_SAMPLE_CHARS].lower())  # {me} in a sign-off is no word
    return max(candidates, key=lambda pack: len(set(vocabulary(pack.code)["cues.common_words"].findall(sample))))


def writable(code: str) -> Pack:
    """The language if Triage can write it, and else English."""
    pack = packs().get(code)
    return pack if pack and pack.template else packs()[DEFAULT]


def written_in(text: str) -> Pack:
    return writable(detect(text).code)


def reply_language(text: str) -> str:
    """The code of the language in which Triage words its own answer to this text."""
    pack = written_in(text)
    return pack.code if pack.distinctive.search(text) else DEFAULT


def template(code: str) -> Template:
    return cast(Template, writable(code).template)


def write_date(day: date, pattern: str, code: str) -> str:
    from babel.dates import format_date  # Slow to import.

    return format_date(day, pattern, writable(code).locale)
