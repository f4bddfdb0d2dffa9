"""Whether a mail asks to meet, read in the light of its thread."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import takewhile
from zoneinfo import ZoneInfo

from triage.domain import Card, Category, Label, Mail, Span
from triage.languages import vocabulary_of
from triage.scheduling.requests import MeetingRequest, calls_off, read_offers, read_request, read_times, rules_out
from triage.scheduling.slots import subtract

LONGEST_SLOT = 2 * 60  # minutes. A longer offer leaves a choice.


def offered_before(mail: Mail, made: Sequence[Card]) -> tuple[Span, ...]:
    """The times that the thread's last approved action offered."""
    approved = [card.approved for card in made if card.approved and card.mail_id != mail.id]
    return tuple(approved[-1].offered_times) if approved else ()


def last_offers(mail: Mail, thread: Sequence[Mail], made: Sequence[Card], zone: ZoneInfo) -> tuple[Span, ...]:
    """The times that the owner last offered, in a reply from Triage or in a later one from elsewhere."""
    offered = offered_before(mail, made)
    answered = [each for each in thread for card in made if card.approved and card.mail_id == each.id != mail.id]
    sent = [each for each in thread if each.outgoing and mail.follows(each) and all(map(each.follows, answered))]
    if not sent:
        return offered
    minutes = _length(offered[0]) if offered else None
    return read_offers(sent[-1].message.text, sent[-1].date, zone, minutes) or offered


def request_of(mail: Mail, thread: Sequence[Mail], made: Sequence[Card], zone: ZoneInfo) -> MeetingRequest | None:
    """`made` are the thread's cards."""
    if mail.outgoing:
        return None
    request = _answer_to(last_offers(mail, thread, made, zone), mail, zone) or _standing(mail, thread, zone)
    approved = [card.approved for card in made if card.approved and card.mail_id != mail.id]
    booked = {span.start for proposal in approved for span in proposal.booked_times}
    return None if request and booked.intersection(request.starts) else request


def _length(span: Span) -> int:
    return round((span.end - span.start) / timedelta(minutes=1))


def _answer_to(offered: Sequence[Span], mail: Mail, zone: ZoneInfo) -> MeetingRequest | None:
    """After an offer, "Tuesday at ten works" and "the second one is fine" are requests too."""
    if not offered:
        return None
    text = mail.message.text[:500]
    slots = [span for span in offered if _length(span) <= LONGEST_SLOT]
    named = _in_the_offers_week(offered, mail, zone)
    minutes = named.minutes or (_length(slots[0]) if slots else None)
    if named.windows:
        chosen = [span for span in offered if any(map(span.overlaps, named.windows))]
        if named.starts:  # "Ten is fine" was read for each day of the offer.
            on_offer = tuple(start for start in named.starts if any(s.start <= start < s.end for s in offered))
            return replace(named, starts=on_offer or named.starts, minutes=minutes)
        starts = (chosen[0].start,) if len(chosen) == 1 and chosen[0] in slots else ()
        inside = subtract(chosen, subtract(chosen, named.windows))
        return replace(
            named, windows=named.windows if starts else tuple(inside) or named.windows, starts=starts, minutes=minutes
        )
    ordinals = {int(label) for label, pattern in vocabulary_of(text).each("answers.ordinal") if pattern.search(text)}
    chosen = [span for number, span in enumerate(offered, 1) if number in ordinals]
    if len(chosen) == 1 and not rules_out(text):
        return MeetingRequest(minutes, (chosen[0],), (chosen[0].start,) if chosen[0] in slots else ())
    return named if named.unclear else None


def _in_the_offers_week(offered: Sequence[Span], mail: Mail, zone: ZoneInfo) -> MeetingRequest:
    """A bare weekday means the one that was offered, even if another comes sooner."""
    text, written = mail.message.text, _written(mail, zone)
    days = sorted({slot.start.astimezone(zone).date() for slot in offered})
    weeks = (0,) if vocabulary_of(text).has("answers.from_today", text) else (0, 1, 2)
    readings = [read_times(text, written + timedelta(weeks=later), zone, days=days) for later in weeks]
    on_offer = (
        each for each in readings if any(window.start.astimezone(zone).date() in days for window in each.windows)
    )
    return next(on_offer, readings[0])


def _standing(mail: Mail, thread: Sequence[Mail], zone: ZoneInfo) -> MeetingRequest | None:
    """The mail's own request, or that of the sender's unanswered mail to which it is a postscript."""
    sender = mail.message.sender_email
    earlier = (other for other in reversed(thread) if mail.follows(other) and other.message.sender_email == sender)
    for each in (mail, *list(takewhile(lambda other: not other.answered, earlier))[:3]):
        request = _own_request(each, zone)
        if request or calls_off(each.message.text[:2000]):
            return request
    return None


def _own_request(mail: Mail, zone: ZoneInfo) -> MeetingRequest | None:
    """What sorting made of the mail decides how much its wording must show."""
    category, label = (mail.decision.category, mail.decision.label) if mail.decision else ("", None)
    if category == Category.NEWSLETTER and label != Label.RESPOND:
        return None
    likely, wants_answer = category == Category.SCHEDULING, label == Label.RESPOND
    message = mail.message
    return read_request(
        message.subject, message.text, _written(mail, zone), zone, likely=likely, wants_answer=wants_answer
    )


def _written(mail: Mail, zone: ZoneInfo) -> datetime:
    """By its own Date, in the sender's offset, unless that is absurd."""
    date = mail.message.date
    return date if date and 1970 < date.year < 9000 else mail.date.astimezone(zone)
