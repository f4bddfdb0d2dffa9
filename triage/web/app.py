"""The web application, put together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from pathlib import Path

from fastapi import FastAPI
from starlette.middleware.cors import CORSMiddleware
from starlette.staticfiles import StaticFiles

from triage.db.database import Database
from triage.domain import Clock, system_clock
from triage.settings import Settings
from triage.web import access, agent_inbox, api, monitoring, pages
from triage.web.access import Site
from triage.web.errors import ErrorPage, handle_errors
from triage.web.middleware import Gate, SecurityHeaders


def create_app(settings: Settings, db: Database, clock: Clock = system_clock) -> FastAPI:
    app = _guarded(Site(settings, db, clock), pages.error_page)
    app.include_router(access.router)
    app.include_router(api.router)
    app.include_router(agent_inbox.router)
    app.include_router(pages.router, include_in_schema=False)
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")), name="static")
    return app


def create_monitoring_app(settings: Settings, db: Database, clock: Clock = system_clock) -> FastAPI:
    """Health, readiness and metrics alone."""
    return _guarded(Site(settings, db, clock), None)


def _guarded(site: Site, error_page: ErrorPage | None) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        with closing(site):
            yield

    app = FastAPI(
        openapi_url=None,
        lifespan=lifespan,
        redirect_slashes=False,  # behind a TLS proxy, the redirect would be to http://
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},  # URLs hold secrets
    )
    app.include_router(monitoring.router)
    app.state.site = site
    handle_errors(app, error_page)
    app.add_middleware(Gate, site)
    if origins := site.settings.web.allowed_origins:
        # Credentials are not allowed, so those sites need a token and cannot use the owner's cookie.
        app.add_middleware(
            CORSMiddleware,
            allow_origins=origins,
            allow_methods=["GET", "POST"],
            allow_headers=["*"],
            allow_private_network=True,
        )
    app.add_middleware(SecurityHeaders)
    return app
