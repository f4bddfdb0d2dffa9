"""The CPU for a mail in a long thread and for a lone one, from sync to card: python -m tests.benchmarks.long_threads

Jobs run in this process, without the queue, whose share is the same for both.
"""

import argparse
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from tests.support.clock import FakeClock
from tests.support.long_threads import SHAPES, mails_of
from tests.support.maildir import deliver
from tests.support.office import Office
from triage.db import tables

SAMPLE = 36
LONE = 96  # before the thread, and as many after it. Like SAMPLE, a whole number of every shape's turns.
SCENARIOS = ("sync", "waiting", "dealt-with")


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


def deal_with_everything(office):
    """Not measured. Each parked mail would otherwise come back in turn, to be dismissed."""
    with office.db.write() as connection:
        connection.execute(tables.mails.update().values(parked=False))
    cost(office, [], dismiss=True)


def compared(title, threaded, lone):
    return f"{title}: {1000 * threaded:.1f} ms against {1000 * lone:.1f} ms, {threaded / lone:.2f} times"


def measure(office, shape, count, scenarios):
    thread = list(mails_of(shape, count + 2 * SAMPLE, office.clock()))
    lone = list(mails_of(shape, 2 * LONE + 2 * SAMPLE, office.clock(), threaded=False, name="lone"))
    before = cost(office, lone[:LONE])
    together = cost(office, thread[:count]) / count
    apart = (before + cost(office, lone[LONE : 2 * LONE])) / (2 * LONE)
    if "sync" in scenarios:
        yield compared(f"{shape}, {count:,} in one sync", together, apart)
    for scenario, offset, dismiss in [("waiting", 0, False), ("dealt-with", SAMPLE, True)]:
        if scenario in scenarios:
            if dismiss:
                deal_with_everything(office)
            pairs = zip(thread[count + offset :][:SAMPLE], lone[2 * LONE + offset :], strict=False)
            costs = [[cost(office, [mail], dismiss=dismiss) for mail in pair] for pair in pairs]
            yield compared(f"{shape}, one more, {scenario}", *(sum(side) / SAMPLE for side in zip(*costs, strict=True)))


def run(arguments, shape):
    with tempfile.TemporaryDirectory() as home, Office(Path(home), arguments.database, FakeClock()) as office:
        office.start().receive()  # so that nothing is imported or compiled while it is measured
        cost(office, mails_of(shape, 12, office.clock(), name="first"))
        return list(measure(office, shape, arguments.mails, arguments.scenario or SCENARIOS))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shape", action="append", choices=SHAPES)
    parser.add_argument("--scenario", action="append", choices=SCENARIOS)
    parser.add_argument("--mails", type=int, default=1000, help="in the thread")
    parser.add_argument("--processes", type=int, default=len(SHAPES), help="how many shapes are measured side by side")
    parser.add_argument("--database", help="the URL of an empty Postgres database, for one shape")
    arguments = parser.parse_args()
    with ProcessPoolExecutor(arguments.processes) as pool:
        for lines in pool.map(partial(run, arguments), arguments.shape or SHAPES):
            print(*lines, sep="\n", flush=True)


if __name__ == "__main__":
    main()
