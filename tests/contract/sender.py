"""What every Sender does. Subclass `SenderContract` as `TestX`, with a `rig` fixture:

rig.sender              the Sender under test
rig.delivered()         the raw mails that have left
rig.refuse()            from now on, mail is refused outright
rig.lose_answer()       the next mail leaves, but its confirmation is lost; None where that cannot happen
"""

from contextlib import suppress
from email import message_from_bytes, policy

import pytest

from tests.support.mails import OWNER, raw_mail
from triage.domain import Unclear
from triage.mail.sender import NotSent, Outgoing


def outgoing(name="reply", recipients=("ada@example.com",), **fields):
    message_id = f"<{name}@example.org>"
    raw = raw_mail(**{"sender": OWNER, "to": "ada@example.com", "subject": name, "message_id": message_id, **fields})
    return Outgoing(raw, message_id, OWNER, recipients)


def send(sender, mail):
    return sender.send(mail, sender.prepare(mail))


def parsed(rig):
    return [message_from_bytes(raw, policy=policy.default) for raw in rig.delivered()]


class SenderContract:
    def test_a_mail_leaves_once_as_it_was_written(self, rig):
        body = "Grüße aus 東京\n.\n..two dots\nFrom here on\n"
        receipt = send(rig.sender, outgoing(body=body, in_reply_to="<question@example.com>"))
        [mail] = parsed(rig)
        assert mail.get_content().replace("\r\n", "\n") == body
        assert (mail["To"], mail["In-Reply-To"]) == ("ada@example.com", "<question@example.com>")
        assert receipt.refused == {}

    def test_two_mails_both_leave(self, rig):
        send(rig.sender, outgoing("first"))
        send(rig.sender, outgoing("second"))
        assert sorted(mail["Subject"] for mail in parsed(rig)) == ["first", "second"]

    def test_checking_and_preparing_send_nothing(self, rig):
        assert len(rig.sender.check().splitlines()) == 1
        rig.sender.prepare(outgoing())
        rig.sender.prepare(outgoing())
        assert rig.delivered() == []

    def test_a_refusal_is_certain(self, rig):
        rig.refuse()
        with pytest.raises(NotSent) as refusal:
            send(rig.sender, outgoing())
        assert len(str(refusal.value).splitlines()) == 1
        assert rig.delivered() == []

    def test_a_mail_that_left_is_never_said_not_to_have(self, rig):
        mail = outgoing()
        ticket = rig.sender.prepare(mail)
        if rig.lose_answer:
            rig.lose_answer()
            with pytest.raises(Unclear):
                rig.sender.send(mail, ticket)
        else:
            rig.sender.send(mail, ticket)
        with suppress(Unclear):
            rig.sender.verify(mail, ticket)
        assert len(rig.delivered()) == 1

    def test_a_mail_that_never_left_is_not_confirmed(self, rig):
        mail = outgoing()
        with pytest.raises((NotSent, Unclear)):
            rig.sender.verify(mail, rig.sender.prepare(mail))
        assert rig.delivered() == []
