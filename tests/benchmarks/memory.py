"""Recall, `triage memory list` and reading Sent, with 50 and 5,000 invented preferences.

Run as `python -m tests.benchmarks.memory [--postgres]`. It fetches the encoder if that is not there.
"""

import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import closing, nullcontext
from datetime import timedelta
from pathlib import Path

from memory import KINDS, SentMail, Situation
from memory.recall import PROMPT_LIMIT
from tests.support.clock import MONDAY
from tests.support.postgres import Postgres
from triage.context.recall import open_store
from triage.encoder import Encoder
from triage.settings import load_settings

WORDS = ("budget", "travel", "invoice", "lunch", "hiring", "audit", "launch", "the", "for", "review", "contract")
CONFIG = '[accounts.work]\naddress = "sam@example.org"\nmail = { kind = "maildir", path = "mail" }\n'
chance = random.Random(1)


def prose(count):
    return " ".join(chance.choices(WORDS, k=count))


def timed(action, times):
    """Milliseconds, as median and worst."""
    taken = []
    for _ in range(times):
        start = time.perf_counter()
        action()
        taken.append((time.perf_counter() - start) * 1000)
    return f"median {statistics.median(taken):.2f} ms, worst {max(taken):.2f} ms"


def preferences(count):
    """A fifth are sender rules. The rest hold for everyone, so recall must rank them all."""
    for number in range(count):
        if number % 5 == 0:
            yield f'[[preference]]\nkind = "triage"\ntext = "Ignore mail from s{number}@example.com"\n'
        else:
            yield f'[[preference]]\nkind = "{KINDS[number % 4]}"\ntext = "Note {number}: {prose(8)}"\n'


def measure(count, home, url):
    (home / "triage.toml").write_text(f'database = "{url}"\n{CONFIG}')
    with closing(open_store(load_settings(home))) as store:
        print(f"{count} preferences")
        memory = store.account("work")
        memory.import_("".join(preferences(count)), merge=True)
        print("  tidy-up, computing every vector:", timed(memory.tidy, 1))
        sizes = []

        def for_prompt():
            sizes.append(len(memory.recall(KINDS, Situation("s5@example.com", text=prose(200))).text))

        for_prompt()
        print("  recall of all kinds for a new mail:", timed(for_prompt, 50))
        print(f"  longest text: {max(sizes)} characters of {PROMPT_LIMIT}")
        typed = Situation("s5@example.com", for_prompt=False)
        print("  recall of typed values:", timed(lambda: memory.recall(["triage"], typed), 500))
        memory.add("triage", "Ignore mail from s6@example.com")
        print("  the same, first after a new rule:", timed(lambda: memory.recall(["triage"], typed), 1))

        text = f"Hi Ann,\n\n{prose(80)}.\n\nBest,\nSam"
        mails = [
            SentMail(str(n), MONDAY + timedelta(hours=n), (f"c{n % 300}@example.org",), ("Ann",), "Sam", text, True)
            for n in range(2000)
        ]
        start = time.perf_counter()
        for first in range(0, len(mails), 100):
            memory.observe_sent(mails[first : first + 100])
        print(f"  Sent, in batches of 100: {len(mails) / (time.perf_counter() - start):.0f} mails a second")

    # With bytecode cached, as it is in an installed copy.
    cached = {"TRIAGE_HOME": str(home), "PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(home / "bytecode")}

    def listing(*flags):
        command = [sys.executable, "-m", "triage", "memory", "list", *flags]
        subprocess.run(command, env=os.environ | cached, stdout=subprocess.DEVNULL, check=True)

    listing()
    print("  triage memory list:", timed(listing, 5))
    print("  triage memory list --json:", timed(lambda: listing("--json"), 5))


if __name__ == "__main__":
    Encoder().fetch(progress=True)
    with Postgres() if "--postgres" in sys.argv else nullcontext() as server:
        for size in (50, 5000):
            with tempfile.TemporaryDirectory() as folder:
                measure(size, Path(folder), server.new_database() if server else f"sqlite:///{folder}/triage.sqlite")
