"""`calendar = { kind = "caldav" }`."""

import re
from typing import Literal

from pydantic import Field, field_validator

from triage.settings.base import Backend, HomePath, read_secret


class CaldavSettings(Backend):
    kind: Literal["caldav"]
    url: str = Field(description="The address of the server, of your principal or of one calendar.")
    calendars: tuple[str, ...] = Field((), description="Calendars to read, by name; default all. The first is booked.")
    ca_file: HomePath | None = Field(None, description="A private certificate authority to trust.")
    user: str | None = Field(None, description="Login name. Defaults to the account's address.")
    password_env: str | None = Field(None, description="Environment variable that holds the password.")
    password_command: str | None = Field(None, description="Command that prints the password.")
    password_file: HomePath | None = Field(None, description="File with the password, readable by you alone.")

    @field_validator("url")
    @classmethod
    def _web_address(cls, url: str) -> str:
        if not re.match(r"(?i)https?://[^/@\s]+(/|$)", url):
            raise ValueError('write it like "https://dav.example.org/", with no user or password in it')
        return url

    def password(self) -> str | None:
        return read_secret("password", env=self.password_env, command=self.password_command, file=self.password_file)
