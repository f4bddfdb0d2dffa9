import os
import time
from datetime import timedelta
from pathlib import Path

import pytest

from tests.contract.mailbox import Reader, ago, invented, names
from tests.support.maildir import deliver, mails_in, make_maildir, set_flags
from triage.mail.mailbox import Folder, MailboxError
from triage.providers.maildir import MaildirSettings, layout
from triage.providers.maildir import mailbox as maildir
from triage.providers.maildir.mailbox import MaildirMailbox, read_maildir


@pytest.fixture
def root(tmp_path):
    return make_maildir(tmp_path / "Mail")


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr(maildir, "BATCH_MAILS", 2)


@pytest.fixture
def locked(monkeypatch):
    """The files that cannot be opened. File modes would not stop root."""
    files, real = set(), Path.open

    def guarded(path, *arguments, **options):
        if path in files:
            raise PermissionError(13, "Permission denied", str(path))
        return real(path, *arguments, **options)

    monkeypatch.setattr(Path, "open", guarded)
    return files


@pytest.fixture
def listings(monkeypatch):
    listed, real = [], layout.Directory._list
    monkeypatch.setattr(layout.Directory, "_list", lambda self: listed.append(self.path) or real(self))
    return listed


def mailbox(root, **settings):
    return MaildirMailbox(MaildirSettings(kind="maildir", path=root, **settings))


def fill(folder, count):
    return [deliver(folder, invented(f"m{number}")) for number in range(count)]


@pytest.mark.parametrize(
    ("path", "inbox", "sent"),
    [
        ("", "", ".Sent"),
        ("", "", "Sent"),
        ("", "", ".INBOX.Sent Items"),
        ("", "", ".&kAFP4W4IMH8-"),
        ("", "", ".&AMk-l&AOk-ments envoy&AOk-s"),
        ("", "INBOX", "Gesendete Objekte"),
        ("", "INBOX", "INBOX/Sent"),
        ("", "INBOX", "[Gmail].Sent Mail"),
        ("", "Inbox", "[Google Mail]/送信済みメール"),
        ("INBOX", "INBOX", "sent"),
    ],
)
def test_sent_is_found_in_every_usual_layout(tmp_path, path, inbox, sent):
    deliver(tmp_path / inbox, invented("in"))
    deliver(tmp_path / sent, invented("out"))
    deliver(tmp_path / ".Clients.Sent", invented("filed"))
    mails = Reader(mailbox(tmp_path / path)).sync()
    assert (names(mails), [mail.folder for mail in mails]) == (["out", "in", "filed"], ["sent", "inbox", "archive"])


@pytest.mark.parametrize(
    ("path", "inbox", "folder", "name"),
    [
        ("", "", ".Lists.B&APw-ro", "Lists/Büro"),
        ("", "", ".INBOX.Lists", "Lists"),
        ("", "", "Lists/example.org", "Lists/example.org"),
        ("", "INBOX", "INBOX/Lists", "Lists"),
        ("", "INBOX", "INBOX.Lists.Dev", "Lists/Dev"),
        ("", "INBOX", "Lists/.Dev", "Lists/Dev"),
        ("INBOX", "INBOX", "Lists", "Lists"),
        ("", "INBOX", "[Gmail]/All Mail", None),
        ("", "INBOX", "[Gmail].Starred", None),
        ("", "INBOX", "Other Users/ben", None),
        ("", "", ".Trash.Lists", None),
        ("", "", ".notmuch/copy", None),
        ("INBOX", "INBOX", "Documents/Backup", None),
    ],
)
def test_filed_mail_is_found_in_every_usual_layout(tmp_path, path, inbox, folder, name):
    make_maildir(tmp_path / inbox)
    (tmp_path / "loop").symlink_to(tmp_path)
    reader = Reader(mailbox(tmp_path / path))
    reader.sync()
    deliver(tmp_path / folder, invented("filed"))
    deliver(tmp_path / folder, invented("draft"), flags="D")
    assert [(mail.folder_name, mail.existing) for mail in reader.sync()] == ([(name, False)] if name else [])


