"""Reading an IMAP account's new mail a batch at a time."""

import time
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import KW_ONLY, asdict, dataclass, field, replace
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from imapclient.exceptions import IMAPClientError

from triage.mail.limits import MAX_MESSAGE_BYTES
from triage.mail.mailbox import (
    BATCH_BYTES,
    BATCH_MAILS,
    BATCH_SECONDS,
    PIECE_BYTES,
    Batch,
    Cursor,
    Fetched,
    Folder,
    MailboxError,
    Unknown,
    transfer_seconds,
)
from triage.mail.mime import arrival_of, headers_of
from triage.providers import set_aside
from triage.providers.folder_names import FolderRole, decoded
from triage.providers.imap.connection import Connection, is_throttled, is_transient
from triage.providers.imap.folders import INBOX, Folders, Selected
from triage.providers.imap.inventory import Inventory
from triage.providers.servers import server_words

# Searches compare days in a zone of the server's choosing (RFC 3501 §6.4.4).
DAY = timedelta(days=1)
_CLOCK_SKEW = timedelta(minutes=10)
_INVENTORY_EVERY = 5_000  # UIDs. Taking it anew drops the mail that has left
_MAX_INVENTORY = 50_000  # mails. More would fill it up
_MAX_MOVED_IN = 50  # more mean that a rebuild changed sizes or times


class Download(NamedTuple):
    uid: int
    raw: bytes
    size: int
    received: datetime


@dataclass
class Downloads:
    last: int  # the UIDs asked for are dealt with up to this one
    mails: list[Download] = field(default_factory=list)
    refused: dict[int, str] = field(default_factory=dict)  # UID: the server's words


def next_batch(folder: Selected, uids: Sequence[int], unknown: Unknown, now: datetime) -> tuple[Downloads, int]:
    """The first unstored mails among `uids`, and how many of `uids` are thereby dealt with."""
    for start in range(0, len(uids), BATCH_MAILS):
        keys = {folder.key(uid): uid for uid in uids[start : start + BATCH_MAILS]}
        new = set(unknown(list(keys)))
        if wanted := [uid for key, uid in keys.items() if key in new]:
            got = _download_or_isolate(folder, wanted, now)
            return got, start + len(keys) if got.last == wanted[-1] else uids.index(got.last) + 1
    return Downloads(0), len(uids)


def bodies(folder: Selected, uids: Sequence[int], size: int) -> dict[int, bytes]:
    """Whole mails, within a deadline that allows for their size."""
    folder.connection.renew_deadline(transfer_seconds(size))
    return {uid: raw for uid, data in folder.fetch(uids, "BODY.PEEK[]").items() if (raw := data.get(b"BODY[]"))}


