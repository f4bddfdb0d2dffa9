"""One account on its way into the config. The file is written last, so giving up leaves it as it was."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from triage.db.database import Database
from triage.domain import TriageError
from triage.providers.google.access import GoogleAccess
from triage.providers.google.login import sign_in
from triage.settings import Settings, SettingsError, load_settings, parse_settings
from triage.settings.account import checked_address, checked_zone
from triage.settings.base import InvalidToml
from triage.settings.loading import FILE_NAME
from triage.settings.machine import system_zone
from triage.settings.model import TASKS
from triage.setup import config_file
from triage.setup.answers import Answers, account_table, free_name, model_table
from triage.setup.checks import Finding, Status, check_calendars, check_mail, check_models, tried
from triage.upkeep import config


class Enrolment:
    def __init__(self, home: Path, answers: Answers) -> None:
        self.home = home
        self.path = home / FILE_NAME
        self.answers = answers
        self.signed_in = self.mail_works = False
        self.before = load_settings(home, required=False)
        self.has_model = any(map(self.before.model.for_task, TASKS))
        if answers.model and self.has_model:
            raise TriageError(f"{self.path} already names a model; change it there, and leave out --model")

    def set_address(self, address: str) -> None:
        with _as_users_mistake():
            address = checked_address(address.strip())
        for name, account in self.before.accounts.items():
            if address == account.address:
                raise TriageError(f"{address} is already the account {name}; change it in {self.path}")
        self.answers.address = address

    def set_account(self, name: str) -> None:
        name = name or free_name(self.answers.address, self.before.accounts)
        self._parsed(config_file.extended("", name, {"address": self.answers.address, "mail": {"kind": "gmail"}}, {}))
        if name in self.before.accounts:
            raise TriageError(f"there is already an account named {name}; choose another name")
        self.answers.account = name

    def set_zone(self, zone: str) -> None:
        with _as_users_mistake():
            self.answers.timezone = checked_zone(zone or system_zone())

    def settings(self) -> Settings:
        """As they will be. Raises if the answers make no valid config."""
        return self._parsed(self._text())

    def check_mail(self) -> Iterator[Finding]:
        with self._google_database() as db:
            for finding in check_mail(self.settings(), self.answers.account, db):
                if finding.check == "mailbox":
                    self.mail_works = finding.status == Status.OK
                yield finding

    def check_calendars(self) -> Iterator[Finding]:
        with self._google_database() as db:
            yield from check_calendars(self.settings(), self.answers.account, db)

    def check_model(self) -> Iterator[Finding]:
        if self.answers.model:
            yield from check_models(self.settings(), None)

    def sign_in(self, *, browser: bool, say: Callable[[str], None], ask: Callable[[str], str]) -> Finding:
        name, settings = self.answers.account, self.settings()

        def attempt() -> str:
            with (
                closing(Database(settings.database_url)) as db,
                closing(GoogleAccess(db, self.home, name, settings.accounts[name])) as access,
            ):
                sign_in(access, browser=browser, say=say, ask=ask)
            return "stored, encrypted, in the database"

        finding = tried("sign-in", attempt, name)
        self.signed_in = finding.status == Status.OK
        return finding

    def write(self) -> Settings:
        text = self._text()
        settings = self._parsed(text)
        config.write(self.home, text)
        return settings

    def _text(self) -> str:
        answers = self.answers
        text = config_file.current(self.home)
        return config_file.extended(text, answers.account, account_table(answers), model_table(answers))

    def _parsed(self, text: str) -> Settings:
        try:
            return parse_settings(text.removeprefix("\ufeff"), self.home)
        except InvalidToml:
            raise SettingsError(
                f"{self.path} is laid out so that nothing can be added at its end; "
                "give each account a heading like [accounts.NAME], and remove a [model] that names no model"
            ) from None
        except SettingsError as error:
            raise SettingsError(str(error).removeprefix(f"{self.path}: ")) from None

    @contextmanager
    def _google_database(self) -> Iterator[Database | None]:
        """Only a Google sign-in needs the database this early."""
        if not self.answers.uses_google:
            yield None
            return
        with closing(Database(self.before.database_url)) as db:
            yield db


@contextmanager
def _as_users_mistake() -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise TriageError(str(error)) from None
