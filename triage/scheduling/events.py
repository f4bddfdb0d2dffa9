"""Busy times from iCalendar data (RFC 5545). Its errors quote nothing of an event, because a model may see them."""

import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, datetime, time, timedelta
from typing import Any
from zoneinfo import ZoneInfo

import icalendar
import recurring_ical_events

from triage.domain import Owner, Span
from triage.scheduling.calendar import CalendarError
from triage.scheduling.recurrence import check_rule, include_last_day, is_annual
from triage.scheduling.slots import in_order, in_utc

TIME_PROPERTIES = ("DTSTART", "DTEND", "DURATION", "RRULE", "RDATE", "EXDATE", "RECURRENCE-ID")
ZONE_MARGIN = timedelta(days=2)  # dates and floating times have no zone until they are given the owner's
MOST_ZONE_RULES = 100

_LINE_END = re.compile(r"(?<![ \t])[ \t]+(?:\r\n?+|\n)(?![ \t])|\r\n?")  # a space before a fold is content
_PARSING = threading.Lock()


@contextmanager
def _unreadable(problem: str) -> Iterator[None]:
    try:
        yield
    except CalendarError:
        raise
    except Exception as error:  # the iCalendar libraries raise a dozen kinds on malformed data
        raise CalendarError(problem) from error


def parse(text: str) -> list[icalendar.Component]:
    """The calendars in the text, each of whose events has times that can be trusted."""
    text = _LINE_END.sub("\n", text.lstrip("\ufeff").strip())
    _check_nesting(text)
    with _PARSING, _unreadable("it holds a line that is not valid iCalendar"):
        # The library remembers every VTIMEZONE by name, so a stranger's invitation could shift the owner's events.
        icalendar.use_zoneinfo()  # type: ignore[no-untyped-call]
        # As bytes, since the library takes a one-line string for a file name.
        calendars: list[icalendar.Component] = list(icalendar.Calendar.from_ical(text.encode(), multiple=True))
        for calendar in calendars:
            for zone in calendar.walk("VTIMEZONE"):
                _check_zone(zone)
            for number, event in enumerate(calendar.walk("VEVENT"), 1):
                _check(event, number)
            _tell_apart(calendar.walk("VEVENT"))
    return calendars


def busy_times(calendars: list[icalendar.Component], within: Span, owner: Owner) -> list[Span]:
    """The times in the span that the owner is taken, in order."""
    within, spans = in_utc(within.start, within.end), []
    with _unreadable("the times of an event cannot be worked out"):
        for calendar in calendars:
            events = recurring_ical_events.of(calendar).between(within.start - ZONE_MARGIN, within.end + ZONE_MARGIN)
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


def _check_nesting(text: str) -> None:
    """The library closes any component with any END, and so would drop the events of a damaged file."""
    if not text[:15].upper().startswith("BEGIN:VCALENDAR"):
        raise CalendarError("it is not iCalendar data in UTF-8, which starts with BEGIN:VCALENDAR")
    inside = []
    for word, name in re.findall(r"(?m)^(BEGIN|END):(.*)$", text.upper().replace("\n ", "")):
        if word == "BEGIN":
            inside.append(name)
        elif not inside or inside.pop() != name:
            raise CalendarError("its BEGIN and END lines do not match; it may be cut short")
    if inside:
        raise CalendarError("it is cut short: a BEGIN line has no END")


def _check_zone(zone: icalendar.Component) -> None:
    rules = [rule for part in zone.subcomponents for rule in _all(part, "RRULE")]
    if len(rules) > MOST_ZONE_RULES or not all(map(is_annual, rules)):
        raise CalendarError("a time zone in it changes the clocks too often")


def _tell_apart(events: list[icalendar.Component]) -> None:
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
        try:
            check_rule(rule, event["DTSTART"].dt)
        except ValueError as error:
            raise CalendarError(f"the RRULE of event {number} is refused: {error}") from error
        include_last_day(rule, event["DTSTART"].dt)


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
