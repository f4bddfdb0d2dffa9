"""Which mail of an IMAP account comes next: what has arrived, and history behind it."""

from dataclasses import asdict, dataclass, field, replace
from datetime import date, datetime, timedelta

from triage.mail.envelope import arrival_of
from triage.mail.mailbox import Batch, Cursor, Fetched, Folder, Unknown
from triage.providers.folder_names import Role
from triage.providers.imap.connection import Connection
from triage.providers.imap.download import Download, next_batch
from triage.providers.imap.folders import INBOX, Selected, list_folders

# Searches compare days in a zone of the server's choosing (RFC 3501 §6.4.4).
_DAY = timedelta(days=1)
_CLOCK_SKEW = timedelta(minutes=10)


@dataclass
class Mark:
    """How far one folder has been read. Times are POSIX seconds."""

    validity: int
    floor: int  # UIDs up to this were there when the folder was first seen, or seen rebuilt
    since: int  # of those, the ones from this time on are read
    newest: int  # when the latest mail that was read arrived, or else when reading began
    newest_sizes: list[int] = field(default_factory=list)  # of the mails read from that very second
    done: int = 0  # every UID up to this is dealt with
    rebuilt_after: int | None = None  # `newest` and `newest_sizes` at the time that the UIDs were lost
    rebuilt_sizes: list[int] = field(default_factory=list)

    def rebuilt(self, folder: Selected, since: datetime) -> "Mark":
        """The mark to go on from when stored UIDs mean nothing, and only times can tell new mail from old."""
        mark = replace(self, validity=folder.validity, floor=folder.top, done=0)
        if self.rebuilt_after is None or self.done >= self.floor:
            mark.rebuilt_after, mark.rebuilt_sizes = self.newest, self.newest_sizes
        mark.since = min(int(since.timestamp()), mark.rebuilt_after or self.newest)
        return mark

    def place(self, mail: Download) -> tuple[datetime, bool]:
        """When a mail arrived, and whether it is old."""
        if mail.uid > self.floor or self.rebuilt_after is None:
            return mail.received, mail.uid <= self.floor
        # A restore from backup can give every mail the time of the restore.
        stamped = arrival_of(mail.raw)
        received = stamped if stamped and stamped < mail.received - _DAY else mail.received
        second = int(received.timestamp())
        return received, second < self.rebuilt_after or (
            second == self.rebuilt_after and mail.size in self.rebuilt_sizes
        )

    def note(self, mail: Download, now: datetime) -> None:
        second = int(mail.received.timestamp())
        if second >= self.newest and mail.received < now + _CLOCK_SKEW:
            self.newest_sizes = [*self.newest_sizes, mail.size] if second == self.newest else [mail.size]
            self.newest = second


def read_changes(connection: Connection, cursor: Cursor, since: datetime, unknown: Unknown, now: datetime) -> Batch:
    before = {name: Mark(**mark) for name, mark in cursor.get("folders", {}).items()}
    marks: dict[str, Mark] = {}
    mails: list[Fetched] = []
    left = 0
    for name in [*list_folders(connection)[Role.SENT], INBOX]:
        folder = Selected(connection, name)
        mark = marks[name] = _mark_for(folder, before, since, now)
        first_day = (datetime.fromtimestamp(mark.since, now.tzinfo) - _DAY).date()
        uids = folder.between(mark.done, mark.floor, "SINCE", first_day)
        uids += folder.between(max(mark.done, mark.floor), folder.top)
        if mails or left:
            left += len(uids)
            continue
        downloads, count = next_batch(folder, uids, unknown, now)
        for mail in downloads:
            kind = Folder.INBOX if name == INBOX else Folder.SENT
            mails.append(Fetched(folder.key(mail.uid), kind, mail.raw, mail.size, *mark.place(mail)))
            mark.note(mail, now)
        left = len(uids) - count
        mark.done = max([mark.done, 0 if left else mark.floor, *uids[:count]])
    return Batch(mails, {"folders": {name: asdict(mark) for name, mark in marks.items()}}, left)


def _mark_for(folder: Selected, before: dict[str, Mark], since: datetime, now: datetime) -> Mark:
    if not before:
        return Mark(folder.validity, folder.top, int(since.timestamp()), int(now.timestamp()))
    if folder.name not in before:  # a Sent folder that was made or renamed since
        return Mark(0, 0, 0, before[INBOX].newest).rebuilt(folder, since)
    mark = before[folder.name]
    return mark if mark.validity == folder.validity else mark.rebuilt(folder, since)


@dataclass
class _Stock:
    kind: Folder
    validity: int
    uids: list[int]  # the highest first


class History:
    """Goes through Sent, the inbox and the archive, each from its newest mail down. The server is searched once."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._period: tuple[date, date] | None = None
        self._stocks: dict[str, _Stock] = {}

    def read(self, cursor: Cursor, since: datetime, until: datetime, unknown: Unknown, now: datetime) -> Batch:
        period = ((since - _DAY).date(), (until + 2 * _DAY).date())
        # Until this batch succeeds, the search counts as stale: a folder may have gone.
        searched, self._period = self._period, None
        if period != searched or not cursor:
            self._stocks = self._search(*period)
        todo = {name: uids for name in self._stocks if (uids := self._remaining(name, cursor))}
        if not todo:
            return Batch([], cursor)
        name, uids = next(iter(todo.items()))
        folder, stock = Selected(self._connection, name), self._stocks[name]
        left = sum(map(len, todo.values()))
        if folder.validity != stock.validity:
            return Batch([], cursor, left)
        downloads, count = next_batch(folder, uids, unknown, now)
        mails = [
            Fetched(folder.key(mail.uid), stock.kind, mail.raw, mail.size, mail.received, existing=True)
            for mail in downloads
            if since <= mail.received < until
        ]
        self._period = period if left > count else None
        return Batch(mails, cursor | {name: {"validity": stock.validity, "below": uids[count - 1]}}, left - count)

    def _search(self, first: date, end: date) -> dict[str, _Stock]:
        folders = list_folders(self._connection)
        kinds = dict.fromkeys(folders[Role.SENT], Folder.SENT) | {INBOX: Folder.INBOX}
        stocks = {}
        for name, kind in (kinds | dict.fromkeys(folders[Role.ARCHIVE], Folder.ARCHIVE)).items():
            folder = Selected(self._connection, name)
            only_archived = ("X-GM-RAW", "-in:inbox -in:sent -in:drafts") if name == folders.all_mail else ()
            uids = folder.search("SINCE", first, "BEFORE", end, *only_archived)
            stocks[name] = _Stock(kind, folder.validity, uids[::-1])
        return stocks

    def _remaining(self, name: str, cursor: Cursor) -> list[int]:
        stock, place = self._stocks[name], cursor.get(name)
        if not place or place["validity"] != stock.validity:
            return stock.uids
        return [uid for uid in stock.uids if uid < place["below"]]
