import pytest

from tests.contract.calendar import FEATURES, OWNER, CalendarContract
from tests.support import ical
from tests.support.radicale import Radicale
from triage.providers.caldav import CaldavSettings
from triage.providers.caldav.calendar import CaldavCalendar


class CaldavRig(ical.IcalRig):
    supports = FEATURES

    def __init__(self, server):
        self.server, self.user = server, server.new_user()
        server.new_calendar(self.user)
        self.calendar = CaldavCalendar(CaldavSettings(**server.settings(self.user)), OWNER)

    def add(self, event):
        self.server.add(self.user, event)

    def fail(self):
        self.server.request(self.user, "DELETE", "work/")


@pytest.fixture(scope="module")
def radicale():
    with Radicale() as server:
        yield server


class TestCaldav(CalendarContract):
    @pytest.fixture
    def rig(self, radicale):
        return CaldavRig(radicale)
