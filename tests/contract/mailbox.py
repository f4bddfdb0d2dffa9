"""What every Mailbox does. Subclass `MailboxContract` as `TestX`, with a `rig` fixture that starts empty:

    rig.mailbox                             the Mailbox under test
    rig.reopen()                            another Mailbox on the same account, as after a restart
    rig.put(place, raw, received=None)      add an unread mail; `received` defaults to now
    rig.mails(place)                        the raw mails that are there
    rig.mark_read(message_id)               this and the next two act as the owner's app would
    rig.move(message_id, place)
    rig.delete(message_id)                  for good
    rig.is_read(message_id)

A place is "inbox", "sent", "archive", "spam", "trash" or "drafts". Times are real ones.
"""

import json
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from threading import Event

from tests.support.mails import OWNER, raw_mail
from triage.mail.mailbox import Folder
from triage.mail.mime import message_id_of, with_crlf


def ago(**amount):
    return datetime.now(UTC).replace(microsecond=0) - timedelta(**amount)


def mid(name):
    return f"<{name}@example.com>"


def invented(name, **fields):
    return raw_mail(**{"subject": name, "message_id": mid(name), "date": ago(), **fields})


def put(rig, place, name, received=None, **fields):
    """Add the mail whose Message-ID is `mid(name)`."""
    own = {"sender": OWNER, "to": "ada@example.com"} if place in ("sent", "drafts") else {}
    raw = invented(name, **{"date": received or ago(), **own, **fields})
    rig.put(place, raw, received)
    return raw


def names(mails):
    """The names given to `put`, from Fetched or raw mails."""
    return [message_id_of(getattr(mail, "raw", mail))[1:].partition("@")[0] for mail in mails]


class Reader:
    """Calls a Mailbox as sync does: it stores each batch's keys together with its cursor."""

    def __init__(self, mailbox):
        self.mailbox = mailbox
        self.since = ago(days=3)
        self.stored = {}
        self.cursor, self.history_cursor = {}, {}

    def unknown(self, keys):
        return [key for key in keys if key not in self.stored]

    def step(self):
        batch = self.mailbox.changes(self.cursor, self.since, self.unknown)
        self.cursor = self._store(batch)
        return batch

    def history_step(self, days=365):
        batch = self.mailbox.history(self.history_cursor, ago(days=days), self.since, self.unknown)
        self.history_cursor = self._store(batch)
        return batch

    def sync(self):
        return self._drain(self.step)

    def history(self, days=365):
        return self._drain(lambda: self.history_step(days))

    def _store(self, batch):
        self.stored.update({mail.key: mail for mail in batch.mails})
        return json.loads(json.dumps(batch.cursor))

    def _drain(self, step):
        before = set(self.stored)
        assert any(step().left == 0 for _ in range(200)), "the mailbox never ran out"
        return [mail for key, mail in self.stored.items() if key not in before]


def caught_up(rig):
    reader = Reader(rig.mailbox)
    reader.sync()
    return reader


