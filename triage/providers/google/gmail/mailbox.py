"""Reading Gmail: list the ids that are due, keep them in the cursor, and download them a batch at a time."""

import math
import time
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from threading import Event

from pydantic import Field

from triage.domain import Clock, Frozen, storable, system_clock
from triage.mail.envelope import date_of, headers_of
from triage.mail.limits import MAX_MESSAGE_BYTES
from triage.mail.mailbox import BATCH_SECONDS, Batch, Cursor, Fetched, Folder, Unknown
from triage.providers import set_aside
from triage.providers.google.access import GoogleAccess, Resource
from triage.providers.google.errors import Fault, GoogleError
from triage.providers.google.gmail.api import NEVER_READ, Gmail, fingerprint, labels_of, mailbox_errors, raw_of
from triage.providers.google.gmail.mirror import GmailMirror
from triage.providers.set_aside import Attempt

_BATCH = 15  # about twelve seconds of the standard quota
_MAY_BE_ONE_MAIL = (Fault.UNAVAILABLE, Fault.REFUSED)
_CLOCK_SKEW = 120  # seconds
_SPAM_KEPT = 31 * 86400  # seconds, and so how old a rescued mail can be


class _Position(Frozen):
    """The cursor of `changes`. Times are Unix seconds."""

    history_id: str
    since: int  # of the first sync
    started: int  # when the first sync was
    newest: int = 0  # the latest arrival seen
    pending: tuple[str, ...] = ()
    set_aside: dict[str, Attempt] = Field(default_factory=dict)  # by id
    searched_from: str | None = None  # where pending came from a search: the history id up to which all is old

    def is_old(self, message: Resource) -> bool:
        if self.searched_from is None:
            return False
        return int(message["historyId"]) <= int(self.searched_from) or _received(message).timestamp() < self.started


class GmailMailbox(GmailMirror):
    def __init__(self, access: GoogleAccess, clock: Clock = system_clock) -> None:
        super().__init__(access)
        self._access = access
        self._clock = clock

    @mailbox_errors()
    def changes(self, cursor: Cursor, since: datetime, unknown: Unknown) -> Batch:
        position = _Position(**cursor) if cursor else self._first_listing(since, unknown)
        resumed = bool(cursor and position.pending)
        if cursor and not resumed:
            position = self._next_listing(position, unknown)
        now, attempts = self._clock(), dict(position.set_aside)
        retried = () if position.pending else tuple(set_aside.due(attempts, now))
        mails, refused, rest = _download(self._gmail, position.pending or retried, unknown, position.is_old)
        newest = max([position.newest, *(int(min(mail.received, now).timestamp()) for mail in mails)])
        mails += [set_aside.note(key, text, now) for key, text in refused.items() if key not in attempts]
        attempts = {key: last for key, last in attempts.items() if key not in retried or key in rest}
        attempts |= {key: set_aside.failed(position.set_aside.get(key), now) for key in refused}
        pending = () if retried else rest
        position = position.model_copy(update={"pending": pending, "newest": newest, "set_aside": attempts})
        # More may have come while an earlier listing was worked off.
        return Batch(mails, position.model_dump(mode="json"), left=len(pending) or int(resumed))

    @mailbox_errors()
    def history(self, cursor: Cursor, since: datetime, until: datetime, unknown: Unknown) -> Batch:
        if cursor:
            due = tuple(cursor["pending"])
        else:
            period = f"{_after(int(since.timestamp()))} before:{math.ceil(until.timestamp())}"
            due = _new(self._background.search(period.strip()), unknown)
        mails, _, pending = _download(self._background, due, unknown, lambda message: True)
        return Batch(mails, {"pending": list(pending)}, left=len(pending))

    @mailbox_errors()
    def fetch(self, key: str) -> bytes | None:
        message = self._gmail.message(key, "raw")
        return None if message is None or labels_of(message) & NEVER_READ else raw_of(message)

    def watch(self, stop: Event, on_change: Callable[[], None]) -> None:
        """Gmail pushes only through Cloud Pub/Sub, so it is polled."""

    @mailbox_errors()
    def file_sent(self, raw: bytes) -> None:
        """Gmail may have filed it under another Message-ID, so a copy is known by its content."""
        written, content = date_of(raw) or self._clock(), fingerprint(raw)
        recent = self._gmail.search(_after(int(written.timestamp()) - _CLOCK_SKEW), "SENT")
        if not any(fingerprint(raw_of(self._gmail.message(key, "raw") or {})) == content for key in reversed(recent)):
            self._gmail.insert_sent(raw)

    @mailbox_errors()
    def aliases(self) -> list[str]:
        return [address for address in self._gmail.send_as() if address != self._access.settings.address]

    @mailbox_errors()
    def check(self) -> str:
        return f"Gmail of {', '.join(self._gmail.send_as())}"

    def close(self) -> None:
        self._access.close()

    def _first_listing(self, since: datetime, unknown: Unknown) -> _Position:
        started, floor = int(self._clock().timestamp()), int(since.timestamp())
        history_id = self._gmail.history_id()  # taken first, so that nothing falls between the search and history
        pending = _new(self._everything_from(floor), unknown)
        return _Position(history_id=history_id, since=floor, started=started, pending=pending, searched_from=history_id)

    def _next_listing(self, position: _Position, unknown: Unknown) -> _Position:
        if history := self._gmail.history(position.history_id):
            arrivals = [message for message in history.arrivals() if not labels_of(message) & NEVER_READ]
            arrivals.sort(key=lambda message: "SENT" not in labels_of(message))
            history_id, ids, searched_from = history.end, [message["id"] for message in arrivals], None
        else:
            history_id, searched_from = self._gmail.history_id(), position.history_id
            ids = self._everything_from(max(position.since, position.newest - _SPAM_KEPT))
        update = {"history_id": history_id, "pending": _new(ids, unknown), "searched_from": searched_from}
        return position.model_copy(update=update)

    def _everything_from(self, floor: int) -> list[str]:
        """Sent, the inbox, then the rest, each oldest first. Ids repeat."""
        return [key for label in ("SENT", "INBOX", None) for key in reversed(self._gmail.search(_after(floor), label))]


