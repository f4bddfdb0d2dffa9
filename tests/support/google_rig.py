"""Triage signed in to a test Google, with waits that take no time."""

from contextlib import closing, contextmanager

from tests.support.google_emulator import google_emulator
from tests.support.google_fake import google_fake
from triage.db.database import Database
from triage.providers.google.access import GoogleAccess
from triage.providers.google.gmail.mailbox import GmailMailbox
from triage.providers.google.gmail.sender import GmailSender

SERVERS = {"fake": google_fake, "emulator": google_emulator}


class Stopwatch:
    """Time that passes only by sleeping."""

    def __init__(self):
        self.now = 0.0
        self.waits = []

    def monotonic(self):
        return self.now

    def sleep(self, seconds):
        self.waits.append(seconds)
        self.now += seconds


class GoogleRig:
    """Triage's parts. Whatever else is asked of it goes to the account, as the contract suites expect."""

    def __init__(self, google, db, home, **options):
        self.google, self.db, self.home = google, db, home
        self.time = Stopwatch()
        self.settings = google.settings(home, **options)
        google.sign_in(db, home, settings=self.settings).close()
        self.access = self.new_access()
        self.mailbox, self.sender = GmailMailbox(self.access), GmailSender(self.access)

    def new_access(self):
        return GoogleAccess(
            self.db, self.home, "work", self.settings, monotonic=self.time.monotonic, sleep=self.time.sleep
        )

    def reopen(self, **options):
        return GmailMailbox(self.new_access(), **options)

    def as_first_release(self, cursor):
        return {key: value for key, value in cursor.items() if key not in ("archived", "folders", "earlier_folders")}

    def __getattr__(self, name):
        return getattr(self.google, name)


@contextmanager
def google_rig(home, server="fake", **options):
    with SERVERS[server]() as google, closing(Database(f"sqlite:///{home / 'triage.sqlite'}")) as db:
        rig = GoogleRig(google, db, home, **options)
        with closing(rig.access):
            yield rig
