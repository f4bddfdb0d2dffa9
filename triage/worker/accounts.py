"""An account's connections to the outside. Making one opens nothing."""

import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager

from triage.db import accounts
from triage.db.database import Database
from triage.domain import Clock, Owner, system_clock
from triage.mail.mailbox import Mailbox
from triage.providers.connections import Connections, connections_of
from triage.settings import Settings


class Account:
    def __init__(self, settings: Settings, name: str, db: Database, clock: Clock = system_clock) -> None:
        self.name = name
        self.settings = own = settings.accounts[name]
        self.catch_up_days = settings.catch_up_days if own.catch_up_days is None else own.catch_up_days
        self.history_days = settings.history_days if own.history_days is None else own.history_days
        self._db = db
        self.connections = connections = Connections(settings, name, lambda: db, clock)
        self.copy_to_sent = not connections.files_own_sent if own.copy_to_sent is None else own.copy_to_sent
        self.repeats_keys = connections.provider(own.mail).repeats_keys
        self.mailbox, self.sender, self.calendar = connections.mailbox(), connections.sender(), connections.calendar()
        self.syncing = threading.Lock()

    @property
    def owner(self) -> Owner:
        """With the aliases that the provider has reported."""
        with self._db.read() as connection:
            return accounts.owner(connection, self.name, self.settings.owner)

    def close(self) -> None:
        self.mailbox.close()


@contextmanager
def mailbox_of(settings: Settings, name: str) -> Iterator[Mailbox]:
    """The mailbox alone. The database is opened only for a provider that keeps its sign-in there."""
    with connections_of(settings, name) as connections, closing(connections.mailbox()) as mailbox:
        yield mailbox
