"""What it costs to queue and run a job that does nothing: python -m tests.benchmarks.queues

The jobs table, against a DBOS queue that does the same: one job a thread, a priority and a timeout.
"""

import argparse
import tempfile
import threading
import time
from contextlib import ExitStack
from pathlib import Path

from dbos import DBOS, SetEnqueueOptions, SetWorkflowTimeout

from tests.benchmarks.daemon_rig import write_config
from tests.support.postgres import Postgres
from triage.db import jobs
from triage.db.database import queue_engine
from triage.settings import load_settings
from triage.worker.queue import Queue
from triage.worker.services import open_services
from triage.worker.tasks import TASKS


def by_the_table(services, count, stack):
    done = threading.Semaphore(0)
    TASKS["nothing"] = lambda *_: done.release()
    queue = Queue(services, on_change=lambda: None)
    stack.enter_context(queue.running())
    yield
    for number in range(count):
        with services.db.write() as connection:
            jobs.add(connection, "account0", "nothing", services.clock(), subject=str(number), lane=str(number))
    queue.dispatch()
    for _ in range(count):
        done.acquire()


def by_a_dbos_queue(services, count, stack):
    done, engine = threading.Semaphore(0), queue_engine(services.db)
    url = engine.url.render_as_string(hide_password=False)
    DBOS(config={"name": "queues", "system_database_url": url, "system_database_engine": engine, "log_level": "ERROR"})

    @DBOS.workflow()
    def nothing():
        done.release()

    DBOS.launch()
    stack.callback(DBOS.destroy, destroy_registry=True)
    slots = services.settings.slots
    queue = DBOS.register_queue("jobs", worker_concurrency=slots, partition_concurrency=1, polling_interval_sec=0.05)
    yield
    for number in range(count):
        with SetEnqueueOptions(queue_partition_key=str(number), priority=1), SetWorkflowTimeout(900):
            queue.enqueue(nothing)
    for _ in range(count):
        done.acquire()


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--jobs", type=int, default=500)
    count = parser.parse_args().jobs
    for database in ("sqlite", "postgres"):
        for way in (by_the_table, by_a_dbos_queue):
            with ExitStack() as stack:
                home = Path(stack.enter_context(tempfile.TemporaryDirectory()))
                server = stack.enter_context(Postgres()) if database == "postgres" else None
                write_config(home, server.new_database() if server else f"sqlite:///{home}/triage.sqlite", 1, {})
                run = way(stack.enter_context(open_services(load_settings(home))), count, stack)
                next(run)
                cpu, start = time.process_time(), time.monotonic()
                next(run, None)
                cost, rate = 1000 * (time.process_time() - cpu) / count, count / (time.monotonic() - start)
                print(f"{database}, {way.__name__}: {cost:.1f} ms of CPU a job, {rate:.0f} jobs a second", flush=True)


if __name__ == "__main__":
    main()
