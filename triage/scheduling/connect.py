"""An account's calendars, opened as one."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from triage.domain import Address, Meeting, Span
from triage.scheduling.calendar import Calendar
from triage.scheduling.slots import in_order
from triage.settings.account import AccountSettings
from triage.settings.calendars import CalendarSettings

if TYPE_CHECKING:
    from triage.providers.google.access import GoogleAccess


class Calendars:
    """Busy when any of them is, and unknown when any of them fails. The first takes bookings."""

    def __init__(self, calendars: Sequence[Calendar]) -> None:
        self._calendars = calendars

    def busy(self, within: Span) -> list[Span]:
        return in_order([span for calendar in self._calendars for span in calendar.busy(within)])

    def has(self, uid: str) -> bool:
        return self._calendars[0].has(uid)

    def book(self, uid: str, meeting: Meeting) -> Sequence[Address]:
        return self._calendars[0].book(uid, meeting)

    def check(self) -> str:
        return "; ".join(calendar.check() for calendar in self._calendars)


def open_calendar(account: AccountSettings, google: Callable[[], "GoogleAccess"]) -> Calendar | None:
    """None if the account has no calendar. No connection is made until one is used."""
    calendars = [_open(settings, account, google) for settings in account.calendar]
    return Calendars(calendars) if calendars else None


def _open(settings: CalendarSettings, account: AccountSettings, google: Callable[[], "GoogleAccess"]) -> Calendar:
    # Each kind's libraries are slow to import, and most accounts use one kind.
    if settings.kind == "ics":
        from triage.providers.ics.calendar import IcsCalendar

        return IcsCalendar(settings, account.owner)
    if settings.kind == "caldav":
        from triage.providers.caldav.calendar import CaldavCalendar

        return CaldavCalendar(settings, account.owner)
    from triage.providers.google.calendar import GoogleCalendar

    return GoogleCalendar(google(), settings.calendars, account.owner.zone)
