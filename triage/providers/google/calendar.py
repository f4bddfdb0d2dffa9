"""Google Calendar. Only free/busy is read, so titles never reach Triage."""

import html
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, timedelta
from zoneinfo import ZoneInfo

from triage.deadline import deadline
from triage.domain import Address, Meeting, Span, Unclear, system_clock
from triage.providers.google.access import Fault, GoogleAccess, GoogleError, Resource
from triage.scheduling.calendar import DEADLINE_SECONDS, CalendarError
from triage.scheduling.slots import in_order

_MAX_QUERY = timedelta(days=60)  # Google refuses about three months
_MAX_CALENDARS = 50  # in one query


@contextmanager
def _calendar_call() -> Iterator[None]:
    try:
        with deadline(DEADLINE_SECONDS):
            yield
    except GoogleError as error:
        raise CalendarError(f"Google Calendar: {error}", temporary=error.temporary) from error


class GoogleCalendar:
    """All the calendars count as busy, and the first takes bookings. A meeting's uid is its event's id."""

    def __init__(self, access: GoogleAccess, calendars: Sequence[str], zone: ZoneInfo) -> None:
        self._access = access
        self._calendars = list(calendars)
        self._zone = zone

    @_calendar_call()
    def busy(self, within: Span) -> list[Span]:
        spans = {
            span
            for part in _parts(within)
            for first in range(0, len(self._calendars), _MAX_CALENDARS)
            for span in self._query(part, self._calendars[first : first + _MAX_CALENDARS])
        }
        return in_order(list(spans))

    @_calendar_call()
    def has(self, uid: str) -> bool:
        return not self._access.settings.read_only and self._status(uid) not in (None, "cancelled")

    @_calendar_call()
    def book(self, uid: str, meeting: Meeting) -> Sequence[Address]:
        if self._access.settings.read_only:
            return meeting.attendees
        # Google does not promise to notice a repeated id, so it is looked for first.
        if (self._status(uid) or self._insert(uid, meeting)) == "cancelled":
            raise CalendarError("this meeting was booked before and then cancelled in Google Calendar")
        return ()

    def check(self) -> str:
        now = system_clock()
        busy = self.busy(Span(start=now, end=now + timedelta(days=7)))
        return f"Google Calendar ({', '.join(self._calendars)}), busy times in the next week: {len(busy)}"

    def _query(self, span: Span, calendars: list[str]) -> Iterator[Span]:
        body = {
            "timeMin": span.start.isoformat(),
            "timeMax": span.end.isoformat(),
            "timeZone": self._zone.key,
            "items": [{"id": name} for name in calendars],
        }
        answers = self._access.call(self._access.calendar.freebusy().query(body=body)).get("calendars", {})
        for name in calendars:
            answer = answers.get(name, {"errors": [{"reason": "notFound"}]})
            if errors := answer.get("errors"):
                reason = errors[0].get("reason")
                transient = reason in ("internalError", "backendError")
                hint = "" if transient else "; check its id, and that it is shared with you"
                raise CalendarError(f"Google cannot read the calendar {name} ({reason}){hint}", temporary=transient)
            yield from map(Span.model_validate, answer.get("busy", ()))

    def _status(self, uid: str) -> str | None:
        request = self._access.calendar.events().get(calendarId=self._calendars[0], eventId=uid, fields="id,status")
        event = self._access.find(request)
        return None if event is None else str(event.get("status", "confirmed"))

    def _insert(self, uid: str, meeting: Meeting) -> str:
        """Returns the event's status."""
        body = _event(uid, meeting, self._zone)
        request = self._access.calendar.events().insert(calendarId=self._calendars[0], body=body, sendUpdates="all")
        try:
            self._access.call(request, once=True)
        except GoogleError as error:
            if error.fault not in (Fault.CONFLICT, Fault.UNAVAILABLE):
                raise
            try:
                status = self._status(uid)
            except GoogleError:
                raise Unclear(f"Google Calendar: {error}, so the booking could not be confirmed") from error
            if status is None:
                raise
            return status
        return "confirmed"


def _parts(span: Span) -> Iterator[Span]:
    start, end = span.start.astimezone(UTC), span.end.astimezone(UTC)
    while start < end:
        yield Span(start=start, end=min(start + _MAX_QUERY, end))
        start += _MAX_QUERY


def _event(uid: str, meeting: Meeting, zone: ZoneInfo) -> Resource:
    return {
        "id": uid,
        "summary": meeting.title,
        "location": meeting.location,
        "description": html.escape(meeting.description, quote=False),  # Google shows it as HTML
        "start": {"dateTime": meeting.start.astimezone(zone).isoformat(), "timeZone": zone.key},
        "end": {"dateTime": meeting.end.astimezone(zone).isoformat(), "timeZone": zone.key},
        "attendees": [
            {"email": guest.email} | ({"displayName": guest.name} if guest.name else {}) for guest in meeting.attendees
        ],
    }
