"""Busy times from iCalendar data (RFC 5545). Its errors quote no text of an event, because a model may see them."""

import math
import re
import sys
import warnings
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from inspect import CO_GENERATOR
from time import monotonic, thread_time
from types import FrameType
from typing import Any
from zoneinfo import ZoneInfo

import icalendar
import recurring_ical_events
from icalendar.parser.ical import CalendarIcalParser
from icalendar.timezone import tzp

from triage.domain import Owner, Span
from triage.scheduling.calendar import CalendarError
from triage.scheduling.slots import in_order, in_utc

TIME_PROPERTIES = ("DTSTART", "DTEND", "DURATION", "RRULE", "RDATE", "EXDATE", "RECURRENCE-ID")
ZONE_MARGIN = timedelta(days=2)  # dates and floating times have no zone until they are given the owner's
MAX_A_DAY = 24
MAX_OBSERVANCES = 300  # STANDARD and DAYLIGHT parts, in all the zones that a text defines for itself
LAST_YEAR = 2100
MAX_CPU_SECONDS = 0.6
REFILL_SECONDS = 0.005  # for each event or series, so that a calendar is never refused for its size alone
_LIBRARIES = ("dateutil", "icalendar", "recurring_ical_events")

# A space before a fold is content. Blank lines go, since the library takes quadratic time over a run of them.
_LINE_END = re.compile(r"(?<![ \t])[ \t]+[\r\n]+(?![ \t\r\n])|[\r\n]+")

warnings.filterwarnings("ignore", ".*globally unique TZID")  # it would quote a stranger's text in the log


@contextmanager
def _unreadable(problem: str) -> Iterator[None]:
    try:
        yield
    except CalendarError:
        raise
    except Exception as error:  # the iCalendar libraries raise a dozen kinds on malformed data
        raise CalendarError(problem) from error


class _Parser(CalendarIcalParser):
    """Keeps the text's time zones to itself. In the library's global cache, a stranger's could shift the owner's."""

    def __init__(self, text: str) -> None:
        super().__init__(text, icalendar.ComponentFactory(), icalendar.TypesFactory())
        self._zones: dict[str, tzinfo] = {}
        self._observances = 0

    def handle_end_component(self, vals: str) -> None:
        component: Any = self.component
        # The library closes any component with any END, and so would drop the events of a damaged file.
        if component is None or component.name != vals.upper():
            raise CalendarError("its BEGIN and END lines do not match; it may be cut short")
        super().handle_end_component("")  # given the name, it would cache a zone
        if component.name == "VTIMEZONE" and "TZID" in component:
            self._define(component["TZID"].strip("/"), component)

    def _define(self, name: str, zone: Any) -> None:
        """A name that tzdata knows is taken from there, which is also a hundred times faster to use."""
        if name in self._zones or tzp.timezone(zone["TZID"]):
            return
        self._observances += len(zone.subcomponents)
        if self._observances > MAX_OBSERVANCES:
            raise CalendarError("it defines too many time zones, or one that changes the clocks too often")
        for start in (observance["DTSTART"] for observance in zone.subcomponents):
            if start.dt.year == 1601:  # as in Outlook. Every look-up walks the years since the start
                start.dt = start.dt.replace(year=1970)
        self._zones[name] = tzp.create_timezone(zone)

    def parse_and_add_property(self, name: str, params: Any, val: str, tzid: Any, line: Any) -> None:
        if tzid and "T" in val:  # a date has no zone
            tzid = self._zones.get(tzid.strip("/"), tzid)
        super().parse_and_add_property(name, params, val, tzid, line)


def parse(text: str) -> list[icalendar.Component]:
    """The calendars in the text, each of whose events has times that can be trusted.

    Comparing or converting those times expands their zone's rules, so it belongs inside a CpuBudget.
    """
    text = _LINE_END.sub("\n", text.lstrip("\ufeff").strip())
    if not text[:15].upper().startswith("BEGIN:VCALENDAR"):
        raise CalendarError("it is not iCalendar data in UTF-8, which starts with BEGIN:VCALENDAR")
    with _unreadable("it holds a line that is not valid iCalendar"):
        parser = _Parser(text)
        calendars = parser.parse()
        if parser.component is not None:
            raise CalendarError("it is cut short: a BEGIN line has no END")
        for calendar in calendars:
            for number, event in enumerate(calendar.walk("VEVENT"), 1):
                _check(event, number)
            _separate_copies(calendar.walk("VEVENT"))
    return calendars


