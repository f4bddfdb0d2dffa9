"""An account's connections to the outside. Making one opens nothing."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import cached_property

from triage.db import accounts
from triage.db.database import Database
from triage.domain import Clock, Owner, system_clock
from triage.mail.connect import files_own_sent, open_mailbox, open_sender
from triage.mail.mailbox import Mailbox
from triage.providers.google.access import GoogleAccess
from triage.scheduling.connect import open_calendar
from triage.settings import Settings


class Account:
    def __init__(self, settings: Settings, name: str, db: Database, clock: Clock = system_clock) -> None:
        self.name = name
        self.settings = own = settings.accounts[name]
        self.catch_up_days = settings.catch_up_days if own.catch_up_days is None else own.catch_up_days
        self.history_days = settings.history_days if own.history_days is None else own.history_days
        self.copy_to_sent = not files_own_sent(own) if own.copy_to_sent is None else own.copy_to_sent
        self._db = db
        self._home = settings.home
        self.mailbox = open_mailbox(own, lambda: self.google, clock)
        self.sender = open_sender(own, lambda: self.google)
        self.calendar = open_calendar(own, lambda: self.google)
        self.syncing = threading.Lock()

    @cached_property
    def google(self) -> GoogleAccess:
        return GoogleAccess(self._db, self._home, self.name, self.settings)

    @property
    def owner(self) -> Owner:
        """With the aliases that the provider has reported."""
        owner = self.settings.owner
        if self.settings.mail.kind != "gmail":
            return owner
        with self._db.read() as connection:
            return owner.model_copy(update={"aliases": (*owner.aliases, *accounts.aliases(connection, self.name))})

    def close(self) -> None:
        self.mailbox.close()


@contextmanager
def mailbox_of(settings: Settings, name: str) -> Iterator[Mailbox]:
    """The mailbox alone. The database is opened only for a Google sign-in, which is kept there."""
    own = settings.accounts[name]
    with ExitStack() as stack:

        def google() -> GoogleAccess:
            return GoogleAccess(stack.enter_context(closing(Database(settings.database_url))), settings.home, name, own)

        yield stack.enter_context(closing(open_mailbox(own, google)))
