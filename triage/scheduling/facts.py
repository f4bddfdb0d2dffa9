"""The dates, times, amounts and links that a text states."""

import re
import unicodedata
from collections.abc import Callable

_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()  # noqa: SIM905
_MONTH = (
    r"(jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_WEEKDAYS = "mon tue wed thu fri sat sun".split()  # noqa: SIM905
_DAY = r"(\d{1,2})(?:st|nd|rd|th)?"
_NUMBER = r"(\d[\d,.]{0,20}(?: ?(?:k|m|million|billion)\b|万|億)?)"


def _day(month: str, day: str) -> str:
    return f"date {_MONTHS.index(month[:3]) + 1 if month[0].isalpha() else int(month)}-{int(day)}"


def _clock(hour: str, minute: str | None, half: str | None) -> str:
    hours = int(hour) % 12 + (12 if half in ("p", "午後") else 0) if half else int(hour)
    return f"time {hours}:{30 if minute == '半' else int(minute or 0)}"


def _amount(number: str) -> str:
    return "amount " + re.sub(r"[,. ]", "", re.sub(r"[.,]00$", "", number.rstrip(".,")))


def _link(link: str) -> str:
    return "link " + re.sub(r"^(https?://)?(www\.)?", "", link).rstrip(".,;:!?/")


# Each pattern gives the same key for the same fact, however it is written. Earlier ones claim their text first.
_FACTS: list[tuple[str, Callable[..., str]]] = [
    (r"((?:https?://|www\.)[!#-&*-;=?-Z^-~]+)", _link),
    (rf"(?:[$€£¥]|\b(?:usd|eur|gbp|jpy|chf)) ?{_NUMBER}", _amount),
    (rf"(?<![\d,.]){_NUMBER} ?(?:[$€£円]|(?:usd|eur|gbp|jpy|chf|dollars?|euros?|pounds?|yen)\b)", _amount),
    (r"\b(mon|tue|wed|thu|fri|sat|sun)(?= \d)", lambda day: f"weekday {_WEEKDAYS.index(day)}"),
    (r"\b\d{4}[-/](\d{1,2})[-/](\d{1,2})(?!\d)", _day),
    (r"(\d{1,2})月(\d{1,2})日", _day),
    (rf"(?<![\d:]){_DAY} (?:of )?{_MONTH}\b", lambda day, month: _day(month, day)),
    (rf"\b{_MONTH}\.? {_DAY}\b", _day),
    (r"(?<![\d/])(\d{1,2})/(\d{1,2})(?:/\d{2,4})?(?![\d/])", _day),
    (r"(?<![\d:])(\d{1,2})(?::(\d\d))? ?([ap])\.?m\b", _clock),
    (r"(?<![\d:])(\d{1,2}):(\d\d)(?!\d)()", _clock),
    (r"(午前|午後)?(\d{1,2})時(?!間)(半|\d{1,2})?", lambda half, hour, minute: _clock(hour, minute, half)),
    (r"\b(mon|tue|wed|thu|fri|sat|sun)(?:s|nes|rs|ur)?day\b", lambda day: f"weekday {_WEEKDAYS.index(day)}"),
    (r"([月火水木金土日])曜|\(([月火水木金土日])\)", lambda a, b: f"weekday {'月火水木金土日'.index(a or b)}"),
]
_PATTERNS = [(re.compile(pattern, re.IGNORECASE), key) for pattern, key in _FACTS]


def facts(text: str) -> dict[str, str]:
    """The dates, times, amounts and links in a text, each by a key that ignores how it is written."""
    found: dict[str, str] = {}
    text = unicodedata.normalize("NFKC", text)
    for pattern, key in _PATTERNS:
        for match in pattern.finditer(text):
            found.setdefault(key(*(group and group.lower() for group in match.groups())), match[0].rstrip(".,;:!?"))
        text = pattern.sub(" ", text)
    return found


def unsupported_facts(draft: str, sources: str) -> list[str]:
    known = facts(sources)
    return [
        f"“{written}” appears in neither the thread, your calendar, your preferences nor your answers."
        for key, written in facts(draft).items()
        if key not in known
    ]
