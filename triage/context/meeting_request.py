"""Whether a mail asks to meet, read in the light of its thread."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import takewhile
from zoneinfo import ZoneInfo

from triage.domain import Card, Mail, Span
from triage.languages import vocabulary
from triage.scheduling.requests import MeetingRequest, calls_off, read_request, read_times, rules_out


def offered_before(mail: Mail, made: Sequence[Card]) -> tuple[Span, ...]:
    """The times that the thread's last approved action offered."""
    approved = [card.approved for card in made if card.approved and card.mail_id != mail.id]
    return tuple(approved[-1].offered_times) if approved else ()


def request_of(mail: Mail, thread: Sequence[Mail], made: Sequence[Card], zone: ZoneInfo) -> MeetingRequest | None:
    """`made` are the thread's cards."""
    if mail.outgoing:
        return None
    request = _answer_to(offered_before(mail, made), mail, zone) or _standing(mail, thread, zone)
    approved = [card.approved for card in made if card.approved and card.mail_id != mail.id]
    booked = {span.start for proposal in approved for span in proposal.booked_times}
    return None if request and booked.intersection(request.starts) else request


def _answer_to(offered: Sequence[Span], mail: Mail, zone: ZoneInfo) -> MeetingRequest | None:
    """After an offer, "Tuesday at ten works" and "the second one is fine" are requests too."""
    if not offered:
        return None
    named = _in_the_offers_week(offered, mail, zone)
    minutes = named.minutes or round((offered[0].end - offered[0].start).total_seconds() / 60)
    if named.windows:
        chosen = [slot for slot in offered if not named.starts and any(map(slot.overlaps, named.windows))]
        return replace(named, starts=(chosen[0].start,) if len(chosen) == 1 else named.starts, minutes=minutes)
    text = mail.message.text[:500]
    ordinals = {int(label) for label, pattern in vocabulary().each("answers.ordinal") if pattern.search(text)}
    chosen = [slot for number, slot in enumerate(offered, 1) if number in ordinals]
    if len(chosen) == 1 and not rules_out(text):
        return MeetingRequest(minutes, (chosen[0],), (chosen[0].start,))
    return None


def _in_the_offers_week(offered: Sequence[Span], mail: Mail, zone: ZoneInfo) -> MeetingRequest:
    """A bare weekday means the one that was offered, even if another comes sooner."""
    text, written = mail.message.text, _written(mail, zone)
    days = {slot.start.astimezone(zone).date() for slot in offered}
    weeks = range(1 if vocabulary().has("answers.from_today", text) else 3)
    readings = [read_times(text, written + timedelta(weeks=later), zone) for later in weeks]
    on_offer = (each for each in readings if days & {window.start.astimezone(zone).date() for window in each.windows})
    return next(on_offer, readings[0])


def _standing(mail: Mail, thread: Sequence[Mail], zone: ZoneInfo) -> MeetingRequest | None:
    """The mail's own request, or that of the sender's unanswered mail to which it is a postscript."""
    sender = mail.message.sender_email
    earlier = (other for other in reversed(thread) if mail.follows(other) and other.message.sender_email == sender)
    for each in (mail, *list(takewhile(lambda other: not other.answered, earlier))[:3]):
        request = read_request(each.message.subject, each.message.text, _written(each, zone), zone)
        if request or calls_off(each.message.text[:2000]):
            return request
    return None


def _written(mail: Mail, zone: ZoneInfo) -> datetime:
    """By its own Date, in the sender's offset, unless that is absurd."""
    date = mail.message.date
    return date if date and 1970 < date.year < 9000 else mail.date.astimezone(zone)