def _download_or_isolate(folder: Selected, uids: list[int], now: datetime) -> Downloads:
    """A server refuses a whole request, or hangs up, over one mail that it cannot read. Narrow it down to that one."""
    tries_alone, serves_others = 2, False
    while True:
        try:
            return _download(folder, uids, now)
        except IMAPClientError as error:
            _reopen(folder, error)
            if is_transient(error) and not (serves_others := serves_others or _serves_any(folder, uids)):
                raise
            tries_alone -= len(uids) == 1
            if not tries_alone:
                return Downloads(uids[0], refused={uids[0]: server_words(str(error))})
            uids = uids[: (len(uids) + 1) // 2]


def _reopen(folder: Selected, error: IMAPClientError) -> None:
    """Go on after a refusal, unless the only remedy is to wait."""
    if is_throttled(error):
        raise error
    folder.connection.drop()
    if Selected(folder.connection, folder.name).validity != folder.validity:
        raise MailboxError(f"{folder.name} was rebuilt while it was read; this should pass") from error


def _serves_any(folder: Selected, suspects: list[int]) -> bool:
    """Whether the server hands over another mail, if there is one. That tells one bad mail from an outage."""
    others = [uid for uid in folder.search() if [uid] != suspects]
    for uid in {*others[:1], *others[len(others) // 2 :][:1], *others[-1:]}:
        try:
            if bodies(folder, [uid], PIECE_BYTES):
                return True
        except IMAPClientError as error:
            _reopen(folder, error)
    return not others


def _download(folder: Selected, uids: list[int], now: datetime) -> Downloads:
    """Download from the front of `uids`, a piece at a time, until the batch is full or has taken long."""
    facts, end = folder.fetch(uids, "RFC822.SIZE", "INTERNALDATE"), time.monotonic() + BATCH_SECONDS
    sizes = {uid: facts.get(uid, {}).get(b"RFC822.SIZE") or 0 for uid in uids}
    raws: dict[int, bytes] = {}
    taken, piece, piece_size, total = [], [], 0, 0
    for uid in uids:
        taken.append(uid)
        if sizes[uid] > MAX_MESSAGE_BYTES:
            header = folder.fetch([uid], "BODY.PEEK[HEADER]").get(uid, {}).get(b"BODY[HEADER]")
            raws[uid] = headers_of(header or b"")
        else:
            piece.append(uid)
            piece_size, total = piece_size + sizes[uid], total + sizes[uid]
        if piece_size >= PIECE_BYTES or total >= BATCH_BYTES or uid == uids[-1]:
            raws |= bodies(folder, piece, piece_size)
            piece, piece_size = [], 0
            if total >= BATCH_BYTES or time.monotonic() > end:
                break
    # A mail that another app has just removed comes empty, or not at all.
    empty = [uid for uid in taken if not raws.get(uid)]
    if empty and any(sizes[uid] for uid in folder.search("UID", ",".join(map(str, empty)))):
        raise IMAPClientError("it came without its text")
    mails = [
        Download(uid, raw, sizes[uid], (facts.get(uid, {}).get(b"INTERNALDATE") or now).astimezone(UTC))
        for uid in taken
        if (raw := raws.get(uid))
    ]
    return Downloads(taken[-1], mails)


@dataclass
class UidCursor:
    """How far one folder has been read."""

    validity: int
    floor: int  # UIDs up to this were there when the folder was first seen, or seen rebuilt
    _: KW_ONLY
    done: int = 0  # every UID up to this is dealt with
    set_aside: dict[str, list[int]] = field(default_factory=dict)  # attempts, by UID


@dataclass
class FolderCursor(UidCursor):
    """For the inbox and Sent. Times are POSIX seconds."""

    since: int  # of the UIDs up to `floor`, the ones from this time on are read
    newest: int  # when the latest mail that was read arrived, or else when reading began
    newest_sizes: list[int] = field(default_factory=list)  # of the mails read from that very second
    rebuilt_after: int | None = None  # `newest` and `newest_sizes` at the time that the UIDs were lost
    rebuilt_sizes: list[int] = field(default_factory=list)
    inventory: str = ""  # of the inbox only
    inventory_at: int = 0  # the highest UID when it was taken
    moved_in: list[int] = field(default_factory=list)  # older mail that a rebuilt inbox had never been seen to hold

    def rebuilt(self, folder: Selected, since: datetime) -> "FolderCursor":
        """The cursor to go on from when stored UIDs mean nothing, so that times and the inventory tell new from old."""
        mark = replace(self, validity=folder.validity, floor=folder.top, done=0, set_aside={}, inventory_at=0)
        if self.rebuilt_after is None or self.done >= self.floor:
            mark.rebuilt_after, mark.rebuilt_sizes = self.newest, self.newest_sizes
        mark.since = min(int(since.timestamp()), mark.rebuilt_after or self.newest)
        mark.moved_in = []
        if self.inventory and folder.count <= _MAX_INVENTORY:
            seen, after = Inventory(self.inventory), mark.rebuilt_after or self.newest
            arrivals = folder.arrivals(folder.between(0, folder.top)).items()
            moved = [uid for uid, (size, at) in arrivals if at.timestamp() < after and not seen.has(size, at)]
            mark.moved_in = moved if len(moved) <= _MAX_MOVED_IN else []
        return mark

    def unread(self, folder: Selected) -> list[int]:
        first_day = (datetime.fromtimestamp(self.since, UTC) - DAY).date()
        uids = folder.between(self.done, self.floor, "SINCE", first_day) + folder.between(
            max(self.done, self.floor), folder.top
        )
        return sorted({*uids, *(uid for uid in self.moved_in if uid > self.done)})

    def take_inventory(self, folder: Selected, mails: list[Download]) -> None:
        """Record these mails, and now and then all that the folder holds, other than what is still to be read."""
        anew = not self.inventory or self.done >= self.inventory_at + _INVENTORY_EVERY
        if folder.count > _MAX_INVENTORY:
            self.inventory = ""
        elif anew or mails:
            seen, arrivals = Inventory("" if anew else self.inventory), [(mail.size, mail.received) for mail in mails]
            if anew:
                self.inventory_at = max(self.done, self.floor)
                unread = {*map(int, self.set_aside), *(uid for uid in self.moved_in if uid > self.done)}
                arrivals += folder.arrivals(
                    [uid for uid in folder.between(0, self.inventory_at) if uid not in unread]
                ).values()
            for arrival in arrivals:
                seen.add(*arrival)
            self.inventory = str(seen)

    def arrival(self, mail: Download) -> tuple[datetime, bool]:
        """When a mail arrived, and whether it is old."""
        if mail.uid in self.moved_in:
            return mail.received, False
        if mail.uid > self.floor or self.rebuilt_after is None:
            return mail.received, mail.uid <= self.floor
        # A restore from backup can give every mail the time of the restore.
        stamped = arrival_of(mail.raw)
        received = stamped if stamped and stamped < mail.received - DAY else mail.received
        second = int(received.timestamp())
        return received, second < self.rebuilt_after or (
            second == self.rebuilt_after and mail.size in self.rebuilt_sizes
        )

    def track_newest(self, mail: Download, now: datetime) -> None:
        second = int(mail.received.timestamp())
        if second >= self.newest and mail.received < now + _CLOCK_SKEW:
            self.newest_sizes = [*self.newest_sizes, mail.size] if second == self.newest else [mail.size]
            self.newest = second


def read_on(
    folder: Selected, mark: UidCursor, uids: list[int], unknown: Unknown, now: datetime
) -> tuple[list[Download], list[Fetched], int]:
    """Move the mark past the next of `uids`. Returns those mails, notes on refused ones, and how many remain."""
    retried = [] if uids else [int(uid) for uid in set_aside.due(mark.set_aside, now)]
    downloads, count = next_batch(folder, uids or retried, unknown, now)
    left = len(uids[count:])
    mark.done = max([mark.done, 0 if left else mark.floor, *uids[:count]])
    earlier = {uid: mark.set_aside.pop(str(uid)) for uid in retried[:count]}
    notes = []
    for uid, words in downloads.refused.items():
        mark.set_aside[str(uid)] = set_aside.failed(earlier.get(uid), now)
        if uid not in earlier:
            text = f"The server will not hand over message {uid} in {decoded(folder.name)} ({words})."
            advice = "Triage will keep trying. Look for it in your mail app."
            notes.append(set_aside.note(folder.key(uid), f"{text} {advice}", now))
    return downloads.mails, notes, left


def read_changes(
    connection: Connection, folders: Folders, cursor: Cursor, since: datetime, unknown: Unknown, now: datetime
) -> Batch:
    """In Sent and the inbox."""
    before = {name: FolderCursor(**deepcopy(mark)) for name, mark in cursor.get("folders", {}).items()}
    marks: dict[str, FolderCursor] = {}
    mails: list[Fetched] = []
    left = 0
    for name in [*folders[FolderRole.SENT], INBOX]:
        folder = Selected(connection, name)
        mark = marks[name] = _mark_for(folder, before, since, now)
        uids = mark.unread(folder)
        if mails or left:
            left += len(uids)
            continue
        downloads, notes, left = read_on(folder, mark, uids, unknown, now)
        for mail in downloads:
            kind = Folder.INBOX if name == INBOX else Folder.SENT
            mails.append(Fetched(folder.key(mail.uid), kind, mail.raw, mail.size, *mark.arrival(mail)))
            mark.track_newest(mail, now)
        mails += notes
        if name == INBOX:
            mark.take_inventory(folder, downloads)
    return Batch(mails, {"folders": {name: asdict(mark) for name, mark in marks.items()}}, left)


def _mark_for(folder: Selected, before: dict[str, FolderCursor], since: datetime, now: datetime) -> FolderCursor:
    if not before:
        return FolderCursor(folder.validity, folder.top, int(since.timestamp()), int(now.timestamp()))
    if folder.name not in before:  # a Sent folder that was made or renamed since
        return FolderCursor(0, 0, 0, before[INBOX].newest).rebuilt(folder, since)
    mark = before[folder.name]
    return mark if mark.validity == folder.validity else mark.rebuilt(folder, since)
