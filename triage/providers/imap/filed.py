"""New mail in an IMAP account's other folders. A folder is opened only when its status has changed."""

import time
from copy import deepcopy
from dataclasses import dataclass
from datetime import UTC, datetime

from imapclient.exceptions import IMAPClientError

from triage.mail.mailbox import BATCH_BYTES, BATCH_MAILS, BATCH_SECONDS, Batch, Cursor, Fetched, Folder, Unknown
from triage.providers import set_aside
from triage.providers.filing import FolderChoice, Watch, cannot_read
from triage.providers.imap.connection import Connection
from triage.providers.imap.folders import Folders, Selected, go_on_after, is_passing, only_filed
from triage.providers.imap.status import Status, statuses
from triage.providers.imap.sync import DAY, UidCursor, read_on
from triage.providers.servers import server_words


@dataclass
class FiledReader:
    """For one batch."""

    connection: Connection
    folders: Folders
    choice: FolderChoice
    unknown: Unknown
    now: datetime

    def read(self, cursor: Cursor, since: datetime, *, only_count: bool) -> Batch:
        """With `only_count`, no folder is opened, because mail from the inbox comes first."""
        watch, names = Watch(**deepcopy(cursor.get("watch", {}))), self.folders.chosen(self.choice)
        watch.follow(names, self.folders.shown, self.now)
        found, oldest = statuses(self.connection, names), watch.oldest(since, self.now)
        before, marks = cursor.get("marks", {}), {}
        mails: list[Fetched] = []
        left, end = 0, time.monotonic() + BATCH_SECONDS
        for name in names:
            mark = marks[name] = UidCursor(**deepcopy(before[name])) if name in before else UidCursor(0, 0)
            if self._is_read(mark, found.get(name)) and name not in watch.opening:
                watch.unreadable.pop(name, None)
            elif only_count or left or _is_full(mails) or time.monotonic() > end:
                left += 1
            else:
                try:
                    new, left, marks[name] = self._read_folder(name, deepcopy(mark), watch, oldest)
                    watch.unreadable.pop(name, None)
                except IMAPClientError as error:
                    go_on_after(self.connection, error)
                    trouble = cannot_read(self.folders.shown[name], server_words(str(error)))
                    new = watch.failed(name, trouble, self.now, transient=is_passing(error))
                mails += new
        if not left:
            watch.finish(self.now)
        return Batch(mails, {"watch": vars(watch), "marks": {name: vars(mark) for name, mark in marks.items()}}, left)

    def _is_read(self, mark: UidCursor, status: Status | None) -> bool:
        unchanged = status is not None and (status.validity, status.top) == (mark.validity, mark.done)
        return unchanged and not set_aside.due(mark.set_aside, self.now)

    def _read_folder(
        self, name: str, mark: UidCursor, watch: Watch, oldest: int
    ) -> tuple[list[Fetched], int, UidCursor]:
        self.connection.renew_deadline()
        folder = Selected(self.connection, name)
        if mark.validity != folder.validity:
            watch.reopen(name, self.now)
            mark = UidCursor(folder.validity, folder.top)
        first_day = (datetime.fromtimestamp(oldest, UTC) - DAY).date()
        uids = folder.between(mark.done, folder.top, "SINCE", first_day, *only_filed(self.connection))
        downloads, notes, left = read_on(folder, mark, uids, self.unknown, self.now)
        flags = folder.flags([mail.uid for mail in downloads])
        mails = []
        for uid, raw, size, received in downloads:
            seen = b"\\seen" in flags.get(uid, ())
            new = watch.is_new(name, raw, received, oldest, seen=seen, lay_there=uid <= mark.floor)
            shown = self.folders.shown[name]
            mails.append(Fetched(folder.key(uid), Folder.ARCHIVE, raw, size, received, not new, folder_name=shown))
        if not left:
            mark.done = max(mark.done, folder.top)
            watch.opening.pop(name, None)
        return mails + notes, left, mark


def _is_full(mails: list[Fetched]) -> bool:
    return len(mails) >= BATCH_MAILS or sum(len(mail.raw) for mail in mails) >= BATCH_BYTES
