"""The owner's day around a meeting or an invitation, as its card shows it."""

from dataclasses import dataclass

from triage.approvals.service import Approvals
from triage.context import availability
from triage.db.usage import day_of
from triage.domain import Mail, Span, TriageError
from triage.scheduling.calendar import Calendar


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
