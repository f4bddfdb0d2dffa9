"""`triage run` on a clock that a test sets, by writing a time to the file `now` in the home."""

from datetime import datetime
from functools import partial

from triage.cli import run
from triage.settings import load_settings
from triage.worker import ticks


def set_time(home, moment):
    (home / "next").write_text(moment.isoformat())
    (home / "next").replace(home / "now")


def clock_of(home):
    return lambda: datetime.fromisoformat((home / "now").read_text())


if __name__ == "__main__":
    settings = load_settings()
    ticks.ROUTINE_SECONDS = 0.2
    run.open_services = partial(run.open_services, clock=clock_of(settings.home))
    with run.daemon_for(settings) as daemon:
        run.serve(daemon, 0, partial(print, flush=True))
