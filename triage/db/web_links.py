"""Where the web inbox is, for links that other processes write."""

from collections.abc import Collection
from datetime import datetime, timedelta

from sqlalchemy import Connection

from triage.db import credentials, key_values
from triage.settings.sections import WebSettings

_KEY = "web address"


def record(connection: Connection, web: WebSettings, port: int) -> None:
    """The port may have come from the command line."""
    key_values.put(connection, "", _KEY, web.local_url(port))


def url(connection: Connection, web: WebSettings) -> str:
    return web.public_url or key_values.get(connection, "", _KEY) or web.local_url(web.port)


def sign_in_link(
    connection: Connection, web: WebSettings, now: datetime, accounts: Collection[str] | None = None
) -> str:
    lasts = timedelta(minutes=web.link_minutes)
    _, secret = credentials.issue(connection, credentials.Kind.LINK, now, accounts=accounts, lasts=lasts)
    return f"{url(connection, web)}/sign-in?key={secret}"
