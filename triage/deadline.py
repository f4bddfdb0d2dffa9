"""A time limit for a whole call, however many reads, writes and retries it makes.

    with deadline(30):
        client.fetch(...)

A library's timeout limits one read, so a server that sends a byte a second never reaches it. Inside the block, every
blocking socket operation waits no longer than the time left, and raises TimeoutError once none is left. The library
reports that as its usual timeout (`httpx.ReadTimeout`, `requests.ConnectionError`, `SMTPServerDisconnected`), and the
connection must not be used again. Nested deadlines take the earliest. Leaving the block raises nothing.

imaplib, smtplib, httpx, requests, Apprise and the model SDKs share no hook but the socket classes, so importing this
module wraps those. That also covers connections opened before the block, and needs no thread. Outside a block the
sockets behave as ever.

Computation, the database drivers and name look-ups (which the resolver limits) are not interrupted. Give `remaining()`
to any other wait: a sleep, a lock, a subprocess, `asyncio.timeout`. A new thread has the deadline only if it runs in
`contextvars.copy_context()`.
"""

import math
import socket
import ssl
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import wraps
from typing import Any

_expiry: ContextVar[float] = ContextVar("deadline", default=math.inf)


@contextmanager
def deadline(seconds: float) -> Iterator[None]:
    token = _expiry.set(min(_expiry.get(), time.monotonic() + seconds))
    try:
        yield
    finally:
        _expiry.reset(token)


def remaining(at_most: float = math.inf) -> float:
    """The seconds left, which are 0 once the deadline has passed, and `at_most` if there is none."""
    return max(0.0, min(at_most, _expiry.get() - time.monotonic()))


def _limited(operation: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(operation)
    def limited(sock: socket.socket, *args: Any, **kwargs: Any) -> Any:
        left, timeout = remaining(), sock.gettimeout()
        if left >= (math.inf if timeout is None else timeout):  # true of every non-blocking socket
            return operation(sock, *args, **kwargs)
        if not left:
            raise TimeoutError("timed out")
        sock.settimeout(left)
        try:
            return operation(sock, *args, **kwargs)
        finally:
            with suppress(OSError):  # closed meanwhile
                sock.settimeout(timeout)

    return limited


for _class, _names in (
    (socket.socket, ("connect", "recv", "recv_into", "send", "sendall")),
    (ssl.SSLSocket, ("do_handshake", "read", "send", "write")),  # its other methods call these
):
    for _name in _names:
        setattr(_class, _name, _limited(getattr(_class, _name)))
