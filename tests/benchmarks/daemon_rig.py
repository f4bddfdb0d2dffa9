"""What the daemon's benchmarks share: invented mail, a home, and workers started as a user starts them."""

import random
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import psutil
import tomlkit
from sqlalchemy import func, select

from tests.support.maildir import deliver, make_maildir
from tests.support.mails import OWNER
from tests.support.postgres import Postgres
from triage.db import tables
from triage.db.database import Database
from triage.domain import system_clock
from triage.encoder import NAME, Encoder

_WORDS = "the plan for our next order was changed after we spoke about prices and the new office in spring"
_KINDS = {"circular": 45, "notice": 20, "copy": 10, "question": 20, "meeting": 5}


def invented_mail(number, kinds=None):
    """By default, a mix of circulars in HTML, robots' notices, copies, questions and requests to meet."""
    chance = random.Random(number)
    [kind] = chance.choices(list(kinds or _KINDS), (kinds or _KINDS).values())
    text = "\r\n".join(" ".join(chance.choices(_WORDS.split(), k=12)).capitalize() + "." for _ in range(8))
    person = chance.randrange(2000)
    headers = {"From": f"Person {person} <person{person}@example.com>", "To": OWNER, "Subject": f"Matter {number}"}
    if kind == "circular":
        headers |= {"From": f"news@shop{person % 60}.example", "List-Unsubscribe": "<https://example.net/leave>"}
        headers["Content-Type"] = "text/html"
        text = "<table>" + f'<tr><td style="color:#333"><a href="https://example.net/">{text}</a></td></tr>\r\n' * 20
    elif kind == "notice":
        headers |= {"From": f"no-reply@bank{person % 20}.example", "Subject": f"Payment {number} failed"}
    elif kind == "copy":
        headers |= {"To": "team@example.com", "Cc": OWNER}
    else:
        ask = "Could you send me the figures?" if kind == "question" else "Could we meet next week for 30 minutes?"
        text = f"Hi Mia,\r\n\r\n{ask}\r\n\r\n{text}"
    headers |= {"Message-ID": f"<{number}@example.com>", "Date": f"{system_clock():%a, %d %b %Y %H:%M:%S +0000}"}
    return "".join(f"{name}: {value}\r\n" for name, value in headers.items()).encode() + f"\r\n{text}\r\n".encode()


def encoder_settings(wanted):
    """The top-level settings for a run with the encoder, which is fetched if need be, or without it."""
    if wanted:
        Encoder().fetch(progress=True)
    return {"memory": {"embedding_model": NAME if wanted else "none"}}


def write_config(home, url, accounts, settings):
    """Returns the accounts' names."""
    own = {
        name: {
            "address": OWNER,
            "name": "Mia Stone",
            "mail": {"kind": "maildir", "path": str(make_maildir(home / name, ".Sent"))},
            "send": {"kind": "folder", "path": "sent"},
        }
        for name in (f"account{number}" for number in range(accounts))
    }
    config = {"database": url, **encoder_settings(False), **settings, "accounts": own}
    (home / "triage.toml").write_text(tomlkit.dumps(config))
    return list(own)


class Rig:
    def __init__(self, home, url, stack, accounts, settings):
        self.home = home
        self.accounts = write_config(home, url, accounts, settings)
        self.db = stack.enter_context(closing(Database(url)))
        self.delivered = 0
        self.workers = []
        stack.callback(self.stop)

    def command(self, *arguments):
        return ["env", f"TRIAGE_HOME={self.home}", sys.executable, "-m", "triage", *arguments]

    def start(self, *arguments):
        self.workers.append(psutil.Popen(self.command(*arguments), stdout=subprocess.DEVNULL))

    def warm_up(self):
        """Start a worker, and have it load all that it uses."""
        self.deliver(50)
        self.start("worker")
        self.wait_until_done()

    def stop(self):
        for worker in self.workers:
            worker.terminate()
        for worker in self.workers:
            worker.wait()
        self.workers = []

    def deliver(self, count, kinds=None):
        for number in range(self.delivered, self.delivered + count):
            deliver(self.home / self.accounts[number % len(self.accounts)], invented_mail(number, kinds))
        self.delivered += count

    def count(self, table, *conditions):
        with self.db.read() as connection:
            return connection.scalar(select(func.count()).select_from(table).where(*conditions))

    def wait_until(self, condition):
        while not condition():
            assert all(worker.poll() is None for worker in self.workers), "a worker has stopped"
            time.sleep(0.2)

    def wait_until_done(self):
        """Until every mail has its decision and its card."""
        last = tables.mails.c.message_id == f"<{self.delivered - 1}@example.com>"
        working = tables.jobs.c.kind.in_(["sync", "advance"])
        self.wait_until(lambda: self.count(tables.mails, last) and not self.count(tables.jobs, working))

    @property
    def cpu_seconds(self):
        return sum(sum(worker.cpu_times()[:2]) for worker in self.workers)

    @property
    def megabytes(self):
        return self.workers[0].memory_info().rss / 1e6

    def timed(self, count, kinds=None):
        """Seconds on the clock, and of the workers' CPU, to triage mail that is all there when they next look."""
        decided = self.count(tables.mails, tables.mails.c.label.is_not(None))
        for worker in self.workers:
            worker.suspend()
        self.deliver(count, kinds)
        cpu, start = self.cpu_seconds, time.monotonic()
        for worker in self.workers:
            worker.resume()
        self.wait_until_done()
        measured = time.monotonic() - start, self.cpu_seconds - cpu
        assert self.count(tables.mails, tables.mails.c.label.is_not(None)) == decided + count
        return measured


@contextmanager
def open_rig(database="sqlite", accounts=1, **settings):
    with ExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="triage-benchmark-")))
        url = f"sqlite:///{home}/triage.sqlite"
        if database == "postgres":
            url = stack.enter_context(Postgres()).new_database()
        yield Rig(home, url, stack, accounts, settings)
