"""One account on its way into the config. The file is written last, so giving up leaves it as it was."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import Field, dataclass, fields
from itertools import chain, count
from pathlib import Path
from typing import Any, get_args

from triage.domain import TriageError
from triage.providers import PROVIDERS
from triage.providers.base import ROLES, Answers, Flag, Provider, Role, Table, given
from triage.providers.connections import Connections, lazy_database
from triage.providers.presets import preset_named
from triage.providers.servers import use_preset
from triage.settings import Settings, SettingsError, load_settings, parse_settings
from triage.settings.account import checked_address, checked_name, checked_zone
from triage.settings.base import InvalidToml
from triage.settings.loading import FILE_NAME
from triage.settings.machine import system_zone
from triage.settings.model import TASKS
from triage.setup import config_file
from triage.setup.checks import Finding, Status, check_calendars, check_mail, check_models, tried
from triage.upkeep import config


def provider_flags() -> dict[str, tuple[str, Field[Any]]]:
    """The providers' flags, each with its provider and the field of its Questions."""
    return {
        f"{name}_{each.name}": (name, each)
        for name, provider in PROVIDERS.items()
        for each in (fields(provider.questions) if provider.questions else ())
        if any(isinstance(part, Flag) for part in get_args(each.type))
    }


@dataclass(kw_only=True)
class NewAccount(Answers):
    home: Path
    flags: dict[str, Any]  # values, by the keys of `provider_flags`
    name: str
    aliases: list[str]
    timezone: str
    read_only: bool
    model: str | None
    base_url: str | None
    model_secret: Table

    def __post_init__(self) -> None:
        self.path = self.home / FILE_NAME
        self.signed_in = self.mail_works = False
        self.before = load_settings(self.home, required=False)
        self.has_model = any(map(self.before.model.for_task, TASKS))
        if self.model and self.has_model:
            raise TriageError(f"{self.path} already names a model; change it there, and leave out --model")
        if self.preset_name:
            preset_named(self.preset_name)
        flags = [(*provider_flags()[key], value) for key, value in self.flags.items()]
        self.chosen = {role: [] for role in ROLES}
        for name, provider in PROVIDERS.items():
            if provider.questions:
                own = {field.name: value for owner, field, value in flags if owner == name}
                self.questions[name] = questions = provider.questions(self, **own)
                for role in filter(questions.flagged, provider.roles):
                    self.chosen[role].insert(0, name)

    @property
    def mail_provider(self) -> type[Provider]:
        return PROVIDERS[self.chosen["mail"][0]]

    def sign_ins(self, *roles: Role) -> list[str]:
        """The providers chosen for these roles that need `triage login`."""
        return sorted({name for role in roles for name in self.chosen[role] if PROVIDERS[name].signs_in_to})

    def set_address(self, address: str) -> None:
        address = _checked(checked_address, address.strip())
        for name, account in self.before.accounts.items():
            if address == account.address:
                raise TriageError(f"{address} is already the account {name}; change it in {self.path}")
        self.address = address

    def suggested_name(self) -> str:
        """Unless one was given, the first word of the address's domain."""
        word = re.sub(r"[^\w-]", "", self.address.rpartition("@")[2].partition(".")[0].lower())[:60] or "mail"
        names = chain([word], (f"{word}-{number}" for number in count(2)))
        return self.account or next(name for name in names if name not in self.before.accounts)

    def set_account(self, name: str) -> None:
        if _checked(checked_name, name, "accounts: ") in self.before.accounts:
            raise TriageError(f"there is already an account named {name}; choose another name")
        self.account = name

    def set_zone(self, zone: str) -> None:
        self.timezone = _checked(checked_zone, zone or system_zone())

    def complete_from_flags(self, address: str, piped_password: str | None) -> None:
        self.set_address(address)
        self.set_zone(self.timezone)
        self.set_account(self.suggested_name())
        if piped_password is not None:
            if not (password := piped_password.rstrip("\r\n")):
                raise TriageError("--password-stdin read an empty line; pipe the password in")
            self.secret = {"password_file": self.keep_secret(f"{self.account}-mail", password)}
        if len(self.chosen["mail"]) > 1:
            *flags, last = sorted(f"--{each.kind('mail')}" for each in PROVIDERS.values() if "mail" in each.roles)
            raise TriageError(f"mail is read from one place; keep one of {', '.join(flags)} and {last}")
        if not self.chosen["mail"]:
            use_preset(self)

    def check_unattended(self) -> None:
        """Try all that needs no sign-in."""
        self.settings()
        for name in self.sign_ins(*ROLES):
            self.questions[name].check()
        mail = () if self.sign_ins("mail", "send") else self.check_mail()
        calendars = () if self.sign_ins("calendar") else self.check_calendars()
        for finding in chain(mail, calendars, self.check_model()):
            if finding.status == Status.FAILED:
                advice = "Nothing was written; --no-check writes it untried"
                raise TriageError(f"{finding.check}: {finding.detail}. {advice}")
            self.terminal.say(str(finding))

    def check_mail(self) -> Iterator[Finding]:
        with self._connections() as connections:
            for finding in check_mail(connections):
                if finding.check == "mailbox":
                    self.mail_works = finding.status == Status.OK
                yield finding

    def check_calendars(self) -> Iterator[Finding]:
        with self._connections() as connections:
            yield from check_calendars(connections)

    def check_model(self) -> Iterator[Finding]:
        if self.model:
            yield from check_models(self.settings(), None)

    def sign_in(self, *, browser: bool) -> Finding:
        def attempt() -> str:
            with self._connections() as connections:
                connections.sign_in(browser=browser, say=self.terminal.say, ask=self.terminal.ask)
            return "stored, encrypted, in the database"

        finding = tried("sign-in", attempt, self.account)
        self.signed_in = finding.status == Status.OK
        return finding

    def settings(self) -> Settings:
        """As they will be. Raises if the answers make no valid config."""
        try:
            return parse_settings(self._text().removeprefix("\ufeff"), self.home)
        except InvalidToml:
            raise SettingsError(
                f"{self.path} is laid out so that nothing can be added at its end; "
                "give each account a heading like [accounts.NAME], and remove a [model] that names no model"
            ) from None
        except SettingsError as error:
            raise SettingsError(str(error).removeprefix(f"{self.path}: ")) from None

    def write(self) -> Settings:
        settings = self.settings()
        config.write(self.home, self._text())
        return settings

    def _text(self) -> str:
        if not self.model and (self.base_url or self.model_secret):
            raise TriageError("a model's address or key needs the model too; add --model PROVIDER:MODEL")
        account = given(
            address=self.address,
            aliases=self.aliases,
            name=self.name,
            timezone=self.timezone,
            **{role: self._tables(role) for role in ROLES},
            **{name: self.questions[name].section() for name in chain(*self.chosen.values())},
            read_only=self.read_only,
        )
        model = given(name=self.model, base_url=self.base_url, **self.model_secret)
        text = config_file.current(self.home)
        return config_file.extended(text, self.account, account, model, can_mirror=self.mail_provider.can_mirror)

    def _tables(self, role: Role) -> Table | list[Table]:
        tables = [{"kind": PROVIDERS[name].kind(role)} | self.questions[name].table(role) for name in self.chosen[role]]
        return tables[0] if len(tables) == 1 else tables

    @contextmanager
    def _connections(self) -> Iterator[Connections]:
        with lazy_database(settings := self.settings()) as database:
            yield Connections(settings, self.account, database)


def _checked(check: Callable[[str], str], text: str, prefix: str = "") -> str:
    try:
        return check(text)
    except ValueError as error:
        raise TriageError(f"{prefix}{error}") from None
