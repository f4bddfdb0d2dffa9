"""Finding dead workers and removing them from `workers`, which ends their leases. A mistake only repeats some work."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path

from filelock import FileLock, Timeout

from triage.db import workers
from triage.db.database import Database
from triage.worker.attempts import DATABASE_ERRORS


class Heartbeat:
    """A row for every worker to see, and a locked file that tells those in the same home of a death at once."""

    def __init__(self, db: Database, home: Path, worker_id: str, seconds: float) -> None:
        self._db, self._folder, self._id, self._seconds = db, home / "workers", worker_id, seconds
        self._times_seen: Counter[tuple[str, datetime]] = Counter()

    @contextmanager
    def registered(self) -> Iterator[None]:
        lock = FileLock(self._folder / self._id)
        with suppress(OSError):  # with a read-only home, the row alone has to do
            lock.acquire()
        try:
            self.beat()
            yield
        finally:
            lock.release()
            with suppress(*DATABASE_ERRORS, OSError):
                self._remove(self._id)

    def beat(self) -> None:
        """Silence is counted in this worker's own beats, so neither a clock step nor a database outage adds to it."""
        with self._db.write() as connection:
            workers.beat(connection, self._id)
            beats = workers.heartbeats(connection).items()
            self._times_seen = Counter({beat: self._times_seen[beat] + 1 for beat in beats})
            for (worker, _), times in self._times_seen.items():
                if worker != self._id and (times - 1) * self._seconds >= workers.SILENT_AFTER.total_seconds():
                    workers.remove(connection, worker)
        for file in set(self._folder.glob("*")) - {self._folder / self._id}:
            with suppress(Timeout, OSError), FileLock(file, blocking=False):
                self._remove(file.name)

    def _remove(self, worker_id: str) -> None:
        with self._db.write() as connection:
            workers.remove(connection, worker_id)
        (self._folder / worker_id).unlink(missing_ok=True)
