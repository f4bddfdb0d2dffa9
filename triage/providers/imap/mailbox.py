"""Reading an IMAP account, watching it, and filing sent mail."""

import selectors
import time
from collections.abc import Callable
from datetime import datetime
from threading import Event

from triage.domain import Clock, system_clock
from triage.mail.envelope import message_id_of, with_crlf
from triage.mail.mailbox import Batch, Cursor, Unknown
from triage.providers.folder_names import Role, decoded
from triage.providers.imap import ImapSettings
from triage.providers.imap.connection import Connection
from triage.providers.imap.download import bodies
from triage.providers.imap.folders import INBOX, Key, Selected, folder_for, list_folders, select_holder
from triage.providers.imap.mirror import ImapMirror
from triage.providers.imap.sync import HistoryReader, read_changes

# News that comes just as IDLE starts can sit unseen in the client's buffer until IDLE ends. So every IDLE is short,
# and shorter still after an arrival, since mail comes in bursts.
_IDLE_SECONDS = 30.0
_IDLE_AFTER_MAIL_SECONDS = 0.5
_STOP_CHECK_SECONDS = 0.25


class ImapMailbox(ImapMirror):
    """History and `watch` each have a connection of their own, so that neither holds up new mail."""

    def __init__(self, settings: ImapSettings, address: str, clock: Clock = system_clock) -> None:
        super().__init__(Connection(settings, address))
        self._address = address
        self._clock = clock
        self._history_connection = Connection(settings, address)
        self._history = HistoryReader(self._history_connection)

    def changes(self, cursor: Cursor, since: datetime, unknown: Unknown) -> Batch:
        with self._connection.using():
            return read_changes(self._connection, cursor, since, unknown, self._clock())

    def history(self, cursor: Cursor, since: datetime, until: datetime, unknown: Unknown) -> Batch:
        with self._history_connection.using():
            batch = self._history.read(cursor, since, until, unknown, self._clock())
        if not batch.left:
            self._history_connection.close()
        return batch

    def fetch(self, key: str) -> bytes | None:
        with self._connection.using():
            place = Key.parse(key)
            if not place or not (folder := select_holder(self._connection, place)):
                return None
            size = folder.fetch([place.uid], "RFC822.SIZE").get(place.uid, {}).get(b"RFC822.SIZE") or 0
            return bodies(folder, [place.uid], size).get(place.uid)

    def watch(self, stop: Event, on_change: Callable[[], None]) -> None:
        """Also calls back at the start, for mail that came while nobody watched."""
        connection = Connection(self._connection.settings, self._address)
        seen = None
        try:
            with connection.using():
                while not stop.is_set() and connection.client.has_capability("IDLE"):
                    connection.renew_deadline(_IDLE_SECONDS)
                    inbox = Selected(connection, INBOX)
                    if changed := (inbox.validity, inbox.top) != seen:
                        seen = (inbox.validity, inbox.top)
                        on_change()
                    _idle(connection, stop, _IDLE_AFTER_MAIL_SECONDS if changed else _IDLE_SECONDS)
        finally:
            connection.close()

    def file_sent(self, raw: bytes) -> None:
        with self._connection.using(len(raw)):
            message_id = message_id_of(raw)
            folders = list_folders(self._connection)[Role.SENT]
            if not message_id or not any(Selected(self._connection, name).find([message_id]) for name in folders):
                self._connection.client.append(folder_for(self._connection, Role.SENT), with_crlf(raw), [b"\\Seen"])

    def aliases(self) -> list[str]:
        return []

    def check(self) -> str:
        with self._connection.using():
            sent = [Selected(self._connection, name) for name in list_folders(self._connection)[Role.SENT]]
            facts = [f"{Selected(self._connection, INBOX).count:,} in the inbox"]
            facts += [f"{folder.count:,} in {decoded(folder.name)}" for folder in sent] or ["no Sent folder"]
            if not self._connection.client.has_capability("IDLE"):
                facts.append("no IDLE, so new mail is found by polling")
            return ", ".join(facts)

    def close(self) -> None:
        self._connection.close()
        self._history_connection.close()


def _idle(connection: Connection, stop: Event, seconds: float) -> None:
    """Wait until the server says anything or hangs up. The client's `idle_check` would hide a closed connection."""
    client = connection.client
    client.idle()
    end = time.monotonic() + seconds
    with selectors.DefaultSelector() as selector:
        selector.register(client.socket(), selectors.EVENT_READ)
        while time.monotonic() < end and not selector.select(_STOP_CHECK_SECONDS):
            if stop.is_set():
                connection.drop()  # a dead server would keep the daemon waiting for an answer to DONE
                return
    client.idle_done()
