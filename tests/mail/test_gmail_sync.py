import random

import pytest

from tests.contract.mailbox import Reader, ago, caught_up, mid, names, put
from tests.support.google_rig import google_rig
from triage.domain import Label
from triage.mail.mailbox import Folder, MailboxError
from triage.mail.parse import parse
from triage.providers.google.gmail.mailbox import GmailMailbox


@pytest.fixture
def rig(tmp_path):
    with google_rig(tmp_path) as rig:
        yield rig


def key_of(rig, name):
    return rig.message(mid(name))["id"]


def test_an_idle_poll_is_one_request_even_in_a_new_process(rig):
    put(rig, "inbox", "old", ago(hours=1))
    reader = caught_up(rig)
    rig.asked()
    cursor = reader.step().cursor
    assert rig.asked() == ["history.list"]
    reader.mailbox = rig.reopen()
    assert reader.step().cursor == cursor
    assert rig.asked() == ["token", "history.list"]


def test_spam_drafts_and_reading_cost_no_download(rig):
    put(rig, "inbox", "old", ago(hours=1))
    reader = caught_up(rig)
    put(rig, "spam", "spam")
    put(rig, "drafts", "draft")
    rig.mark_read(mid("old"))
    rig.asked()
    reader.sync()
    assert rig.asked() == ["history.list"]


def test_history_that_carries_only_ids_is_enough(rig):
    rig.gmail.labels_in_history = False
    reader = caught_up(rig)
    for place in ("inbox", "spam", "drafts", "trash", "archive", "sent"):
        put(rig, place, place)
    put(rig, "archive", "chat")
    rig.gmail.messages[key_of(rig, "chat")]["labelIds"] = ["CHAT"]
    mails = reader.sync()
    assert names(mails) == [mail.folder for mail in mails] == ["sent", "inbox", "archive"]


def test_recently_archived_mail_is_not_left_between_changes_and_history(rig):
    put(rig, "archive", "yesterday", ago(days=1))
    [mail] = Reader(rig.mailbox).sync()
    assert (mail.folder, mail.existing, mail.remote_thread) == (Folder.ARCHIVE, True, mail.key)


def test_mail_that_the_owner_archives_unread_before_a_poll_is_not_taken_for_filtered(rig):
    reader = caught_up(rig)
    put(rig, "inbox", "swiped")
    rig.move(mid("swiped"), "archive")
    put(rig, "Clients", "filtered")
    rig.mark_read(mid("filtered"))
    assert [(mail.folder_name, mail.existing) for mail in reader.sync()] == [("Archive", True), ("Clients", False)]
    rig.asked()
    reader.sync()
    assert rig.asked() == ["history.list"]


def test_mail_that_arrives_during_the_first_sync_is_new(rig):
    rig.instead("getProfile", lambda carry_out: (carry_out(), rig.gmail.add(b"Subject: x\r\n\r\n", ["INBOX"]))[0])
    [mail] = Reader(rig.mailbox).sync()
    assert not mail.existing


def test_a_backlog_is_not_called_finished_before_what_came_meanwhile(rig):
    rig.gmail.page_size = 7
    for number in range(20):
        put(rig, "inbox", f"in{number}", ago(hours=9))
        put(rig, "sent", f"out{number}", ago(hours=1))
    reader = Reader(rig.mailbox)
    assert reader.step().left == 25
    put(rig, "sent", "meanwhile")
    reader.mailbox = rig.reopen()
    reader.sync()
    assert [mail.folder for mail in reader.stored.values()] == ["sent"] * 20 + ["inbox"] * 20 + ["sent"]


def test_expired_history_loses_nothing_and_presents_no_old_mail_as_new(rig):
    put(rig, "inbox", "unimported", ago(days=10))
    put(rig, "inbox", "stored", ago(days=1))
    put(rig, "inbox", "purged", ago(minutes=1))
    reader = Reader(GmailMailbox(rig.access, clock=lambda: ago(days=2)))
    reader.sync()
    put(rig, "spam", "rescued", ago(hours=30))
    reader.sync()
    del reader.stored[key_of(rig, "purged")]
    for place in ("inbox", "archive", "sent", "spam", "drafts"):
        put(rig, place, place)
    rig.move(mid("rescued"), "inbox")
    rig.mark_read(mid("unimported"))
    rig.gmail.expire_history()
    mails = reader.sync()
    assert names(mails)[0] == "sent"
    assert sorted(names(mail for mail in mails if not mail.existing)) == ["archive", "inbox", "rescued", "sent"]
    assert names(mail for mail in mails if mail.existing) == ["purged"]
    rig.asked()
    assert reader.sync() == []
    assert rig.asked() == ["history.list"]


@pytest.mark.parametrize("seed", range(4))
def test_every_mail_arrives_through_expiry_failures_and_restarts(rig, seed):
    chance, expected = random.Random(seed), []
    rig.gmail.page_size = 3
    reader = caught_up(rig)
    for turn in range(12):
        for number in range(chance.choice([0, 1, 2, 18])):
            expected.append(f"m{turn}-{number}")
            put(rig, chance.choice(["inbox", "sent", "archive"]), expected[-1])
        if chance.random() < 0.3:
            rig.gmail.expire_history()
        if chance.random() < 0.3:
            rig.fail(chance.choice(["history.list", "messages.list", "messages.get"]), 429, retry_after=600)
        try:
            reader.step()
        except MailboxError:
            reader.mailbox = rig.reopen()
    rig.recover()
    reader.sync()
    assert sorted(names(reader.stored.values())) == sorted(expected)
    assert not any(mail.existing for mail in reader.stored.values())


