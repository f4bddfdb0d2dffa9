"""From an account's settings to its mailbox, sender and calendars, whatever their kinds."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from functools import cache
from typing import NoReturn

from triage.db.database import Database
from triage.domain import Address, Clock, Meeting, Span, TriageError, Unclear, system_clock
from triage.mail.mailbox import Mailbox
from triage.mail.sender import NotSent, Outgoing, Sender
from triage.providers import PROVIDERS
from triage.providers.base import Provider, Role
from triage.scheduling.calendar import Calendar
from triage.scheduling.slots import in_order
from triage.settings import Settings
from triage.settings.base import Backend


class Connections:
    """`database` is called only by a provider that keeps its sign-in there."""

    def __init__(
        self, settings: Settings, name: str, database: Callable[[], Database], clock: Clock = system_clock
    ) -> None:
        self.name, self.home, self.database, self.clock = name, settings.home, database, clock
        self.settings = own = settings.accounts[name]
        providers = [each(self) for each in PROVIDERS.values()]
        self._providers = {kind: provider for provider in providers for kind in provider.roles.values()}
        # A provider that both reads and sends needs no `send`.
        self.send = own.send or (own.mail if self.provider(own.mail).roles.get("send") is type(own.mail) else None)

    def provider(self, backend: Backend) -> Provider:
        return self._providers[type(backend)]

    def mailbox(self) -> Mailbox:
        return self.provider(self.settings.mail).mailbox(self.settings.mail)

    def sender(self) -> Sender:
        return self.provider(self.send).sender(self.send) if self.send else _NoSender(self.settings.address)

    def calendar(self) -> Calendar | None:
        calendars = [self.provider(each).calendar(each) for each in self.settings.calendar]
        return Calendars(calendars) if calendars else None

    @property
    def files_own_sent(self) -> bool:
        return self.send is not None and self.provider(self.send).files_own_sent(self.send)

    def sign_in(self, *, browser: bool, say: Callable[[str], None], ask: Callable[[str], str]) -> None:
        used = dict.fromkeys(self.provider(backend) for _, backend in self._backends())
        if not (providers := [each for each in used if each.signs_in_to]):
            services = " nor ".join(service for each in PROVIDERS.values() for service in each.signs_in_to)
            raise TriageError(f"the account {self.name} uses neither {services}, so it needs no sign-in")
        for provider in providers:
            provider.sign_in(browser=browser, say=say, ask=ask)

    def warnings(self, *roles: Role) -> Iterator[tuple[str, str]]:
        for role, backend in self._backends():
            if role in roles:
                yield from self.provider(backend).warnings(role, backend)

    def _backends(self) -> Iterator[tuple[Role, Backend]]:
        yield "mail", self.settings.mail
        if self.send:
            yield "send", self.send
        for calendar in self.settings.calendar:
            yield "calendar", calendar


@contextmanager
def connections_of(settings: Settings, name: str) -> Iterator[Connections]:
    """For a command that has no database open. One is opened only if a provider needs it."""
    with ExitStack() as stack:
        yield Connections(settings, name, cache(lambda: stack.enter_context(closing(Database(settings.database_url)))))


class Calendars:
    """Busy when any of them is, and unknown when any of them fails. The first takes bookings."""

    def __init__(self, calendars: Sequence[Calendar]) -> None:
        self._calendars = calendars

    def busy(self, within: Span) -> list[Span]:
        return in_order([span for calendar in self._calendars for span in calendar.busy(within)])

    def has(self, uid: str) -> bool:
        return self._calendars[0].has(uid)

    def book(self, uid: str, meeting: Meeting) -> Sequence[Address]:
        return self._calendars[0].book(uid, meeting)

    def check(self) -> str:
        return "; ".join(calendar.check() for calendar in self._calendars)


class _NoSender:
    def __init__(self, address: str) -> None:
        self._address = address

    def check(self) -> NoReturn:
        raise NotSent(f'{self._address} has no way to send; add `send = {{ kind = "smtp", ... }}` to its account')

    def prepare(self, mail: Outgoing) -> NoReturn:
        self.check()

    def send(self, mail: Outgoing, ticket: str | None) -> NoReturn:
        self.check()

    def verify(self, mail: Outgoing, ticket: str | None) -> NoReturn:
        raise Unclear(f"the account of {self._address} no longer says which server was given the mail")
