"""Trying an account's servers and the models. Nothing is sent, booked or changed."""

from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from enum import StrEnum
from functools import cache, partial

from triage.db.database import Database
from triage.domain import TriageError
from triage.llm.models import Models
from triage.mail.connect import open_mailbox, open_sender
from triage.providers.google.access import GoogleAccess
from triage.scheduling.connect import open_calendar
from triage.settings import AccountSettings, Settings
from triage.settings.model import TASKS, ModelChoice, Task
from triage.settings.transports import Server

_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")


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


def check_mail(settings: Settings, name: str, db: Database | None) -> Iterator[Finding]:
    own, google = settings.accounts[name], _google(settings, name, db)

    def mailbox() -> str:
        with closing(open_mailbox(own, google)) as opened:
            return opened.check()

    yield tried("mailbox", mailbox, name)
    if own.read_only:
        yield Finding("sender", Status.OK, "the account is read-only, so nothing is sent", name)
    elif own.send is None and own.mail.kind != "gmail":
        fix = 'replies cannot be sent; add send = { kind = "smtp", host = "..." } to the account'
        yield Finding("sender", Status.WARNING, fix, name)
    else:
        yield tried("sender", lambda: open_sender(own, google).check(), name)
    yield from _unencrypted(name, own)


def check_calendars(settings: Settings, name: str, db: Database | None) -> Iterator[Finding]:
    own, google = settings.accounts[name], _google(settings, name, db)

    def check(account: AccountSettings) -> str:
        calendar = open_calendar(account, google)
        assert calendar
        return calendar.check()

    for each in own.calendar:
        yield tried("calendar", partial(check, own.model_copy(update={"calendar": (each,)})), name)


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


def _google(settings: Settings, name: str, db: Database | None) -> Callable[[], GoogleAccess]:
    @cache
    def access() -> GoogleAccess:
        if db is None:
            raise TriageError("the Google sign-in is kept in the database; fix that first")
        return GoogleAccess(db, settings.home, name, settings.accounts[name])

    return access


def _unencrypted(name: str, own: AccountSettings) -> Iterator[Finding]:
    for key, server in (("mail", own.mail), ("send", own.send)):
        if isinstance(server, Server) and server.security == "none" and server.host not in _THIS_MACHINE:
            detail = f'{server.host} is reached without encryption; set `{key}.security` to "tls" or "starttls"'
            yield Finding("encryption", Status.WARNING, detail, name)
