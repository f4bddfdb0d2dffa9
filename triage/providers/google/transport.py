"""HTTP for Google's client. Its own, httplib2, repeats a POST whose connection closes unanswered."""

import json
from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

import httplib2
import requests
from googleapiclient.discovery import build_from_document
from googleapiclient.discovery_cache import get_static_doc

from triage.providers.google.errors import Fault, GoogleError, api_error

_TIMEOUTS = (10, 60)  # seconds to connect, and of silence
_USER_AGENT = "ambient-triage (gzip)"  # Google compresses only for agents that say gzip


class Transport:
    """Sends each request once, and follows no redirect. Safe to share among threads."""

    def __init__(self, account: str, api_url: str | None, token: Callable[[], str]) -> None:
        self._account = account
        self._api_url = api_url
        self._token = token
        self._session = requests.Session()

    def service(self, name: str, version: str) -> Any:
        document = json.loads(get_static_doc(name, version))
        if self._api_url:
            # The client's own `api_endpoint` option would leave uploads on https.
            document["rootUrl"] = document["mtlsRootUrl"] = f"{self._api_url}/"
        return build_from_document(document, http=self)

    def request(self, uri: str, method: str, body: bytes | str | None, headers: dict[str, str]) -> tuple[Any, bytes]:
        """What Google's client calls in place of httplib2."""
        response = self._send(method, uri, body, headers | {"authorization": f"Bearer {self._token()}"})
        if response.status_code >= 300:
            retry_after = response.headers.get("retry-after", "")
            raise api_error(response.status_code, response.content, retry_after, self._account)
        if response.content and "json" not in response.headers.get("content-type", ""):
            raise GoogleError("the answer is not Google's; check the network and any proxy", Fault.UNAVAILABLE)
        return httplib2.Response({"status": response.status_code}), response.content

    def post_form(self, url: str, form: dict[str, str]) -> dict[str, Any]:
        """The answer of an OAuth endpoint, which may be a refusal (RFC 6749 section 5.2)."""
        response = self._send("POST", url, form, {})
        if response.status_code not in (200, 400, 401, 403) or "json" not in response.headers.get("content-type", ""):
            raise GoogleError(f"Google's sign-in service is failing ({response.status_code})", Fault.UNAVAILABLE)
        return dict(response.json())

    def close(self) -> None:
        self._session.close()

    def _send(self, method: str, url: str, body: Any, headers: dict[str, str]) -> requests.Response:
        try:
            return self._session.request(
                method,
                url,
                data=body,
                headers=headers | {"user-agent": _USER_AGENT},
                auth=lambda request: request,  # or an entry in ~/.netrc would replace the token
                timeout=_TIMEOUTS,
                allow_redirects=False,
            )
        except requests.RequestException as error:
            cause = f"no answer from {urlsplit(url).netloc} ({type(error).__name__}); check the network"
            raise GoogleError(cause, Fault.UNAVAILABLE) from error
