"""OAuth for an installed app: a loopback redirect (RFC 8252) with PKCE (RFC 7636), and renewing access tokens."""

import queue
import threading
import webbrowser
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from secrets import token_urlsafe
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import requests
from authlib.integrations.base_client import OAuthError
from authlib.integrations.requests_client import OAuth2Session

from triage.deadline import deadline
from triage.domain import TriageError
from triage.settings.machine import has_screen

DEADLINE_SECONDS = 30.0  # for a request to the token endpoint
_CONSENT_SECONDS = 600

Tokens = dict[str, Any]  # RFC 6749 §5.1


class Refused(TriageError):
    """The message is the server's error code (RFC 6749 §4.1.2.1, §5.2)."""


class ConsentRefused(Refused):
    pass


class Unavailable(TriageError):
    temporary = True


@dataclass(frozen=True)
class OAuthClient:
    title: str
    consent_url: str
    token_url: str
    client_id: str
    client_secret: str | None = field(default=None, repr=False)

    def authorize(
        self,
        scopes: Sequence[str],
        parameters: dict[str, Any],
        *,
        browser: bool,
        say: Callable[[str], None],
        ask: Callable[[str], str],
    ) -> Tokens:
        """Get the owner's consent in a browser, here or on another device. `parameters` go to the consent page."""
        state, verifier = token_urlsafe(24), token_urlsafe(64)
        with _listen(state) as (redirect_uri, visits):
            session = self._session(scope=" ".join(scopes), redirect_uri=redirect_uri, code_challenge_method="S256")
            url, _ = session.create_authorization_url(self.consent_url, state, verifier, **parameters)
            say(f"Sign in to {self.title} at this address:\n\n{url}\n")
            if browser and has_screen() and webbrowser.open(url):
                try:
                    visited = visits.get(timeout=_CONSENT_SECONDS)
                except queue.Empty:
                    raise TriageError("the browser did not come back; try `triage login --no-browser`") from None
            else:
                say("Any device will do. The browser ends at an address on 127.0.0.1, which need not load.")
                visited = ask("Paste that whole address here")
        with session:
            return self._request(session.fetch_token, code=_code(visited, state), code_verifier=verifier)

    def refresh(self, refresh_token: str) -> Tokens:
        with self._session() as session:
            return self._request(session.refresh_token, refresh_token=refresh_token)

    def _session(self, **options: Any) -> OAuth2Session:
        method = "client_secret_post" if self.client_secret else "none"
        return OAuth2Session(self.client_id, self.client_secret, token_endpoint_auth_method=method, **options)

    def _request(self, request: Callable[..., Tokens], **form: str) -> Tokens:
        try:
            with deadline(DEADLINE_SECONDS):
                return request(self.token_url, allow_redirects=False, hooks={"response": self._check}, **form)
        except OAuthError as error:
            raise Refused(error.error) from None
        except (requests.RequestException, ValueError) as error:
            place = urlsplit(self.token_url).netloc
            raise Unavailable(f"no answer from {place} ({type(error).__name__}); check the network") from error

    def _check(self, response: requests.Response, **_: object) -> None:
        """An outage or a rate limit must not be taken for a revoked sign-in."""
        if response.status_code not in (200, 400, 401, 403) or "json" not in response.headers.get("content-type", ""):
            raise Unavailable(f"{self.title}'s sign-in service is failing ({response.status_code})")


def parameters_of(url: str) -> dict[str, str]:
    return dict(parse_qsl(url.partition("?")[2].partition("#")[0]))


def _code(visited: str, state: str) -> str:
    # A terminal may wrap a long address, and people quote what they paste.
    answer = parameters_of("".join(visited.split()).strip("\"'<>"))
    if "error" in answer:
        raise ConsentRefused(answer["error"])
    if "code" not in answer:
        raise TriageError("that address holds no code; sign in again and paste the whole address that it ends at")
    if answer.get("state") != state:
        raise TriageError("that address is cut short or belongs to another sign-in; sign in again")
    return answer["code"]


@contextmanager
def _listen(state: str) -> Iterator[tuple[str, "queue.Queue[str]"]]:
    """Yields the redirect URI, and a queue of the addresses visited there that carry `state`."""
    visits: queue.Queue[str] = queue.Queue()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            if urlsplit(self.path).path != "/" or parameters_of(self.path).get("state") != state:
                self.send_error(404)
                return
            self.send_response(200)
            self.send_header("Content-Type", "text/plain")
            self.end_headers()
            self.wfile.write(b"Triage has the answer. Close this tab and return to the terminal.\n")
            visits.put(self.path)

        def log_message(self, format: str, *args: object) -> None:
            """The address holds the authorization code, so it is not logged."""

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/", visits
        finally:
            server.shutdown()
