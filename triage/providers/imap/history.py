"""Reading an IMAP account's older mail a batch at a time."""

import logging
from datetime import date, datetime
from typing import NamedTuple

from imapclient.exceptions import IMAPClientError

from triage.mail.mailbox import Batch, Cursor, Fetched, Folder, Unknown
from triage.providers import set_aside
from triage.providers.filing import FolderChoice
from triage.providers.folder_names import FolderRole, decoded
from triage.providers.imap.connection import Connection
from triage.providers.imap.folders import INBOX, Selected, go_on_after, is_passing, list_folders, only_filed
from triage.providers.imap.sync import DAY, next_batch

log = logging.getLogger(__name__)


class _Listing(NamedTuple):
    kind: Folder
    validity: int
    uids: list[int]  # the highest first
    shown: str = ""


class HistoryReader:
    """Goes through Sent, the inbox, the archive and the chosen folders, each from its newest mail down.

    The server is searched once.
    """

    def __init__(self, connection: Connection, choice: FolderChoice) -> None:
        self.connection = connection
        self._choice = choice
        self._period: tuple[date, date] | None = None
        self._listings: dict[str, _Listing] = {}

    def read(self, cursor: Cursor, since: datetime, until: datetime, unknown: Unknown, now: datetime) -> Batch:
        period = ((since - DAY).date(), (until + 2 * DAY).date())
        # Until this batch succeeds, the search counts as stale: a folder may have gone.
        searched, self._period = self._period, None
        if period != searched or not cursor:
            self._listings = self._search(*period)
        todo = {name: uids for name in self._listings if (uids := self._remaining(name, cursor))}
        if not todo:
            return Batch([], cursor)
        name, uids = next(iter(todo.items()))
        folder, listing = Selected(self.connection, name), self._listings[name]
        left = sum(map(len, todo.values()))
        if folder.validity != listing.validity:
            return Batch([], cursor, left)
        downloads, count = next_batch(folder, uids, unknown, now)
        set_aside.log_skipped(map(folder.key, downloads.refused))
        mails = [
            Fetched(folder.key(uid), listing.kind, raw, size, received, existing=True, folder_name=listing.shown)
            for uid, raw, size, received in downloads.mails
            if since <= received < until
        ]
        self._period = period if left > count else None
        return Batch(mails, cursor | {name: {"validity": listing.validity, "below": uids[count - 1]}}, left - count)

    def _search(self, first: date, end: date) -> dict[str, _Listing]:
        folders = list_folders(self.connection)
        kinds = dict.fromkeys(folders[FolderRole.SENT], Folder.SENT) | {INBOX: Folder.INBOX}
        listings = {}
        for name, kind in kinds.items():
            folder = Selected(self.connection, name)
            listings[name] = _Listing(kind, folder.validity, folder.search("SINCE", first, "BEFORE", end)[::-1])
        for name in dict.fromkeys([*folders[FolderRole.ARCHIVE], *folders.chosen(self._choice)]):
            self.connection.renew_deadline()
            try:
                folder = Selected(self.connection, name)
                uids = folder.search("SINCE", first, "BEFORE", end, *only_filed(self.connection))
                listings[name] = _Listing(Folder.ARCHIVE, folder.validity, uids[::-1], folders.shown.get(name, name))
            except IMAPClientError as error:
                go_on_after(self.connection, error)
                if name in folders[FolderRole.ARCHIVE] and is_passing(error):
                    raise
                log.warning("the history import skipped the folder %s, which cannot be read", decoded(name))
        return listings

    def _remaining(self, name: str, cursor: Cursor) -> list[int]:
        listing, place = self._listings[name], cursor.get(name)
        if not place or place["validity"] != listing.validity:
            return listing.uids
        return [uid for uid in listing.uids if uid < place["below"]]
