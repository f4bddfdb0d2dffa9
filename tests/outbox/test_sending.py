from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from tests.support.maildir import deliver, mails_in
from tests.support.office import calendar_text, model_that
from triage.actions.edits import Changes
from triage.agent import runner
from triage.approvals import lifecycle
from triage.context.mail import MailContext
from triage.domain import Postponed, Upload
from triage.outbox.outbox import Outbox
from triage.scheduling.calendar import CalendarError

REPLY = [("write_email", {"body": "Here you are."}), ("done", {})]
BOOK = [("schedule_meeting", {"title": "Plan", "start": "2026-03-03T10:00"}), ("write_email", {"body": "Booked."})]


@pytest.fixture
def drafted(offices):
    offices.mail = offices.start(model_that(*[REPLY] * 5)).receive(cc="bob@example.com")
    return offices


def test_what_is_sent_is_what_was_approved_and_one_copy_is_filed(drafted):
    upload = drafted.approvals.attach(
        drafted.card.id, Upload(name="図.txt", content_type="text/plain", content=b"1 2 3")
    )
    drafted.verdict("edit", Changes(cc='"Doe, Jo" <jo@example.com>', bcc="boss@example.org", uploads=(upload,)))
    [envelope], [sent] = drafted.smtp.received, drafted.sent
    assert envelope.rcpt_tos == ["ada@example.com", "jo@example.com", "boss@example.org"]
    assert sent["Bcc"] is None
    assert [part.get_filename() for part in sent.iter_attachments()] == ["図.txt"]
    drafted.work()
    assert len(mails_in(drafted.home / "Mail/.Sent")) == 1
    assert [mail.outgoing for mail in drafted.approvals.thread(drafted.mail)] == [False, True]


def test_a_reply_goes_to_reply_to_from_the_alias_and_not_to_the_owner(office):
    office.start(model_that(REPLY), account={"aliases": ["sales@example.org"]})
    office.receive(
        to="sales@example.org", cc="me@example.org, Zoë <zoe@example.com>", headers={"Reply-To": "desk@example.com"}
    )
    office.verdict("accept")
    [envelope] = office.smtp.received
    assert (envelope.mail_from, envelope.rcpt_tos) == ("sales@example.org", ["desk@example.com", "zoe@example.com"])
    assert office.sent[0]["Cc"] == "Zoë <zoe@example.com>"


def test_workers_that_race_for_one_approval_send_it_once(drafted):
    card = drafted.approvals.accept(drafted.card.id)
    with drafted.db.write() as connection:
        card = lifecycle.take_verdict(connection, card, drafted.clock())

    def race(_):
        try:
            Outbox(MailContext(drafted.services.of_account("work"), drafted.mail.id), card).carry_out()
        except Postponed:
            return

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(race, range(8)))
    drafted.work()
    assert len(drafted.sent) == 1


def test_a_connection_lost_after_the_final_dot_is_put_to_the_owner_and_never_retried(drafted):
    drafted.smtp.drop = "after_dot"
    drafted.verdict("accept")
    drafted.smtp.drop = None
    assert "unclear" in drafted.card.proposal.text
    drafted.work(days=1)
    drafted.verdict("ignore")
    assert (len(drafted.sent), drafted.cards) == (1, [])


def test_an_unclear_send_that_turns_up_in_sent_is_done(drafted):
    class Filing(list):
        def append(self, envelope):
            deliver(drafted.home / "Mail/.Sent", envelope.content)
            super().append(envelope)

    drafted.smtp.drop, drafted.smtp.received = "after_dot", Filing()
    drafted.verdict("accept")
    assert (len(drafted.sent), drafted.cards) == (1, [])


def test_a_send_that_certainly_failed_for_now_is_tried_again(drafted):
    drafted.smtp.drop = "before_dot"
    drafted.verdict("accept")
    assert drafted.sent == [] and "waiting to be sent" in drafted.stuck[0].problem
    drafted.smtp.drop = None
    drafted.work(minutes=1)
    assert (len(drafted.sent), drafted.stuck) == (1, [])


