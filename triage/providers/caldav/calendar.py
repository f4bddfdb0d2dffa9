"""Calendars on a CalDAV server (RFC 4791), and as much WebDAV (RFC 4918) as they need."""

import ssl
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, timedelta
from xml.etree import ElementTree

import httpx
from icalendar import Component

from triage.deadline import deadline
from triage.domain import Address, Clock, Meeting, Owner, Span, Unclear, system_clock
from triage.providers.caldav import CaldavSettings
from triage.providers.download import TIMEOUT_SECONDS, calendar_call, is_transient, read_body
from triage.scheduling import events
from triage.scheduling.calendar import DEADLINE_SECONDS, CalendarError
from triage.scheduling.events import ZONE_MARGIN
from triage.scheduling.invitation import to_ical
from triage.scheduling.slots import in_order

NAMESPACES = {"D": "DAV:", "C": "urn:ietf:params:xml:ns:caldav"}
XMLNS = " ".join(f'xmlns:{prefix}="{name}"' for prefix, name in NAMESPACES.items())
MAX_REDIRECTS = 5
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


class NotDav(CalendarError):
    """Something answers at this address, but not with the properties asked for."""


@dataclass(frozen=True)
class Response:
    url: httpx.URL
    status: int
    headers: httpx.Headers
    body: bytes


@dataclass(frozen=True)
class Resource:
    url: httpx.URL
    properties: list[ElementTree.Element]  # the `prop` elements that the server could fill
    failed: bool  # as a whole, as with the 507 that marks a truncated answer (RFC 6578 §3.6)

    def find(self, path: str) -> list[ElementTree.Element]:
        return [found for prop in self.properties for found in prop.findall(path, NAMESPACES)]

    def texts(self, path: str) -> list[str]:
        return [text for found in self.find(path) if (text := (found.text or "").strip())]

    def links(self, name: str) -> list[httpx.URL]:
        return [self.url.join(href) for href in self.texts(f"{name}/D:href")]


class Dav:
    def __init__(self, url: httpx.URL, user: str, password: str | None, tls: ssl.SSLContext) -> None:
        self._url = url
        self._login = (user, password or "")
        self._auth: httpx.Auth | None = httpx.BasicAuth(*self._login) if password else None
        self._tls = tls

    def request(self, method: str, url: httpx.URL, body: bytes = b"", headers: Mapping[str, str] = {}) -> Response:
        """The final answer, unless its status is transient, which raises a temporary CalendarError."""
        # httpx would turn a redirected PROPFIND into a GET, so redirects are followed here.
        for _ in range(MAX_REDIRECTS):
            answer = self._send(method, url, body, headers)
            wants_digest = answer.headers.get("WWW-Authenticate", "").lower().startswith("digest")
            if answer.status == 401 and wants_digest and isinstance(self._auth, httpx.BasicAuth):
                self._auth = httpx.DigestAuth(*self._login)
            elif answer.status == 401:
                raise CalendarError(f"the login of {self._login[0]} was refused; many providers need an app password")
            elif answer.status in (301, 302, 307, 308) and "Location" in answer.headers:
                url = url.join(answer.headers["Location"])
            elif is_transient(answer.status):
                raise CalendarError(f"the server answered {answer.status} to {method}", temporary=True)
            else:
                return answer
        raise CalendarError("the server redirects in a loop")

    def propfind(self, url: httpx.URL, *names: str, depth: int = 0) -> list[Resource]:
        wanted = "".join(f"<{name}/>" for name in names)
        return self.query("PROPFIND", url, f"<D:propfind {XMLNS}><D:prop>{wanted}</D:prop></D:propfind>", depth)

    def query(self, method: str, url: httpx.URL, xml: str, depth: int) -> list[Resource]:
        headers = {"Depth": str(depth), "Content-Type": "application/xml; charset=utf-8"}
        answer = self.request(method, url, xml.encode(), headers)
        if answer.status != httpx.codes.MULTI_STATUS:
            raise NotDav(f"the server answered {answer.status} to {method}")
        try:
            root = ElementTree.fromstring(answer.body)
        except ElementTree.ParseError:
            raise CalendarError(f"the answer to {method} is not valid XML") from None
        if root.tag != "{DAV:}multistatus":
            raise NotDav(f"the answer to {method} is not WebDAV")
        return [_resource(answer.url, response) for response in root.findall("D:response", NAMESPACES)]

    def _send(self, method: str, url: httpx.URL, body: bytes, headers: Mapping[str, str]) -> Response:
        if not same_service(self._url, url):
            raise CalendarError(f"the server points to {url.scheme}://{url.host}; if you trust that, put it in url")
        with httpx.stream(
            method, url, content=body, headers=headers, auth=self._auth, verify=self._tls, timeout=TIMEOUT_SECONDS
        ) as response:
            return Response(url, response.status_code, response.headers, read_body(response))


