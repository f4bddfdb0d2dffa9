"""The owner's free time: the calendar's, less what Triage has booked or offered to others."""

from collections.abc import Sequence
from datetime import datetime, time, timedelta
from typing import TYPE_CHECKING

from sqlalchemy import Connection

from memory import WorkingHours
from triage.db import cards, outbox
from triage.domain import Mail, Question, Span
from triage.scheduling.calendar import CalendarError
from triage.scheduling.slots import free_slots, is_free, subtract, working_time
from triage.scheduling.wording import describe

if TYPE_CHECKING:
    from triage.context.mail import MailContext

NOTICE = timedelta(hours=2)  # nothing sooner is offered
HORIZON = timedelta(days=14)
WAKING_HOURS = WorkingHours(frozenset(range(7)), time(7), time(23))
_MARGIN = timedelta(hours=4)  # wider than any buffer


def held(connection: Connection, mail: Mail, now: datetime) -> list[Span]:
    """Times on other threads' live cards, and approved meetings that the calendar does not hold."""
    spans = outbox.approved_times(connection, mail.account, now)
    for card in cards.live_drafts(connection, mail.account, outside=mail.thread_id):
        proposal = card.approved or card.proposal
        spans += [*proposal.offered_times, *proposal.booked_times]
    return spans


def _busy(context: "MailContext", windows: Sequence[Span]) -> list[Span]:
    if context.services.calendar is None:
        raise CalendarError("no calendar is set up")
    start, end = min(window.start for window in windows), max(window.end for window in windows)
    busy = context.services.calendar.busy(Span(start=start - _MARGIN, end=end + _MARGIN))
    with context.services.db.read() as connection:
        return busy + held(connection, context.mail, context.now)


def can_meet(context: "MailContext", span: Span) -> bool:
    """Raises CalendarError where that is unknown."""
    return span.start > context.now and is_free(span, _busy(context, [span]), context.habits.buffer_minutes)


def in_working_hours(context: "MailContext", span: Span) -> bool:
    hours = context.habits.working_hours
    start, end = span.start.astimezone(context.owner.zone), span.end.astimezone(context.owner.zone)
    same_day = start.date() == end.date()
    return same_day and start.weekday() in hours.days and hours.start <= start.time() and end.time() <= hours.end


def _hours(context: "MailContext") -> WorkingHours:
    """The working hours, unless the request is for a meal or a weekend that lies outside them."""
    hours, request = context.habits.working_hours, context.request
    if request and request.social and not working_time(request.windows, hours, context.owner.zone):
        return WAKING_HOURS
    return hours


def suits(context: "MailContext", span: Span) -> bool:
    """Whether a time that the sender names may be proposed as it is."""
    return not subtract([span], working_time([span], _hours(context), context.owner.zone))


def slots_within(context: "MailContext", windows: Sequence[Span], minutes: int, limit: int = 3) -> list[Span]:
    earliest = context.now + NOTICE
    ahead = [Span(start=max(window.start, earliest), end=window.end) for window in windows if window.end > earliest]
    if not ahead:
        return []
    return free_slots(
        [*_busy(context, ahead), *(context.request.excluded if context.request else ())],
        ahead,
        minutes=minutes,
        hours=_hours(context),
        zone=context.owner.zone,
        buffer_minutes=context.habits.buffer_minutes,
        limit=limit,
    )


def slots_near(context: "MailContext", windows: Sequence[Span], minutes: int, limit: int = 3) -> list[Span]:
    """In the windows if possible, and otherwise soon after they begin."""
    start = max(context.now, min((window.start for window in windows), default=context.now) - timedelta(hours=12))
    later = Span(start=start, end=start + HORIZON)
    return slots_within(context, windows, minutes, limit) or slots_within(context, [later], minutes, limit)


def ask_owner(error: CalendarError, question: str) -> Question:
    return Question(text=f"Triage cannot tell when you are free: {error}. {question}")


def in_words(context: "MailContext", span: Span) -> str:
    """As a reply gives a time: in the owner's zone, and in the sender's too if they named one."""
    return describe(span, context.owner.zone, context.language, context.request.their_zone if context.request else None)


def for_model(context: "MailContext", slots: Sequence[Span]) -> str:
    zone = context.owner.zone
    return "\n".join(f"{slot.start.astimezone(zone):%Y-%m-%dT%H:%M} = {in_words(context, slot)}" for slot in slots)
