"""Planning with no model. It offers real free times, or wraps the owner's words, and states no fact of its own."""

from datetime import timedelta
from itertools import takewhile
from typing import Any

from triage import languages
from triage.actions.edits import read_time
from triage.context import availability
from triage.context.history import Call, History, Outcome, Turn
from triage.context.mail import MailContext
from triage.domain import Span
from triage.mail.subjects import reply_subject
from triage.scheduling.calendar import CalendarError
from triage.scheduling.requests import MeetingRequest, names_only_times, read_times

AUTHOR = "template"
UNCLEAR = (
    "This asks for a meeting, but Triage cannot tell which time is meant by “{words}”. "
    "Name just the time, such as “Tuesday 16:00”, or write the reply."
)

Step = tuple[str, dict[str, Any]]


def next_turn(context: MailContext, history: History) -> Turn:
    steps = _steps(context, history)
    calls = [Call(id=f"turn{len(history.turns)}call{n}", tool=tool, args=args) for n, (tool, args) in enumerate(steps)]
    return Turn(author=AUTHOR, calls=calls)


def _steps(context: MailContext, history: History) -> list[Step]:
    if history.carried_out("write_email"):
        return [("done", {})]
    template = context.template
    booked = history.carried_out("schedule_meeting")
    since_booking = takewhile(lambda call: call is not booked, reversed(list(history.calls())))
    spoken = next((call for call in since_booking if call.words), None)
    if spoken and spoken.outcome == Outcome.ANSWERED and (booked or not _settles_the_time(context, spoken)):
        return _reply(context, spoken.words)
    if spoken and (booked or not _about_times(context, spoken)):
        return [_ask("No model is set up, so your feedback cannot be worked in. What should the reply say?")]
    if booked:
        return _say(context, template.booked.format(time=availability.in_words(context, _span_of(context, booked))))
    if history.guidance and not spoken:
        return _reply(context, history.guidance)
    if context.mail.outgoing:
        day = context.mail.date.astimezone(context.owner.zone).date()
        written = languages.write_date(day, template.date_format, context.language)
        return _say(context, template.nudge.format(date=written))
    if context.request is None:
        return [_ask("What should the reply say? Your words are sent as you write them, with greeting and sign-off.")]
    if context.request.unclear and not (spoken and _named(context, spoken).windows):
        return [_ask(UNCLEAR.format(words=context.request.unclear))]
    try:
        return _arrange(context, history, _wanted(context, context.request, spoken))
    except CalendarError as error:
        return [_ask(f"This asks for a meeting, but {error}. What should the reply say?")]


def _named(context: MailContext, spoken: Call) -> MeetingRequest:
    return read_times(spoken.words, context.now.astimezone(context.owner.zone), context.owner.zone, every=True)


def _about_times(context: MailContext, spoken: Call) -> bool:
    """Whether feedback names a day, a time or a length that code can act on."""
    named = _named(context, spoken)
    about_wording = languages.vocabulary().has("answers.about_wording", spoken.words)
    return context.request is not None and bool(named.windows or named.minutes) and not about_wording


def _settles_the_time(context: MailContext, spoken: Call) -> bool:
    """Whether the answer to UNCLEAR is nothing but a time. Anything more is the reply."""
    if not (context.request and context.request.unclear and _named(context, spoken).windows):
        return False
    return names_only_times(spoken.words, context.now, context.owner.zone)


def _wanted(context: MailContext, request: MeetingRequest, spoken: Call | None) -> MeetingRequest:
    """The sender's request, with what the owner's feedback changes."""
    if spoken is None:
        return request
    named = _named(context, spoken)
    times = named if named.windows else request
    starts = times.starts if named.windows or named.minutes else ()
    return MeetingRequest(named.minutes or request.minutes, times.windows, starts, request.their_zone, request.excluded)


def _arrange(context: MailContext, history: History, wanted: MeetingRequest) -> list[Step]:
    minutes = wanted.minutes or context.habits.meeting_minutes
    for start in wanted.starts:
        span = Span(start=start, end=start + timedelta(minutes=minutes))
        if availability.can_meet(context, span) and (history.owner_words or availability.suits(context, span)):
            return [("schedule_meeting", {"title": _title(context), "start": start.isoformat(), "minutes": minutes})]
    history.slots = availability.slots_near(context, wanted.windows, minutes)
    if not history.slots:
        return [_ask("This asks for a meeting, but your calendar has no free time for it. What should the reply say?")]
    times = "\n".join(f"- {availability.in_words(context, slot)}" for slot in history.slots)
    template = context.template
    return _say(context, (template.offer if len(history.slots) > 1 else template.offer_one).format(times=times))


def _title(context: MailContext) -> str:
    subject = reply_subject(context.message.subject).partition(":")[2].strip()
    return (
        subject[:200] or f"{context.envelope.to[0].name or context.envelope.to[0].email} / {context.owner.name}"[:200]
    )


def _span_of(context: MailContext, booked: Call) -> Span:
    start = read_time(booked.args["start"], context.owner.zone)
    return Span(start=start, end=start + timedelta(minutes=int(booked.args.get("minutes") or context.minutes)))


def _ask(text: str) -> Step:
    return "question", {"text": text}


def _say(context: MailContext, sentence: str) -> list[Step]:
    """Reply with a sentence of the template's, which in some languages runs on from the greeting's comma."""
    runs_on = context.fill(context.habits.greeting).endswith(",")
    return _reply(context, sentence if runs_on else sentence[:1].upper() + sentence[1:])


def _reply(context: MailContext, words: str) -> list[Step]:
    greeting, sign_off, me = map(context.fill, (context.habits.greeting, context.habits.sign_off, "{me}"))
    first, *_, last = [*words.splitlines()[:1], *words.splitlines()[-1:]]
    if languages.vocabulary()["answers.greeting"].match(first):
        greeting = ""
    if "\n" in words and last.strip() in (context.owner.name, me):
        sign_off = ""
    return [("write_email", {"body": "\n\n".join(filter(None, [greeting, words, sign_off]))}), ("done", {})]
