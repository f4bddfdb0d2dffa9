"""A new meeting: it is booked in the calendar, and guests whom the calendar does not invite are invited by mail."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import Field
from sqlalchemy import Connection

from triage.actions import edits
from triage.actions.base import Action, Attempt, Result, Step
from triage.actions.edits import Changes, Invalid
from triage.actions.sending import SendMail
from triage.actions.tool import Text, Tool, ToolError
from triage.context import availability
from triage.context.history import History
from triage.db import outbox
from triage.domain import Address, Mail, Meeting, NotDone, Proposal, Record, Span, Upload, display_names
from triage.mail.addressing import format_addresses
from triage.mail.compose import compose_invitation
from triage.mail.sender import Outgoing
from triage.scheduling.calendar import Calendar, CalendarError
from triage.scheduling.slots import is_free
from triage.scheduling.wording import describe

if TYPE_CHECKING:
    from triage.context.mail import MailContext

MAX_MINUTES = 24 * 60
CLASH = "clash"

Minutes = Annotated[int, Field(ge=0, le=8 * 60, description="0 for the usual")]


class ScheduleMeeting(Tool):
    """Propose an invitation for an agreed or requested time."""

    name = "schedule_meeting"
    once = True
    title: Text = Field(max_length=200)
    start: str = Field(description="YYYY-MM-DDTHH:MM, owner's zone")
    minutes: Minutes = 0

    @classmethod
    def barred(cls, context: "MailContext", history: History) -> str | None:
        return "the meeting has been booked" if history.carried_out(cls.name) else None

    @classmethod
    def is_relevant(cls, context: "MailContext") -> bool:
        return bool(context.services.calendar or context.request)

    def use(self, context: "MailContext", history: History) -> Proposal:
        start, minutes = edits.read_time(self.start, context.owner.zone), self.minutes or context.minutes
        span = Span(start=start, end=start + timedelta(minutes=minutes))
        if start <= context.now:
            raise ToolError("that time has passed")
        try:
            if not availability.can_meet(context, span):
                history.slots += (free := availability.slots_near(context, [span], minutes))
                raise ToolError(f"the owner is not free then. Free times:\n{availability.for_model(context, free)}")
        except CalendarError as error:
            if not history.owner_words:
                return availability.ask_owner(error, f"Are you free on {availability.in_words(context, span)}?")
        envelope, title = context.envelope, " ".join(self.title.split())
        guests = (*envelope.to, *envelope.cc)
        return Booking(organizer=envelope.sender, attendees=guests, title=title, start=span.start, end=span.end)


class MeetingRecord(Record):
    attendees: list[str]
    title: str
    start: datetime
    end: datetime
    location: str
    description: str
    organizer: str
    minutes: int
    names: dict[str, str] = Field(description="Display names, by address.")


class Booking(Meeting, Action):
    kind: Literal["meeting"] = "meeting"
    despite_clash: bool = False  # its card says that the time is taken, and accepting it books all the same

    noun, plural, verb, participle = "meeting", "meetings", "Book", "booked"
    tool_name = ScheduleMeeting.name

    @classmethod
    def tools(cls, context: "MailContext") -> Sequence[type[Tool]]:
        return [ScheduleMeeting]

    def call_arguments(self, zone: ZoneInfo) -> dict[str, Any]:
        start = self.start.astimezone(zone).isoformat(timespec="minutes")
        return {"title": self.title, "start": start, "minutes": self.minutes}

    def warnings(self, context: "MailContext", history: History) -> list[str]:
        warnings = []
        if not availability.in_working_hours(context, self.span):
            warnings.append("This is outside your working hours.")
        if context.request and context.request.unclear and not history.owner_words:
            warnings.append(f"Check the time. Triage itself cannot tell what is meant by “{context.request.unclear}”.")
        if context.services.calendar is None:
            warnings.append("No calendar is set up, so this time has not been checked.")
        return warnings

    def summary(self, zone: ZoneInfo) -> str:
        return f"{describe(self.span, zone)}: {self.title}"

    def details(self, zone: ZoneInfo) -> dict[str, str]:
        return {"Time zone": zone.key}

    def record(self) -> MeetingRecord:
        return MeetingRecord(
            **self.model_dump(include={"title", "start", "end", "location", "description"}),
            attendees=[guest.email for guest in self.attendees],
            organizer=self.organizer.email,
            minutes=self.minutes,
            names=display_names(self.organizer, *self.attendees),
        )

    def preview(self, mail: Mail, zone: ZoneInfo, id_: str, date: datetime, files: Sequence[Upload]) -> Outgoing:
        return self.invitation(self.attendees, mail, zone, id_, date)

    def invitation(self, to: Sequence[Address], mail: Mail, zone: ZoneInfo, id_: str, date: datetime) -> Outgoing:
        from triage.scheduling.invitation import to_ical  # slow to import

        date, when = date.astimezone(zone), describe(self.span, zone)
        ical = to_ical(self.uid(mail), self, date, method="REQUEST")
        to_them = self.model_copy(update={"attendees": tuple(to)})
        composed = compose_invitation(to_them, mail.message, ical=ical, when=when, message_id=id_, date=date)
        return replace(composed, remote_thread=mail.remote_thread)

    def uid(self, mail: Mail) -> str:
        """The same meeting has the same uid on a second card, so that a retry cannot book it twice."""
        guests = sorted(guest.email for guest in self.attendees)
        content = (mail.id, self.start.timestamp(), self.end.timestamp(), self.title, guests)
        return hashlib.sha256(repr(content).encode()).hexdigest()[:32]

    @property
    def author(self) -> Address:
        return self.organizer

    @property
    def recipients(self) -> tuple[Address, ...]:
        return self.attendees

    @property
    def reserves(self) -> Span:
        return self.span

    def fields(self, zone: ZoneInfo) -> Changes:
        return Changes(
            to=format_addresses(self.attendees),
            subject=self.title,
            start=self.start.astimezone(zone).strftime("%Y-%m-%dT%H:%M"),
            minutes=self.minutes,
            location=self.location,
            body=self.description,
        )

    def edited(self, changes: Changes, zone: ZoneInfo, now: datetime) -> Self:
        minutes = self.minutes if changes.minutes is None else changes.minutes
        if not 1 <= minutes <= MAX_MINUTES:
            raise Invalid(f"a meeting lasts from 1 to {MAX_MINUTES} minutes")
        start = self.start if changes.start is None else edits.read_time(changes.start, zone)
        edited = self.model_copy(
            update={
                "attendees": edits.addresses(changes.to, self.attendees),
                "title": edits.line("title", changes.subject, self.title),
                "location": edits.line("location", changes.location, self.location),
                "description": self.description if changes.body is None else edits.clean_text("text", changes.body),
                "start": start,
                "end": start.astimezone(UTC) + timedelta(minutes=minutes),
                "despite_clash": self.despite_clash and (start, minutes) == (self.start, self.minutes),
            }
        )
        if not edited.attendees or not edited.title:
            raise Invalid("a meeting needs a title and at least one guest")
        if edited.start < now:
            raise Invalid("the meeting would start in the past")
        return edited

    def warnings_after(self, warnings: Sequence[str], edited: Self) -> Sequence[str]:
        return warnings if edited.span == self.span else ()  # they are all about its time

    def lesson(self, edited: Self | None) -> dict[str, Any]:
        return {"minutes_before": self.minutes, "minutes_after": edited and edited.minutes}

    @property
    def steps(self) -> Sequence[Step]:
        return (self, Invitation(self))

    def prepare(self, attempt: Attempt) -> str:
        return self.uid(attempt.context.mail)

    def check_claim(self, connection: Connection, attempt: Attempt) -> None:
        """The claim reserves the time, so that of two meetings at one hour only one gets to ask the calendar."""
        self._check_free(outbox.reserved(connection, attempt.entry, self.start))

    def perform(self, attempt: Attempt) -> Result:
        services, uid = attempt.context.services, self.uid(attempt.context.mail)
        calendar = services.calendar
        with _not_booked():
            if not (calendar and calendar.has(uid)):
                if self.start < services.clock():
                    raise NotDone("the meeting's time has passed")
                self._check_free(calendar.busy(self.span) if calendar else ())
            return self._book(calendar, uid) if calendar else Result(keeps_time=True)

    def verify(self, attempt: Attempt) -> Result:
        calendar, uid = attempt.context.services.calendar, self.uid(attempt.context.mail)
        if calendar and calendar.has(uid):
            return self._book(calendar, uid)
        raise NotDone("the calendar did not take the meeting", temporary=True)

    def _check_free(self, busy: Sequence[Span]) -> None:
        if not (self.despite_clash or is_free(self.span, busy)):
            raise NotDone("this time is no longer free in your calendar", cause=CLASH)

    def _book(self, calendar: Calendar, uid: str) -> Result:
        """The result lists the guests whom the calendar has invited, one on each line."""
        uninvited = {guest.email for guest in calendar.book(uid, self)}
        invited = [guest.email for guest in self.attendees if guest.email not in uninvited]
        in_calendar = bool(invited)
        with suppress(CalendarError):
            in_calendar = in_calendar or calendar.has(uid)
        return Result("\n".join(invited), keeps_time=not in_calendar)

    def report(self, context: "MailContext") -> str:
        return f"The meeting is booked for {availability.in_words(context, self.span)}."

    def for_retry(self, cause: str | None) -> tuple[Self, str]:
        if cause == CLASH:
            return self.model_copy(update={"despite_clash": True}), "book it all the same"
        return super().for_retry(cause)


@dataclass(frozen=True)
class Invitation(SendMail):
    meeting: Booking

    noun, participle = "invitation", "sent"

    def is_needed(self, attempt: Attempt) -> bool:
        return bool(self._uninvited(attempt))

    def outgoing(self, attempt: Attempt) -> Outgoing:
        mail, zone, entry = attempt.context.mail, attempt.context.owner.zone, attempt.entry
        return self.meeting.invitation(self._uninvited(attempt), mail, zone, entry.message_id, entry.created_at)

    def _uninvited(self, attempt: Attempt) -> list[Address]:
        invited = attempt.previous.detail.splitlines() if attempt.previous else []
        return [guest for guest in self.meeting.attendees if guest.email not in invited]


@contextmanager
def _not_booked() -> Iterator[None]:
    try:
        yield
    except CalendarError as error:
        raise NotDone(str(error), temporary=error.temporary) from error
