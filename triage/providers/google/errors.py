"""Google's refusals, sorted by what can be done about them."""

import json
from enum import Enum, auto

from triage.domain import TriageError
from triage.providers.base import login_command


class Fault(Enum):
    NEEDS_OWNER = auto()  # waiting will not help
    STALE_TOKEN = auto()
    RATE_LIMIT = auto()
    UNAVAILABLE = auto()  # the only kind after which the request may still have been carried out
    NOT_FOUND = auto()
    CONFLICT = auto()
    REFUSED = auto()


class GoogleError(TriageError):
    def __init__(self, message: str, fault: Fault, *, retry_after: float = 0) -> None:
        super().__init__(message)
        self.fault = fault
        self.retry_after = retry_after
        self.temporary = fault in (Fault.STALE_TOKEN, Fault.RATE_LIMIT, Fault.UNAVAILABLE)


def api_error(status: int, content: bytes, retry_after: str, account: str) -> GoogleError:
    reason, words = _details(content)
    said = f"{status} {words}".strip()
    if status == 429 or reason in ("rateLimitExceeded", "userRateLimitExceeded"):
        wait = int(retry_after) if retry_after.isdecimal() else 0
        return GoogleError(f"Google is limiting requests ({said})", Fault.RATE_LIMIT, retry_after=wait)
    if status >= 500 or status == 408:
        return GoogleError(f"Google is failing ({said})", Fault.UNAVAILABLE)
    if status == 401:
        return GoogleError(f"Google refused the token; if this lasts, run {login_command(account)}", Fault.STALE_TOKEN)
    if status == 403:
        fixes = {
            "insufficientPermissions": f"run {login_command(account)} and grant all that it asks for",
            "accessNotConfigured": "enable that API in your Google Cloud project",
            "dailyLimitExceeded": "raise the daily quota of your Google Cloud project",
            "domainPolicy": "ask your Workspace administrator to allow the app",
        }
        fix = fixes.get(reason, "check the account's permissions")
        return GoogleError(f"Google denied access ({said}); {fix}", Fault.NEEDS_OWNER)
    faults = {404: Fault.NOT_FOUND, 409: Fault.CONFLICT, 410: Fault.NOT_FOUND}
    return GoogleError(f"Google refused the request ({said})", faults.get(status, Fault.REFUSED))


def _details(content: bytes) -> tuple[str, str]:
    """The reason code and the message. A proxy's error page has neither."""
    try:
        error = json.loads(content)["error"]
        return (error.get("errors") or [{}])[0].get("reason", ""), " ".join(error["message"].split())[:300]
    except (ValueError, LookupError, TypeError, AttributeError):
        return "", ""
