"""Calendars on a CalDAV server (RFC 4791)."""

import ssl
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, timedelta

import httpx
from icalendar import Component

from triage.deadline import deadline
from triage.domain import Address, Clock, Meeting, Owner, Span, Unclear, system_clock
from triage.providers.caldav.dav import XMLNS, Dav, NotDav, Resource
from triage.providers.caldav.settings import CaldavSettings
from triage.providers.download import calendar_call
from triage.scheduling import events
from triage.scheduling.calendar import DEADLINE_SECONDS, CalendarError
from triage.scheduling.invitation import to_ical
from triage.scheduling.slots import in_order

_NAME = "CalDAV calendar"
REDISCOVER_AFTER = timedelta(minutes=15)
PROPERTIES = (
    "D:resourcetype",
    "D:displayname",
    "D:current-user-principal",
    "D:current-user-privilege-set",
    "C:calendar-home-set",
    "C:supported-calendar-component-set",
)


@dataclass(frozen=True)
class Collection:
    url: httpx.URL
    name: str
    writable: bool
    principals: list[httpx.URL]

    def is_called(self, name: str) -> bool:
        return name.casefold() in (self.name.casefold(), _last_segment(self.url).casefold())

    def event_url(self, uid: str) -> httpx.URL:
        return httpx.URL(f"{str(self.url).rstrip('/')}/{uid}.ics")


class CaldavCalendar:
    def __init__(self, settings: CaldavSettings, owner: Owner, clock: Clock = system_clock) -> None:
        self._settings = settings
        self._owner = owner
        self._clock = clock
        self._known: tuple[Dav, list[Collection]] | None = None
        self._known_since = clock()

    def busy(self, within: Span) -> list[Span]:
        with self._server() as (dav, collections):
            texts = [text for collection in collections for text in _events_near(dav, collection, within)]
            return in_order([s for text in texts for s in events.busy_times(events.parse(text), within, self._owner)])

    def has(self, uid: str) -> bool:
        return uid in events.uids(self._fetch(uid))

    @deadline(DEADLINE_SECONDS)
    def book(self, uid: str, meeting: Meeting) -> Sequence[Address]:
        with self._server() as (dav, collections):
            if not collections[0].writable:
                return meeting.attendees
            invites = _invites(dav, collections[0], meeting.organizer.email)
        failure = None
        try:
            with calendar_call(_NAME):
                _put(dav, collections[0].event_url(uid), to_ical(uid, meeting, self._clock()))
        except CalendarError as error:
            if not error.temporary:
                raise
            failure = error
        try:
            stored = self._fetch(uid) if failure or invites else []
        except CalendarError as error:
            raise Unclear(f"{error}, so the booking could not be confirmed") from None
        if failure and not stored:
            raise CalendarError(f"{failure}, and the meeting is not booked", temporary=True)
        undelivered = events.undelivered(stored)
        return tuple(guest for guest in meeting.attendees if not invites or guest.email in undelivered)

    def check(self) -> str:
        self._known, now = None, self._clock()
        self.busy(Span(start=now, end=now + timedelta(days=7)))
        with self._server() as (dav, collections):
            found, target = ", ".join(collection.name for collection in collections), collections[0]
            if not target.writable:
                return f"CalDAV: {found}; read-only"
            sender = "the server" if _invites(dav, target, self._owner.address) else "mail"
            return f"CalDAV: {found}; bookings go to {target.name}, and invitations by {sender}"

    def _fetch(self, uid: str) -> list[Component]:
        with self._server() as (dav, collections):
            answer = dav.request("GET", collections[0].event_url(uid))
            if answer.status in (httpx.codes.NOT_FOUND, httpx.codes.GONE):
                return []
            if answer.status != httpx.codes.OK:
                raise CalendarError(f"the server answered {answer.status} when asked for the meeting")
            return events.parse(answer.body.decode(errors="replace"))

    @contextmanager
    def _server(self) -> Iterator[tuple[Dav, list[Collection]]]:
        """The connection and the calendars, found afresh now and then and after any failure."""
        known, self._known = self._known, None
        with calendar_call(_NAME):
            if known is None or self._clock() - self._known_since > REDISCOVER_AFTER:
                known, self._known_since = self._connect(), self._clock()
            yield known
        self._known = known

    def _connect(self) -> tuple[Dav, list[Collection]]:
        settings, url = self._settings, httpx.URL(self._settings.url)
        try:
            tls = ssl.create_default_context(cafile=settings.ca_file)
        except OSError:
            raise CalendarError(f"ca_file: {settings.ca_file} is not a readable PEM certificate") from None
        dav = Dav(url, settings.user or self._owner.address, settings.password(), tls)
        return dav, _choose(_discover(dav, url), settings.calendars)


