"""The CPU for a mail in a long thread and for a lone one, from sync to card: python -m tests.benchmarks.long_threads

Jobs run in this process, without the queue, whose share is the same for both.
"""

import argparse
import tempfile
import time
from pathlib import Path

from tests.support.clock import FakeClock
from tests.support.long_threads import SHAPES, mails_of
from tests.support.maildir import deliver
from tests.support.office import Office

SAMPLE = 36


def cost(office, mails, *, dismiss=False):
    """The CPU seconds for one sync of these mails. With `dismiss`, the owner then deals with their cards."""
    for folder, raw, date in mails:
        office.clock.now = max(office.clock.now, date)
        deliver(office.home / "Mail" / folder, raw, received=date)
    started = time.process_time()
    office.work()
    seconds = time.process_time() - started
    while dismiss and (cards := office.cards):
        for card in cards:
            office.approvals.ignore(card.id)
        office.work(sync=False)
    return seconds


def report(title, threaded, lone):
    print(f"{title}: {1000 * threaded:.1f} ms against {1000 * lone:.1f} ms, {threaded / lone:.2f} times", flush=True)


def measure(office, shape, count):
    thread = list(mails_of(shape, count + 2 * SAMPLE, office.clock()))
    lone = list(mails_of(shape, 200 + 2 * SAMPLE, office.clock(), threaded=False, name="lone"))
    before = cost(office, lone[:100])
    together = cost(office, thread[:count]) / count
    report(f"{shape}, {count:,} in one sync", together, (before + cost(office, lone[100:200])) / 200)
    for title, offset, dismiss in [("waiting", 0, False), ("dealt with", SAMPLE, True)]:
        cost(office, [], dismiss=dismiss)
        pairs = zip(thread[count + offset :][:SAMPLE], lone[200 + offset :], strict=False)
        costs = [[cost(office, [mail], dismiss=dismiss) for mail in pair] for pair in pairs]
        report(f"{shape}, one more, {title}", *(sum(side) / SAMPLE for side in zip(*costs, strict=True)))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shape", action="append", choices=SHAPES)
    parser.add_argument("--mails", type=int, default=1000)
    parser.add_argument("--database", help="the URL of an empty Postgres database, for one shape")
    arguments = parser.parse_args()
    for shape in arguments.shape or SHAPES:
        with tempfile.TemporaryDirectory() as home, Office(Path(home), arguments.database, FakeClock()) as office:
            office.start().receive()  # so that nothing is imported or compiled while it is measured
            measure(office, shape, arguments.mails)


if __name__ == "__main__":
    main()
