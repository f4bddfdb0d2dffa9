"""HTTP for calendars: bounded in size and time, with errors that never hold an address, which may be a secret."""

import ssl
from collections.abc import Iterator
from contextlib import contextmanager

import httpx

from triage.deadline import deadline
from triage.scheduling.calendar import DEADLINE_SECONDS, CalendarError
from triage.settings.base import SettingsError

MAX_BYTES = 20_000_000
TOO_LARGE = f"it is larger than {MAX_BYTES // 1_000_000} MB"
TIMEOUT_SECONDS = 30  # of silence


@contextmanager
def calendar_call(name: str) -> Iterator[None]:
    """Set the deadline, and turn whatever goes wrong into a CalendarError that starts with the calendar's name."""
    try:
        with deadline(DEADLINE_SECONDS):
            yield
    except (CalendarError, SettingsError) as error:
        raise CalendarError(f"{name}: {error}", temporary=error.temporary) from None
    except (httpx.InvalidURL, httpx.UnsupportedProtocol, UnicodeError):
        raise CalendarError(f"{name}: its address is not a web address") from None
    except (httpx.TimeoutException, TimeoutError):
        raise CalendarError(f"{name}: the server did not answer in time", temporary=True) from None
    except httpx.HTTPError as error:
        if cause := _certificate_error(error):
            raise CalendarError(f"{name}: the server's certificate is not trusted ({cause.verify_message})") from None
        raise CalendarError(f"{name}: the server cannot be reached ({type(error).__name__})", temporary=True) from None
    except OSError as error:
        raise CalendarError(f"{name}: {error.strerror or type(error).__name__}") from None


def is_transient(status: int) -> bool:
    return status >= 500 or status in (httpx.codes.REQUEST_TIMEOUT, httpx.codes.TOO_MANY_REQUESTS)


def read_body(response: httpx.Response) -> bytes:
    body = bytearray()
    for chunk in response.iter_bytes():
        body += chunk
        if len(body) > MAX_BYTES:
            raise CalendarError(TOO_LARGE)
    return bytes(body)


def _certificate_error(error: BaseException | None) -> ssl.SSLCertVerificationError | None:
    if error is None or isinstance(error, ssl.SSLCertVerificationError):
        return error
    return _certificate_error(error.__cause__ or error.__context__)
