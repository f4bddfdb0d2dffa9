"""Finding days, times of day, lengths and zones in text, by the patterns of its language's pack.

General date parsers find a date in almost any sentence, and know nothing of ranges or of days that are ruled out.
"""

import re
import unicodedata
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta, timezone, tzinfo
from typing import Generic, TypeVar
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from triage.languages import Vocabulary, groups

T = TypeVar("T")

HOUR, DAY, WEEK = timedelta(hours=1), timedelta(days=1), timedelta(weeks=1)
LOOK_BACK = timedelta(days=90)  # a date this recent, written without a year, is meant as past
FIRST_MORNING_HOUR = 8  # nobody who writes "at 7" means the morning

_PLAIN = str.maketrans("–—−〜’\t", "---~' ")
_WEEKS_AHEAD = {"next": 1, "after_next": 2, "last": -1}


@dataclass(frozen=True)
class Phrase(Generic[T]):
    start: int
    end: int
    value: T


@dataclass(frozen=True)
class Days:
    """A run of days, the last included."""

    first: date
    last: date
    loose: bool = False  # a weekday alone, whose week the context may settle
    week: date | None = None  # its Monday, if this is a week or a part of one


@dataclass(frozen=True)
class Hours:
    """A part of the day, counted from midnight on the wall clock. An exact time has no end."""

    start: timedelta
    end: timedelta | None = None
    vague: bool = False  # "afternoon", as against "2 to 4"


def normalise(words: Vocabulary, text: str) -> str:
    """Narrow digits, one kind of dash and apostrophe, single spaces, and "p.m." without its stops."""
    text = re.sub(" +", " ", unicodedata.normalize("NFKC", text).translate(_PLAIN))
    return words["times.dotted"].sub(lambda match: match[0].replace(".", ""), text)


def number(words: Vocabulary, match: re.Match[str], group: str = "number") -> float:
    text = groups(match).get(group, "0")
    return float(words.label("times.number_words", text) or text)


def blank(text: str, phrases: Sequence[Phrase[T]]) -> str:
    """The text with the phrases struck out, and everything else in its place."""
    for phrase in phrases:
        text = text[: phrase.start] + "#" * (phrase.end - phrase.start) + text[phrase.end :]
    return text


def _scan(words: Vocabulary, text: str, readers: dict[str, Callable[[re.Match[str]], T]]) -> list[Phrase[T | None]]:
    """Each key's matches, earlier keys taking precedence. Where a reader finds no sense, the value is None."""
    phrases: list[Phrase[T | None]] = []
    for key, read in readers.items():
        entries = words.each(key)
        # A list is tried in order, but a table's entries all at once.
        for pattern in [words[key]] if entries and entries[0][0] else [pattern for _, pattern in entries]:
            found: list[Phrase[T | None]] = []
            for match in pattern.finditer(text):
                try:
                    found.append(Phrase(*match.span(), read(match)))
                except (ValueError, OverflowError, ZoneInfoNotFoundError, OSError):
                    found.append(Phrase(*match.span(), None))
            text = blank(text, found)
            phrases += found
    return sorted(phrases, key=lambda phrase: phrase.start)


def find_days(words: Vocabulary, text: str, today: date) -> list[Phrase[Days | None]]:
    """The days named in normalised text. An impossible or ambiguous date, such as 3/4, has the value None."""

    def dated(match: re.Match[str]) -> Days:
        return _dated(words, groups(match), today)

    def numeric(match: re.Match[str]) -> Days:
        parts, readings = groups(match), set()
        for month, day, excluded_by in (("first", "second", "days.day_first"), ("second", "first", "days.month_first")):
            with suppress(ValueError):
                if not words.has(excluded_by, text):
                    readings.add(_dated(words, parts | {"month": parts[month], "day": parts[day]}, today))
        [only] = readings  # ValueError if the date has no reading, or two
        return only

    def later(match: re.Match[str]) -> Days:
        count = int(number(words, match))
        return week_of(today + WEEK * count) if "weeks" in groups(match) else _one(today + DAY * count)

    def ahead(key: str, match: re.Match[str]) -> date:
        return today + DAY * int(words.label(key, match.string, match.start()))

    def week(match: re.Match[str]) -> Days:
        monday = _monday(today) + WEEK * _WEEKS_AHEAD.get(words.label("days.which", match[0]), 0)
        first, last = map(int, (words.label("days.week_part", match[0]) or "0-6").split("-"))
        return Days(monday + DAY * first, monday + DAY * last, week=monday)

    def month(match: re.Match[str]) -> Days:
        first = _next_month(today) if words.label("days.which", match[0]) == "next" else today
        return Days(first, _next_month(first) - DAY)

    def weekday(match: re.Match[str]) -> Days:
        index, which = words.number_of("weekday", groups(match)["weekday"]) - 1, words.label("days.which", match[0])
        if which in _WEEKS_AHEAD:
            return _one(_monday(today) + WEEK * _WEEKS_AHEAD[which] + DAY * index)
        day = today + DAY * ((index - today.weekday()) % 7 or (0 if which == "this" else 7))
        return Days(day, day, loose=not which)

    readers: dict[str, Callable[[re.Match[str]], Days]] = {
        "days.iso_date": dated,
        "days.date": dated,
        "days.numeric_date": numeric,
        "days.later": later,
        "days.day_of_month": dated,
        "days.relative": lambda match: _one(ahead("days.relative", match)),
        "days.soon": lambda match: Days(today, ahead("days.soon", match)),
        "days.week": week,
        "days.whole_month": month,
        "days.weekday_alone": weekday,
    }
    return _scan(words, text, readers)