def same_service(configured: httpx.URL, url: httpx.URL) -> bool:
    """Whether the password may go there. iCloud keeps calendars on hosts such as p42-caldav.icloud.com."""
    if url.scheme != "https":
        return (url.scheme, url.netloc) == (configured.scheme, configured.netloc)
    if configured.host == "caldav.icloud.com":
        return url.host.endswith(".icloud.com")
    return f".{url.host}".endswith(f".{configured.host}")


def _resource(base: httpx.URL, response: ElementTree.Element) -> Resource:
    filled = [
        prop
        for propstat in response.findall("D:propstat", NAMESPACES)
        if _succeeded(propstat)
        for prop in propstat.findall("D:prop", NAMESPACES)
    ]
    return Resource(base.join(response.findtext("D:href", "", NAMESPACES).strip()), filled, not _succeeded(response))


def _succeeded(element: ElementTree.Element) -> bool:
    return "200" in element.findtext("D:status", "200", NAMESPACES).split()


@dataclass(frozen=True)
class Collection:
    """One calendar on the server."""

    dav: Dav
    url: httpx.URL
    name: str
    writable: bool
    principals: list[httpx.URL]

    def is_called(self, name: str) -> bool:
        return name.casefold() in (self.name.casefold(), _last_segment(self.url).casefold())

    def get(self, uid: str) -> list[Component]:
        answer = self.dav.request("GET", self._event_url(uid))
        if answer.status in (httpx.codes.NOT_FOUND, httpx.codes.GONE):
            return []
        if answer.status != httpx.codes.OK:
            raise CalendarError(f"the server answered {answer.status} when asked for the meeting")
        return events.parse(answer.body.decode(errors="replace"))

    def events_near(self, within: Span) -> list[str]:
        """Whole series, expanded here: servers differ in how they expand, and do not know the owner's zone."""
        start, end = within.start.astimezone(UTC) - ZONE_MARGIN, within.end.astimezone(UTC) + ZONE_MARGIN
        query = (
            f"<C:calendar-query {XMLNS}><D:prop><C:calendar-data/></D:prop><C:filter>"
            '<C:comp-filter name="VCALENDAR"><C:comp-filter name="VEVENT">'
            f'<C:time-range start="{start:%Y%m%dT%H%M%SZ}" end="{end:%Y%m%dT%H%M%SZ}"/>'
            "</C:comp-filter></C:comp-filter></C:filter></C:calendar-query>"
        )
        texts = []
        for resource in self.dav.query("REPORT", self.url, query, depth=1):
            itself = resource.url.path.rstrip("/") == self.url.path.rstrip("/")
            data = resource.texts("C:calendar-data")
            if resource.failed or not (data or itself):
                raise CalendarError(f"the server withheld events of {self.name}")
            texts += data
        return texts

    def put(self, uid: str, event: bytes) -> None:
        headers = {"If-None-Match": "*", "Content-Type": "text/calendar; charset=utf-8"}
        answer = self.dav.request("PUT", self._event_url(uid), event, headers)
        # RFC 4791 §5.3.2: it is there already, at this address or at one that the server chose.
        exists = answer.status == httpx.codes.PRECONDITION_FAILED or b"no-uid-conflict" in answer.body
        if not (exists or httpx.codes.is_success(answer.status)):
            raise CalendarError(f"the server answered {answer.status}, and the meeting is not booked")

    def invites(self, organizer: str) -> bool:
        """RFC 6638 §2 and §3.1: a scheduling server invites only for organizers that it knows as this user."""
        if "calendar-auto-schedule" not in self.dav.request("OPTIONS", self.url).headers.get("DAV", ""):
            return False
        return f"mailto:{organizer}".lower() in [
            address.lower()
            for principal in self.principals
            for resource in self.dav.propfind(principal, "C:calendar-user-address-set")
            for address in resource.texts("C:calendar-user-address-set/D:href")
        ]

    def _event_url(self, uid: str) -> httpx.URL:
        return httpx.URL(f"{str(self.url).rstrip('/')}/{uid}.ics")


