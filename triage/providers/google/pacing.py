"""Staying within Gmail's quota, and waiting when Google says so."""

import random
import threading
from collections.abc import Callable
from urllib.parse import parse_qs, urlsplit

from triage.deadline import remaining
from triage.providers.google.errors import Fault, GoogleError

_LONGEST_WAIT = 60
_RETRIES = {Fault.RATE_LIMIT: 5, Fault.UNAVAILABLE: 2, Fault.STALE_TOKEN: 1}
_UNITS = {
    "getProfile": 1,
    "labels.list": 1,
    "settings.sendAs.list": 1,
    "history.list": 2,
    "labels.create": 5,
    "drafts.list": 5,
    "messages.list": 5,
    "messages.modify": 5,
    "drafts.create": 10,
    "drafts.delete": 10,
    "drafts.get": 20,
    "messages.get": 20,
    "messages.insert": 25,
    "drafts.send": 100,
}
_UNITS_FOR_A_BODY = 60


def units(method: str, uri: str) -> int:
    """What a request costs of Gmail's quota. Calendar has its own, which a few requests a meeting cannot reach."""
    if not method.startswith("gmail."):
        return 0
    if parse_qs(urlsplit(uri).query).get("format") == ["raw"]:
        return _UNITS_FOR_A_BODY
    return _UNITS[method.removeprefix("gmail.users.")]


def backoff(error: GoogleError, retries: int) -> float | None:
    """Seconds to wait before the next try, or None to give up."""
    if retries >= _RETRIES.get(error.fault, 0) or error.retry_after > _LONGEST_WAIT:
        return None
    return 0 if error.fault is Fault.STALE_TOKEN else max(error.retry_after, 2.0**retries + random.random())


class Pacer:
    """A token bucket. Its size and a minute's refill add up to the quota, so that no minute can exceed it."""

    def __init__(self, units_per_minute: int, monotonic: Callable[[], float], sleep: Callable[[float], None]) -> None:
        self._size = units_per_minute / 5
        self._per_second = (units_per_minute - self._size) / 60
        self._monotonic = monotonic
        self._sleep = sleep
        self._lock = threading.Lock()
        self._level = self._size
        self._measured = monotonic()

    def spend(self, cost: int, *, background: bool) -> None:
        """Wait for the units. Background work leaves half the bucket, so new mail and sends always go first."""
        while background and remaining() and (wait := self._take_if_spare(cost)):
            self._sleep(wait)
        # Going into debt books a turn, so that a stream of cheap requests cannot starve a send.
        if not background and (wait := self._take(cost)):
            self._sleep(wait)

    def _take(self, cost: int) -> float:
        with self._lock:
            self._refill()
            self._level -= cost
            return max(0, -self._level / self._per_second)

    def _take_if_spare(self, cost: int) -> float:
        with self._lock:
            self._refill()
            if (lacking := cost + self._size / 2 - self._level) > 0:
                return max(lacking / self._per_second, 0.001)
            self._level -= cost
            return 0

    def _refill(self) -> None:
        now = self._monotonic()
        self._level = min(self._size, self._level + (now - self._measured) * self._per_second)
        self._measured = now
