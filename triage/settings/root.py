"""The top level of triage.toml."""

import re
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from pydantic import Field, PrivateAttr, ValidationInfo, field_validator
from pydantic.fields import FieldInfo

from triage.settings.account import AccountSettings, checked_name
from triage.settings.ambient import DigestSettings, FollowUpSettings, ToolServer
from triage.settings.base import Section, SettingsError
from triage.settings.classify import ClassifySettings
from triage.settings.model import ModelSettings
from triage.settings.notify import NotifySettings
from triage.settings.retention import RetentionSettings
from triage.settings.tracing import TracingSettings
from triage.settings.web import WebSettings


class MemorySettings(Section):
    embedding_model: str = Field(
        "Xenova/all-MiniLM-L6-v2", description='The fastembed model that ranks preferences, or "none".'
    )


class Settings(Section):
    database: str | None = Field(None, description="A `postgresql://` URL. The default is SQLite in the home.")
    undo_seconds: float = Field(10, ge=0, le=3600, description="How long a verdict can be taken back.")
    poll_seconds: float = Field(30, ge=0.1, le=86400, description="Time between checks for new mail.")
    catch_up_days: int = Field(3, ge=0, le=36500, description="How far back a new account's inbox is triaged.")
    history_days: int = Field(365, ge=0, le=36500, description="How much older mail is imported to learn from.")
    slots: int = Field(8, ge=1, le=256, description="Jobs that one worker runs at a time.")
    model: ModelSettings = Field(ModelSettings(), description="Without it, no mail leaves the machine.")
    classify: ClassifySettings = ClassifySettings()
    memory: MemorySettings = MemorySettings()
    tracing: TracingSettings = TracingSettings()
    retention: RetentionSettings = Field(RetentionSettings(), description="How long things are kept.")
    follow_ups: FollowUpSettings = Field(FollowUpSettings(), description="Nudges for mail that got no answer.")
    digest: DigestSettings = Field(DigestSettings(), description="The daily digest.")
    tools: dict[str, ToolServer] = Field(default_factory=dict, description="MCP servers that the agent may use.")
    web: WebSettings = Field(WebSettings(), description="The web inbox and the API.")
    accounts: dict[str, AccountSettings] = Field(default_factory=dict)
    notify: NotifySettings = Field(NotifySettings(), description="Notifications of new cards and of trouble.")

    _home: Path = PrivateAttr(Path())

    def model_post_init(self, context: dict[str, Path] | None) -> None:
        self._home = (context or {}).get("home", Path())

    @field_validator("database")
    @classmethod
    def _supported(cls, url: str | None) -> str | None:
        if url and not url.startswith(("postgresql://", "postgres://", "postgresql+psycopg://", "sqlite:///")):
            raise ValueError('write it like "postgresql://user@host/name", or leave it out to use SQLite')
        return url and re.sub(r"^postgres(ql\+psycopg)?://", "postgresql://", url)

    @field_validator("accounts")
    @classmethod
    def _plain_names(cls, accounts: dict[str, AccountSettings]) -> dict[str, AccountSettings]:
        return {checked_name(name): account for name, account in accounts.items()}

    @field_validator("notify")
    @classmethod
    def _known_accounts(cls, notify: NotifySettings, info: ValidationInfo) -> NotifySettings:
        for name in notify.accounts:
            if name not in info.data.get("accounts", notify.accounts):
                raise ValueError(f"[notify.accounts.{name}] names no account")
        return notify

    @property
    def home(self) -> Path:
        return self._home

    @property
    def database_url(self) -> str:
        """`postgresql://...` or `sqlite:///PATH`."""
        return self.database or f"sqlite:///{self.home / 'triage.sqlite'}"

    @property
    def zone(self) -> ZoneInfo:
        """The first account's. It says when the budget's day begins, and when quiet hours are."""
        return next((account.owner.zone for account in self.accounts.values()), ZoneInfo("UTC"))

    def account_name(self, name: str | None) -> str:
        """The account that a command means: the named one, or the only one."""
        names = ", ".join(self.accounts)
        if not self.accounts:
            raise SettingsError(f"no account is set up in {self.home / 'triage.toml'}; run `triage init`")
        if name is None and len(self.accounts) > 1:
            raise SettingsError(f"there are several accounts; choose one with --account: {names}")
        if name is not None and name not in self.accounts:
            raise SettingsError(f"there is no account named {name!r}; the accounts are: {names}")
        return name or next(iter(self.accounts))


def set_account_fields(kinds: dict[str, Any], sections: dict[str, type[Section]]) -> None:
    """Give `mail`, `send` and `calendar` the types that the providers offer, and add the providers' own sections."""
    fields = AccountSettings.model_fields
    for name in fields.keys() - AccountSettings.__annotations__.keys():
        del fields[name]
    for name, annotation in kinds.items():
        field = Field(fields[name].default, description=fields[name].description)
        fields[name] = FieldInfo.from_annotated_attribute(annotation, field)
    for name, section in sections.items():
        fields[name] = FieldInfo.from_annotated_attribute(section, Field(section(), description=section.__doc__))
    AccountSettings.model_rebuild(force=True)
    Settings.model_rebuild(force=True)
