"""A home whose real daemon runs on a clock that the test moves."""

from contextlib import contextmanager
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from tests.support.clocked import clock_of, set_time
from tests.support.command import ForkedTriage
from tests.support.maildir import deliver
from tests.support.mails import raw_mail
from tests.support.office import write_config
from tests.support.servers import wait_for
from triage.approvals.service import Approvals
from triage.db import accounts, jobs
from triage.db.database import Database
from triage.settings import load_settings

MONDAY = datetime(2026, 3, 2, 7, tzinfo=ZoneInfo("Asia/Tokyo"))


class Days:
    def __init__(self, home, **settings):
        write_config(home, poll_seconds=0.2, **settings)
        set_time(home, MONDAY)
        self.home, self.now, self.triage = home, clock_of(home), ForkedTriage(home)
        loaded = load_settings(home)
        self.db = Database(loaded.database_url)
        self.approvals = Approvals(self.db, loaded, self.now)

    @contextmanager
    def daemon(self):
        with self.triage.running(module="tests.support.clocked") as process:
            yield process.stdout.readline().strip()

    def pass_time(self, **later):
        """Until the daemon has synced at the new time."""
        set_time(self.home, self.now() + timedelta(**later))
        self._wait(lambda connection: accounts.get(connection, "work").synced_at == self.now())

    def go(self, **later):
        """Until it has also done all that followed."""
        self.pass_time(**later)
        self._wait(lambda connection: not jobs.any_ahead(connection, ["work"], self.now()))

    def _wait(self, condition):
        def holds():
            with self.db.read() as connection:
                return condition(connection)

        wait_for(holds)

    def put(self, folder="", **fields):
        deliver(self.home / "Mail" / folder, raw_mail(date=self.now(), **fields), received=self.now())

    def close(self):
        self.db.close()
