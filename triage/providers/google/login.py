"""Signing in with the owner's own OAuth client, as an installed app (RFC 8252) with PKCE (RFC 7636)."""

import base64
import hashlib
import json
import queue
import secrets
import webbrowser
from collections.abc import Callable
from urllib.parse import urlencode

from triage.domain import TriageError
from triage.providers.base import login_command
from triage.providers.google import redirect
from triage.providers.google.access import GoogleAccess, Resource
from triage.providers.google.oauth import Grant, consent_url, needed_scopes, uses_gmail
from triage.providers.google.settings import Client, read_client
from triage.settings.machine import has_screen

_PATIENCE = 600  # seconds


class LoginError(TriageError):
    pass


def sign_in(access: GoogleAccess, *, browser: bool, say: Callable[[str], None], ask: Callable[[str], str]) -> None:
    """Get the owner's consent and store it. A sign-in that fails leaves the earlier one in place."""
    scopes = needed_scopes(access.settings)
    client = _client(access)
    state, verifier = secrets.token_urlsafe(24), secrets.token_urlsafe(64)
    with redirect.listen(state) as (redirect_uri, visits):
        query = {
            "response_type": "code",
            "client_id": client.client_id,
            "redirect_uri": redirect_uri,
            "scope": " ".join(["openid", "email", *scopes]),  # the first two tell who signed in
            "state": state,
            "code_challenge": base64.urlsafe_b64encode(hashlib.sha256(verifier.encode()).digest()).rstrip(b"="),
            "code_challenge_method": "S256",
            "login_hint": access.settings.address,
            "access_type": "offline",
            "prompt": "consent",  # or a second sign-in may bring no refresh token
        }
        url = f"{consent_url(access.google.api_url)}?{urlencode(query)}"
        say(f"Sign in to Google at this address:\n\n{url}\n")
        if browser and has_screen() and webbrowser.open(url):
            visited = _wait(visits)
        else:
            say("Any device will do. The browser ends at an address on 127.0.0.1, which need not load.")
            visited = ask("Paste that whole address here")
    form = {"code": _code(visited, state), "code_verifier": verifier, "redirect_uri": redirect_uri}
    tokens = access.ask_for_token({"grant_type": "authorization_code", **form, **client.model_dump()})
    address = _checked_address(access, tokens, scopes)
    access.keep(Grant(client=client, refresh_token=tokens["refresh_token"]))
    say(f"Signed in to Google as {address}.")


def _client(access: GoogleAccess) -> Client:
    path = access.google.client_file
    if not (path and path.exists()) and (earlier := access.grant()):
        return earlier.client
    if path is None:
        raise LoginError(
            'create an OAuth client of the type "Desktop app" in the Google Cloud console, download its JSON file, '
            f'and add google = {{ client_file = "PATH" }} under [accounts.{access.account}]'
        )
    return read_client(path)


def _wait(visits: "queue.Queue[str]") -> str:
    try:
        return visits.get(timeout=_PATIENCE)
    except queue.Empty:
        raise LoginError("the browser did not come back; try `triage login --no-browser`") from None


def _code(visited: str, state: str) -> str:
    # A terminal may wrap a long address, and people quote what they paste.
    answer = redirect.parameters("".join(visited.split()).strip("\"'<>"))
    if "error" in answer:
        raise LoginError(
            f"Google did not grant access ({answer['error']}); "
            "allow it when asked, and if your app is in testing, add yourself as a test user"
        )
    if "code" not in answer:
        raise LoginError("that address holds no code; sign in again and paste all of the address that ends the sign-in")
    if answer.get("state") != state:
        raise LoginError("that address is cut short or belongs to another sign-in; sign in again")
    return answer["code"]


def _checked_address(access: GoogleAccess, tokens: Resource, scopes: list[str]) -> str:
    """Who signed in, if the tokens are fit for this account."""
    again = f"run {login_command(access.account)} again"
    if "refresh_token" not in tokens or "id_token" not in tokens:
        cause = tokens.get("error", "no lasting token")
        raise LoginError(f"Google did not complete the sign-in ({cause}); check google.client_file and {again}")
    # It came straight from the token endpoint, so its signature needs no check (OpenID Connect Core 3.1.3.7).
    address = str(json.loads(base64.urlsafe_b64decode(tokens["id_token"].split(".")[1] + "=="))["email"])
    # A calendar may well belong to another address than the mailbox.
    if uses_gmail(access.settings) and not access.settings.owner.has(address):
        raise LoginError(
            f"you signed in as {address}, but the account {access.account} is {access.settings.address}; "
            f"{again} and choose that one, or add {address} to its aliases if both are one mailbox"
        )
    if withheld := [scope.rpartition("/")[2] for scope in scopes if scope not in tokens["scope"].split()]:
        raise LoginError(f"you did not grant {', '.join(withheld)}; {again} and tick every box")
    return address
