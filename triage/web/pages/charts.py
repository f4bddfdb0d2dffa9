"""The geometry of the drawings, in percent of their width or height."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, timedelta
from zoneinfo import ZoneInfo

from triage.db.usage import day_of
from triage.domain import Label, Span
from triage.reports.agenda import Agenda
from triage.reports.browsing import Day

HOUR = timedelta(hours=1)
USUAL_HOURS = (8, 18)


@dataclass(frozen=True)
class Stretch:
    kind: str
    start: float
    length: float


@dataclass(frozen=True)
class Strip:
    hours: list[tuple[float, str]]
    blocks: list[Stretch]


@dataclass(frozen=True)
class Bars:
    top: int  # the number at the top of the scale
    columns: list[tuple[Day, list[Stretch]]]  # each stretch is measured from the top


def strip(agenda: Agenda, zone: ZoneInfo) -> Strip:
    """The usual hours of the slot's day, widened to hold the slot."""
    day = day_of(agenda.slot.start, zone)
    midnight = day.start.astimezone(UTC)  # in UTC, subtraction counts the hours that really pass
    first = max(0, min(USUAL_HOURS[0], math.floor((agenda.slot.start - midnight) / HOUR) - 1))
    last = max(USUAL_HOURS[1], math.ceil((agenda.slot.end - midnight) / HOUR) + 1)
    last = min(last, math.ceil((day.end - midnight) / HOUR))
    shown = Span(start=midnight + first * HOUR, end=midnight + last * HOUR)

    def stretch(kind: str, span: Span) -> Stretch:
        start, end = max(span.start, shown.start), min(span.end, shown.end)
        left, right = (100 * (edge - shown.start) / (shown.end - shown.start) for edge in (start, end))
        return Stretch(kind, round(left, 2), round(right - left, 2))

    layers = {"busy": agenda.busy, "held": agenda.held, "slot": [agenda.slot]}
    return Strip(
        hours=[
            (round(100 * (hour - first) / (last - first), 2), f"{(midnight + hour * HOUR).astimezone(zone):%H}")
            for hour in range(first + 1, last)
        ],
        blocks=[stretch(kind, span) for kind, spans in layers.items() for span in spans if span.overlaps(shown)],
    )


def bars(days: Sequence[Day]) -> Bars:
    """A stack for each day, with what asks for most attention at the bottom."""
    top = _round_number(max(sum(day.mails.values()) for day in days))
    columns = []
    for day in days:
        stack, floor = [], 100.0
        for label in reversed(Label):
            height = 100 * day.mails.get(label, 0) / top
            floor -= height
            stack.append(Stretch(label, round(floor, 2), round(height, 2)))
        columns.append((day, [stretch for stretch in stack if stretch.length]))
    return Bars(top, columns)


def _round_number(least: int) -> int:
    """The next one whose half is round too."""
    scale: int = 10 ** (len(str(least)) - 1)
    return next(step * scale for step in (2, 4, 6, 8, 10) if step * scale >= least)
