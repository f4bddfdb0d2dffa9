"""The real daemon, with no language model, on Dovecot and on a fake Gmail. It reads /proc, so it needs Linux.

python -m tests.benchmarks.accounts [MAILS_TO_IMPORT [ARRIVALS]] [--encoder]
"""

import argparse
import os
import random
import re
import statistics
import string
import tempfile
import time
from collections import Counter
from contextlib import closing, contextmanager
from datetime import timedelta
from pathlib import Path

from sqlalchemy import func, select

from tests.benchmarks.daemon_rig import encoder_settings
from tests.support.command import Triage
from tests.support.dovecot import Dovecot
from tests.support.google_fake import google_fake
from tests.support.maildir import deliver
from tests.support.mails import OWNER, raw_mail
from tests.support.office import write_config
from tests.support.online import CIRCULAR, NEWS, google_account
from tests.support.servers import wait_for
from tests.support.traffic import traffic
from triage.db import tables
from triage.db.database import Database
from triage.domain import system_clock
from triage.settings import load_settings

PATIENCE = 3600


@contextmanager
def scratch_home(account, **top):
    with tempfile.TemporaryDirectory() as folder:
        write_config(home := Path(folder), account=account, **top)
        with closing(Database(load_settings(home).database_url)) as db:
            yield home, db


def count(db, table, *conditions):
    with db.read() as connection:
        return connection.scalar(select(func.count()).select_from(table).where(*conditions))


def imported(db):
    return count(db, tables.accounts, tables.accounts.c.history_left == 0)


def cpu_seconds(process):
    fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def peak_megabytes(process):
    return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1]) / 1024


def fill(app, mails):
    """A year of threads, each mail with 300 further words of a large vocabulary. Returns the mean size."""
    chance, start, size = random.Random(0), system_clock() - timedelta(days=360), 0
    words = ["".join(chance.choices(string.ascii_lowercase, k=chance.randint(2, 10))) for _ in range(20_000)]
    for number, raw in enumerate(traffic(mails)):
        raw += "".join(" ".join(chance.choices(words, k=10)) + "\r\n" for _ in range(30)).encode()
        folder = app.maildir / ".Sent" if f"From: {OWNER}".encode() in raw else app.maildir
        deliver(folder, raw, received=start + timedelta(days=350) * number / mails, flags="S")
        size += len(raw)
    app.server.hand_over(app.maildir.parent)
    return size // mails


def on_dovecot(mails, arrivals, settings):
    with Dovecot() as server:
        size = fill(app := server.user(), mails)
        with scratch_home({"mail": app.settings}, **settings) as (home, db), Triage(home).running("worker") as daemon:
            wait_for(lambda: count(db, tables.workers), PATIENCE)
            started, cpu = time.monotonic(), cpu_seconds(daemon)
            wait_for(lambda: imported(db), PATIENCE)
            seconds, cpu = time.monotonic() - started, cpu_seconds(daemon) - cpu
            assert count(db, tables.mails) == mails
            wait_for(lambda: not count(db, tables.jobs, tables.jobs.c.kind == "adapt"), PATIENCE)
            print(
                f"Import of {mails:,} mails of {size:,} bytes: {mails / seconds:,.0f} a second "
                f"({mails / cpu:,.0f} a second of the daemon's CPU time), peak {peak_megabytes(daemon):.0f} MB"
            )
            delays = [arrive(app, db, number) for number in range(arrivals)]
    p95 = statistics.quantiles(delays, n=20, method="inclusive")[-1]
    print(
        f"Arrival to card in that mailbox, {arrivals} mails: median {statistics.median(delays):.2f} s, p95 {p95:.2f} s"
    )


def arrive(app, db, number):
    """Seconds from the start of the delivery until the mail's card is stored."""
    time.sleep(random.Random(number).uniform(0.2, 1.5))  # so that arrivals fall at every phase of the daemon's waits
    message_id = f"<new{number}@example.com>"
    raw = raw_mail(subject=f"Question {number}", date=system_clock(), message_id=message_id)
    with app.client() as client:
        started = time.monotonic()
        client.append("INBOX", raw)
    wait_for(lambda: count(db, tables.cards.join(tables.mails), tables.mails.c.message_id == message_id), PATIENCE)
    return time.monotonic() - started


def idle_on_gmail(polls=10):
    with google_fake() as google:
        account = google_account(google) | {"drafts": True, "archive_ignored": True}
        with scratch_home(account, poll_seconds=1) as (home, db):
            google.sign_in(db, home).close()
            for fields in (CIRCULAR, NEWS, {}):
                google.put("inbox", raw_mail(date=system_clock(), **fields))

            def await_polls(number):
                for _ in range(number):
                    now = system_clock()
                    wait_for(lambda now=now: count(db, tables.accounts, tables.accounts.c.synced_at > now), PATIENCE)

            with Triage(home).running("worker"):
                wait_for(lambda: imported(db) and count(db, tables.mirrors) == 3, PATIENCE)
                await_polls(4)
                google.asked()
                await_polls(polls)
                asked = google.asked()
    print(f"Idle Gmail, with labels, archiving and drafts: {len(asked) / polls:.1f} requests a poll, {Counter(asked)}")


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("mails", type=int, nargs="?", default=20_000)
    parser.add_argument("arrivals", type=int, nargs="?", default=60)
    parser.add_argument("--encoder", action="store_true")
    options = parser.parse_args()
    on_dovecot(options.mails, options.arrivals, encoder_settings(options.encoder))
    idle_on_gmail()


if __name__ == "__main__":
    main()
