"""`calendar = { kind = "caldav" }`."""

import re
from typing import Literal

from pydantic import Field, field_validator

from triage.providers.servers import PasswordLogin


class CaldavSettings(PasswordLogin):
    kind: Literal["caldav"]
    url: str = Field(description="The address of the server, of your principal or of one calendar.")
    calendars: tuple[str, ...] = Field((), description="Calendars to read, by name; default all. The first is booked.")

    @field_validator("url")
    @classmethod
    def _web_address(cls, url: str) -> str:
        if not re.match(r"(?i)https?://[^/@\s]+(/|$)", url):
            raise ValueError('write it like "https://dav.example.org/", with no user or password in it')
        return url
