"""Mail that a server will not hand over. It blocks nothing, is asked for again and again, and the owner is told."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from email.message import EmailMessage

from triage.mail.mailbox import Fetched, Folder

log = logging.getLogger(__name__)

NOTE_PREFIX = "unreadable/"
_FIRST_WAIT, _LONGEST_WAIT = 60, 86_400  # seconds

Attempt = Sequence[int]
"""In a cursor: when a mail was last asked for, in POSIX seconds, and how long to wait after that."""


def note(key: str, text: str, now: datetime) -> Fetched:
    """It has a key of its own, so that the mail's key stays unknown until the mail is read."""
    mail = EmailMessage()
    mail["Subject"] = "Triage cannot read some of your mail"
    mail.set_content(text)
    raw = bytes(mail)
    return Fetched(NOTE_PREFIX + key, Folder.INBOX, raw, len(raw), now, existing=False)


def log_skipped(keys: Iterable[str]) -> None:
    """History is only learned from, so its import goes on without a refused mail."""
    for key in keys:
        log.warning("the history import skipped message %s, which the server will not hand over", key)


def failed(last: Attempt | None, now: datetime) -> list[int]:
    return [int(now.timestamp()), min(max(2 * last[1], _FIRST_WAIT), _LONGEST_WAIT) if last else 0]


def due(attempts: Mapping[str, Attempt], now: datetime) -> list[str]:
    """The clock may also have stepped back."""
    return [key for key, (tried, wait) in attempts.items() if abs(now.timestamp() - tried) >= wait]
