"""The dates, times, amounts and links that a text states."""

import re
import unicodedata

from triage.languages import Vocabulary, groups, vocabulary

# Earlier ones claim their text first.
_KINDS = ("link", "money", "weekday_before_date", "iso_date", "date", "time", "weekday")


def facts(text: str) -> dict[str, str]:
    """The dates, times, amounts and links in a text, each by a key that ignores how it is written."""
    words = vocabulary()
    found: dict[str, str] = {}
    text = unicodedata.normalize("NFKC", text)
    for kind in _KINDS:
        for _, pattern in words.each(f"facts.{kind}"):
            for match in pattern.finditer(text):
                found.setdefault(_key(words, kind, match), match[0].rstrip(".,;:!?"))
            text = pattern.sub(" ", text)
    return found


def _key(words: Vocabulary, kind: str, match: re.Match[str]) -> str:
    parts = groups(match)
    if kind == "link":
        return "link " + re.sub(r"^(https?://)?(www\.)?", "", match[0].lower()).rstrip(".,;:!?/")
    if kind == "money":
        return "amount " + re.sub(r"[,. ]", "", re.sub(r"[.,]00$", "", parts["amount"].lower().rstrip(".,")))
    if kind.startswith("weekday"):
        return f"weekday {words.number_of('weekday', parts['weekday']) - 1}"
    if kind != "time":
        return f"date {words.number_of('month', parts['month'])}-{int(parts['day'])}"
    hour = int(parts["hour"])
    if "am" in parts or "pm" in parts:
        hour = hour % 12 + 12 * ("pm" in parts)
    return f"time {hour}:{30 if 'half' in parts else int(parts.get('minute', 0))}"


def unsupported_facts(draft: str, sources: str) -> list[str]:
    known = facts(sources)
    return [
        f"“{written}” appears in neither the thread, your calendar, your preferences nor your answers."
        for key, written in facts(draft).items()
        if key not in known
    ]