def busy_times(calendars: list[icalendar.Component], within: Span, owner: Owner) -> list[Span]:
    """The times in the span that the owner is taken, in order."""
    within, spans, budget = in_utc(within.start, within.end), [], CpuBudget()
    with _unreadable("the times of an event cannot be worked out"):
        for calendar in calendars:
            by_uid: dict[str, list[Any]] = defaultdict(list)
            for event in calendar.walk("VEVENT"):
                by_uid[str(event["UID"])].append(event)
            # Series that are always free are not expanded: birthdays, of which there are many, may start in 1604.
            for series in (series for series in by_uid.values() if any(_blocks(event, owner) for event in series)):
                day = date.fromordinal(series[0]["DTSTART"].dt.toordinal())  # strftime would consult the zone
                with budget.spending(f"the event that starts on {day}"):
                    events = _occurrences(calendar, series, within)
                    spans += [span_of(event, owner.zone) for event in events if _blocks(event, owner)]
            spans += [span for report in calendar.walk("VFREEBUSY") for span in _periods(report, owner.zone)]
    return in_order([span for span in spans if span.start < span.end and span.overlaps(within)])


def uids(calendars: list[icalendar.Component]) -> set[str]:
    return {str(event["UID"]) for calendar in calendars for event in calendar.walk("VEVENT") if not is_cancelled(event)}


def undelivered(calendars: list[icalendar.Component]) -> set[str]:
    """The attendees whom a scheduling server failed to invite: 3.x and 5.x in RFC 6638 §3.2.9."""
    return {
        attendee.lower().removeprefix("mailto:")
        for calendar in calendars
        for event in calendar.walk("VEVENT")
        for attendee in _all(event, "ATTENDEE")
        if re.search(r"(?<![\d.])[35]\.", _word(attendee.params, "SCHEDULE-STATUS"))
    }


def span_of(event: Any, zone: ZoneInfo) -> Span:
    return in_utc(_moment(event.start, zone), _moment(event.end, zone))


def is_cancelled(event: icalendar.Component) -> bool:
    return _word(event, "STATUS") == "CANCELLED"


def _occurrences(calendar: icalendar.Component, series: list[Any], near: Span) -> Any:
    for event in series:
        for rule in _all(event, "RRULE"):
            # Some programs end a timed series with a date, against RFC 5545 §3.3.10. It would be read as 00:00.
            start, until = event["DTSTART"].dt, rule.get("UNTIL", [None])[0]
            if isinstance(start, datetime) and type(until) is date and until.year <= LAST_YEAR:
                end = datetime.combine(until, time(23, 59, 59), start.tzinfo)
                rule["UNTIL"] = [end.astimezone(UTC) if end.tzinfo else end]
    alone = icalendar.Calendar(calendar)
    alone.subcomponents = series
    # Times of one zone compare without a look-up, and the margin covers the shift.
    zone = getattr(series[0]["DTSTART"].dt, "tzinfo", None) or UTC
    first, last = (edge.replace(tzinfo=zone) for edge in (near.start - ZONE_MARGIN, near.end + ZONE_MARGIN))
    return recurring_ical_events.of(alone).between(first, last)


def _separate_copies(events: list[icalendar.Component]) -> None:
    """Events with one UID are taken for versions of one, but copies made by hand have no later SEQUENCE."""
    seen = set()
    for number, event in enumerate(events):
        version = (str(event.setdefault("UID", "")), str(event.get("SEQUENCE", 0)))
        if "RECURRENCE-ID" not in event:
            if version in seen:
                event["UID"] = f"{version[0]}-{number}"
            seen.add(version)


