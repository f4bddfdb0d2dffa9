"""The Python API. What `__all__` lists keeps working in later releases; every other module may change."""

from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from triage.actions.edits import Changes
from triage.approvals import corrections
from triage.approvals.records import CardRecord, DecisionRecord
from triage.approvals.service import Approvals, Stale
from triage.db.database import Database
from triage.domain import Card, Label, NotFound, TriageError
from triage.settings import load_settings

__all__ = [
    "CardRecord",
    "Changes",
    "DecisionRecord",
    "Inbox",
    "Label",
    "NotFound",
    "Stale",
    "TriageError",
    "open_inbox",
]


class Inbox:
    """The waiting cards and the decisions. A running worker carries out the verdicts."""

    def __init__(self, approvals: Approvals) -> None:
        self._approvals = approvals

    def cards(self) -> list[CardRecord]:
        """Those that wait, most urgent first."""
        return [CardRecord.listed(each) for each in self._approvals.waiting()]

    def card(self, card_id: str) -> CardRecord:
        return self._record(self._approvals.card(card_id))

    def accept(self, card_id: str) -> CardRecord:
        return self._record(self._approvals.accept(card_id))

    def edit(self, card_id: str, changes: Changes) -> CardRecord:
        return self._record(self._approvals.edit(card_id, changes))

    def feedback(self, card_id: str, text: str) -> CardRecord:
        return self._record(self._approvals.feedback(card_id, text))

    def ignore(self, card_id: str) -> CardRecord:
        return self._record(self._approvals.ignore(card_id))

    def undo(self, card_id: str) -> CardRecord:
        return self._record(self._approvals.undo(card_id))

    def why(self, mail: str) -> DecisionRecord:
        """`mail` is a mail's or card's id, or a Message-ID."""
        return DecisionRecord.of(self._approvals.mail(mail))

    def correct(self, mail: str, decision: Label, *, always: bool = False) -> DecisionRecord:
        return DecisionRecord.of(corrections.correct(self._approvals, mail, Label(decision), always=always))

    def _record(self, card: Card) -> CardRecord:
        return CardRecord.of(card, self._approvals.message(card))


@contextmanager
def open_inbox(home: Path | str | None = None, *, accounts: Collection[str] | None = None) -> Iterator[Inbox]:
    """`home` defaults to TRIAGE_HOME, and `accounts` to all of them."""
    settings = load_settings(Path(home).expanduser().absolute() if home else None)
    only = None if accounts is None else [settings.account_name(name) for name in accounts]
    with closing(Database(settings.database_url)) as db:
        yield Inbox(Approvals(db, settings, only=only))
