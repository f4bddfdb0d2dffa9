"""Writing and reading iCalendar invitations (RFC 5546)."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any
from zoneinfo import ZoneInfo

import icalendar

from triage.domain import Address, Meeting, Span, storable
from triage.scheduling import events
from triage.scheduling.calendar import CalendarError

MAX_CHARACTERS = 200_000
MAX_TITLE = 300
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f]")  # RFC 5545 §3.3.11 has no way to write them


@dataclass(frozen=True)
class Invitation:
    uid: str
    title: str
    span: Span  # of the first occurrence, if it recurs
    cancelled: bool
    recurring: bool


def to_ical(uid: str, meeting: Meeting, now: datetime, *, method: str | None = None) -> bytes:
    """The meeting as a calendar object. Mail needs the method REQUEST; CalDAV forbids any (RFC 4791 §4.1)."""
    event = icalendar.Event()
    event.add("UID", uid)
    for name, moment in (("DTSTAMP", now), ("DTSTART", meeting.start), ("DTEND", meeting.end)):
        event.add(name, moment.astimezone(UTC))
    event.add("SEQUENCE", 0)
    event.add("STATUS", "CONFIRMED")
    event.add("SUMMARY", _CONTROLS.sub("", meeting.title))
    for name, text in (("LOCATION", meeting.location), ("DESCRIPTION", meeting.description)):
        if text:
            event.add(name, _CONTROLS.sub("", text))
    event.add("ORGANIZER", _person(meeting.organizer))
    event.add("ATTENDEE", _person(meeting.organizer, ROLE="CHAIR", PARTSTAT="ACCEPTED"))
    for guest in meeting.attendees:
        if guest.email != meeting.organizer.email:
            event.add("ATTENDEE", _person(guest, ROLE="REQ-PARTICIPANT", PARTSTAT="NEEDS-ACTION", RSVP="TRUE"))

    calendar = icalendar.Calendar()
    calendar.add("VERSION", "2.0")
    calendar.add("PRODID", "-//Triage//EN")
    if method:
        calendar.add("METHOD", method)
    calendar.add_component(event)
    return bytes(calendar.to_ical())


def read_invitation(text: str, zone: ZoneInfo) -> Invitation | None:
    """What a mail's calendar part invites to or calls off. None if it holds no event, or is a guest's answer.

    Raises CalendarError if it cannot be read, or is past a limit.
    """
    if not text:
        return None
    # The mail's parser cuts a longer one to this length, and then turns each CRLF into LF.
    if len(text) + text.count("\n") >= MAX_CHARACTERS:
        raise CalendarError(f"it is too long; the limit is {MAX_CHARACTERS:,} characters")
    calendar = events.parse(storable(text))[0]
    method = str(calendar.get("METHOD", "")).upper()
    if method in ("REPLY", "REFRESH", "DECLINECOUNTER") or not calendar.walk("VEVENT"):
        return None
    # A series comes before its changed occurrences.
    event: Any = min(calendar.walk("VEVENT"), key=lambda event: "RECURRENCE-ID" in event)
    try:
        with events.CpuBudget().spending("its event"):
            span = events.span_of(event, zone)
    except (AttributeError, ValueError, TypeError, OverflowError) as error:
        raise CalendarError("its start or end is not a valid time") from error
    if span.end < span.start or span.end.year > events.LAST_YEAR:
        raise CalendarError(f"it ends before it starts, or after the year {events.LAST_YEAR}")
    return Invitation(
        uid=str(event["UID"]),
        title=_one_line(str(event.get("SUMMARY", "")))[:MAX_TITLE],
        span=span,
        cancelled=method == "CANCEL" or events.is_cancelled(event),
        recurring="RRULE" in event or "RDATE" in event,
    )


def _person(address: Address, **params: str) -> icalendar.vCalAddress:
    if address.name:
        params["CN"] = _one_line(address.name)
    return icalendar.vCalAddress(f"mailto:{_one_line(address.email)}", params=params)


def _one_line(text: str) -> str:
    return " ".join(_CONTROLS.sub(" ", text).split())