def test_a_message_that_gmail_cannot_serve_says_so_blocks_nothing_and_comes_later(rig):
    reader = caught_up(rig)
    raw = put(rig, "inbox", "broken", attachments={"a.bin": b"1"})
    put(rig, "inbox", "sound")
    rig.gmail.unservable.add(key_of(rig, "broken"))
    sound, note = reader.sync()
    assert names([sound]) == ["sound"]
    text = parse(note.raw, note.size).text
    assert "Read it in Gmail" in text and "Subject: broken" in text
    rig.asked()
    assert (rig.mailbox.states({note.key: None}), rig.mailbox.fetch(note.key)) == ({}, None)
    assert "messages.get" not in rig.asked()

    assert reader.sync() == [] and "messages.get" in rig.asked()
    rig.gmail.unservable.clear()
    assert reader.sync() == [] and "messages.get" not in rig.asked()
    reader.mailbox = GmailMailbox(rig.access, clock=lambda: ago(minutes=-2))
    assert [(mail.raw, mail.existing) for mail in reader.sync()] == [(raw, False)]
    assert reader.cursor["set_aside"] == {}


def test_history_goes_past_a_message_that_gmail_cannot_serve_and_logs_it(rig, caplog):
    put(rig, "archive", "broken", ago(days=30))
    put(rig, "archive", "sound", ago(days=20))
    rig.gmail.unservable.add(key := key_of(rig, "broken"))
    assert names(Reader(rig.mailbox).history()) == ["sound"]
    assert f"history import skipped message {key}," in caplog.text


def test_a_message_of_which_gmail_serves_not_even_the_headers_blocks_nothing(rig):
    reader = caught_up(rig)
    put(rig, "inbox", "broken")
    put(rig, "inbox", "sound")
    for _ in range(2):
        rig.fail("messages.get", 500, times=6)
        rig.instead("messages.get", lambda carry_out: carry_out())
    sound, note = reader.sync()
    assert names([sound]) == ["sound"] and key_of(rig, "broken") in parse(note.raw, note.size).text
    assert names(reader.sync()) == ["broken"]


@pytest.mark.parametrize("failures", [3, 6])
def test_an_outage_costs_no_mail_its_body(rig, failures):
    reader = caught_up(rig)
    raw = put(rig, "inbox", "whole")
    rig.fail("messages.get", 503, times=failures)
    if failures == 6:
        with pytest.raises(MailboxError):
            reader.sync()
    assert [mail.raw for mail in reader.sync()] == [raw]
    assert rig.unfired() == []


def test_oversize_mail_comes_as_headers_and_large_mail_in_small_batches(rig, monkeypatch):
    monkeypatch.setattr("triage.providers.google.gmail.mailbox.MAX_MESSAGE_BYTES", 5000)
    reader = caught_up(rig)
    raw = put(rig, "inbox", "huge", body="word\n" * 2000)
    for number in range(3):
        put(rig, "inbox", f"large{number}", body="word\n" * 500)
    batch = reader.step()
    assert (names(batch.mails), batch.left) == (["huge", "large0", "large1"], 1)
    assert (batch.mails[0].raw, batch.mails[0].size) == (raw[: raw.index(b"\r\n\r\n") + 4], len(raw))


def test_the_import_is_paced_resumes_and_downloads_each_mail_once(tmp_path):
    with google_rig(tmp_path, units_per_minute=6000) as rig:
        for number in range(40):
            put(rig, "archive", f"m{number}", ago(days=10 + number))
        reader = Reader(rig.mailbox)
        first = reader.history_step()
        assert (names(first.mails)[0], first.left) == ("m0", 25)
        assert rig.time.now > 3
        reader.mailbox = rig.reopen()
        reader.history()
        assert len(reader.stored) == rig.asked().count("messages.get") == 40


def test_a_period_from_before_1970_is_read(rig):
    put(rig, "archive", "ancient", ago(days=9000))
    assert names(Reader(rig.mailbox).history(days=36500)) == ["ancient"]


def test_only_verified_aliases_count(rig):
    rig.gmail.aliases = {"Sales@example.org": "accepted", "new@example.org": "pending"}
    assert rig.mailbox.aliases() == ["sales@example.org"]


def test_states_cost_one_request_and_one_more_for_each_mail_that_changed(rig):
    for name in "abc":
        put(rig, "inbox", name)
    watched = {key_of(rig, name): None for name in "abc"}
    rig.mailbox.states(watched)
    rig.asked()
    rig.mailbox.states(watched)
    assert rig.asked() == ["history.list"]
    rig.mark_read(mid("b"))
    assert [state.seen for state in rig.mailbox.states(watched).values()] == [False, True, False]
    assert rig.asked() == ["history.list", "messages.get"]
    rig.mark_read(mid("c"))
    rig.gmail.expire_history()
    assert [state.seen for state in rig.mailbox.states(watched).values()] == [False, True, True]


def test_labels_that_another_worker_made_are_recognised(rig):
    put(rig, "inbox", "mail")
    key = key_of(rig, "mail")
    rig.mailbox.states({key: None})
    rig.reopen().set_label(key, Label.NOTIFY)
    assert rig.mailbox.states({key: None})[key].labels == {Label.NOTIFY}


def test_a_label_that_the_owner_deleted_is_made_again(rig):
    put(rig, "inbox", "mail")
    rig.mailbox.set_label(key_of(rig, "mail"), Label.IGNORE)
    rig.delete_label("Triage/Respond")
    rig.mailbox.set_label(key_of(rig, "mail"), Label.RESPOND)
    assert rig.labels(mid("mail")) == {Label.RESPOND}
