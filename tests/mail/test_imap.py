import logging
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from threading import Event

import pytest

from tests.contract.mailbox import Reader, ago, caught_up, invented, mid, names, put
from tests.support.dovecot import Dovecot, ImapRig
from tests.support.servers import free_port, wait_for
from triage.domain import Label
from triage.mail.mailbox import Folder, MailboxError
from triage.mail.parse import parse
from triage.providers.imap import folders, status, sync

# Mail under INBOX., no extensions, no marked folders, and access lists.
OLD_SERVER = """
imap_capability = IMAP4rev1 NAMESPACE
namespace inbox {
  prefix = INBOX.
  separator = .
}
mail_plugins = acl
plugin {
  acl = vfile
}
"""
SHARED_AND_VIEWS = """
namespace team {
  type = public
  prefix = Team/
  separator = /
  location = maildir:~/team
}
namespace searches {
  prefix = Virtual/
  separator = /
  location = maildir:~/searches
}
namespace inbox {
  mailbox Everything {
    special_use = \\All
  }
}
"""


@pytest.fixture(scope="module")
def server():
    with Dovecot() as dovecot:
        yield dovecot


@pytest.fixture(scope="module")
def old_server():
    with Dovecot(folders={}, config=OLD_SERVER) as dovecot:
        yield dovecot


@pytest.fixture
def rig(server):
    with ImapRig(server) as rig:
        yield rig


@pytest.fixture
def old_rig(old_server):
    with ImapRig(old_server) as rig:
        yield rig


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr(sync, "BATCH_MAILS", 2)


def failure(mailbox, match):
    with pytest.raises(MailboxError, match=match) as error:
        mailbox.check()
    return error.value


def ages(mails):
    return {name: "old" if mail.existing else "new" for name, mail in zip(names(mails), mails, strict=True)}


@contextmanager
def watching(mailbox):
    stop, calls = Event(), []
    with ThreadPoolExecutor(1) as pool:
        watch = pool.submit(mailbox.watch, stop, lambda: calls.append(1))
        try:
            wait_for(lambda: calls or watch.done())
            yield watch, calls
        finally:
            stop.set()


class TestConnecting:
    def test_starttls_and_tokens_log_in(self, rig):
        assert "0 in the inbox" in rig.reopen(security="starttls", port=rig.server.port).check()
        assert "0 in Sent" in rig.reopen(password_file=None, token_command=f"cat {rig.server.password_file}").check()

    @pytest.mark.parametrize(
        ("settings", "fix"),
        [
            ({"ca_file": None}, "certificate.*ca_file"),
            ({"host": "localhost"}, "certificate.*host"),
            ({"ca_file": "/no/such.pem"}, r"mail\.ca_file"),
            ({"password_file": None}, "no secret"),
            ({"password_file": None, "password_command": "echo hunter2"}, "app password"),
            ({"password_file": None, "token_command": "echo hunter2"}, "token_command"),
            ({"password_file": None, "password_env": "TRIAGE_UNSET"}, "TRIAGE_UNSET"),
            ({"sent": "Outbond"}, r"'Outbond'.*mail\.sent"),
        ],
    )
    def test_a_wrong_setting_needs_the_owner_and_names_the_fix(self, rig, settings, fix):
        error = failure(rig.reopen(**settings), fix)
        assert error.needs_owner
        assert "hunter2" not in str(error)

    def test_the_plain_port_is_never_used_unencrypted_or_unverified(self, rig):
        assert failure(rig.reopen(port=rig.server.port), "does not speak TLS").needs_owner
        assert failure(rig.reopen(port=rig.server.port, security="starttls", ca_file=None), "certificate").needs_owner

    def test_a_server_that_is_down_does_not_need_the_owner(self, rig):
        assert not failure(rig.reopen(port=free_port()), "refused the connection").needs_owner

    def test_a_dropped_connection_is_made_again_unnoticed(self, rig):
        reader = caught_up(rig)
        rig.disconnect_all()
        put(rig, "inbox", "later")
        assert names(reader.sync()) == ["later"]

    def test_debug_logs_hold_no_mail(self, rig, caplog):
        put(rig, "inbox", "confidential")
        with caplog.at_level(logging.DEBUG):
            caught_up(rig)
        assert caplog.text == ""


