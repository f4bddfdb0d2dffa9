"""One account's way into Google's APIs."""

import itertools
import threading
import time
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from triage.db import accounts, secrets
from triage.db.database import Database
from triage.providers.base import login_command
from triage.providers.google.errors import Fault, GoogleError
from triage.providers.google.oauth import Grant, refresh_error, token_url
from triage.providers.google.pacing import Pacer, backoff, units
from triage.providers.google.settings import GoogleSettings
from triage.settings import AccountSettings

if TYPE_CHECKING:
    from triage.providers.google.transport import Transport

Resource = dict[str, Any]
"""A JSON object from one of Google's APIs."""

_SECRET = "google"
_RENEW_EARLY = 120  # seconds


class GoogleAccess:
    """Builds requests (`gmail`, `calendar`) and runs them (`call`, `find`). Safe to share among threads."""

    def __init__(
        self,
        db: Database,
        home: Path,
        account: str,
        settings: AccountSettings,
        *,
        monotonic: Callable[[], float] = time.monotonic,
        sleep: Callable[[float], None] = time.sleep,
    ) -> None:
        self.account = account
        self.settings = settings
        self.google: GoogleSettings = settings.section("google")
        self.sleep = sleep
        self._db = db
        self._home = home
        self._monotonic = monotonic
        self._pacer = Pacer(self.google.units_per_minute, monotonic, sleep)
        self._token_lock = threading.Lock()
        self._token = ""
        self._token_expires = 0.0

    @cached_property
    def gmail(self) -> Any:
        return self._transport.service("gmail", "v1").users()

    @cached_property
    def calendar(self) -> Any:
        return self._transport.service("calendar", "v3")

    def call(self, request: Any, *, once: bool = False, background: bool = False) -> Resource:
        """Run a request within the quota. Passing failures are retried, unless it must be made only `once`."""
        if self.settings.read_only and request.method != "GET" and request.methodId != "calendar.freebusy.query":
            raise GoogleError(f"the account {self.account} is read_only, so nothing is changed", Fault.REFUSED)
        retries = itertools.count()
        while True:
            self._pacer.spend(units(request.methodId, request.uri), background=background)
            try:
                return request.execute() or {}
            except GoogleError as error:
                if error.fault in (Fault.STALE_TOKEN, Fault.NEEDS_OWNER):
                    self._forget_token()
                if once or (wait := backoff(error, next(retries))) is None:
                    raise
            self.sleep(wait)

    def find(self, request: Any, *, background: bool = False) -> Resource | None:
        """Like `call`, with None for what does not exist."""
        try:
            return self.call(request, background=background)
        except GoogleError as error:
            if error.fault is Fault.NOT_FOUND:
                return None
            raise

    def grant(self) -> Grant | None:
        try:
            with self._db.read() as connection:
                stored = secrets.get(connection, self._home, self.account, _SECRET)
        except secrets.SecretError as error:
            raise GoogleError(str(error), Fault.NEEDS_OWNER) from error
        return Grant.model_validate_json(stored) if stored else None

    def keep(self, grant: Grant) -> None:
        with self._db.write() as connection:
            secrets.put(connection, self._home, self.account, _SECRET, grant.model_dump_json())
            accounts.update(connection, self.account, paused_until=None)  # so the next poll tries it
        self._forget_token()

    def ask_for_token(self, form: dict[str, str]) -> Resource:
        return self._transport.post_form(token_url(self.google.api_url), form)

    def close(self) -> None:
        """Drop idle connections. Further calls open new ones."""
        if "_transport" in vars(self):
            self._transport.close()

    @cached_property
    def _transport(self) -> "Transport":
        # Google's client takes most of a second to import.
        from triage.providers.google.transport import Transport

        return Transport(self.account, self.google.api_url, self._access_token)

    def _access_token(self) -> str:
        with self._token_lock:
            if not self._token or self._monotonic() >= self._token_expires:
                answer = self._refresh()
                self._token = answer["access_token"]
                self._token_expires = self._monotonic() + int(answer["expires_in"]) - _RENEW_EARLY
            return self._token

    def _forget_token(self) -> None:
        with self._token_lock:
            self._token = ""

    def _refresh(self) -> Resource:
        """The grant is read anew each time, which is how a running daemon notices a new sign-in."""
        grant = self.grant()
        if grant is None:
            raise GoogleError(f"not signed in to Google; run {login_command(self.account)}", Fault.NEEDS_OWNER)
        answer = self.ask_for_token(
            {"grant_type": "refresh_token", "refresh_token": grant.refresh_token, **grant.client.model_dump()}
        )
        if "access_token" not in answer:
            raise refresh_error(str(answer.get("error")), self.account)
        return answer