class MailboxContract:
    def test_an_empty_mailbox_has_nothing(self, rig):
        reader = Reader(rig.mailbox)
        assert reader.sync() == reader.history() == []
        assert reader.cursor

    def test_the_first_pass_gives_all_of_sent_before_the_inbox_as_existing(self, rig):
        put(rig, "inbox", "question", ago(hours=9))
        put(rig, "sent", "answer", ago(hours=8))
        put(rig, "inbox", "thanks", ago(hours=7))
        put(rig, "sent", "welcome", ago(hours=6))
        mails = Reader(rig.mailbox).sync()
        assert [mail.folder for mail in mails] == [Folder.SENT, Folder.SENT, Folder.INBOX, Folder.INBOX]
        assert sorted(names(mails)) == ["answer", "question", "thanks", "welcome"]
        assert all(mail.existing for mail in mails)

    def test_a_mail_comes_whole_with_its_time_and_size(self, rig):
        received = ago(hours=5)
        raw = put(rig, "inbox", "whole", received, body="Grüße, 東京\n", attachments={"a.bin": bytes(range(256))})
        [mail] = Reader(rig.mailbox).sync()
        assert with_crlf(mail.raw) == with_crlf(rig.mailbox.fetch(mail.key)) == raw
        assert mail.received == received
        assert len(raw) / 2 < mail.size < len(raw) * 2

    def test_later_mail_is_new_and_comes_once(self, rig):
        put(rig, "inbox", "before", ago(hours=1))
        reader = caught_up(rig)
        put(rig, "inbox", "after")
        put(rig, "sent", "reply")
        mails = reader.sync()
        assert names(mails) == ["reply", "after"]
        assert not any(mail.existing for mail in mails)
        assert reader.step().mails == []

    def test_later_mail_comes_however_it_is_dated(self, rig):
        reader = caught_up(rig)
        put(rig, "inbox", "stale", date=ago(days=900))
        put(rig, "inbox", "undated", date=None)
        mails = reader.sync()
        assert sorted(names(mails)) == ["stale", "undated"]
        assert all(mail.received > ago(hours=1) and not mail.existing for mail in mails)

    def test_mail_that_came_during_downtime_is_new(self, rig):
        put(rig, "inbox", "before", ago(hours=1))
        reader = caught_up(rig)
        put(rig, "inbox", "meanwhile")
        reader.mailbox = rig.reopen()
        [mail] = reader.sync()
        assert (names([mail]), mail.existing) == (["meanwhile"], False)

    def test_a_batch_that_was_not_stored_comes_again(self, rig):
        reader = caught_up(rig)
        put(rig, "inbox", "dropped")
        assert names(rig.mailbox.changes(reader.cursor, reader.since, reader.unknown).mails) == ["dropped"]
        assert names(reader.sync()) == ["dropped"]

    def test_stored_mail_is_not_downloaded_again_from_an_empty_cursor(self, rig):
        put(rig, "inbox", "stored", ago(hours=1))
        reader = caught_up(rig)
        reader.cursor = {}
        assert reader.step().mails == []

    def test_a_reused_or_missing_message_id_hides_no_mail(self, rig):
        reader = caught_up(rig)
        for body, message_id in [("1", mid("same")), ("2", mid("same")), ("3", None), ("4", None)]:
            put(rig, "inbox", "twin", body=body, message_id=message_id)
        assert len(reader.sync()) == 4

    def test_mail_that_is_not_utf8_comes_as_it_is(self, rig):
        raw = b"From: a@example.com\r\nMessage-ID: <latin@example.com>\r\nSubject: caf\xe9\r\n\r\nd\xe9j\xe0\r\n"
        reader = caught_up(rig)
        rig.put("inbox", raw)
        assert [with_crlf(mail.raw) for mail in reader.sync()] == [raw]

    def test_spam_trash_and_drafts_are_never_read(self, rig):
        for place in ("spam", "trash", "drafts"):
            put(rig, place, f"recent-{place}", ago(hours=1))
            put(rig, place, f"old-{place}", ago(days=30))
        reader = caught_up(rig)
        for place in ("spam", "trash", "drafts"):
            put(rig, place, f"new-{place}")
        reader.sync()
        reader.history()
        assert reader.stored == {}

    def test_mail_rescued_from_spam_arrives(self, rig):
        put(rig, "spam", "rescued", ago(hours=1))
        reader = caught_up(rig)
        rig.move(mid("rescued"), "inbox")
        [mail] = reader.sync()
        assert (names([mail]), mail.folder, mail.existing) == (["rescued"], Folder.INBOX, False)

    def test_reading_leaves_mail_unread_and_in_place(self, rig):
        put(rig, "inbox", "unread", ago(hours=1))
        [mail] = Reader(rig.mailbox).sync()
        rig.mailbox.fetch(mail.key)
        assert names(rig.mails("inbox")) == ["unread"]
        assert not rig.is_read(mid("unread"))

    def test_a_mail_that_the_owner_reads_keeps_its_key(self, rig):
        put(rig, "inbox", "read", ago(hours=1))
        reader = Reader(rig.mailbox)
        [mail] = reader.sync()
        rig.mark_read(mid("read"))
        assert names([rig.mailbox.fetch(mail.key)]) == ["read"]
        assert reader.sync() == []

    def test_a_deleted_mail_is_fetched_as_none_and_blocks_nothing(self, rig):
        put(rig, "inbox", "gone", ago(hours=1))
        reader = Reader(rig.mailbox)
        [mail] = reader.sync()
        put(rig, "inbox", "fleeting")
        put(rig, "inbox", "kept")
        rig.delete(mid("gone"))
        rig.delete(mid("fleeting"))
        assert rig.mailbox.fetch(mail.key) is None
        assert names(reader.sync()) == ["kept"]

    def test_changes_and_history_together_cover_the_period(self, rig):
        for place in ("inbox", "sent", "archive"):
            put(rig, place, place, ago(days=40))
        put(rig, "archive", "ancient", ago(days=400))
        reader = caught_up(rig)
        reader.history()
        mails = list(reader.stored.values())
        assert sorted(names(mails)) == ["archive", "inbox", "sent"]
        assert [mail.folder for mail in mails] == names(mails)
        assert all(mail.existing for mail in mails)
        assert reader.history_step().mails == []

    def test_a_sent_mail_is_filed_once(self, rig):
        raw = invented("filed", sender=OWNER)
        rig.mailbox.file_sent(raw)
        rig.reopen().file_sent(raw)
        assert names(rig.mails("sent")) == ["filed"]

    def test_a_copy_that_the_provider_filed_is_not_doubled(self, rig):
        rig.mailbox.file_sent(put(rig, "sent", "theirs"))
        assert names(rig.mails("sent")) == ["theirs"]

    def test_threads_can_share_it(self, rig):
        for number in range(4):
            put(rig, "sent" if number % 2 else "inbox", f"m{number}", ago(hours=1))
        mails = Reader(rig.mailbox).sync() * 5
        with ThreadPoolExecutor(4) as pool:
            assert names(pool.map(rig.mailbox.fetch, [mail.key for mail in mails])) == names(mails)

    def test_watching_ends_when_stopped(self, rig):
        stop = Event()
        with ThreadPoolExecutor(1) as pool:
            watching = pool.submit(rig.mailbox.watch, stop, lambda: None)
            stop.set()
            assert watching.result(60) is None

    def test_it_describes_itself_in_one_line(self, rig):
        assert len(rig.mailbox.check().splitlines()) == 1
        assert all("@" in alias for alias in rig.mailbox.aliases())
