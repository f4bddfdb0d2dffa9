"""Deciding each mail from what came before it only. Mail is stored in time order, by the daemon's own code."""

import pickle
import tempfile
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from typing import Any, BinaryIO, Protocol, TypeVar

from triage.classify import advice, stages
from triage.classify.features import Features
from triage.classify.local import Case
from triage.classify.reading import Reading, read
from triage.classify.score import LEARN_FROM, RIPE_AFTER, Example, Weights, adapted
from triage.classify.stages import Guidance
from triage.db import arrivals, history, mails
from triage.db.arrivals import Arrival
from triage.db.database import temporary_database
from triage.domain import Decision, Mail, Message, Owner
from triage.evals.backtest.sources import SourceMail
from triage.mail.arrival import arrival
from triage.settings.classify import ClassifySettings

T = TypeVar("T")

# The daemon refits daily. Waiting for some new mail too keeps a quiet mailbox's replay quick.
_REFIT_AFTER = timedelta(days=1)
_REFIT_MAILS = 50
_ACCOUNT = "backtest"


class Track(Protocol):
    """Passes items on, and may show progress. Their number is known if they have a length."""

    def __call__(self, items: Iterable[T], description: str, /) -> Iterable[T]: ...


def silently(items: Iterable[T], description: str, /) -> Iterable[T]:
    return items


@dataclass(slots=True)
class Outcome:
    """Of a received mail. `answered` turns true when the replay reaches the answer."""

    date: datetime
    answered: bool = False


@dataclass(frozen=True, slots=True)
class Replayed:
    message: Message  # without its text
    prompt_bytes: int
    case: Case
    decision: Decision  # with no model
    asks_model: bool  # whether a model would be called, had it always agreed with the local decision
    outcome: Outcome

    @property
    def row(self) -> dict[str, Any]:
        """Only what was known when the mail came."""
        return {
            "message_id": self.message.message_id,
            "decision": self.decision.label,
            "reply_score": self.decision.reply_score,
            "decided_by": self.decision.decided_by,
            "reason": self.decision.reason,
            "asks_model": self.asks_model,
            "date": self.case.date.isoformat(),
            "from": self.message.sender_email or None,
            "subject": self.message.subject,
        }


def replay(
    source: Iterable[SourceMail], owner: Owner, start: Weights, settings: ClassifySettings, track: Track = silently
) -> Iterator[Replayed]:
    """Every received mail, in time order. No model is called, and no rule or preference applies."""
    learner, guidance = _Learner(start), Guidance()
    unanswered: dict[str, Outcome] = {}
    with tempfile.TemporaryFile() as scratch, temporary_database() as connection:
        for offset in track(_spool(track(source, "Reading"), owner, scratch), "Replaying"):
            scratch.seek(offset)
            new, reading, prompt_bytes = pickle.load(scratch)
            stored = arrivals.insert(connection, _ACCOUNT, owner, new)
            if new.outgoing:
                for mail_id in stored.answers:
                    unanswered.pop(mail_id).answered = True
                continue
            date, message = new.date, new.message
            mail = Mail(
                id=stored.id, account=_ACCOUNT, thread_id=stored.thread_id, outgoing=False, date=date, message=message
            )
            weights = learner.weights_at(date)
            case = stages.assess(reading, history.past(connection, mail), date, weights)
            decision = stages.decide(case, weights, settings, guidance, None)
            if asks_model := stages.needs_model(case, settings, guidance.version):
                mails.decide(
                    connection, mail.id, decision.model_copy(update={"decided_by": "model", "trace": ()}), date
                )
            outcome = unanswered[mail.id] = Outcome(date, stored.answered)
            learner.add(case, outcome)
            yield Replayed(message, prompt_bytes, case, decision, asks_model, outcome)


def _spool(source: Iterable[SourceMail], owner: Owner, scratch: BinaryIO) -> list[int]:
    """Write a summary of each mail to the file, so that memory need not hold it. Returns the offsets in time order."""
    order = []
    date = datetime.fromtimestamp(0, UTC)
    for message, in_sent, received in source:
        date = received or message.date or date  # An undated mail stays beside its neighbour.
        outgoing = in_sent or owner.has(message.sender_email)
        # Within one second, received mail goes first: it must not see its own answer.
        order.append((date.timestamp(), outgoing, scratch.tell()))
        pickle.dump(_summary(message, owner, date, outgoing, str(len(order))), scratch)
    return [offset for _, _, offset in sorted(order)]


def _summary(
    message: Message, owner: Owner, date: datetime, outgoing: bool, key: str
) -> tuple[Arrival, Reading | None, int]:
    """What to store, what the mail says by itself, and its size in a prompt. The key tells copies apart."""
    kept = {name: value for name, value in message.headers.items() if name == "list-id"}
    slim = message.model_copy(
        update={"subject": message.subject[:120], "headers": kept, "text": "", "body": "", "html": "", "calendar": ""}
    )
    new = replace(arrival(message, b"", date, outgoing=outgoing), message=slim, fingerprint=key)
    if outgoing:
        return new, None, 0
    reading = read(message, owner)
    return new, reading, len(advice.describe(message, human=reading.origin.human).encode(errors="replace"))


class _Learner:
    def __init__(self, start: Weights) -> None:
        self._start = self._weights = start
        self._latest: deque[tuple[Features | None, Outcome]] = deque(maxlen=LEARN_FROM)
        self._fitted_at: datetime | None = None
        self._new = 0

    def add(self, case: Case, outcome: Outcome) -> None:
        self._latest.append((None if case.reading.guard else case.features, outcome))
        self._new += 1

    def weights_at(self, now: datetime) -> Weights:
        if self._new >= _REFIT_MAILS and (self._fitted_at is None or now - self._fitted_at >= _REFIT_AFTER):
            ripe = [
                Example(features, outcome.answered)
                for features, outcome in self._latest
                if features is not None and now - outcome.date >= RIPE_AFTER
            ]
            self._weights, self._fitted_at, self._new = adapted(self._start, ripe), now, 0
        return self._weights