def test_passing_trouble_that_does_not_pass_goes_back_to_the_owner(drafted):
    drafted.smtp.refuse = "451 try later"
    drafted.verdict("accept")
    drafted.work(hours=5)
    assert "not sent" in drafted.card.reason


def test_a_refused_mail_comes_back_with_the_owners_edits_to_be_tried_again(drafted):
    drafted.smtp.refuse = "554 no thanks"
    drafted.verdict("edit", Changes(body="Mine."))
    assert "554" in drafted.card.reason and drafted.card.proposal.body == "Mine."
    drafted.smtp.refuse = None
    drafted.verdict("accept")
    assert (len(drafted.sent), drafted.cards) == (1, [])


def test_a_refused_recipient_is_reported(drafted):
    drafted.smtp.refuse_recipients = {"bob@example.com": "550 unknown"}
    drafted.verdict("accept")
    assert len(drafted.sent) == 1 and "bob@example.com" in drafted.card.proposal.text


def test_accepting_just_after_replying_from_elsewhere_sends_nothing(drafted):
    drafted.reply_elsewhere(drafted.mail)
    drafted.approvals.accept(drafted.card.id)
    drafted.work(sync=False)
    assert drafted.sent == []
    assert "already replied" in drafted.card.proposal.text


def test_a_reply_is_held_if_the_sender_has_written_again(drafted):
    drafted.deliver(subject="Re: The budget", body="Never mind.", in_reply_to=drafted.mail.message.message_id)
    drafted.approvals.accept(drafted.card.id)
    drafted.work(sync=False)
    held, redraft = drafted.cards
    assert drafted.sent == []
    assert "was held" in held.proposal.text and redraft.proposal.kind == "email"


def test_an_auto_reply_or_a_forward_does_not_hold_a_reply(drafted):
    parent = drafted.mail.message.message_id
    drafted.deliver(subject="Away", in_reply_to=parent, headers={"Auto-Submitted": "auto-replied"})
    drafted.deliver(
        ".Sent", sender="me@example.org", to="cy@example.com", subject="Fwd: The budget", in_reply_to=parent
    )
    drafted.verdict("accept")
    assert len(drafted.sent) == 1


def test_a_read_only_account_sends_nothing(office):
    office.start(model_that(REPLY), account={"read_only": True}).receive()
    office.verdict("accept")
    assert office.sent == [] and "read-only" in office.card.reason


def test_a_mail_with_nobody_to_answer_is_a_visible_error(office):
    office.start().receive(sender=None)
    office.verdict("feedback", "Thanks")
    assert "nobody to reply to" in office.card.proposal.text
    assert office.sent == []


def test_a_slot_is_checked_again_at_approval_and_can_then_be_booked_knowingly(office):
    office.start(model_that(BOOK), busy=[]).receive()
    (office.home / "calendar.ics").write_text(calendar_text(("20260303T093000Z", "20260303T103000Z")))
    office.verdict("accept")
    assert office.sent == [] and "no longer free" in office.card.reason
    office.verdict("accept")
    assert len(office.sent) == 1


def test_when_booking_fails_no_reply_claims_a_booking(office, monkeypatch):
    def refuse(uid, meeting):
        raise CalendarError("the calendar refused the event")

    office.start(model_that(BOOK), busy=[]).receive()
    monkeypatch.setattr(office.services.accounts["work"].calendar, "book", refuse)
    office.verdict("accept")
    assert "refused the event" in office.card.reason
    office.verdict("ignore")
    assert (office.sent, office.cards) == ([], [])


def test_a_meeting_whose_time_has_passed_is_not_booked(office):
    office.start(model_that(BOOK), busy=[]).receive()
    office.clock.now += timedelta(days=2)
    office.verdict("accept")
    assert office.sent == [] and "has passed" in office.card.reason


def test_a_reply_is_held_for_mail_that_came_before_its_card_and_is_still_undecided(office):
    first = office.start(model_that(REPLY, REPLY)).deliver()
    office.deliver(subject="Re: The budget", body="Never mind.", in_reply_to=first)
    office.services.sync("work").catch_up()
    runner.advance(office.services.graph, office.services.of_account("work"), office.approvals.mail(first).id)
    office.verdict("accept")
    assert office.sent == []
    assert "was held" in office.cards[0].proposal.text
