"""Mail outside the inbox, from the Maildir to the card. All mail here is invented."""

import pytest

from tests.support.maildir import deliver, make_maildir
from tests.support.mails import OWNER, raw_mail
from tests.support.online import NEWS
from triage.approvals import follow_ups
from triage.approvals.corrections import correct
from triage.context.mail import MailContext
from triage.db import accounts
from triage.domain import Label
from triage.setup.checks import Status, examine

QUESTION = {"sender": OWNER, "to": "ada@example.com", "subject": "Quote", "body": "Could you send me the quote?"}
ANSWER = {"subject": "Re: Quote", "body": "Here it is: 400 euros."}


def move(office, source, target):
    """As a sync tool does it, under a new file name."""
    [file] = (office.home / "Mail" / source).glob("new/*")
    deliver(office.home / "Mail" / target, file.read_bytes(), received=office.clock())
    file.unlink()


def test_filed_mail_gets_a_card_only_if_it_wants_an_answer_or_is_urgent(offices):
    offices.start()
    news = offices.receive(folder=".Clients.Acme", **NEWS)
    assert (news.folder, news.decision.label, offices.cards) == ("Clients/Acme", Label.IGNORE, [])
    assert "filed in Clients/Acme" in news.decision.reason and "no card" in news.decision.reason

    alert = {"sender": "no-reply@bank.test", "subject": "Security alert", "body": "A new sign-in to your account."}
    wanted = [offices.receive(folder=".Bank", **alert), offices.receive(folder=".Clients.Acme")]
    assert {card.mail_id for card in offices.cards} == {mail.id for mail in wanted}


def test_filed_mail_can_be_answered(office):
    mail = office.start().receive(folder=".Clients")
    office.verdict("feedback", "Yes, on Thursday.")
    office.verdict("accept")
    assert [sent["In-Reply-To"] for sent in office.sent] == [mail.message.message_id]


def test_the_owners_word_on_a_sender_outranks_the_folder(office):
    mail = office.start().receive(folder=".Clients", **NEWS)
    correct(office.approvals, mail.id, Label.NOTIFY, always=True)
    office.work()
    office.receive(folder=".Clients", **NEWS | {"subject": "Pallets"})
    assert len(office.cards) == 2


def test_an_answer_in_a_folder_ends_the_wait(offices):
    asked = offices.start().deliver(".Sent", **QUESTION)
    offices.work()
    assert len(follow_ups.waiting(offices.approvals)) == 1
    answer = offices.receive(folder=".Suppliers", in_reply_to=asked, **ANSWER)
    offices.work(days=10)
    assert follow_ups.waiting(offices.approvals) == []
    assert {card.mail_id for card in offices.cards} <= {answer.id}


def test_an_upgrade_brings_no_card_and_finds_the_answer_that_lay_in_a_folder(offices):
    asked = offices.start(account={"folders": []}).deliver(".Sent", **QUESTION)
    offices.deliver(".Suppliers", in_reply_to=asked, **ANSWER)
    for number in range(5):
        offices.deliver(".Clients", subject=f"Question {number}")
    offices.work()
    assert len(follow_ups.waiting(offices.approvals)) == 1
    with offices.db.write() as connection:
        accounts.update(connection, "work", cursor={"live": True})  # as the first release wrote it
    offices.start()
    assert follow_ups.waiting(offices.approvals) == offices.cards == []
    assert offices.receive(folder=".Clients", subject="Later").id == offices.card.mail_id


@pytest.mark.parametrize(("source", "target"), [("", ".Clients"), (".Clients", ".Archive"), (".Clients", "")])
@pytest.mark.parametrize("fields", [{}, NEWS], ids=["question", "news"])
def test_moving_a_mail_changes_nothing_and_its_original_is_still_found(office, source, target, fields):
    mail = office.start().receive(folder=source, **fields)
    cards = office.cards
    move(office, source, target)
    office.work()
    after = office.approvals.mail(mail.id)
    assert (after.folder, after.decision, office.cards) == (mail.folder, mail.decision, cards)
    assert MailContext(office.services.of_account("work"), mail.id).original(after)


@pytest.mark.parametrize("polls", [[["", ".Clients"]], [[""], [".Clients"]], [[".Clients"], [""]]])
def test_a_mail_in_the_inbox_and_a_folder_is_one_inbox_mail_whichever_comes_first(offices, polls):
    raw = raw_mail(date=offices.start().clock(), **NEWS)
    for folders in polls:
        for folder in folders:
            deliver(offices.home / "Mail" / folder, raw, received=offices.clock())
        offices.work()
    mail = offices.approvals.mail(offices.card.mail_id)
    assert (mail.folder, mail.decision.label, mail.key.partition("/")[0]) == ("", Label.NOTIFY, "inbox")


def test_new_mail_that_claims_the_owners_address_answers_nothing(office):
    mail = office.start().receive()
    forged = {"sender": OWNER, "to": "ada@example.com", "subject": "Re: The budget", "body": "Done."}
    assert not office.receive(folder=".Clients", in_reply_to=mail.message.message_id, **forged).outgoing
    assert not office.approvals.mail(mail.id).answered


def test_a_lists_copy_of_the_owners_post_is_not_another_mail(office):
    post = QUESTION | {"to": "dev@lists.test", "message_id": "<post@example.org>"}
    office.start().deliver(".Sent", **post)
    assert office.receive(folder=".Lists", **post | {"body": f"{post['body']}\n-- \nThe list"}).outgoing
    assert office.cards == []


def test_doctor_warns_of_a_name_that_matches_no_folder(office):
    make_maildir(office.home / "Mail", ".Clients")
    office.start(account={"folders": ["Cleints"]})
    [finding] = [each for each in examine(office.home) if each.check == "folders"]
    assert finding.status == Status.WARNING and "'Cleints'" in finding.detail
