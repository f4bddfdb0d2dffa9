"""The database's size over simulated years of invented mail, with the daily retention job.

    python -m tests.benchmarks.growth [--years 4] [--a-day 10] [--shrink 1] [--database postgresql://...]

Of every ten mails, seven are newsletters, one is a notice that is never read, one is answered through Triage and one
from elsewhere. The real sync, graph, outbox and default retention do the work; only the clock is simulated.
"""

import argparse
import random
import string
import tempfile
import time
from pathlib import Path

from tests.support.clock import FakeClock
from tests.support.office import Office
from tests.support.upkeep import NEWSLETTER, count, expire_after
from triage.settings.sections import RetentionSettings

TABLES = ("mails", "bodies", "cards", "locations", "checkpoints", "store")


def live_a_day(office, mails, prose):
    requests = []
    for number in range(mails):
        subject, sender = prose(4), f"person{office.clock().toordinal() % 50}x{number}@example.com"
        if number % 10 < 7:
            text = prose(400)
            office.deliver(**NEWSLETTER | {"subject": subject, "body": text, "html": f"<p>{text}</p>"})
        elif number % 10 == 7:
            office.deliver(sender="no-reply@bank.example", subject=f"Security alert: {subject}", body=prose(80))
        else:
            body = f"Hello,\n\nCould you send me the figures?\n\n{prose(80)}"
            requests.append(office.deliver(sender=sender, subject=subject, body=body))
    office.work()
    for message_id in requests[1::2]:
        office.reply_elsewhere(office.approvals.mail(message_id), prose(40))
    office.work()
    for kind, verdict in (("question", ("feedback", prose(20))), ("email", ("accept",))):
        for card in office.cards:
            if card.proposal.kind == kind:
                office.verdict(*verdict, card=card)
    office.smtp.received.clear()


def megabytes(office):
    with office.db.read() as connection:
        if connection.dialect.name == "sqlite":
            size = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
        else:
            connection.exec_driver_sql("VACUUM")  # autovacuum goes by the real clock
            size = "SELECT pg_database_size(current_database())"
        return connection.exec_driver_sql(size).scalar() / 1e6


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--years", type=int, default=4)
    parser.add_argument("--a-day", type=int, default=10)
    parser.add_argument("--shrink", type=int, default=1, help="divide the years and every retention by this")
    parser.add_argument("--database", help="an empty Postgres database")
    options = parser.parse_args()
    seeded = random.Random(0)
    words = ["".join(seeded.choices(string.ascii_lowercase, k=seeded.randint(3, 9))) for _ in range(5000)]

    def prose(length):
        return " ".join(seeded.choices(words, k=length)) + "."

    with tempfile.TemporaryDirectory() as home, Office(Path(home), options.database, FakeClock()) as office:
        office.start(retention={name: days // options.shrink for name, days in RetentionSettings()})
        print("day", "MB", *TABLES, "slowest expiry (s)", sep="\t")
        slowest = 0.0
        for day in range(1, 365 * options.years // options.shrink + 1):
            live_a_day(office, options.a_day, prose)
            for file in [*Path(home).glob("Mail/**/new/*"), *Path(home).glob("Mail/**/cur/*")]:  # keeps listing quick
                file.unlink()
            started = time.perf_counter()
            expire_after(office, 1)
            slowest = max(slowest, time.perf_counter() - started)
            if day % (73 // options.shrink) == 0:
                rows = (count(office, name) for name in TABLES)
                print(day, f"{megabytes(office):.1f}", *rows, f"{slowest:.2f}", sep="\t", flush=True)
                slowest = 0.0


if __name__ == "__main__":
    main()
