from dataclasses import replace
from email import message_from_bytes

import pytest

from tests.contract.mailbox import caught_up, mid, put
from tests.contract.sender import outgoing, send
from tests.support.google_rig import SERVERS, google_rig
from triage.domain import Unclear
from triage.mail.mime import message_id_of
from triage.mail.sender import NotSent
from triage.providers.google.gmail.api import fingerprint
from triage.providers.google.gmail.sender import GmailSender

on_both = pytest.mark.parametrize("rig", SERVERS, indirect=True)


@pytest.fixture
def rig(request, tmp_path):
    with google_rig(tmp_path, getattr(request, "param", "fake")) as rig:
        yield rig


@on_both
def test_a_reply_joins_its_thread_and_syncs_under_the_receipts_key(rig):
    reader = caught_up(rig)
    put(rig, "inbox", "question")
    [question] = reader.sync()
    mail = replace(outgoing(subject="Re: question", in_reply_to=mid("question")), remote_thread=question.remote_thread)
    receipt = send(rig.sender, mail)
    [copy] = reader.sync()
    assert (copy.key, copy.folder, copy.remote_thread) == (receipt.key, "sent", question.remote_thread)
    rig.mailbox.file_sent(rig.mails("sent")[0].replace(b"Message-ID: <", b"Message-ID: <x"))
    assert (len(rig.mails("sent")), rig.mails("drafts")) == (1, [])


def test_a_reply_leaves_although_its_thread_was_deleted(rig):
    send(rig.sender, replace(outgoing(), remote_thread="deleted"))
    assert len(rig.mails("sent")) == 1


@on_both
def test_hidden_recipients_and_no_others_go_in_bcc(rig):
    recipients = ("ada@example.com", "cy@example.com", "di@example.com", "ed@example.com")
    send(rig.sender, outgoing(recipients=recipients, cc='"Dale, Cy" <Cy@example.com>'))
    assert message_from_bytes(rig.mails("sent")[0])["bcc"].split() == ["di@example.com,", "ed@example.com"]


def test_a_recipient_cannot_add_a_header(rig):
    with pytest.raises(NotSent, match="not an address"):
        rig.sender.prepare(outgoing(recipients=("di@example.com\r\nSubject: other",)))


def test_a_large_mail_is_uploaded_intact(rig):
    mail = outgoing(attachments={"a.bin": bytes(range(256)) * 12_000})
    ticket = rig.sender.prepare(mail)
    assert (rig.requests[-1].query["uploadType"], rig.mails("drafts")) == ("multipart", [mail.raw])
    assert rig.sender.send(mail, ticket).key


def test_mail_leaves_from_a_verified_alias_and_never_under_a_replaced_from(rig):
    rig.gmail.aliases = {"sales@example.org": "accepted", "new@example.org": "pending"}
    sales, new = (replace(outgoing(sender=alias), sender=alias) for alias in rig.gmail.aliases)
    send(rig.sender, sales)
    with pytest.raises(NotSent, match="Send mail as"):
        send(rig.sender, new)
    assert [message_from_bytes(raw)["from"] for raw in rig.mails("sent")] == ["sales@example.org"]


def test_a_lost_reply_is_one_request_and_the_copy_is_found_under_its_new_message_id(rig):
    mail = outgoing()
    ticket = rig.sender.prepare(mail)
    rig.lose_reply("drafts.send")
    with pytest.raises(Unclear):
        rig.sender.send(mail, ticket)
    receipt = GmailSender(rig.new_access()).verify(mail, ticket)
    [copy] = rig.messages()
    assert receipt.key == copy["id"]
    assert message_id_of(copy["raw"]) != mail.message_id
    assert rig.asked().count("drafts.send") == 1


@pytest.mark.parametrize("mishap", ["lost", "503"])
def test_an_attempt_that_never_arrived_is_repeated_with_the_same_draft(rig, mishap):
    mail = outgoing()
    ticket = rig.sender.prepare(mail)
    rig.lose_request("drafts.send") if mishap == "lost" else rig.fail("drafts.send", 503)
    with pytest.raises(Unclear):
        rig.sender.send(mail, ticket)
    with pytest.raises(NotSent) as proof:
        rig.sender.verify(mail, ticket)
    assert proof.value.temporary
    rig.sender.send(mail, ticket)
    assert (len(rig.mails("sent")), rig.mails("drafts")) == (1, [])


def test_an_attempt_that_lands_late_is_waited_for(rig):
    mail = outgoing()
    ticket = rig.sender.prepare(mail)
    rig.access.sleep = lambda seconds: rig.send_draft(mail.message_id)
    assert rig.sender.verify(mail, ticket).key == rig.messages()[0]["id"]


@on_both
def test_a_ticket_used_twice_sends_once(rig):
    mail = outgoing()
    ticket = rig.sender.prepare(mail)
    assert rig.sender.send(mail, ticket) == rig.sender.send(mail, ticket)
    assert len(rig.mails("sent")) == 1


@on_both
def test_a_discarded_draft_is_unclear_whatever_else_is_in_sent(rig):
    mail = outgoing()
    rig.put("sent", mail.raw.replace(b"<reply@", b"<earlier@"))
    ticket = rig.sender.prepare(mail)
    rig.discard_draft(mail.message_id)
    rig.put("sent", outgoing("later", subject="reply", body="Other words.").raw)
    for attempt in (rig.sender.send, rig.sender.verify):
        with pytest.raises(Unclear, match="no copy"):
            attempt(mail, ticket)
    assert (len(rig.mails("sent")), rig.mails("drafts")) == (2, [])


@on_both
def test_a_draft_that_was_changed_after_approval_is_neither_sent_nor_removed(rig):
    mail = outgoing()
    ticket = rig.sender.prepare(mail)
    rig.edit_draft(mail.message_id, outgoing(body="Second thoughts.").raw)
    with pytest.raises(NotSent, match="changed") as refusal:
        rig.sender.send(mail, ticket)
    assert not refusal.value.temporary
    with pytest.raises(Unclear):
        rig.sender.verify(mail, ticket)
    assert (rig.mails("sent"), len(rig.mails("drafts"))) == ([], 1)


def test_a_server_that_cannot_be_asked_proves_nothing(rig):
    mail = outgoing()
    ticket = rig.sender.prepare(mail)
    rig.lose_request("drafts.get", times=3)
    with pytest.raises(Unclear, match="cannot say"):
        rig.sender.verify(mail, ticket)


@pytest.mark.parametrize(("status", "temporary"), [(429, True), (401, True), (400, False), (403, False), (307, False)])
def test_a_refusal_is_certain_and_not_repeated(rig, status, temporary):
    rig.fail("drafts.send", status, "any")
    with pytest.raises(NotSent) as refusal:
        send(rig.sender, outgoing())
    assert (refusal.value.temporary, rig.asked().count("drafts.send")) == (temporary, 1)


def test_a_fingerprint_ignores_rewrapping_but_not_words_recipients_or_files():
    original = fingerprint(outgoing(body="One two\nthree").raw)
    assert original == fingerprint(outgoing(body="One\ntwo three", to="Ada <ADA@example.com>", date=None).raw)
    for change in ({"body": "One two"}, {"cc": "cy@example.com"}, {"subject": "x"}, {"attachments": {"a": b"1"}}):
        assert original != fingerprint(outgoing(**{"body": "One two\nthree", **change}).raw)
