"""What came before a mail, as `history.past` finds it."""

from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from triage.domain import Decision

RECENT = 20


class Earlier(NamedTuple):
    date: datetime
    topic: str
    answered: bool


@dataclass(frozen=True, slots=True)
class Past:
    """Each tuple holds up to RECENT items, newest first."""

    received: tuple[Earlier, ...] = ()  # from this sender
    written: tuple[datetime, ...] = ()  # by the owner, to this sender
    thread: tuple[bool, ...] = ()  # whether each earlier mail of the thread is the owner's
    judged: tuple[Decision, ...] = ()  # by the model or the owner, among the last STREAM_DEPTH mails of the stream
    known: bool = False  # the owner has written to this sender, even if only after this mail
