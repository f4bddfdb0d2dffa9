"""The CPU of a new mail here and at another revision: `python -m tests.benchmarks.mail_cpu [REVISION] [options]`.

Each has a home of its own, which its own code makes, and they take turns on the same invented mail. A round is a
`triage run --once` with the mails, less one with a few mails, which pays for the start and for what is loaded late.
"""

import argparse
import os
import resource
import statistics
import subprocess
import sys
import tempfile
from contextlib import ExitStack, closing
from pathlib import Path

from sqlalchemy import func, select

from tests.benchmarks.daemon_rig import invented_mail, write_config
from tests.support.maildir import deliver
from tests.support.postgres import Postgres
from triage.db import tables
from triage.db.database import Database

ROOT = Path(__file__).parents[2]
FEW = 40


class Side:
    def __init__(self, source, home, url, accounts, slots):
        self.source, self.home, self.url = source, home, url
        home.mkdir()
        self.accounts = write_config(home, url, accounts, {"slots": slots} if slots else {})
        self.delivered = 0
        self.costs = []

    def cpu_seconds(self, count):
        for number in range(self.delivered, self.delivered + count):
            deliver(self.home / self.accounts[number % len(self.accounts)], invented_mail(number))
        self.delivered += count
        environment = os.environ | {"TRIAGE_HOME": str(self.home), "PYTHONPATH": str(self.source)}
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        subprocess.run([sys.executable, "-m", "triage", "run", "--once"], cwd=self.source, env=environment, check=True)
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before

    def labels(self):
        with closing(Database(self.url)) as db, db.read() as connection:
            label = tables.mails.c.label
            return dict(connection.execute(select(label, func.count()).group_by(label)).all())


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("revision", nargs="?", default="b382c60")
    parser.add_argument("--mails", type=int, default=1000)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--accounts", type=int, default=1)
    parser.add_argument("--slots", type=int)
    parser.add_argument("--database", choices=["sqlite", "postgres"], default="sqlite")
    options = parser.parse_args()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="triage-benchmark-")))
        postgres = stack.enter_context(Postgres()) if options.database == "postgres" else None
        archive = subprocess.check_output(["git", "archive", "--prefix=source/", options.revision], cwd=ROOT)
        subprocess.run(["tar", "x"], input=archive, cwd=folder, check=True)
        sides = {}
        for name, source in ((options.revision, folder / "source"), ("this checkout", ROOT)):
            home = folder / f"home{len(sides)}"
            url = postgres.new_database() if postgres else f"sqlite:///{home}/triage.sqlite"
            sides[name] = Side(source, home, url, options.accounts, options.slots)
            sides[name].cpu_seconds(FEW)  # migrations, bytecode and the day's upkeep
        for _ in range(options.rounds):
            for side in sides.values():
                extra = side.cpu_seconds(FEW + options.mails) - side.cpu_seconds(FEW)
                side.costs.append(1000 * extra / options.mails)
        for name, side in sides.items():
            labels = side.labels()
            assert sum(count for label, count in labels.items() if label) == side.delivered
            print(f"{name}: {', '.join(f'{cost:.1f}' for cost in side.costs)} ms of CPU a mail; {labels}")
        then, now = (statistics.median(side.costs) for side in sides.values())
        print(f"a new mail costs {now / then:.0%} of what it does at {options.revision}")


if __name__ == "__main__":
    main()
