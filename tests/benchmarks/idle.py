"""`triage run` with nothing to do: `python -m tests.benchmarks.idle [SECONDS] [postgres] [--encoder]`."""

import argparse
import time

from tests.benchmarks.daemon_rig import encoder_settings, open_rig
from triage.db import tables

if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("seconds", type=int, nargs="?", default=60)
    parser.add_argument("database", choices=["sqlite", "postgres"], nargs="?", default="sqlite")
    parser.add_argument("--encoder", action="store_true")
    options = parser.parse_args()
    seconds = options.seconds
    with open_rig(options.database, web={"port": 0}, **encoder_settings(options.encoder)) as rig:
        rig.deliver(100)  # so that it has loaded all that it uses
        rig.start("run")
        rig.wait_until_done()
        rig.wait_until(lambda: not rig.count(tables.jobs))
        before = rig.cpu_seconds
        time.sleep(seconds)
        print(f"{100 * (rig.cpu_seconds - before) / seconds:.2f}% of a core over {seconds} s, {rig.megabytes:.0f} MB")
