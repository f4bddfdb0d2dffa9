"""How fast mail comes out of Dovecot and a Maildir, before it is parsed or stored.

python -m tests.benchmarks.transports
"""

import resource
import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from queue import Queue
from threading import Event

from tests.contract.mailbox import Reader, ago, invented
from tests.support.dovecot import Dovecot, ImapRig
from tests.support.maildir import deliver, make_maildir
from triage.providers.maildir import MaildirSettings
from triage.providers.maildir.layout import SETTLE_NS
from triage.providers.maildir.mailbox import MaildirMailbox

MAIL = invented("sample", body="An invented line of ordinary length, to give the mail a body.\n" * 130)


class Keys(set):
    def unknown(self, keys):
        return [key for key in keys if key not in self]

    def drain(self, step, cursor):
        while True:
            batch = step(cursor)
            self.update(mail.key for mail in batch.mails)
            cursor = batch.cursor
            if not batch.left:
                return cursor


def timed(action):
    start = time.perf_counter()
    result = action()
    return result, time.perf_counter() - start


def imap(count=20_000):
    with Dovecot() as server, ImapRig(server) as rig:
        for number in range(count):
            deliver(rig.maildir, MAIL, received=ago(minutes=10_000 + count - number), flags="S")
        server.hand_over(rig.maildir.parent)
        keys, period = Keys(), (ago(days=365), ago(days=3))
        _, seconds = timed(lambda: keys.drain(lambda cursor: rig.mailbox.history(cursor, *period, keys.unknown), {}))
        assert len(keys) == count
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        print(f"IMAP history, {count:,} mails of {len(MAIL):,} bytes: {count / seconds:,.0f} a second, {peak:.0f} MB")

        stop, calls, delays = Event(), Queue(), []
        with ThreadPoolExecutor(1) as pool:
            pool.submit(rig.mailbox.watch, stop, lambda: calls.put(None))
            try:
                calls.get(timeout=60)
                for _ in range(20):
                    rig.put("inbox", MAIL)
                    delays.append(timed(lambda: calls.get(timeout=60))[1])
            finally:
                stop.set()
        print(f"IMAP arrival to callback: median {statistics.median(delays):.2f} s, worst of 20 {max(delays):.2f} s")


def maildir(count=100_000):
    with tempfile.TemporaryDirectory() as scratch:
        root = make_maildir(scratch)
        for number in range(count):
            (root / "cur" / f"{number}.sample:2,S").write_bytes(MAIL[:1000])
        time.sleep(SETTLE_NS / 1e9)
        mailbox, keys = MaildirMailbox(MaildirSettings(kind="maildir", path=root)), Keys()

        def sync(cursor):
            return keys.drain(lambda cursor: mailbox.changes(cursor, ago(days=3), keys.unknown), cursor)

        cursor, seconds = timed(lambda: sync({}))
        assert len(keys) == count
        idle = statistics.median(timed(lambda: sync(cursor))[1] for _ in range(50))
        deliver(root, MAIL)
        _, arrival = timed(lambda: sync(cursor))
        print(f"Maildir first pass, {count:,} files: {count / seconds:,.0f} a second")
        print(f"Maildir idle poll: {idle * 1000:.2f} ms; poll with one new mail: {arrival * 1000:.1f} ms")


def idle_folders(count):
    """The CPU time of this process for a poll that finds nothing."""
    with Dovecot() as server, ImapRig(server) as rig:
        for number in range(count):
            deliver(make_maildir(rig.maildir) / f".Folder {number}", MAIL)
        server.hand_over(rig.maildir.parent)
        local = MaildirMailbox(MaildirSettings(kind="maildir", path=rig.maildir))
        for name, mailbox in [("IMAP", rig.mailbox), ("Maildir", local)]:
            reader = Reader(mailbox)
            assert len(reader.sync()) == count
            time.sleep(SETTLE_NS / 1e9)
            reader.sync()
            start = time.process_time()
            for _ in range(20):
                reader.step()
            print(f"{name} idle poll with {count} folders: {(time.process_time() - start) * 50:.1f} ms of CPU")


if __name__ == "__main__":
    imap()
    maildir()
    idle_folders(5)
    idle_folders(200)
