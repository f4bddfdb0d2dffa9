"""The owner's day around a meeting or an invitation, as its card shows it."""

from dataclasses import dataclass
from zoneinfo import ZoneInfo

from triage.approvals.service import Approvals
from triage.context import availability
from triage.db.usage import day_of
from triage.domain import Mail, Span, TriageError
from triage.scheduling.calendar import Calendar, CalendarError
from triage.scheduling.invitation import Invitation, read_invitation
from triage.scheduling.wording import describe


@dataclass(frozen=True)
class Agenda:
    slot: Span
    busy: list[Span]
    held: list[Span]  # booked or offered to others by Triage
    unknown: str | None = None  # why the calendar says nothing

    @property
    def clashes(self) -> list[Span]:
        return [span for span in self.busy if span.overlaps(self.slot)]

    @property
    def promised(self) -> list[Span]:
        return [span for span in self.held if span.overlaps(self.slot)]

    def availability(self, zone: ZoneInfo, *, invited: bool) -> str:
        """Whether the owner is free at the slot, in a sentence or two."""
        sentences = []
        if self.unknown:
            sentences.append(f"It is not known whether you are free then: {self.unknown.rstrip('.')}.")
        elif invited and self.clashes == [self.slot]:
            sentences.append("Your calendar is busy at exactly this time, which may be this invitation itself.")
        elif self.clashes:
            sentences.append(f"Clashes with {'; '.join(describe(span, zone) for span in self.clashes)}.")
        if self.promised:
            sentences.append(f"Triage has offered or booked {describe(self.promised[0], zone)} for someone else.")
        return " ".join(sentences) or f"You are free on {describe(self.slot, zone)}."


def invitation_in(mail: Mail, zone: ZoneInfo) -> tuple[Invitation | None, str | None]:
    """The mail's invitation, or a sentence that says why it is not shown. Most mail has neither."""
    try:
        return read_invitation(mail.message.calendar, zone), None
    except CalendarError as error:
        return None, f"The invitation in this mail cannot be read: {error}."


def around(approvals: Approvals, calendar: Calendar | None, mail: Mail, slot: Span) -> Agenda:
    day = day_of(slot.start, approvals.zone(mail.account))
    within = Span(start=day.start, end=max(day.end, slot.end))
    with approvals.db.read() as connection:
        held = [span for span in availability.held(connection, mail, approvals.clock()) if span.overlaps(within)]
    if calendar is None:
        return Agenda(slot, [], held, "no calendar is set up")
    try:
        return Agenda(slot, calendar.busy(within), held)
    except TriageError as error:
        return Agenda(slot, [], held, str(error))
