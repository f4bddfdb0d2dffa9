"""The decision that needs no model: from header signals, the score and the owner's corrections."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

from triage.classify import streams
from triage.classify.reading import Addressing, Reading
from triage.classify.score import Features, repeats
from triage.classify.signals import Origin
from triage.db.history import Past
from triage.domain import Label
from triage.settings.sections import ClassifySettings

_ONE_WAY_AFTER = 2  # earlier mails
_ROUTINE_AFTER = 4  # earlier mails with the same subject
_WEEK = timedelta(days=7)


class Ruling(NamedTuple):
    label: Label
    decided_by: str
    reason: str


@dataclass(frozen=True, slots=True)
class Case:
    """One mail, with all that is known when it arrives."""

    reading: Reading
    past: Past
    date: datetime
    features: Features
    score: float

    @property
    def protection(self) -> str | None:
        """Why nothing but a rule may ignore it."""
        if self.reading.origin is Origin.BOUNCE:
            return "mail of yours may not have arrived"
        if self.past.known and self.reading.direct:
            return "it is direct mail from someone you write to"
        if sum(earlier.answered for earlier in self.past.received) >= 2:
            return "you have answered this sender more than once"
        return None


def rule_locally(case: Case, settings: ClassifySettings) -> Ruling:
    reading = case.reading
    if not reading.origin.human:
        ruling = _automated(case)
    elif reading.origin is Origin.LIST and not (
        reading.direct or reading.greets_owner or case.past.thread[:1] == (True,)
    ):
        ruling = _listed(case)
    else:
        ruling = _personal(case, settings)
    if ruling.label is Label.IGNORE and (wanted := streams.wanted(reading, case.past.judged)) not in (
        None,
        Label.IGNORE,
    ):
        return Ruling(Label.NOTIFY, "stream", f"you corrected such a mail of this sender to {wanted}")
    return ruling


def _automated(case: Case) -> Ruling:
    reading = case.reading
    shown_by, category = reading.origin_shown_by, reading.category
    if reading.origin in (Origin.BOUNCE, Origin.CALENDAR):
        return Ruling(Label.NOTIFY, "signal", shown_by)
    if reading.origin is Origin.AUTO_REPLY:
        return Ruling(Label.IGNORE, "signal", shown_by)
    if category and category.important:
        return Ruling(Label.NOTIFY, "signal", f"{shown_by}, but it is about {category}")
    if reading.origin is Origin.BULK and case.past.known and reading.direct and reading.cues.asks and reading.reply:
        return Ruling(Label.RESPOND, "signal", "someone you write to replies with a question or a request")
    if any(case.past.thread):
        return Ruling(Label.NOTIFY, "signal", f"{shown_by}, but you wrote in this thread")
    if category:
        return Ruling(Label.IGNORE, "signal", f"{shown_by} and is about {category}")
    if reading.bulk:
        return Ruling(Label.IGNORE, "signal", "it is bulk mail, and nothing in it looks important")
    if sum(case.date - date < _WEEK for date in repeats(reading, case.past)) >= _ROUTINE_AFTER:
        return Ruling(Label.IGNORE, "signal", f"{shown_by}, and the same subject comes almost daily")
    return Ruling(Label.NOTIFY, "signal", f"{shown_by}, and may matter to you")


def _listed(case: Case) -> Ruling:
    """For a list's mail that is not meant for the owner in particular."""
    reading = case.reading
    shown_by = reading.origin_shown_by
    if any(case.past.thread):
        return Ruling(Label.NOTIFY, "signal", f"{shown_by}, in a thread that you wrote in")
    if reading.category and not reading.reply:
        return Ruling(Label.NOTIFY, "signal", f"{shown_by}, but it is about {reading.category}")
    # Such an address is often a shared inbox, such as support@.
    if reading.to_own_domain and not reading.reply:
        return Ruling(Label.NOTIFY, "signal", "it starts a thread on a list of your own organisation")
    return Ruling(Label.IGNORE, "signal", "it is list mail, in a thread that you have no part in")


def _personal(case: Case, settings: ClassifySettings) -> Ruling:
    reading, past, cues = case.reading, case.past, case.reading.cues
    routine = len(repeats(reading, past)) >= _ROUTINE_AFTER
    singled_out = reading.personal and (reading.addressing is Addressing.SOLE or reading.greets_owner)
    if cues.asks and singled_out and not routine:
        wish = "proposes to meet" if cues.meeting else "asks a question" if cues.question else "asks for something"
        return Ruling(Label.RESPOND, "signal", f"a person writes to you and {wish}")
    if _may_want_answer(case):
        asked = cues.asks and (reading.addressing is not Addressing.COPY or reading.names_owner)
        if case.score >= (settings.respond_above / 2 if asked else settings.respond_above):
            what = "asks for something" if cues.asks else "comes from someone you write to"
            return Ruling(Label.RESPOND, "score", f"it {what}, and is like mail that you answer")
    if reading.category:
        return Ruling(Label.NOTIFY, "signal", f"it is about {reading.category}")
    one_way = not (past.known or any(past.thread)) and len(past.received) >= _ONE_WAY_AFTER
    if one_way and case.score < settings.ignore_below and (routine or not reading.personal):
        return Ruling(Label.IGNORE, "score", "it is a circular from someone to whom you have never written")
    if cues.closed:
        return Ruling(Label.NOTIFY, "signal", "it informs or thanks you, and asks for nothing")
    return Ruling(Label.NOTIFY, "score", "a person wrote it, and it may need no answer from you")


def _may_want_answer(case: Case) -> bool:
    reading = case.reading
    if reading.announcement or (reading.greets_other and not reading.names_owner):
        return False
    return reading.cues.asks or (case.past.known and not reading.cues.closed)
