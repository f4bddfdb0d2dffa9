"""The `[follow_ups]`, `[digest]`, `[notify]` and `[tools.NAME]` sections."""

import re
from datetime import time
from typing import Self

from pydantic import Field, field_validator, model_validator

from triage.settings.base import HomePath, Section, SettingsError, read_secret
from triage.settings.model import ServerUrl, VariableName


class FollowUpSettings(Section):
    enabled: bool = Field(True, description="Offer a nudge when something that you asked for gets no answer.")
    working_days: int = Field(3, ge=1, le=60, description="How long to wait for an answer.")


class DigestSettings(Section):
    enabled: bool = Field(True, description="Make a digest each day, and send it wherever `[notify]` says.")
    at: time = Field(time(8), description="When, in the account's time zone.")


class ToolServer(Section):
    """An MCP server."""

    command: tuple[str, ...] = Field((), description="The program that serves over stdio, and its arguments.")
    pass_env: tuple[VariableName, ...] = Field((), description="Environment variables that the program is given.")
    url: ServerUrl | None = Field(None, description="The address of a server that speaks streamable HTTP.")
    token_env: VariableName | None = Field(None, description="Environment variable with the server's bearer token.")
    allow: tuple[str, ...] = Field(min_length=1, description="The tools that the agent is offered.")
    read_only: tuple[str, ...] = Field((), description="Those of them that change nothing.")
    trusted: tuple[str, ...] = Field(
        (), description="Those that may be given mail content. One that is also `read_only` needs no card."
    )
    accounts: tuple[str, ...] | None = Field(None, description="The accounts that may use it. By default, all.")
    timeout_seconds: float = Field(20, gt=0, le=120, description="How long a call may take.")

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if bool(self.command) == bool(self.url):
            raise ValueError('give either command = ["program", "argument"] or url')
        if unlisted := sorted({*self.read_only, *self.trusted} - set(self.allow)):
            raise ValueError(f"{unlisted[0]} is marked, but is not in allow; add it there")
        return self

    def needs_card(self, tool: str) -> bool:
        return not (tool in self.read_only and tool in self.trusted)


class Destinations(Section):
    urls: tuple[str, ...] = Field((), description="Apprise URLs that hold no secret.")
    urls_env: str | None = Field(None, description="An environment variable with Apprise URLs, separated by spaces.")
    urls_command: str | None = Field(None, description="A command that prints Apprise URLs on one line.")
    urls_file: HomePath | None = Field(None, description="A private file with Apprise URLs, one a line.")

    @property
    def given(self) -> bool:
        return bool(self.urls or self.urls_env or self.urls_command or self.urls_file)

    def read(self) -> list[str]:
        secret = read_secret("notify.urls", env=self.urls_env, command=self.urls_command, file=self.urls_file)
        if self.urls_file and not (self.urls_env or self.urls_command):
            # `read_secret` has checked the file, but gives only its first line.
            secret = re.sub(r"(?m)^\s*#.*", "", self.urls_file.read_text(encoding="utf-8-sig"))
        urls = [*self.urls, *(url.rstrip(",") for url in (secret or "").split())]
        if not urls:
            raise SettingsError("notify.urls: no URL was found where [notify] points")
        return urls


class NotifySettings(Destinations):
    batch_seconds: float = Field(
        300, ge=0, le=86400, description="The shortest time between an account's notifications."
    )
    quiet_hours: tuple[time, time] | None = Field(
        None, description='When notifications wait, like `"22:00-07:00"`, in the first account\'s time zone.'
    )
    details: bool = Field(False, description="Include senders, subjects and the causes of trouble.")
    accounts: dict[str, Destinations] = Field(
        default_factory=dict, description="Other URLs for single accounts. An empty table silences one."
    )

    @field_validator("quiet_hours", mode="before")
    @classmethod
    def _from_and_to(cls, text: object) -> tuple[time, time] | None:
        if text is None:
            return None
        clock = r"([01]?\d|2[0-4])(?::([0-5]\d))?"
        if not (match := re.fullmatch(rf"\s*{clock}\s*[-–]\s*{clock}\s*", str(text))):
            raise ValueError('write it like "22:00-07:00"')
        start, end = (time(int(match[group]) % 24, int(match[group + 1] or 0)) for group in (1, 3))
        if start == end:
            raise ValueError("they start and end at the same time")
        return start, end

    def destinations(self, account: str) -> Destinations:
        return self.accounts.get(account, self)

    def is_quiet(self, now: time) -> bool:
        if self.quiet_hours is None:
            return False
        start, end = self.quiet_hours
        return start <= now < end if start < end else not end <= now < start