class TestWatching:
    def test_each_arrival_calls_back(self, rig):
        with watching(rig.mailbox) as (watch, calls):
            for count in (2, 3):
                put(rig, "inbox", f"m{count}")
                wait_for(lambda count=count: len(calls) == count, seconds=20)
        assert watch.result() is None

    def test_a_broken_connection_is_raised(self, rig):
        with watching(rig.mailbox) as (watch, _):
            rig.disconnect_all()
            assert isinstance(error := watch.exception(60), MailboxError)
            assert not error.needs_owner

    def test_without_idle_it_returns_at_once(self, old_rig):
        assert old_rig.mailbox.watch(Event(), pytest.fail) is None


class TestReading:
    def test_mail_that_lands_during_the_first_pass_is_new(self, rig, small_batches):
        for number in range(3):
            put(rig, "sent", f"s{number}", ago(hours=2))
        put(rig, "inbox", "before", ago(hours=2))
        reader = Reader(rig.mailbox)
        assert reader.step().left == 2
        put(rig, "inbox", "landed", ago(days=30))
        assert ages(reader.sync()) == {"s2": "old", "before": "old", "landed": "new"}

    def test_new_uids_lose_nothing_from_a_long_downtime_and_renew_nothing(self, rig, small_batches):
        for name, days in [("ancient", 90), ("known", 11)]:
            put(rig, "inbox", name, ago(days=days))
        reader = Reader(rig.reopen(clock=lambda: ago(days=10)))
        reader.since = ago(days=13)
        [known] = reader.sync()
        for name, days in [("missed", 8), ("recent", 1)]:
            put(rig, "inbox", name, ago(days=days))
        rig.renumber("inbox")
        reader.mailbox, reader.since = rig.mailbox, ago(days=3)
        mails = ages(reader.sync())
        assert mails.pop("known", "old") == "old"
        assert mails == {"missed": "new", "recent": "new"}
        assert rig.mailbox.fetch(known.key) is None
        assert names([rig.mailbox.fetch(rig.mailbox.states({known.key: mid("known")})[known.key].key)]) == ["known"]

    def test_new_uids_tell_apart_mails_of_the_same_second(self, rig):
        reader = caught_up(rig)
        moment = ago(seconds=-5)
        put(rig, "inbox", "seen", moment)
        reader.sync()
        put(rig, "inbox", "not-seen", moment)
        rig.renumber("inbox")
        assert ages(reader.sync()) == {"seen": "old", "not-seen": "new"}

    def test_a_restore_that_resets_arrival_times_does_not_make_old_mail_new(self, rig):
        reader = caught_up(rig)
        written = ago(days=200)
        put(rig, "inbox", "restored", ago(seconds=-5), date=written)
        stamp = f"from a by b; {ago():%a, %d %b %Y %H:%M:%S +0000}"
        put(rig, "inbox", "slow", ago(seconds=-5), date=written, headers={"Received": stamp})
        rig.renumber("inbox")
        mails = reader.sync()
        assert ages(mails) == {"restored": "old", "slow": "new"}
        assert written in [mail.received for mail in mails]

    def test_mail_moved_back_into_the_inbox_comes_under_its_new_key(self, rig):
        put(rig, "archive", "back", ago(days=50))
        reader = caught_up(rig)
        rig.move(mid("back"), "inbox")
        assert ages(reader.sync()) == {"back": "new"}

    def test_a_batch_is_bounded_in_bytes_and_an_oversize_mail_comes_as_headers(self, rig, monkeypatch):
        monkeypatch.setattr(sync, "BATCH_BYTES", 1000)
        monkeypatch.setattr(sync, "MAX_MESSAGE_BYTES", 5000)
        put(rig, "inbox", "large", body="line\n" * 400)
        huge = put(rig, "inbox", "huge", body="line\n" * 4000)
        reader = Reader(rig.mailbox)
        assert names(reader.step().mails) == ["large"]
        [mail] = reader.sync()
        assert (mail.raw, mail.size) == (huge[: huge.index(b"\r\n\r\n") + 4], len(huge))
        assert not rig.is_read(mid("huge"))

    def test_a_mail_that_the_server_cannot_read_becomes_a_note_and_blocks_nothing(self, rig):
        reader = caught_up(rig)
        for name in ("first", "damaged", "last"):
            put(rig, "inbox", name)
        files = [file for part in ("cur", "new") for file in (rig.maildir / part).iterdir()]
        next(file for file in files if b"damaged" in file.read_bytes()).chmod(0)
        first, note, last = reader.sync()
        assert names([first, last]) == ["first", "last"]
        assert b"cannot read" in note.raw

    def test_a_large_folder_is_searched_in_windows(self, rig, monkeypatch):
        monkeypatch.setattr(folders, "_SEARCH_WINDOW", 2)
        for number in range(5):
            put(rig, "inbox", f"m{number}")
        assert names(Reader(rig.mailbox).sync()) == [f"m{number}" for number in range(5)]

    def test_sent_is_found_by_its_usual_names_or_by_the_setting(self, rig):
        for folder in ("Éléments envoyés", "Outbound", "Clients/Sent", "Trash/Sent"):
            rig.put(folder, invented(str(len(folder))))
        mails = Reader(rig.reopen(sent="Outbound")).sync()
        assert [mail.key.split(":")[2] for mail in mails if mail.folder == Folder.SENT] == [
            "Outbound",
            "&AMk-l&AOk-ments envoy&AOk-s",
        ]

    def test_the_first_reply_in_a_new_sent_folder_is_seen(self, old_rig):
        reader = caught_up(old_rig)
        old_rig.mailbox.file_sent(invented("reply"))
        [mail] = reader.sync()
        assert (mail.folder, mail.existing, names(old_rig.mails("INBOX.Sent"))) == (Folder.SENT, False, ["reply"])


