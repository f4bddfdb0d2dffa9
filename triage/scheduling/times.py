"""Finding times of day and lengths of time in text."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import timedelta

from triage.languages import Vocabulary, groups
from triage.scheduling.expressions import DAY, HOUR, Phrase, around, blank, label_at, number, scan

MIDNIGHT, HALF_DAY = 0 * HOUR, 12 * HOUR
LONGEST_LIKE_A_CLOCK = 4 * 60  # "2h" is a length, and "14h" a time


@dataclass(frozen=True)
class Hours:
    """A part of the day, counted from midnight on the wall clock. An exact time has no end."""

    start: timedelta
    end: timedelta | None = None
    vague: bool = False  # "afternoon", as against "2 to 4"
    guessed: bool = False  # "at 7", which does not say in which half of the day

    @property
    def open(self) -> bool:
        """Whether other words may narrow it, as in "in the afternoon, before 4"."""
        return self.vague or self.start == MIDNIGHT or self.end == DAY

    def near(self, part: "Hours") -> "Hours":
        """In the half of the day that suits the part: "dinner at 7", "at 6 in the morning"."""
        if not self.guessed or part.end is None or part.end - part.start > HALF_DAY:
            return self
        named = self.end if self.start == MIDNIGHT and self.end else self.start
        middle = (part.start + part.end) / 2
        shift = min((named % HALF_DAY, named % HALF_DAY + HALF_DAY), key=lambda each: abs(each - middle)) - named
        end = self.end if self.end in (None, DAY) else (self.end or MIDNIGHT) + shift
        return Hours(self.start and self.start + shift, end)


SAME_TIME = Hours(-HOUR)  # "Friday, same time"


def find_times(words: Vocabulary, text: str, *, office_hours: bool = True) -> list[Phrase[Hours | None]]:
    """The times in normalised text. With `office_hours`, "3:00" is in the afternoon."""
    first_morning = (7 if words.language.twenty_four_hours else 8) * HOUR if office_hours else MIDNIGHT

    def clock(written: str) -> Hours:
        added = sum(int(label_at(words, "times.fraction", each)) for each in words["times.fraction"].finditer(written))
        rest = re.sub(r"(\d)(\d\d)(?!\d)", r"\1:\2", words["times.fraction"].sub(" ", written))
        digits = [*(re.findall(r"\d+", rest) or [words.label("times.hour_words", rest)]), "0"]
        hour, minute = int(digits[0]), int(digits[1])
        if hour > 24 or minute > 59:
            raise ValueError("no such time")
        past = timedelta(minutes=minute + added)
        if words.has("times.pm", written):
            return Hours(hour % 12 * HOUR + HALF_DAY + past)
        if words.has("times.am", written):
            return Hours(hour % 12 * HOUR + past)
        time = hour * HOUR + past
        guessed = 0 < hour < 12 and not digits[0].startswith("0")
        return Hours(time + HALF_DAY if guessed and time < first_morning else time, guessed=guessed)

    def between(match: re.Match[str]) -> Hours:
        parts = groups(match)
        first, last = clock(parts["start"]), clock(parts["end"])
        start, end = first.start, last.start
        if words.has("times.covers_range", parts["end"]) and not words.has("times.covers_range", parts["start"]):
            start = end - ((end - start) % HALF_DAY or HALF_DAY)  # "2-4pm", "11-1pm"
        elif first.guessed and start >= 18 * HOUR and 10 * HOUR <= end < start:
            start -= HALF_DAY  # "7-11"
        elif last.guessed and not first.guessed:
            end %= HALF_DAY  # "5am-6"
        while end <= start:
            end += HALF_DAY
        return Hours(start, end, guessed=first.guessed and last.guessed)

    def before(match: re.Match[str]) -> Hours:
        limit = clock(match[0])
        return replace(limit, start=MIDNIGHT, end=limit.start or DAY)

    readers: dict[str, Callable[[re.Match[str]], Hours]] = {
        "times.after": lambda match: replace(clock(match[0]), end=DAY),
        "times.before": before,
        "times.exact": lambda match: clock(match[0]),
        "times.listed": lambda match: clock(match[0]),
    }
    found: list[Phrase[Hours | None]] = []
    # In "9, 10 or 11" and "9-11 and 2-5", each time shows the next to be one.
    while more := scan(words, rest := blank(text, found), {"times.range": between}) or scan(words, rest, readers):
        found += more
    readers = {
        "times.same_time": lambda match: SAME_TIME,
        "times.part_of_day": lambda match: _part(label_at(words, "times.part_of_day", match)),
    }
    if parts := scan(words, blank(text, found), readers):
        found += parts
        found += scan(words, blank(text, found), {"times.range": between, "times.exact": lambda match: clock(match[0])})
    return sorted(found, key=lambda phrase: phrase.start)


def find_meal(words: Vocabulary, text: str) -> Hours | None:
    """The hours of the meal that the text names, if it names just one."""
    labels = {label_at(words, "times.meal", match) for match in words["times.meal"].finditer(text)}
    return _part(labels.pop()) if len(labels) == 1 else None


def _part(label: str) -> Hours:
    start, end = map(int, label.split("-"))
    return Hours(start * HOUR, end * HOUR, vague=True)


def find_lengths(words: Vocabulary, text: str) -> list[Phrase[int | None]]:
    """Lengths of time in normalised text, in minutes."""

    def fixed(match: re.Match[str]) -> int:
        return int(label_at(words, "times.fixed_length", match))

    def counted(match: re.Match[str]) -> int:
        return round(number(words, match) * 60 + (30 if "half" in groups(match) else number(words, match, "minutes")))

    return scan(words, text, {"times.fixed_length": fixed, "times.hours": counted, "times.minutes": counted})


def is_clock_time(words: Vocabulary, text: str, length: Phrase[int | None]) -> bool:
    """Whether what looks like a length, such as "14h", is a time of day."""
    if words.has("times.not_length", around(text, length)):
        return True
    too_long = (length.value or 0) > LONGEST_LIKE_A_CLOCK
    return too_long and words.has("times.clock", text[length.start : length.end])
