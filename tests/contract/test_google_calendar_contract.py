import pytest

from tests.contract.calendar import ZONE, CalendarContract
from tests.support.google_rig import SERVERS, google_rig
from triage.providers.google.calendar import GoogleCalendar


class Rig:
    """Google itself expands recurring and all-day events into busy times. Neither test server does so rightly."""

    invites = True

    def __init__(self, google, server):
        self.google = google
        self.calendar = GoogleCalendar(google.access, ["primary"], ZONE)
        self.supports = {"transparent", "booking"} | ({"failure", "idempotent_booking"} if server == "fake" else set())

    def add_timed(self, start, end, *, title="Busy", transparent=False):
        self.google.add_event(start, end, title, transparency="transparent" if transparent else "opaque")

    def fail(self):
        self.google.calendar.errors["primary"] = "internalError"


@pytest.fixture(params=SERVERS)
def rig(request, tmp_path):
    with google_rig(tmp_path, request.param) as google:
        yield Rig(google, request.param)


class TestGoogleCalendar(CalendarContract):
    pass
