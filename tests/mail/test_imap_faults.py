"""A real IMAP server behind a proxy that refuses, drips or crawls as some providers do."""

import re
import socket
import socketserver
import threading
import time
from contextlib import suppress

import pytest

from tests.contract.mailbox import Reader, ago, mid, names, put
from tests.support.dovecot import Dovecot, ImapRig
from tests.support.drip import dripping
from triage.mail.mailbox import Folder, MailboxError
from triage.mail.parse import parse
from triage.providers.imap import connection, mailbox, sync

UNAVAILABLE = b"NO [UNAVAILABLE] FETCH Server error - Please try again later"
THROTTLED = b"BAD Request is throttled. Suggested Backoff Time: 60000 milliseconds"
DRIP = object()


class Relay(socketserver.StreamRequestHandler):
    """A command that matches the server's `pattern` gets its `answer`, and is counted in `fired`."""

    def handle(self):
        proxy = self.server
        with socket.create_connection(("127.0.0.1", proxy.upstream)) as upstream, suppress(OSError):
            threading.Thread(target=self.answers, args=[upstream], daemon=True).start()
            for line in self.rfile:
                if not (proxy.pattern and re.search(proxy.pattern, line)):
                    upstream.sendall(line)
                    continue
                proxy.fired += 1
                while proxy.answer is DRIP:
                    self.wfile.write(b"* OK still here\r\n")
                    time.sleep(0.02)
                self.wfile.write(b"%s %s\r\n" % (line.split()[0], proxy.answer))
            upstream.shutdown(socket.SHUT_RDWR)

    def answers(self, upstream):
        with suppress(OSError):
            while data := upstream.recv(4096):
                self.request.sendall(data)
                time.sleep(self.server.pause)


@pytest.fixture(scope="module")
def dovecot():
    with Dovecot() as server:
        yield server


@pytest.fixture
def rig(dovecot):
    with ImapRig(dovecot) as rig:
        yield rig


@pytest.fixture
def proxy(rig):
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay) as proxy:
        proxy.daemon_threads = True
        proxy.upstream, proxy.pattern, proxy.answer, proxy.fired, proxy.pause = rig.server.port, None, None, 0, 0
        proxy.open = lambda **more: rig.reopen(port=proxy.server_address[1], security="none", **more)
        threading.Thread(target=proxy.serve_forever, args=(0.01,), daemon=True).start()
        yield proxy
        proxy.shutdown()


@pytest.fixture
def reader(proxy):
    reader = Reader(proxy.open())
    reader.sync()
    return reader


def body_of(uid=r"\d+"):
    return rf"UID FETCH \S*\b{uid}\b\S* \(BODY\.PEEK\[\]".encode()


class TestRefusals:
    @pytest.mark.parametrize(("answer", "most_tries"), [(THROTTLED, 1), (UNAVAILABLE, 4)])
    def test_trouble_with_all_mail_is_waited_out(self, rig, proxy, reader, answer, most_tries):
        raws = [put(rig, "inbox", f"m{number}") for number in range(8)]
        proxy.pattern, proxy.answer = body_of(), answer
        with pytest.raises(MailboxError) as error:
            reader.sync()
        assert not error.value.needs_owner and 1 <= proxy.fired <= most_tries
        proxy.pattern = None
        assert [mail.raw for mail in reader.sync()] == raws

    @pytest.mark.parametrize("answer", [UNAVAILABLE, b"NO Some words that nobody has seen before"])
    @pytest.mark.parametrize("place", ["inbox", "sent"])
    def test_one_refused_mail_is_set_aside_said_once_and_read_when_it_can_be(self, rig, proxy, reader, answer, place):
        _, refused, _ = [put(rig, place, name) for name in ("first", "refused", "last")]
        proxy.pattern, proxy.answer = body_of(2), answer
        first, note, last = reader.sync()
        assert (names([first, last]), note.folder, note.existing) == (["first", "last"], Folder.INBOX, False)
        assert "keep trying" in parse(note.raw, note.size).text

        assert reader.sync() == []
        fired = proxy.fired
        assert (reader.sync(), proxy.fired) == ([], fired)
        proxy.pattern, reader.mailbox = None, proxy.open(clock=lambda: ago(minutes=-2))
        assert [(mail.raw, mail.existing) for mail in reader.sync()] == [(refused, False)]

    def test_a_refused_mail_that_is_deleted_is_forgotten(self, rig, proxy, reader):
        put(rig, "inbox", "refused")
        proxy.pattern, proxy.answer = body_of(1), UNAVAILABLE
        assert len(reader.sync()) == 1 and reader.cursor["folders"]["INBOX"]["set_aside"]
        rig.delete(mid("refused"))
        proxy.pattern = None
        assert (reader.sync(), reader.cursor["folders"]["INBOX"]["set_aside"]) == ([], {})

    def test_history_goes_past_a_refused_mail_and_logs_it(self, rig, proxy, reader, caplog):
        for days in (30, 20, 10):
            put(rig, "archive", f"d{days}", ago(days=days))
        proxy.pattern, proxy.answer = body_of(2), UNAVAILABLE
        assert names(reader.history()) == ["d10", "d30"]
        assert len(re.findall(r"history import skipped message \d+:2:Archive,", caplog.text)) == 1

    @pytest.mark.parametrize(
        ("answer", "needs_owner"),
        [
            (b"NO [AUTHENTICATIONFAILED] Not recognised. Please try again", True),
            (b"NO Too many wrong passwords", True),
            (b"NO [UNAVAILABLE] Temporary authentication failure", False),
        ],
    )
    def test_a_refused_login_needs_the_owner_however_it_is_worded(self, proxy, answer, needs_owner):
        proxy.pattern, proxy.answer = b"AUTHENTICATE", answer
        with pytest.raises(MailboxError, match="refused the login") as error:
            proxy.open().check()
        assert (error.value.needs_owner, proxy.fired) == (needs_owner, 1)


