import pytest

from tests.contract.calendar import FEATURES, OWNER, CalendarContract
from tests.support import ical
from triage.providers.ics import IcsSettings
from triage.providers.ics.calendar import IcsCalendar


class IcsRig(ical.IcalRig):
    supports = FEATURES - {"booking", "idempotent_booking"}

    def __init__(self, path):
        self.path, self.events = path, []
        path.write_text(ical.calendar())
        self.calendar = IcsCalendar(IcsSettings(kind="ics", path=path), OWNER)

    def add(self, event):
        self.events.append(event)
        self.path.write_text(ical.calendar(*self.events))

    def fail(self):
        self.path.unlink()


class TestIcs(CalendarContract):
    @pytest.fixture
    def rig(self, tmp_path):
        return IcsRig(tmp_path / "work.ics")
