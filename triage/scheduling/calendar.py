"""What Triage needs from a calendar."""

from collections.abc import Sequence
from typing import Protocol

from triage.domain import Address, Meeting, Span, TriageError

DEADLINE_SECONDS = 120  # for one call of a Calendar, with all of its requests


class CalendarError(TriageError):
    """The calendar cannot be read or written. Time that is unknown is never free."""

    def __init__(self, message: str, *, temporary: bool = False) -> None:
        super().__init__(message)
        self.temporary = temporary


class Calendar(Protocol):
    def busy(self, within: Span) -> list[Span]:
        """The busy times that overlap the span, in order. Titles never leave the calendar."""

    def has(self, uid: str) -> bool:
        """Whether the meeting with this uid is booked here."""

    def book(self, uid: str, meeting: Meeting) -> Sequence[Address]:
        """Add the meeting once, however often it is called, and return the guests whom the calendar has not invited.

        A uid is 32 hexadecimal digits. A calendar that cannot be written adds nothing and returns every guest.
        Raises Unclear if this call may have added the meeting, and CalendarError if it certainly did not.
        """

    def check(self) -> str:
        """Try the calendar, and describe what was found in a few words."""
