"""What it costs to admit a request: `python -m tests.benchmarks.sign_in`."""

import statistics
import tempfile
import time
from contextlib import closing

from tests.support.postgres import Postgres
from triage.db import credentials
from triage.db.credentials import Kind
from triage.db.database import Database
from triage.domain import system_clock
from triage.settings import Settings
from triage.web.access import WebServices


def measure(url):
    with closing(Database(url)) as db:
        with db.write() as connection:
            secrets = [credentials.issue(connection, Kind.TOKEN, system_clock())[1] for _ in range(1000)]
        services, times = WebServices(Settings(), db, system_clock), []
        for secret in secrets:
            start = time.perf_counter()
            assert services.admit(Kind.TOKEN, secret)
            times.append(1000 * (time.perf_counter() - start))
    median, p95 = statistics.median(times), statistics.quantiles(times, n=20)[-1]
    print(f"{url.partition(':')[0]}: median {median:.2f} ms, p95 {p95:.2f} ms, among {len(secrets):,} tokens")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, Postgres() as postgres:
        measure(f"sqlite:///{folder}/triage.sqlite")
        measure(postgres.new_database())
