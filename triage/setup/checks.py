"""Trying an account's servers and the models. Nothing is sent, booked or changed."""

from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from enum import StrEnum
from functools import partial

from triage.db.database import Database
from triage.domain import TriageError
from triage.llm.models import Models
from triage.providers.connections import Connections
from triage.settings import Settings
from triage.settings.base import Backend
from triage.settings.model import TASKS, ModelChoice, Task


class Status(StrEnum):
    OK = "ok"
    WARNING = "warning"
    FAILED = "failed"


@dataclass(frozen=True)
class Finding:
    check: str
    status: Status
    detail: str  # what was found and, unless all is well, the fix
    account: str | None = None

    def __str__(self) -> str:
        status = self.status.upper() if self.status == Status.FAILED else self.status
        return f"{status:<8}{f'{self.account} ' if self.account else ''}{self.check}: {self.detail}"


def tried(check: str, action: Callable[[], str], account: str | None = None) -> Finding:
    try:
        return Finding(check, Status.OK, action(), account)
    except (TriageError, OSError) as error:
        return Finding(check, Status.FAILED, str(error), account)


def check_mail(account: Connections) -> Iterator[Finding]:
    def mailbox() -> str:
        with closing(account.mailbox()) as opened:
            return opened.check()

    yield tried("mailbox", mailbox, account.name)
    if account.settings.read_only:
        yield Finding("sender", Status.OK, "the account is read-only, so nothing is sent", account.name)
    elif account.send is None:
        fix = 'replies cannot be sent; add send = { kind = "smtp", host = "..." } to the account'
        yield Finding("sender", Status.WARNING, fix, account.name)
    else:
        yield tried("sender", lambda: account.sender().check(), account.name)
    yield from (Finding(check, Status.WARNING, fix, account.name) for check, fix in account.warnings("mail", "send"))


def check_calendars(account: Connections) -> Iterator[Finding]:
    def calendar(settings: Backend) -> str:
        return account.provider(settings).calendar(settings).check()

    yield from (tried("calendar", partial(calendar, each), account.name) for each in account.settings.calendar)
    yield from (Finding(check, Status.WARNING, fix, account.name) for check, fix in account.warnings("calendar"))


def check_models(settings: Settings, db: Database | None) -> Iterator[Finding]:
    """One tiny call, with no mail in it, to each distinct model."""
    distinct: dict[ModelChoice, Task] = {}
    for task in TASKS:
        if choice := settings.model.for_task(task):
            distinct.setdefault(choice, task)
    if not distinct:
        yield Finding("model", Status.OK, "none is named, so mail stays on this machine")
    for task in distinct.values():
        yield tried("model", partial(Models(settings.model, db, zone=settings.zone).check, task))
