"""HTTP for calendars: bounded in size and time, with errors that never hold an address, which may be a secret."""

import ssl
import time
from collections.abc import Iterator
from contextlib import contextmanager

import httpx

from triage.scheduling.calendar import CalendarError
from triage.settings.base import SettingsError

MOST_BYTES = 20_000_000
TOO_LARGE = f"it is larger than {MOST_BYTES // 1_000_000} MB"
TIMEOUT_SECONDS = 30
LONGEST_SECONDS = 120


@contextmanager
def blaming(source: str) -> Iterator[None]:
    """Turn whatever goes wrong into a CalendarError that starts with the calendar's name."""
    try:
        yield
    except (CalendarError, SettingsError) as error:
        raise CalendarError(f"{source}: {error}") from None
    except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
        raise CalendarError(f"{source}: {_cause(error)}") from None
    except OSError as error:
        raise CalendarError(f"{source}: {error.strerror or type(error).__name__}") from None


def read_body(response: httpx.Response) -> bytes:
    deadline, body = time.monotonic() + LONGEST_SECONDS, bytearray()
    for chunk in response.iter_bytes():
        body += chunk
        if len(body) > MOST_BYTES:
            raise CalendarError(TOO_LARGE)
        if time.monotonic() > deadline:
            raise CalendarError(f"the answer took more than {LONGEST_SECONDS} seconds")
    return bytes(body)


def _cause(error: BaseException) -> str:
    if isinstance(error, httpx.TimeoutException):
        return "the server did not answer in time"
    if isinstance(error, httpx.InvalidURL | httpx.UnsupportedProtocol | UnicodeError):
        return "its address is not a web address"
    link: BaseException | None = error
    while link:
        if isinstance(link, ssl.SSLCertVerificationError):
            return f"the server's certificate is not trusted ({link.verify_message})"
        link = link.__cause__ or link.__context__
    return f"the server cannot be reached ({type(error).__name__})"