def _after(seconds: int) -> str:
    """Dates in a search mean Pacific time, so seconds are given."""
    return f"after:{seconds - 1}" if seconds > 1 else ""


def _new(ids: Sequence[str], unknown: Unknown) -> tuple[str, ...]:
    distinct = list(dict.fromkeys(ids))
    wanted = {key for start in range(0, len(distinct), 500) for key in unknown(distinct[start : start + 500])}
    return tuple(key for key in distinct if key in wanted)


def _download(
    gmail: Gmail, pending: tuple[str, ...], unknown: Unknown, is_old: Callable[[Resource], bool]
) -> tuple[list[Fetched], dict[str, str], tuple[str, ...]]:
    """The next batch, Sent first; a note's text for each id that Gmail will not serve; and the ids that remain."""
    wanted, end = _new(pending[:_BATCH], unknown), time.monotonic() + BATCH_SECONDS
    mails: list[Fetched] = []
    refused = {}
    done = 0
    for key in pending[:_BATCH]:
        done += 1
        if key in wanted and (message := _read(gmail, key)) and not labels_of(message) & NEVER_READ:
            if "raw" in message:
                mails.append(_fetched(message, existing=is_old(message)))
            else:
                refused[key] = _unserved(message)
        if sum(len(mail.raw) for mail in mails) > MAX_MESSAGE_BYTES or time.monotonic() > end:
            break
    return sorted(mails, key=lambda mail: mail.folder is not Folder.SENT), refused, pending[done:]


def _read(gmail: Gmail, key: str) -> Resource | None:
    """A message that Gmail alone fails to serve comes without `raw`. Raises where the trouble is general."""
    for _ in range(2):
        try:
            return gmail.message(key, "raw")
        except GoogleError as error:
            if error.fault not in _MAY_BE_ONE_MAIL:
                raise
        try:
            summary = gmail.message(key, "metadata")
        except GoogleError as error:
            others = [each for each in gmail.newest(2) if each != key] if error.fault in _MAY_BE_ONE_MAIL else []
            if not others:
                raise
            gmail.message(others[0], "metadata")
            summary = {"id": key}
    return summary


def _unserved(summary: Resource) -> str:
    headers = summary.get("payload", {}).get("headers", ())
    known = [f"{each['name']}: {each['value']}" for each in headers if each["name"].lower() in ("from", "subject")]
    text = f"Gmail will not hand over message {summary['id']}. Triage will keep trying. Read it in Gmail."
    return storable("\n".join([text, *known]))


def _fetched(message: Resource, *, existing: bool) -> Fetched:
    labels, raw = labels_of(message), raw_of(message)
    return Fetched(
        key=message["id"],
        folder=Folder.SENT if "SENT" in labels else Folder.INBOX if "INBOX" in labels else Folder.ARCHIVE,
        raw=raw if len(raw) <= MAX_MESSAGE_BYTES else headers_of(raw),
        size=len(raw),
        received=_received(message),
        existing=existing,
        remote_thread=message["threadId"],
    )


def _received(message: Resource) -> datetime:
    return datetime.fromtimestamp(int(message["internalDate"]) / 1000, UTC)
