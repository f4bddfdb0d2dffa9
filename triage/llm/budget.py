"""The daily budget. A call's greatest cost is reserved before it and settled after, so workers cannot overshoot."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta, tzinfo

from sqlalchemy import Connection, StaticPool, create_engine

from triage.db import tables, usage
from triage.db.database import Database, lock
from triage.db.usage import Call, Totals
from triage.deadline import remaining
from triage.domain import Clock
from triage.llm.errors import BudgetSpent, ModelUnavailable
from triage.settings.model import ModelSettings

UNPRICED_DAILY_TOKENS = 2_000_000
_POLL_SECONDS = 0.1


def _exceeded_limit(settings: ModelSettings, spent: Totals, call: Call) -> str | None:
    """The limit that this call would pass, in words."""
    tokens = call.input_tokens + call.output_tokens
    if call.dollars and spent.dollars + call.dollars > settings.daily_dollars:
        return f"${settings.daily_dollars:g} (model.daily_dollars)"
    if settings.daily_tokens is not None:
        if spent.tokens + tokens > settings.daily_tokens:
            return f"{settings.daily_tokens:,} tokens (model.daily_tokens)"
    elif call.dollars is None and spent.unpriced_tokens + tokens > UNPRICED_DAILY_TOKENS:
        return f"{UNPRICED_DAILY_TOKENS:,} tokens for models of unknown price (model.daily_tokens)"
    return None


class _MemoryDatabase:
    """The usage table alone, in memory."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._engine = create_engine("sqlite://", poolclass=StaticPool, connect_args={"check_same_thread": False})
        tables.usage.create(self._engine)

    @contextmanager
    def write(self) -> Iterator[Connection]:
        with self._lock, self._engine.begin() as connection:
            yield connection

    read = write


class Budget:
    def __init__(self, settings: ModelSettings, db: Database | None, clock: Clock, zone: tzinfo) -> None:
        self._settings = settings
        self._db = db or _MemoryDatabase()
        self._clock = clock
        self._zone = zone

    def reserve(self, call: Call, timeout_seconds: float) -> int:
        """Hold the call's estimate. If only other calls' estimates are in the way, wait for them to settle."""
        give_up_at = time.monotonic() + remaining(timeout_seconds)
        day = usage.day_of(call.at, self._zone)
        while True:
            with self._db.write() as connection:
                lock(connection, "budget")
                if not _exceeded_limit(self._settings, usage.totals(connection, day), call):
                    return usage.add(connection, call)
                # An older reservation was left by a worker that died, and may well have been billed.
                abandoned = self._clock() - timedelta(seconds=2 * timeout_seconds)
                spent = usage.without_reservations_since(connection, day, abandoned)
            if limit := _exceeded_limit(self._settings, spent, call):
                message = f"today's model budget of {limit} does not cover another call; raise it, or wait for midnight"
                raise BudgetSpent(message, day.end)
            if time.monotonic() > give_up_at:
                raise ModelUnavailable("the rest of today's model budget is held by calls that are under way")
            time.sleep(_POLL_SECONDS)

    def settle(self, reservation: int, call: Call | None) -> None:
        """Replace the estimate with what was used, if anything was."""
        with self._db.write() as connection:
            if call:
                usage.replace(connection, reservation, call)
            else:
                usage.remove(connection, reservation)

    def spent(self) -> Totals:
        with self._db.read() as connection:
            return usage.totals(connection)