def test_a_folder_that_cannot_be_read_is_said_once_stops_no_other_and_is_read_when_it_can_be(root, monkeypatch):
    reader, real = Reader(mailbox(make_maildir(root, ".Closed", ".Open"))), os.scandir
    reader.sync()
    for folder in ("Closed", "Open"):
        deliver(root / f".{folder}", invented(folder))

    def guarded(path):
        if ".Closed" in str(path):
            raise PermissionError(13, "Permission denied")
        return real(path)

    with monkeypatch.context() as closed:
        closed.setattr(os, "scandir", guarded)
        mail, note = reader.sync()
        assert names([mail]) == ["Open"] and b"folder Closed (Permission denied)" in note.raw
        assert reader.sync() == [] and len(reader.mailbox.folder_warnings()) == 1
    assert [(names([mail]), mail.existing) for mail in reader.sync()] == [(["Closed"], False)]


def test_the_first_reading_of_a_large_folder_holds_up_no_inbox_mail_and_hides_no_new_mail(root, small_batches):
    fill(root / ".Lists", 7)
    reader = Reader(mailbox(root))
    reader.step()
    deliver(root, invented("urgent"))
    deliver(root / ".Lists", invented("landed", date=ago(seconds=-2)), received=ago(seconds=-2))
    assert names(reader.step().mails)[0] == "urgent"
    assert names(mail for mail in reader.sync() if not mail.existing) == ["landed"]


def test_an_unusual_sent_folder_can_be_named_and_a_wrong_name_is_an_error(root):
    deliver(root / ".Outbound", invented("out"))
    assert names(Reader(mailbox(root, sent="Outbound")).sync()) == ["out"]
    with pytest.raises(MailboxError, match=r"'Outbond'.*mail\.sent"):
        mailbox(root, sent="Outbond").check()


@pytest.mark.parametrize(("name", "cause"), [("nowhere", "not a folder"), ("", "not a Maildir")])
def test_a_wrong_path_names_the_setting(tmp_path, name, cause):
    with pytest.raises(MailboxError, match=rf"{cause}.*mail\.path") as error:
        Reader(mailbox(tmp_path / name)).sync()
    assert error.value.needs_owner


def test_old_mail_is_dated_by_its_header_but_never_after_its_file(root):
    written, copied = ago(days=800), ago(days=1)
    for date in (written, copied + timedelta(days=90), "soon", "Mon, 1 Jan 99999 00:00:00 +0000", None):
        deliver(root, invented("old", date=date), received=copied)
    assert [mail.received for mail in Reader(mailbox(root)).sync()] == [written, copied, copied, copied, copied]


def test_trashed_mail_and_stray_entries_are_skipped(root):
    deliver(root, invented("trashed"), flags="ST")
    deliver(root, invented("kept"), flags="Sa")
    (root / "cur" / ".DS_Store").write_bytes(b"x")
    (root / "cur" / "folder").mkdir()
    (root / "tmp" / "half").write_bytes(b"x")
    os.mkfifo(root / "new" / "pipe")
    assert names(Reader(mailbox(root)).sync()) == ["kept"]


def test_a_key_survives_an_upload_by_mbsync_and_is_storable(root):
    file = deliver(root, invented("mail"))
    file = file.rename(file.with_name("caf é:2,"))
    reader = Reader(mailbox(root))
    [mail] = reader.sync()
    file.rename(root / "cur" / "caf é,U=7:2,S")
    assert reader.sync() == []
    assert mail.key.isascii()


@pytest.mark.parametrize("restart", [False, True])
def test_mail_that_lands_during_the_first_pass_is_new(root, small_batches, restart):
    files = fill(root, 5)
    reader = Reader(mailbox(root))
    assert reader.step().left == 3
    while deliver(root / ".Trash", b"").stat().st_ctime_ns <= reader.cursor["started"]:
        time.sleep(0.001)  # file times tick more coarsely than the clock
    deliver(root, invented("landed"), received=ago(days=9))
    set_flags(files[4], "S")
    if restart:
        reader.mailbox = mailbox(root)
    mails = reader.sync()
    assert dict(zip(names(mails), [mail.existing for mail in mails], strict=True)) == {
        "m2": True,
        "m3": True,
        "m4": True,
        "landed": False,
    }


def test_files_that_are_renamed_or_vanish_after_the_listing_stop_nothing(root, small_batches):
    files = fill(root, 6)
    reader = Reader(mailbox(root))
    reader.step()
    files[2].unlink()
    set_flags(files[3], "S")
    set_flags(files[4], "T")
    assert names(reader.sync()) == ["m3", "m5"]


