"""The settings of Gmail and Google Calendar, and the file of the owner's OAuth client."""

from pathlib import Path
from typing import Literal
from urllib.parse import urlsplit

from pydantic import Field, ValidationError, field_validator

from triage.domain import Frozen
from triage.settings.base import LOOPBACK, Backend, HomePath, Section, SettingsError

_LARGEST_CLIENT_FILE = 65536


class GmailSettings(Backend):
    kind: Literal["gmail"]


class GoogleCalendarSettings(Backend):
    kind: Literal["google"]
    calendars: tuple[str, ...] = Field(
        ("primary",), min_length=1, description="Ids of the calendars to read. The first is booked."
    )


class GoogleSettings(Section):
    """For Gmail and Google Calendar."""

    client_file: HomePath | None = Field(None, description="The JSON file of your own OAuth desktop client.")
    units_per_minute: int = Field(
        6000, ge=1500, description="Your project's Gmail quota per user. Projects from before May 2026 may have 15000."
    )
    api_url: str | None = Field(None, description="Another address for Google's APIs, such as an emulator's.")

    @field_validator("api_url")
    @classmethod
    def _safe_for_tokens(cls, url: str | None) -> str | None:
        if url is None:
            return None
        parts = urlsplit(url)
        local = parts.scheme == "http" and parts.hostname in LOOPBACK
        if not local and not (parts.scheme == "https" and parts.hostname):
            raise ValueError('tokens are sent there, so it must start with "https://" or "http://127.0.0.1"')
        return url.rstrip("/")


class Client(Frozen):
    client_id: str = Field(min_length=1)
    client_secret: str = Field(min_length=1, repr=False)


class _ClientFile(Frozen):
    installed: Client


def read_client(path: Path) -> Client:
    try:
        with path.open(encoding="utf-8-sig") as file:
            return _ClientFile.model_validate_json(file.read(_LARGEST_CLIENT_FILE)).installed
    except OSError as error:
        raise SettingsError(f"google.client_file: cannot read {path}: {error.strerror}") from None
    except UnicodeError:
        raise SettingsError(f"google.client_file: {path} is not UTF-8 text; download it again") from None
    except ValidationError:
        raise SettingsError(
            f'google.client_file: {path} is not the JSON file of an OAuth client of the type "Desktop app"; '
            "create one in the Google Cloud console and download it"
        ) from None
