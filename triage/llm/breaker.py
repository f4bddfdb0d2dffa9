"""A circuit breaker: while a model is down, calls fail at once, and one now and then finds out if it is back."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from triage.domain import Clock
from triage.llm.errors import ModelUnavailable

FIRST_PAUSE_SECONDS = 5
LONGEST_PAUSE_SECONDS = 60


class Breaker:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._lock = threading.Lock()
        self._cause: ModelUnavailable | None = None
        self._pause = 0.0
        self._until = clock()
        self._probing = False

    @property
    def is_open(self) -> bool:
        return self._cause is not None

    @contextmanager
    def admit(self) -> Iterator[None]:
        """Let a call through, or raise the last one's error while the breaker is open."""
        with self._lock:
            if self._cause and (self._probing or self._clock() < self._until):
                raise ModelUnavailable(str(self._cause), self._cause.needs_owner)
            probe = self._probing = self.is_open
        try:
            yield
        finally:
            if probe:
                self._probing = False

    def open(self, cause: ModelUnavailable, at_least_seconds: float = 0) -> None:
        with self._lock:
            now = self._clock()
            # Calls that fail together are one failure.
            if self._cause is None or now >= self._until:
                self._pause = min(max(self._pause * 2, FIRST_PAUSE_SECONDS, at_least_seconds), LONGEST_PAUSE_SECONDS)
                self._until = now + timedelta(seconds=self._pause)
            self._cause = cause

    def close(self) -> None:
        with self._lock:
            self._cause, self._pause = None, 0
