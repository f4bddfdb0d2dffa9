"""How a model call fails. No message holds a secret, mail text or the server's own words, which can echo both."""

import re
from collections.abc import Iterator
from datetime import datetime
from enum import Enum

from triage.domain import TriageError


class ModelUnavailable(TriageError):
    """Nothing is wrong with this mail: try later. `needs_owner` says that waiting alone will not help."""

    def __init__(self, message: str, needs_owner: bool = False) -> None:
        super().__init__(message)
        self.needs_owner = needs_owner


class BudgetSpent(ModelUnavailable):
    def __init__(self, message: str, until: datetime) -> None:
        super().__init__(message, needs_owner=True)
        self.until = until


class ModelMisbehaved(TriageError):
    """The model gave no valid answer, or will never accept this request."""


class ToolsUnsupported(TriageError):
    """The server has no tool calls for this model. Its planner is "json" from now on."""


class Failure(Enum):
    """What a client's exception means. Each value completes a sentence that starts with the model's name."""

    UNREACHABLE = "cannot be reached at {url}; check that the server is up"
    TIMEOUT = "did not answer in time; if it is just slow, raise model.timeout_seconds"
    RATE_LIMIT = "is rate-limited"
    SERVER = "has a server error"
    KEY = "refused the API key; check the key and what it may use"
    CREDIT = "has run out of credit or quota; check the billing with the provider"
    UNKNOWN_MODEL = "is not known at {url}; check model.name and model.base_url (for Ollama, run `ollama pull`)"
    NO_TOOLS = 'does not support tools; set model.planner to "auto" or "json"'
    TOO_LONG = "cannot take a request this long"
    CUT_OFF = "was cut off in mid-answer; raise model.max_output_tokens"
    REJECTED = "rejected the request as invalid"
    UNREADABLE = "gave an answer that could not be read; check that model.base_url is the API's address"


TRANSIENT = {Failure.UNREACHABLE, Failure.TIMEOUT, Failure.RATE_LIMIT, Failure.SERVER}
NEEDS_OWNER = {Failure.KEY, Failure.CREDIT, Failure.UNKNOWN_MODEL}

# Servers report these under assorted statuses, so only their words tell them apart.
_WORDS = {
    Failure.NO_TOOLS: r"(not|n't) support (tool|function)|(tools?|tool use|(tool|function) calling) (is |are )?not "
    r"(supported|enabled)|support tool use|requires --(jinja|enable-auto-tool-choice)",
    Failure.CREDIT: r"insufficient_quota|credit balance",
    Failure.KEY: r"api key (not valid|expired)",
    Failure.TOO_LONG: r"context[ _](length|window|size)|prompt is too long|exceeds the maximum number of tokens",
}
_STATUSES = {
    401: Failure.KEY,
    402: Failure.CREDIT,
    403: Failure.KEY,
    404: Failure.UNKNOWN_MODEL,
    405: Failure.UNKNOWN_MODEL,
    408: Failure.TIMEOUT,
    409: Failure.SERVER,
    413: Failure.TOO_LONG,
    429: Failure.RATE_LIMIT,
}
# By name, because the clients use two HTTP libraries, and importing each one's errors would load them all.
_CLASSES = {
    "ConnectTimeout": Failure.UNREACHABLE,
    "TimeoutException": Failure.TIMEOUT,
    "TimeoutError": Failure.TIMEOUT,
    "TransportError": Failure.UNREACHABLE,
    "ConnectionError": Failure.UNREACHABLE,
    "APIConnectionError": Failure.UNREACHABLE,
    "ContextOverflowError": Failure.TOO_LONG,
    "LengthFinishReasonError": Failure.CUT_OFF,
    "ContentFilterFinishReasonError": Failure.REJECTED,
    "ModelRefusalError": Failure.REJECTED,
}


def diagnose(error: BaseException) -> Failure:
    for cause in _causes(error):
        status = getattr(cause, "status_code", None) or getattr(cause, "code", None)
        if isinstance(status, int) and status >= 400:
            said = (failure for failure, words in _WORDS.items() if re.search(words, str(cause), re.IGNORECASE))
            return next(said, _STATUSES.get(status, Failure.SERVER if status >= 500 else Failure.REJECTED))
    names = {kind.__name__ for cause in _causes(error) for kind in type(cause).__mro__}
    return next((failure for name, failure in _CLASSES.items() if name in names), Failure.UNREADABLE)


def retry_after(error: BaseException) -> float:
    """The seconds that the server asked for (RFC 9110, 10.2.3), or 0."""
    for cause in _causes(error):
        asked = getattr(getattr(cause, "response", None), "headers", {}).get("retry-after", "")
        if asked.isdecimal():
            return float(asked)
    return 0


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__cause__
