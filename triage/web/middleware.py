"""What every request passes before it is routed or its body is read, and the headers of every response.

A route that is not listed here needs sign-in.
"""

import hmac
import ipaddress
import math
import re
from collections import Counter

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from triage.approvals.service import MAX_UPLOAD_BYTES
from triage.db.credentials import Kind
from triage.domain import Clock
from triage.web import errors
from triage.web.access import Access, WebServices

MAX_BODY_BYTES = 2 * 2**20
MAX_MULTIPART_BYTES = MAX_UPLOAD_BYTES + MAX_BODY_BYTES


class RateLimit:
    """So many for each key in each minute of the clock. For use in the event loop only."""

    def __init__(self, per_minute: int, what: str, clock: Clock) -> None:
        self._per_minute = per_minute
        self._what = what
        self._clock = clock
        self._minute = 0.0
        self._counts: Counter[str] = Counter()

    def count(self, key: str) -> None:
        minute, second = divmod(self._clock().timestamp(), 60)
        if minute != self._minute:
            self._minute, self._counts = minute, Counter()
        self._counts[key] += 1
        if self._counts[key] > self._per_minute:
            wait = math.ceil(60 - second)
            text = f"more than {self._per_minute} {self._what} in a minute; try again in {wait} s"
            raise HTTPException(429, text, {"Retry-After": str(wait)})


def limit_size(headers: Headers, receive: Receive) -> Receive:
    """A stated length is refused before any of the body is read; a chunked body, when it passes the limit."""
    limit = MAX_MULTIPART_BYTES if headers.get("content-type", "").startswith("multipart/") else MAX_BODY_BYTES
    received = 0

    def check(size: int) -> None:
        if size > limit:
            raise HTTPException(413, f"the request is larger than {limit // 2**20} MB")

    async def counted() -> Message:
        nonlocal received
        message = await receive()
        received += len(message.get("body", b""))
        check(received)
        return message

    check(int(headers.get("content-length", 0)))
    return counted


FAILURES_PER_MINUTE = 30

_OPEN = re.compile(r"/healthz|/readyz|/static/.*")
_HOW_TO_SIGN_IN = "run `triage link` and open the link that it prints"
_REFUSALS = {
    Kind.LINK: f"this link has expired or was revoked; {_HOW_TO_SIGN_IN}",
    Kind.SESSION: f"you are not signed in; {_HOW_TO_SIGN_IN}",
    Kind.TOKEN: "this token is unknown, expired or revoked; make one with `triage token create`",
}


class Gate:
    def __init__(self, app: ASGIApp, services: WebServices) -> None:
        self._app = app
        self._services = services
        self._host_names = services.settings.web.host_names
        self._requests = RateLimit(services.settings.web.requests_per_minute, "requests", services.clock)
        self._failures = RateLimit(FAILURES_PER_MINUTE, "failed sign-ins", services.clock)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        request = Request(scope)
        try:
            self._check_host(request.headers.get("host", ""))
            if not _OPEN.fullmatch(scope["path"]):
                request.state.visitor = await self._admit(request)
            receive = limit_size(request.headers, receive)
        except (HTTPException, *errors.DATABASE_DOWN) as error:
            return await errors.answer(request, error)(scope, receive, send)
        return await self._app(scope, receive, send)

    def _check_host(self, host: str) -> None:
        """Against DNS rebinding, which needs a name. So any bare address passes."""
        name = re.sub(r":\d*$", "", host).strip("[]").lower()
        if name not in self._host_names:
            try:
                ipaddress.ip_address(name)
            except ValueError:
                raise HTTPException(400, "unknown host name; set public_url or allowed_hosts in [web]") from None

    async def _admit(self, request: Request) -> Access:
        kind, secret = self._presented(request)
        visitor = await run_in_threadpool(self._services.admit, kind, secret) if secret else None
        if visitor is None:
            # Counted only after the secret has failed: behind a proxy the owner shares the stranger's address.
            if secret:
                self._failures.count(request.client.host if request.client else "")
            raise HTTPException(401, _REFUSALS[kind], {"WWW-Authenticate": "Bearer"})
        unsafe = kind == Kind.SESSION and request.method not in ("GET", "HEAD")
        if unsafe and not hmac.compare_digest(request.headers.get("x-csrf-token", "").encode(), visitor.csrf.encode()):
            raise HTTPException(403, "the X-CSRF-Token header is missing or out of date; reload the page")
        self._requests.count(visitor.credential.id)
        return visitor

    def _presented(self, request: Request) -> tuple[Kind, str]:
        if request.scope["path"] == "/sign-in":
            return Kind.LINK, request.query_params.get("key", "")
        scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
        if token := bearer if scheme.lower() == "bearer" else request.headers.get("x-api-key"):
            return Kind.TOKEN, token.strip()
        return Kind.SESSION, request.cookies.get(self._services.cookie, "")


POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
    "form-action 'self'; frame-src 'self'; frame-ancestors 'self'; base-uri 'none'"
)
_HEADERS = {
    "Content-Security-Policy": POLICY,
    "X-Frame-Options": "SAMEORIGIN",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
}


class SecurityHeaders:
    """A response that sets one of them keeps its own."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                caching = "no-cache" if scope["path"].startswith("/static/") else "no-store"
                for name, value in (*_HEADERS.items(), ("Cache-Control", caching)):
                    headers.setdefault(name, value)
            await send(message)

        await self._app(scope, receive, with_headers)