class TestOtherFolders:
    def test_new_uids_renew_nothing_and_lose_nothing(self, rig):
        put(rig, "Clients", "before", ago(hours=2))
        reader = caught_up(rig)
        put(rig, "Clients", "meanwhile")
        rig.renumber("Clients")
        assert ages(reader.sync()) == {"before": "old", "meanwhile": "new"}

    def test_many_folders_are_read_in_batches_after_the_inbox(self, rig, small_batches, monkeypatch):
        monkeypatch.setattr(status, "_NAMES_PER_LIST", 2)
        reader, places = caught_up(rig), ["2025", 'Say "hi"', "100% a\\b", "Lists", "Lists", "Lists"]
        for number, place in enumerate([*places, "inbox"]):
            put(rig, place, f"m{number}")
        assert names(reader.step().mails) == ["m6"]
        assert sorted(mail.folder_name for mail in reader.sync() if not mail.existing) == sorted(places)
        put(rig, "2025", "later")
        assert ages(reader.sync()) == {"later": "new"}

    def test_one_that_cannot_be_read_is_said_once_stops_no_other_and_is_read_when_it_can_be(self, old_rig):
        put(old_rig, "INBOX.Closed", "before", ago(days=30))
        reader = caught_up(old_rig)
        for folder in ("Closed", "Open"):
            put(old_rig, f"INBOX.{folder}", folder)
        (rights := old_rig.maildir / ".Closed" / "dovecot-acl").write_text("owner l\n")
        reader.mailbox = old_rig.reopen()
        note, mail = reader.sync()
        assert (mail.folder_name, mail.existing) == ("Open", False)
        assert "cannot read the folder Closed" in parse(note.raw).text
        assert reader.sync() == reader.history() == [] and len(reader.mailbox.folder_warnings()) == 1
        rights.unlink()
        reader.mailbox = old_rig.reopen()
        assert ages(reader.sync()) == {"Closed": "new"}

    def test_shared_folders_views_and_drafts_are_no_source(self):
        with Dovecot(config=SHARED_AND_VIEWS) as server, ImapRig(server) as rig:
            reader = caught_up(rig)
            for place in ("Team/Sales", "Virtual/Unread", "Everything", "Teams"):
                put(rig, place, place)
            rig.put("Teams", invented("draft"), flags=["\\Draft"])
            assert names(reader.sync()) == ["Teams"]


class TestHistory:
    def test_it_goes_newest_first_and_resumes_after_a_restart(self, rig, small_batches):
        for days in (50, 40, 30, 20, 10):
            put(rig, "archive", f"d{days}", ago(days=days))
        reader = Reader(rig.mailbox)
        assert reader.history_step().left == 3
        reader.mailbox = rig.reopen()
        reader.history()
        assert names(reader.stored.values()) == ["d10", "d20", "d30", "d40", "d50"]

    def test_new_uids_in_mid_import_skip_nothing(self, rig, small_batches):
        for days in (50, 40, 30, 20, 10):
            put(rig, "archive", f"d{days}", ago(days=days))
        reader = Reader(rig.mailbox)
        reader.history_step()
        rig.renumber("archive")
        assert len(set(names(reader.history()))) == 5

    def test_a_slow_batch_does_not_hold_up_new_mail(self, rig):
        put(rig, "archive", "old", ago(days=30))
        reader = caught_up(rig)
        put(rig, "inbox", "new")
        with ThreadPoolExecutor(1) as pool:

            def unknown(keys):
                assert names(pool.submit(reader.sync).result(30)) == ["new"]
                return keys

            assert names(rig.mailbox.history({}, ago(days=365), ago(days=3), unknown).mails) == ["old"]


