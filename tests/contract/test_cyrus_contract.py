import pytest

from tests.contract.calendar import FEATURES, MEETING, OWNER, CalendarContract
from tests.contract.folders import FoldersContract
from tests.contract.mailbox import MailboxContract
from tests.contract.mirror import MirrorContract
from tests.support.cyrus import Cyrus
from tests.support.dovecot import ImapRig
from tests.support.ical import IcalRig
from tests.support.smtp import SmtpServer
from triage.domain import Address
from triage.providers.caldav import CaldavSettings
from triage.providers.caldav.calendar import CaldavCalendar


@pytest.fixture(scope="module")
def cyrus():
    with SmtpServer() as relay, Cyrus(relay.port) as server:
        yield server


class TestCyrusImap(MailboxContract, FoldersContract, MirrorContract):
    @pytest.fixture
    def rig(self, cyrus):
        with ImapRig(cyrus) as rig:
            yield rig


class CalendarRig(IcalRig):
    supports, invites = FEATURES, True

    def __init__(self, user):
        self.user, self.add = user, user.add_event
        settings = CaldavSettings(**user.calendar_settings)
        self.calendar = CaldavCalendar(settings, OWNER.model_copy(update={"address": user.name}))

    def fail(self):
        self.user.server.stop()


class TestCyrusCaldav(CalendarContract):
    @pytest.fixture
    def rig(self, cyrus):
        yield CalendarRig(cyrus.user())
        if not cyrus.running:
            cyrus.start()

    @pytest.fixture
    def meeting(self, rig):
        return MEETING.model_copy(update={"organizer": Address(email=rig.user.name)})
