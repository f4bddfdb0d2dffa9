from types import SimpleNamespace

import pytest

from tests.contract.sender import SenderContract
from tests.support.mails import OWNER
from tests.support.smtp import SmtpServer
from triage.providers.smtp import SmtpSender, SmtpSettings


class TestSmtp(SenderContract):
    @pytest.fixture(params=["none", "starttls", "tls"])
    def rig(self, request):
        with SmtpServer(security=request.param) as server:
            yield SimpleNamespace(
                sender=SmtpSender(SmtpSettings(**server.settings), OWNER),
                delivered=lambda: [envelope.content for envelope in server.received],
                refuse=lambda: setattr(server, "refuse", "554-no\r\n554 thanks"),
                lose_answer=lambda: setattr(server, "drop", "after_dot"),
            )
