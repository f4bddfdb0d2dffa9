"""OAuth's vocabulary: the owner's client, what they granted, and what an account needs."""

from pydantic import Field

from triage.domain import Frozen
from triage.providers.base import login_command
from triage.providers.google.errors import Fault, GoogleError
from triage.providers.google.settings import Client
from triage.settings import AccountSettings

_SCOPE_ROOT = "https://www.googleapis.com/auth/"


class Grant(Frozen):
    """All that a worker needs to get access tokens."""

    client: Client
    refresh_token: str = Field(repr=False)


def uses_gmail(settings: AccountSettings) -> bool:
    return settings.mail.kind == "gmail" or (settings.send is not None and settings.send.kind == "gmail")


def needed_scopes(settings: AccountSettings) -> list[str]:
    names = []
    if uses_gmail(settings):
        names.append("gmail.readonly" if settings.read_only else "gmail.modify")
    if any(calendar.kind == "google" for calendar in settings.calendar):
        names.append("calendar.freebusy")
        if settings.calendar[0].kind == "google" and not settings.read_only:
            names.append("calendar.events")
    return [_SCOPE_ROOT + name for name in names]


def consent_url(api_url: str | None) -> str:
    return f"{api_url or 'https://accounts.google.com'}/o/oauth2/v2/auth"


def token_url(api_url: str | None) -> str:
    return f"{api_url}/oauth2/token" if api_url else "https://oauth2.googleapis.com/token"


def refresh_error(code: str, account: str) -> GoogleError:
    if code in ("invalid_client", "deleted_client", "disabled_client", "unauthorized_client"):
        message = (
            f"Google no longer accepts your OAuth client ({code}); "
            f"set google.client_file to a current one and run {login_command(account)}"
        )
    else:
        message = (
            f"the Google sign-in has expired or was revoked ({code}); run {login_command(account)}. "
            "Tokens of an app in testing last seven days: publish yours in the Google Cloud console"
        )
    return GoogleError(message, Fault.NEEDS_OWNER)