def test_a_batch_in_mid_pass_that_was_not_stored_comes_again(root, small_batches):
    fill(root, 6)
    reader = Reader(mailbox(root))
    reader.step()
    reader.mailbox.changes(reader.cursor, reader.since, reader.unknown)
    assert names(reader.sync()) == ["m2", "m3", "m4", "m5"]


def test_an_unreadable_file_is_reported_once_and_read_when_it_can_be(root, locked):
    files = fill(root, 3)
    locked.add(files[1])
    reader = Reader(mailbox(root))
    *mails, note = reader.sync()
    assert names(mails) == ["m0", "m2"]
    assert b"cannot read" in note.raw
    assert not note.existing
    assert reader.sync() == []
    locked.clear()
    assert names(reader.sync()) == ["m1"]


def test_a_batch_is_bounded_in_bytes_and_an_oversize_mail_comes_as_headers(root, monkeypatch):
    monkeypatch.setattr(maildir, "BATCH_BYTES", 1000)
    monkeypatch.setattr(maildir, "MAX_MESSAGE_BYTES", 5000)
    deliver(root, invented("large", body="line\n" * 400))
    huge = invented("huge", body="line\n" * 4000)
    deliver(root, huge)
    reader = Reader(mailbox(root))
    assert names(reader.step().mails) == ["large"]
    [mail] = reader.sync()
    assert (mail.raw, mail.size) == (huge[: huge.index(b"\r\n\r\n") + 4], len(huge))
    assert reader.mailbox.fetch(mail.key) == huge


def test_a_long_pass_does_not_list_the_folder_for_each_batch(root, small_batches, listings):
    fill(root, 40)
    assert len(Reader(mailbox(root)).sync()) == 40
    assert listings.count(root / "new") <= 2


def test_an_idle_poll_lists_nothing_and_asks_nothing(root, listings, monkeypatch):
    monkeypatch.setattr(layout, "SETTLE_NS", -(10**9))
    fill(root, 3)
    fill(root / ".Lists", 3)
    deliver(root / ".Lists", invented("old"), received=ago(days=90))
    reader = Reader(mailbox(root))
    reader.sync()
    reader.sync()
    listings.clear()
    assert reader.mailbox.changes(reader.cursor, reader.since, pytest.fail).mails == []
    assert listings == []


def test_a_directory_that_changed_a_moment_ago_is_not_trusted_to_be_unchanged(root, listings, monkeypatch):
    monkeypatch.setattr(layout, "SETTLE_NS", 3600 * 10**9)
    reader = Reader(mailbox(root))
    reader.sync()
    listings.clear()
    reader.sync()
    assert root / "new" in listings


def test_history_resumes_after_a_restart_past_mail_outside_the_period(root, small_batches):
    for number, days in enumerate([900, 900, 900, 30, 20]):
        deliver(root / ".Archive.2025", invented(f"m{number}", date=ago(days=days)))
    reader = Reader(mailbox(root))
    while reader.history_step().left:
        reader.mailbox = mailbox(root)
    assert names(reader.stored.values()) == ["m3", "m4"]


@pytest.mark.parametrize(("inbox", "sent"), [("", ".Sent"), ("INBOX", "Sent")])
def test_filing_makes_a_private_sent_folder_in_the_layouts_style(tmp_path, inbox, sent):
    make_maildir(tmp_path / inbox)
    mailbox(tmp_path).file_sent(invented("reply"))
    [file] = (tmp_path / sent / "cur").iterdir()
    assert names(mails_in(tmp_path / sent)) == ["reply"]
    assert (file.name.endswith(":2,S"), file.stat().st_mode & 0o077) == (True, 0)


def test_a_whole_maildir_is_read_and_an_unreadable_file_is_told_last(root, locked):
    locked.add(deliver(root, invented("locked")))
    for folder in ("", ".Sent", ".Archive", ".Junk"):
        deliver(root / folder, invented("mail"))
    mails = read_maildir(root)
    assert {next(mails)[0] for _ in range(3)} == set(Folder)
    with pytest.raises(MailboxError, match="Permission denied"):
        next(mails)