def in_week(days: Days, monday: date) -> Days:
    return _one(monday + DAY * days.first.weekday())


def week_of(day: date) -> Days:
    return Days(_monday(day), _monday(day) + 6 * DAY, week=_monday(day))


def _one(day: date) -> Days:
    return Days(day, day)


def _monday(day: date) -> date:
    return day - DAY * day.weekday()


def _next_month(day: date) -> date:
    return (day.replace(day=1) + 32 * DAY).replace(day=1)


def _dated(words: Vocabulary, parts: dict[str, str], today: date) -> Days:
    day = int(parts["day"])
    if "month" not in parts:
        first = (_next_month(today) if "next_month" in parts or day < today.day else today).replace(day=day)
    elif year := parts.get("year"):
        first = date(int(year) + (2000 if len(year) == 2 else 0), words.number_of("month", parts["month"]), day)
    else:
        month, earliest = words.number_of("month", parts["month"]), today - LOOK_BACK
        first = date(earliest.year + ((month, day) < (earliest.month, earliest.day)), month, day)
    if "weekday" in parts and words.number_of("weekday", parts["weekday"]) != first.isoweekday():
        raise ValueError("the weekday and the date disagree")
    return Days(first, max(first, first.replace(day=int(parts.get("last_day", day)))))


def find_times(words: Vocabulary, text: str, *, office_hours: bool = True) -> list[Phrase[Hours | None]]:
    """The times in normalised text. With `office_hours`, "3:00" is in the afternoon."""

    def clock(written: str) -> timedelta:
        added = sum(int(words.label("times.fraction", each[0])) for each in words["times.fraction"].finditer(written))
        rest = re.sub(r"(\d)(\d\d)(?!\d)", r"\1:\2", words["times.fraction"].sub(" ", written))
        digits = [*(re.findall(r"\d+", rest) or [words.label("times.hour_words", rest)]), "0"]
        hour, minute = int(digits[0]), int(digits[1])
        if hour > 24 or minute > 59:
            raise ValueError("no such time")
        if words.has("times.pm", written):
            hour = hour % 12 + 12
        elif words.has("times.am", written):
            hour %= 12
        elif office_hours and hour < FIRST_MORNING_HOUR and not digits[0].startswith("0"):
            hour += 12
        return timedelta(hours=hour, minutes=minute + added)

    def between(match: re.Match[str]) -> Hours:
        parts = groups(match)
        start, end = clock(parts["start"]), clock(parts["end"])
        if words.has("times.covers_range", parts["end"]) and not words.has("times.covers_range", parts["start"]):
            start = end - (end - start) % (12 * HOUR)  # "2-4pm", "11-1pm"
        return Hours(start, end if end > start else end + 12 * HOUR)

    def part_of_day(match: re.Match[str]) -> Hours:
        start, end = map(int, words.label("times.part_of_day", match.string, match.start()).split("-"))
        return Hours(start * HOUR, end * HOUR, vague=True)

    readers: dict[str, Callable[[re.Match[str]], Hours]] = {
        "times.range": between,
        "times.after": lambda match: Hours(clock(match[0]), DAY),
        "times.before": lambda match: Hours(0 * HOUR, clock(match[0])),
        "times.exact": lambda match: Hours(clock(match[0])),
        "times.listed": lambda match: Hours(clock(match[0])),
        "times.part_of_day": part_of_day,
    }
    return _scan(words, text, readers)


def find_lengths(words: Vocabulary, text: str) -> list[Phrase[int | None]]:
    """Lengths of time in normalised text, in minutes."""

    def fixed(match: re.Match[str]) -> int:
        return int(words.label("times.fixed_length", match.string, match.start()))

    def counted(match: re.Match[str]) -> int:
        return round(number(words, match) * 60 + (30 if "half" in groups(match) else number(words, match, "minutes")))

    return _scan(words, text, {"times.fixed_length": fixed, "times.hours": counted, "times.minutes": counted})


def find_zones(words: Vocabulary, text: str) -> list[Phrase[tzinfo | None]]:
    def offset(match: re.Match[str]) -> tzinfo:
        parts = groups(match)
        distance = timedelta(hours=int(parts.get("hour", 0)), minutes=int(parts.get("minute", 0)))
        return timezone(-distance if parts.get("sign") == "-" else distance)

    readers: dict[str, Callable[[re.Match[str]], tzinfo]] = {
        "times.utc_offset": offset,
        "times.zone_id": lambda match: ZoneInfo(match[0]),
        "times.zone": lambda match: ZoneInfo(words.label("times.zone", match.string, match.start())),
    }
    return _scan(words, text, readers)