class TestMirroring:
    def test_a_decision_leaves_the_owners_keywords_alone(self, rig):
        rig.put("inbox", invented("mail"), flags=["\\Flagged", "$label1"])
        [mail] = Reader(rig.mailbox).sync()
        rig.mailbox.set_label(mail.key, Label.IGNORE)
        assert rig.flags(mid("mail")) == {"\\Flagged", "$label1", "triage-ignore"}

    def test_a_folder_that_keeps_no_keywords_is_left_as_it_is(self, old_rig):
        put(old_rig, "inbox", "mail")
        (old_rig.maildir / "dovecot-acl").write_text("owner lrstipekxa\n")
        [mail] = Reader(old_rig.mailbox).sync()
        old_rig.mailbox.set_label(mail.key, Label.IGNORE)
        assert old_rig.labels(mid("mail")) == set()

    @pytest.mark.parametrize("which", ["rig", "old_rig"])
    def test_what_the_owner_marked_deleted_is_never_expunged(self, request, which):
        rig = request.getfixturevalue(which)
        drafts = "drafts" if which == "rig" else "INBOX.Drafts"
        for place in ("inbox", drafts):
            rig.put(place, invented("marked"), flags=["\\Deleted"])
        put(rig, "inbox", "mail")
        [mail] = Reader(rig.mailbox).sync()
        assert rig.mailbox.archive(mail.key) != mail.key
        assert rig.mailbox.remove_draft(rig.mailbox.save_draft(invented("draft"), None))
        rig.mailbox.close()
        assert all("marked" in names(rig.mails(place, "ALL")) for place in ("inbox", drafts))

    def test_a_draft_stays_while_the_owners_edit_stands_beside_it(self, rig):
        saved = rig.mailbox.save_draft(invented("draft"), None)
        rig.put("drafts", invented("draft", body="Edited."), flags=["\\Draft"])
        assert not rig.mailbox.remove_draft(saved)
        assert len(rig.mails("drafts")) == 2

    def test_the_key_of_a_mail_removes_nothing(self, rig):
        put(rig, "inbox", "mail")
        [mail] = Reader(rig.mailbox).sync()
        assert not rig.mailbox.remove_draft(mail.key)
        assert names(rig.mails("inbox")) == ["mail"]

    def test_a_mail_is_followed_into_the_owners_folders_and_not_confused_with_its_twin(self, rig):
        put(rig, "inbox", "twin", body="first")
        put(rig, "inbox", "twin", body="second")
        first, second = Reader(rig.mailbox).sync()
        rig.move(mid("twin"), "Projects/予算")
        states = rig.mailbox.states({first.key: mid("twin"), second.key: mid("twin")})
        assert (states[first.key].in_inbox, states[second.key].key) == (False, second.key)
        assert b"first" in rig.mailbox.fetch(states[first.key].key)

    def test_a_folder_that_cannot_be_opened_is_passed_over(self, old_rig):
        put(old_rig, "inbox", "mail")
        [mail] = Reader(old_rig.mailbox).sync()
        old_rig.move(mid("mail"), "INBOX.Projects")
        put(old_rig, "INBOX.Closed", "other")
        (old_rig.maildir / ".Closed" / "dovecot-acl").write_text("owner l\n")
        assert old_rig.mailbox.states({mail.key: mid("mail")})[mail.key].key.endswith(":INBOX.Projects")

    @pytest.mark.parametrize("hostile", ['<a"b\\(c{9}*%@x>', "<a>\r\nA1 DELETE Archive\r\n", "<日本@語>", "()", "<>"])
    def test_a_message_id_stays_text(self, rig, hostile):
        put(rig, "archive", "bystander")
        assert rig.mailbox.states({"1:1:INBOX": hostile, "not a key": hostile}) == {}
        assert names(rig.mails("archive")) == ["bystander"]

    def test_a_mail_without_a_message_id_is_archived_and_restored(self, rig):
        raw = put(rig, "inbox", "nameless", message_id=None)
        [mail] = Reader(rig.mailbox).sync()
        assert rig.mailbox.fetch(rig.mailbox.restore(rig.mailbox.archive(mail.key))) == raw
        assert rig.mails("inbox") == [raw]