class TestNewUids:
    @pytest.mark.parametrize("upgraded", [False, True])
    def test_older_mail_that_was_moved_in_just_before_is_new(self, rig, upgraded):
        put(rig, "spam", "rescued", ago(days=400))
        put(rig, "inbox", "ancient", ago(days=500))
        reader = Reader(rig.mailbox)
        assert reader.sync() == []
        if upgraded:  # from a cursor of the first release
            for name in ("inventory", "inventory_at", "moved_in", "set_aside"):
                del reader.cursor["folders"]["INBOX"][name]
            reader.sync()
        put(rig, "inbox", "seen", ago(days=200))
        assert names(reader.sync()) == ["seen"]

        rig.move(mid("rescued"), "inbox")
        rig.renumber("inbox")
        mails = reader.sync()
        assert (names(mails), mails[0].existing) == (["rescued"], False)
        rig.renumber("inbox")
        assert reader.sync() == []

    def test_a_rebuild_that_changes_every_mail_renews_none(self, rig, monkeypatch):
        monkeypatch.setattr(sync, "_MAX_MOVED_IN", 2)
        reader = Reader(rig.mailbox)
        reader.sync()
        for days in (100, 200, 300):
            put(rig, "inbox", f"d{days}", ago(days=days))
        rig.renumber("inbox")
        assert reader.sync() == []


class TestDeadlines:
    @pytest.fixture
    def hurried(self, monkeypatch):
        monkeypatch.setattr(connection, "DEADLINE_SECONDS", 1.0)

    @pytest.mark.parametrize("drop", [b"", b"."])
    def test_a_greeting_that_never_ends_is_cut_off(self, rig, hurried, drop):
        with dripping(b"* OK ", drop) as server, pytest.raises(MailboxError, match="in time") as error:
            rig.reopen(port=server.port, security="none").check()
        assert (error.value.needs_owner, server.connections) == (False, 1)

    def test_a_download_that_drips_is_cut_off_and_loses_nothing(self, rig, proxy, reader, monkeypatch):
        raw = put(rig, "inbox", "mail")
        proxy.pattern, proxy.answer = body_of(), DRIP
        with monkeypatch.context() as patch, pytest.raises(MailboxError, match="in time"):
            patch.setattr(connection, "DEADLINE_SECONDS", 1.0)
            reader.sync()
        proxy.pattern = None
        assert (proxy.fired, [mail.raw for mail in reader.sync()]) == (1, [raw])

    @pytest.mark.parametrize("command", [b" IDLE", b"DONE"])
    def test_idle_is_cut_off(self, proxy, hurried, monkeypatch, command):
        monkeypatch.setattr(mailbox, "_IDLE_SECONDS", 1.0)
        proxy.pattern, proxy.answer = command, DRIP
        with pytest.raises(MailboxError):
            proxy.open().watch(threading.Event(), lambda: None)
        assert proxy.fired == 1

    def test_a_large_mail_on_a_slow_link_outlasts_the_deadline(self, rig, proxy, reader, hurried):
        raw = put(rig, "inbox", "large", body="line of text\n" * 20_000)
        proxy.pause = 0.02  # for each 4 kB, so over 1.3 seconds
        assert [mail.raw for mail in reader.sync()] == [raw]

    def test_a_batch_that_takes_long_ends_early_and_keeps_what_came(self, rig, reader, monkeypatch):
        monkeypatch.setattr(sync, "PIECE_BYTES", 1)
        monkeypatch.setattr(sync, "BATCH_SECONDS", 0)
        for name in ("first", "second"):
            put(rig, "inbox", name)
        assert (names(reader.step().mails), names(reader.sync())) == (["first"], ["second"])