def _check(event: Any, number: int) -> None:
    for name, _ in event.errors:
        if name is None or name.upper() in TIME_PROPERTIES:
            raise CalendarError(f"event {number} has an unreadable {name or 'line'}")
    if "DTSTART" not in event:
        raise CalendarError(f"event {number} has no DTSTART")
    for name in ("DTSTART", "DTEND"):
        for value in _all(event, name):
            if "TZID" in value.params and isinstance(value.dt, datetime) and value.dt.tzinfo is None:
                raise CalendarError(f"event {number} is in the unknown time zone {value.params['TZID'][:60]!r}")
    for rule in _all(event, "RRULE"):
        if problem := _rule_problem(rule):
            raise CalendarError(f"the RRULE of event {number} is refused: {problem}")


def _rule_problem(rule: icalendar.vRecur) -> str | None:
    frequency, interval = rule.get("FREQ", [""])[0], rule.get("INTERVAL", [1])[0]
    if frequency not in ("HOURLY", "DAILY", "WEEKLY", "MONTHLY", "YEARLY"):
        return "FREQ must be HOURLY, DAILY, WEEKLY, MONTHLY or YEARLY"
    if interval < 1:
        return "INTERVAL must be 1 or more"
    a_day = math.prod(len(rule.get(part, [0])) for part in ("BYHOUR", "BYMINUTE", "BYSECOND"))
    if a_day * (math.ceil(24 / interval) if frequency == "HOURLY" else 1) > MAX_A_DAY:
        return f"it repeats more than {MAX_A_DAY} times a day"
    return None


def _blocks(event: icalendar.Component, owner: Owner) -> bool:
    free = _word(event, "TRANSP") == "TRANSPARENT" or _word(event, "X-MICROSOFT-CDO-BUSYSTATUS") == "FREE"
    answers = {
        _word(attendee.params, "PARTSTAT")
        for attendee in _all(event, "ATTENDEE")
        if owner.has(attendee.lower().removeprefix("mailto:"))
    }
    return not (free or is_cancelled(event) or answers == {"DECLINED"})


def _periods(report: icalendar.Component, zone: ZoneInfo) -> list[Span]:
    periods = [period for period in _all(report, "FREEBUSY") if _word(period.params, "FBTYPE") != "FREE"]
    return [in_utc(_moment(period.start, zone), _moment(period.end, zone)) for period in periods]


def _moment(value: date, zone: ZoneInfo) -> datetime:
    if not isinstance(value, datetime):
        return datetime.combine(value, time(), zone)
    return value if value.tzinfo else value.replace(tzinfo=zone)


def _word(properties: Any, name: str) -> str:
    return str(properties.get(name, "")).strip().upper()


def _all(component: icalendar.Component, name: str) -> list[Any]:
    value = component.get(name, [])
    return value if isinstance(value, list) else [value]


class _Exhausted(BaseException):
    """Not an Exception, which the libraries catch."""


class CpuBudget:
    """A token bucket for one reading of a calendar. After a refusal, what was parsed must not be used again.

    dateutil looks for 30 February until the year 9999 without yielding, and rules, zones and exceptions multiply each
    other's cost in more ways than checks can foresee. So a trace function, private to its thread, interrupts it.
    """

    def __init__(self) -> None:
        self._left = MAX_CPU_SECONDS

    @contextmanager
    def spending(self, what: str) -> Iterator[None]:
        earliest, limit = monotonic() + self._left, thread_time() + self._left

        def on_call(frame: FrameType, *_: object) -> None:
            # The first clock is far cheaper to read. An exception would be lost in a finaliser or a closing generator.
            if (
                monotonic() > earliest
                and frame.f_globals.get("__name__", "").startswith(_LIBRARIES)
                and not frame.f_code.co_flags & CO_GENERATOR
                and thread_time() > limit
            ):
                raise _Exhausted

        previous = sys.gettrace()
        sys.settrace(on_call)
        try:
            yield
        except _Exhausted:
            raise CalendarError(f"{what} takes too long to work out; it may repeat very often, or never") from None
        finally:
            sys.settrace(previous)
        self._left = min(MAX_CPU_SECONDS, limit - thread_time() + REFILL_SECONDS)
