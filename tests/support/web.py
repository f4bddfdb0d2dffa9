"""The web application over an Office: in this process, or on a loopback port."""

import threading
from contextlib import contextmanager

from starlette.testclient import TestClient

from triage.db import credentials
from triage.db.credentials import Kind
from triage.web.app import create_app
from triage.web.server import Server, listen

REPLY = ("write_email", {"body": "Here you are."})
MEETING = ("schedule_meeting", {"title": "Plan", "start": "2026-03-03T10:00", "minutes": 45})
DONE = ("done", {})


def app_of(office):
    return create_app(office.services.settings, office.db, office.clock)


def new_token(office, *accounts, **more):
    with office.db.write() as connection:
        return credentials.issue(connection, Kind.TOKEN, office.clock(), accounts=accounts or None, **more)[1]


def new_link(office, *accounts):
    with office.db.write() as connection:
        return credentials.sign_in_link(connection, office.services.settings.web, office.clock(), accounts or None)


def stranger(office, app=None):
    web = office.services.settings.web
    return TestClient(app or app_of(office), web.public_url or web.local_url(web.port), follow_redirects=False)


def with_token(office, *accounts, app=None):
    client = stranger(office, app)
    client.headers["Authorization"] = f"Bearer {new_token(office, *accounts)}"
    return client


def signed_in(office, *accounts, app=None):
    """A browser that has followed a link, and sends the CSRF header as the pages do."""
    client = stranger(office, app)
    assert client.get(new_link(office, *accounts)).status_code == 303
    services = client.app.state.services
    client.headers["X-CSRF-Token"] = services.admit(Kind.SESSION, client.cookies[services.cookie]).csrf
    return client


@contextmanager
def serving(app):
    """The address of a real server."""
    stopping = threading.Event()
    with listen("127.0.0.1", 0) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread = threading.Thread(target=Server(app, stopping).run, args=[[listener]])
        thread.start()
        try:
            yield url
        finally:
            stopping.set()
            thread.join()