def _discover(dav: Dav, url: httpx.URL) -> list[Collection]:
    """From a calendar, a principal or a server to its calendars (RFC 6764 §6)."""
    for start in (url, url.join("/.well-known/caldav")) if url.path == "/" else (url,):
        with suppress(NotDav):
            if found := _calendars_from(dav, start):
                return found
    raise CalendarError(f"no calendar was found at {url}; check url, or create a calendar there")


def _calendars_from(dav: Dav, url: httpx.URL) -> list[Collection]:
    here = dav.propfind(url, *PROPERTIES)
    if found := _calendars(here):
        return found
    homes = _links(here, "C:calendar-home-set") or [
        home
        for principal in _links(here, "D:current-user-principal")
        for home in _links(dav.propfind(principal, "C:calendar-home-set"), "C:calendar-home-set")
    ]
    return _calendars([found for home in homes or [url] for found in dav.propfind(home, *PROPERTIES, depth=1)])


def _calendars(resources: Sequence[Resource]) -> list[Collection]:
    found = []
    for resource in resources:
        kinds = [comp.get("name") for comp in resource.find("C:supported-calendar-component-set/C:comp")]
        if resource.find("D:resourcetype/C:calendar") and "VEVENT" in (kinds or ["VEVENT"]):
            rights = {right.tag for right in resource.find("D:current-user-privilege-set/D:privilege/*")}
            writable = not rights or bool(rights & {"{DAV:}all", "{DAV:}write", "{DAV:}bind"})
            name = " ".join(resource.texts("D:displayname")) or _last_segment(resource.url)
            found.append(Collection(resource.url, name, writable, resource.links("D:current-user-principal")))
    return found


def _choose(found: list[Collection], names: Sequence[str]) -> list[Collection]:
    # A fixed order keeps a repeated booking in the same calendar.
    found = sorted(found, key=lambda collection: (not collection.writable, collection.name.casefold()))
    for name in names:
        if not any(collection.is_called(name) for collection in found):
            raise CalendarError(f"no calendar is called {name!r}; there are: {', '.join(c.name for c in found)}")
    return [collection for name in names for collection in found if collection.is_called(name)] or found


def _events_near(dav: Dav, collection: Collection, within: Span) -> list[str]:
    """Whole series, expanded here: servers differ in how they expand, and do not know the owner's zone."""
    start, end = within.start.astimezone(UTC) - events.ZONE_MARGIN, within.end.astimezone(UTC) + events.ZONE_MARGIN
    query = (
        f"<C:calendar-query {XMLNS}><D:prop><C:calendar-data/></D:prop><C:filter>"
        '<C:comp-filter name="VCALENDAR"><C:comp-filter name="VEVENT">'
        f'<C:time-range start="{start:%Y%m%dT%H%M%SZ}" end="{end:%Y%m%dT%H%M%SZ}"/>'
        "</C:comp-filter></C:comp-filter></C:filter></C:calendar-query>"
    )
    texts = []
    for resource in dav.query("REPORT", collection.url, query, depth=1):
        itself = resource.url.path.rstrip("/") == collection.url.path.rstrip("/")
        data = resource.texts("C:calendar-data")
        if resource.failed or not (data or itself):
            raise CalendarError(f"the server withheld events of {collection.name}")
        texts += data
    return texts


def _put(dav: Dav, url: httpx.URL, event: bytes) -> None:
    answer = dav.request("PUT", url, event, {"If-None-Match": "*", "Content-Type": "text/calendar; charset=utf-8"})
    # RFC 4791 §5.3.2: it is there already, at this address or at one that the server chose.
    exists = answer.status == httpx.codes.PRECONDITION_FAILED or b"no-uid-conflict" in answer.body
    if not (exists or httpx.codes.is_success(answer.status)):
        raise CalendarError(f"the server answered {answer.status}, and the meeting is not booked")


def _invites(dav: Dav, collection: Collection, organizer: str) -> bool:
    """RFC 6638 §2 and §3.1: a scheduling server invites only for organizers that it knows as this user."""
    if "calendar-auto-schedule" not in dav.request("OPTIONS", collection.url).headers.get("DAV", ""):
        return False
    return f"mailto:{organizer}".lower() in [
        address.lower()
        for principal in collection.principals
        for resource in dav.propfind(principal, "C:calendar-user-address-set")
        for address in resource.texts("C:calendar-user-address-set/D:href")
    ]


def _links(resources: Sequence[Resource], name: str) -> list[httpx.URL]:
    return [link for resource in resources for link in resource.links(name)]


def _last_segment(url: httpx.URL) -> str:
    return url.path.rstrip("/").rpartition("/")[2]