class CaldavCalendar:
    def __init__(self, settings: CaldavSettings, owner: Owner, clock: Clock = system_clock) -> None:
        self._settings = settings
        self._owner = owner
        self._clock = clock
        self._known: list[Collection] | None = None
        self._known_since = clock()

    def busy(self, within: Span) -> list[Span]:
        with self._server() as collections:
            texts = [text for collection in collections for text in collection.events_near(within)]
            return in_order([s for text in texts for s in events.busy_times(events.parse(text), within, self._owner)])

    def has(self, uid: str) -> bool:
        return uid in events.uids(self._fetch(uid))

    @deadline(DEADLINE_SECONDS)
    def book(self, uid: str, meeting: Meeting) -> Sequence[Address]:
        with self._server() as collections:
            if not collections[0].writable:
                return meeting.attendees
            invites = collections[0].invites(meeting.organizer.email)
        failure = None
        try:
            with calendar_call(_NAME):
                collections[0].put(uid, to_ical(uid, meeting, self._clock()))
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
        with self._server() as collections:
            found, target = ", ".join(collection.name for collection in collections), collections[0]
            if not target.writable:
                return f"CalDAV: {found}; read-only"
            sender = "the server" if target.invites(self._owner.address) else "mail"
            return f"CalDAV: {found}; bookings go to {target.name}, and invitations by {sender}"

    def _fetch(self, uid: str) -> list[Component]:
        with self._server() as collections:
            return collections[0].get(uid)

    @contextmanager
    def _server(self) -> Iterator[list[Collection]]:
        """The calendars, found afresh now and then and after any failure."""
        known, self._known = self._known, None
        with calendar_call(_NAME):
            if known is None or abs(self._clock() - self._known_since) > REDISCOVER_AFTER:
                known, self._known_since = self._connect(), self._clock()
            yield known
        self._known = known

    def _connect(self) -> list[Collection]:
        settings, url = self._settings, httpx.URL(self._settings.url)
        dav = Dav(url, settings.user or self._owner.address, settings.password(), settings.tls_context())
        return _choose(_discover(dav, url), settings.calendars)


def _discover(dav: Dav, url: httpx.URL) -> list[Collection]:
    """From a calendar, a principal or a server to its calendars (RFC 6764 §6)."""
    for start in (url, url.join("/.well-known/caldav")) if url.path == "/" else (url,):
        with suppress(NotDav):
            if found := _calendars_from(dav, start):
                return found
    raise CalendarError(f"no calendar was found at {url}; check url, or create a calendar there")


def _calendars_from(dav: Dav, url: httpx.URL) -> list[Collection]:
    here = dav.propfind(url, *PROPERTIES)
    if found := _calendars(dav, here):
        return found
    homes = _links(here, "C:calendar-home-set") or [
        home
        for principal in _links(here, "D:current-user-principal")
        for home in _links(dav.propfind(principal, "C:calendar-home-set"), "C:calendar-home-set")
    ]
    return _calendars(dav, [found for home in homes or [url] for found in dav.propfind(home, *PROPERTIES, depth=1)])


def _calendars(dav: Dav, resources: Sequence[Resource]) -> list[Collection]:
    found = []
    for resource in resources:
        kinds = [comp.get("name") for comp in resource.find("C:supported-calendar-component-set/C:comp")]
        if resource.find("D:resourcetype/C:calendar") and "VEVENT" in (kinds or ["VEVENT"]):
            rights = {right.tag for right in resource.find("D:current-user-privilege-set/D:privilege/*")}
            writable = not rights or bool(rights & {"{DAV:}all", "{DAV:}write", "{DAV:}bind"})
            name = " ".join(resource.texts("D:displayname")) or _last_segment(resource.url)
            found.append(Collection(dav, resource.url, name, writable, resource.links("D:current-user-principal")))
    return found


def _choose(found: list[Collection], names: Sequence[str]) -> list[Collection]:
    # A fixed order keeps a repeated booking in the same calendar.
    found = sorted(found, key=lambda collection: (not collection.writable, collection.name.casefold()))
    for name in names:
        if not any(collection.is_called(name) for collection in found):
            raise CalendarError(f"no calendar is called {name!r}; there are: {', '.join(c.name for c in found)}")
    return [collection for name in names for collection in found if collection.is_called(name)] or found


def _links(resources: Sequence[Resource], name: str) -> list[httpx.URL]:
    return [link for resource in resources for link in resource.links(name)]


def _last_segment(url: httpx.URL) -> str:
    return url.path.rstrip("/").rpartition("/")[2]
