"""A Maildir as a live mailbox."""

import hashlib
import os
import time
import uuid
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from threading import Lock
from typing import BinaryIO

from triage.atomic import write_whole
from triage.domain import Clock, storable, system_clock
from triage.mail.limits import MAX_HEADER_BLOCK_BYTES, MAX_MESSAGE_BYTES
from triage.mail.mailbox import BATCH_BYTES, BATCH_MAILS, Batch, Cursor, Fetched, Folder, Mailbox, MailboxError, Unknown
from triage.mail.mime import date_of, headers_of, message_id_of
from triage.providers import set_aside
from triage.providers.maildir import MaildirSettings
from triage.providers.maildir.layout import Directory, find_folders

_DAY_NS = 86_400 * 10**9


@dataclass
class _Backlog:
    """The part of one listing that has not been handed out yet."""

    keys: deque[str]
    unreadable: dict[str, str] = field(default_factory=dict)  # key: file and cause
    cursor: Cursor | None = None  # the one last handed out

    @property
    def trouble(self) -> str:
        return (
            f"cannot read {len(self.unreadable):,} of the files in the Maildir, such as "
            f"{min(self.unreadable.values())}; check their owner and permissions"
        )


class MaildirMailbox(Mailbox):
    """The stored keys say what has been read. The cursor only says whether the first pass is over."""

    def __init__(self, settings: MaildirSettings, clock: Clock = system_clock) -> None:
        self._settings = settings
        self._clock = clock
        self._lock = Lock()
        self._directories: dict[Path, Directory] = {}
        self._backlogs: dict[str, _Backlog] = {}

    def changes(self, cursor: Cursor, since: datetime, unknown: Unknown) -> Batch:
        with self._using():
            first_pass = not cursor.get("live")
            started = cursor.get("started") or time.time_ns()
            if not cursor:
                self._directories.clear()
            if not (backlog := self._resume("changes", cursor)):
                keys = self._unstored(unknown, Folder.SENT, Folder.INBOX)
                if cursor and first_pass:
                    keys = [key for key in keys if not self._landed_after(key, started)]
                backlog = _Backlog(deque(keys))
            mails = self._take(backlog, existing=first_pass)
            if backlog.keys:
                backlog.cursor = ({"started": started} if first_pass else {"live": True}) | {"after": mails[-1].key}
                self._backlogs["changes"] = backlog
                return Batch(mails, backlog.cursor, len(backlog.keys))
            landed = set(self._unstored(unknown, Folder.SENT, Folder.INBOX) if mails or first_pass else ())
            landed -= {mail.key for mail in mails} | backlog.unreadable.keys()
            return Batch(mails + self._note(backlog, unknown), {"live": True}, len(landed))

    def history(self, cursor: Cursor, since: datetime, until: datetime, unknown: Unknown) -> Batch:
        with self._using():
            after = cursor.get("after", "")
            backlog = self._resume("history", cursor) or _Backlog(
                deque(key for key in self._unstored(unknown, Folder.ARCHIVE) if key > after)
            )
            mails = self._take(backlog, existing=True)
            backlog.cursor = {"after": mails[-1].key if mails else after}
            wanted = [mail for mail in mails if since <= mail.received < until]
            if not backlog.keys:
                return Batch(wanted + self._note(backlog, unknown), backlog.cursor)
            self._backlogs["history"] = backlog
            return Batch(wanted, backlog.cursor, len(backlog.keys))

    def fetch(self, key: str) -> bytes | None:
        with self._using():
            self._refresh(*(folder for folder in Folder if key.startswith(f"{folder}/")))
            return self._bytes(key)

    def file_sent(self, raw: bytes) -> None:
        with self._using():
            if self._in_sent(raw):
                return
            root = self._settings.path
            folders = find_folders(root, self._settings.sent)
            sent = next(iter(folders[Folder.SENT]), root / (".Sent" if folders[Folder.INBOX] == [root] else "Sent"))
            for directory in (sent, sent / "tmp", sent / "new", sent / "cur"):
                directory.mkdir(mode=0o700, exist_ok=True)
            name = f"{int(self._clock().timestamp())}.R{uuid.uuid4().hex}.triage"
            write_whole(raw.replace(b"\r\n", b"\n"), sent / "tmp" / name, sent / "cur" / f"{name}:2,S")

    def check(self) -> str:
        with self._using():
            inbox, sent = self._refresh(Folder.INBOX), self._refresh(Folder.SENT)
            in_sent = f"{sum(len(each.names) for each in sent):,} in Sent" if sent else "no Sent folder"
            return f"{sum(len(each.names) for each in inbox):,} in the inbox, {in_sent}"

    def everything(self) -> Iterator[Fetched]:
        with self._using():
            backlog = _Backlog(deque(self._unstored(list, Folder.SENT, Folder.INBOX, Folder.ARCHIVE)))
            while backlog.keys:
                yield from self._take(backlog, existing=True)
            if backlog.unreadable:
                raise MailboxError(backlog.trouble)

    @contextmanager
    def _using(self) -> Iterator[None]:
        with self._lock:
            try:
                yield
            except OSError as error:
                path = error.filename or self._settings.path
                raise MailboxError(
                    f"cannot use {path}: {error.strerror}; check its permissions and disk",
                    needs_owner=isinstance(error, PermissionError),
                ) from error

    def _resume(self, name: str, cursor: Cursor) -> _Backlog | None:
        """What was left of the last listing, provided that the caller stored the last batch."""
        backlog = self._backlogs.pop(name, None)
        return backlog if backlog and backlog.cursor == cursor else None

    def _refresh(self, *folders: Folder) -> list[Directory]:
        found = find_folders(self._settings.path, self._settings.sent)
        # new/ comes first, so that a mail on its way to cur/ is seen at least once.
        directories = [
            self._directories.setdefault(path / part, Directory(folder, path / part))
            for folder in folders
            for path in found[folder]
            for part in ("new", "cur")
        ]
        for directory in directories:
            directory.refresh()
        return directories

    def _unstored(self, unknown: Unknown, *folders: Folder) -> list[str]:
        keys = {key for directory in self._refresh(*folders) for key in directory.unstored(unknown)}
        return sorted(keys, key=lambda key: (not key.startswith(Folder.SENT), key))

    def _directory_of(self, key: str) -> Directory | None:
        return next((each for each in self._directories.values() if key in each.names), None)

    def _open(self, key: str) -> BinaryIO | None:
        for _ in range(3):
            if not (directory := self._directory_of(key)):
                break
            try:
                return (directory.path / directory.names[key]).open("rb")
            except FileNotFoundError:  # a mail app renamed or removed it since the listing
                directory.refresh()
                self._refresh(directory.folder)
        return None

    def _landed_after(self, key: str, moment: int) -> bool:
        """Marking an old mail read also renews its ctime, but leaves it in cur/ with its mtime."""
        if directory := self._directory_of(key):
            with suppress(OSError):
                stat = (directory.path / directory.names[key]).stat()
                return stat.st_ctime_ns > moment and (directory.path.name == "new" or stat.st_mtime_ns > moment)
        return False

    def _take(self, backlog: _Backlog, *, existing: bool) -> list[Fetched]:
        mails: list[Fetched] = []
        size = 0
        while backlog.keys and len(mails) < BATCH_MAILS and size < BATCH_BYTES:
            key = backlog.keys.popleft()
            try:
                if mail := self._read(key, existing):
                    mails.append(mail)
                    size += len(mail.raw)
            except OSError as error:
                backlog.unreadable[key] = storable(f"{error.filename or key} ({error.strerror})")
        return mails

    def _read(self, key: str, existing: bool) -> Fetched | None:
        if not (file := self._open(key)):
            return None
        with file:
            stat = os.fstat(file.fileno())
            raw = file.read() if stat.st_size <= MAX_MESSAGE_BYTES else headers_of(file.read(MAX_HEADER_BLOCK_BYTES))
        received = datetime.fromtimestamp(min(stat.st_mtime, self._clock().timestamp()), UTC)
        if existing:  # copying a Maildir gives every file the time of the copy
            received = min(received, date_of(raw) or received)
        return Fetched(key, Folder(key.partition("/")[0]), raw, stat.st_size, received, existing)

    def _note(self, backlog: _Backlog, unknown: Unknown) -> list[Fetched]:
        """A note about the unreadable files, which are tried again at every poll."""
        if not backlog.unreadable:
            return []
        digest = hashlib.sha256(" ".join(sorted(backlog.unreadable)).encode()).hexdigest()
        note = set_aside.note(digest[:16], f"Triage {backlog.trouble}.", self._clock())
        return [note] if unknown([note.key]) else []

    def _in_sent(self, raw: bytes) -> bool:
        """Whether Sent has this mail. A copy is about as young as the mail, so older files are not opened."""
        message_id = message_id_of(raw)
        oldest = int(min(date_of(raw) or self._clock(), self._clock()).timestamp()) * 10**9 - _DAY_NS
        for directory in self._refresh(Folder.SENT) if message_id else ():
            for key, name in list(directory.names.items()):
                with suppress(OSError):
                    recent = (directory.path / name).stat().st_ctime_ns >= oldest
                    if recent and message_id_of(self._bytes(key, MAX_HEADER_BLOCK_BYTES) or b"") == message_id:
                        return True
        return False

    def _bytes(self, key: str, limit: int = -1) -> bytes | None:
        if not (file := self._open(key)):
            return None
        with file:
            return file.read(limit)


def read_maildir(path: Path) -> Iterator[tuple[Folder, bytes]]:
    """All sent, inbox and archived mail. Files that cannot be read raise MailboxError, after all the others."""
    for mail in MaildirMailbox(MaildirSettings(kind="maildir", path=path, sent=None)).everything():
        yield mail.folder, mail.raw
