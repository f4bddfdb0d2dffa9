"""A real IMAP server on loopback, and the owner's mail app to go with it."""

import grp
import itertools
import os
import pwd
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import trustme
from imapclient import IMAPClient

from tests.support.servers import free_port, listening, program, wait_for
from triage.domain import Label, system_clock
from triage.mail.mime import message_id_of
from triage.providers.imap import ImapSettings
from triage.providers.imap.mailbox import ImapMailbox

PASSWORD = "sécret"
FOLDERS = {"sent": "Sent", "archive": "Archive", "drafts": "Drafts", "spam": "Junk", "trash": "Trash"}


class Dovecot:
    """`folders` gives the special-use folders by place, and `config` is added to dovecot.conf.

    Every user name is accepted, with PASSWORD as its password or its XOAUTH2 token.
    """

    def __init__(self, folders=FOLDERS, config=""):
        self.folders, self._config = folders, config
        self._serial = itertools.count()

    def __enter__(self):
        self._program = program("dovecot", "/usr/sbin", "/usr/local/sbin")
        # Not under pytest's tmp_path: socket paths must be short, and open to Dovecot's own users.
        self.root = Path(tempfile.mkdtemp(prefix="dovecot-", dir="/tmp"))
        self.root.chmod(0o755)
        self.port, self.tls_port = free_port(), free_port()
        self.ca_file, self.password_file = self.root / "ca.pem", self.root / "password"
        authority = trustme.CA()
        authority.cert_pem.write_to_path(self.ca_file)
        authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(self.root / "server.pem")
        self.password_file.touch(0o600)
        self.password_file.write_text(PASSWORD, encoding="utf-8")
        self._owner = pwd.getpwnam("nobody") if os.getuid() == 0 else pwd.getpwuid(os.getuid())
        (self.root / "users").mkdir()
        self.hand_over(self.root / "users")
        (self.root / "dovecot.conf").write_text(self._configuration(), encoding="utf-8")
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.root, ignore_errors=True)

    def start(self):
        self._process = subprocess.Popen([self._program, "-F", "-c", self.root / "dovecot.conf"])
        wait_for(lambda: self._process.poll() is not None or listening(self.tls_port), what="Dovecot")
        assert self._process.poll() is None, "Dovecot did not start"

    def stop(self):
        self._process.terminate()
        self._process.wait(60)

    def user(self):
        """The mail app of a new user, whose mailbox is empty."""
        return MailApp(self, f"user{next(self._serial)}")

    def hand_over(self, folder):
        """Make files that the test wrote the server's own."""
        for path in (folder, *folder.rglob("*")):
            os.chown(path, self._owner.pw_uid, self._owner.pw_gid if os.getuid() == 0 else -1)

    def _configuration(self):
        lines = [
            f"base_dir = {self.root}/run",
            f"state_dir = {self.root}/state",
            f"log_path = {self.root}/log",
            "protocols = imap",
            "listen = 127.0.0.1",
            f"ssl_cert = <{self.root}/server.pem",
            f"ssl_key = <{self.root}/server.pem",
            "auth_mechanisms = plain login xoauth2",
            "auth_failure_delay = 0",
            "first_valid_uid = 1",
            "mail_fsync = never",
            "mail_location = maildir:~/Maildir",
            _block("passdb", "driver = static", f"args = password={PASSWORD} nodelay=y"),
            _block(
                "userdb",
                "driver = static",
                f"args = uid={self._owner.pw_uid} gid={self._owner.pw_gid} home={self.root}/users/%u",
            ),
            _block("service anvil", "chroot =", _block("unix_listener anvil-auth-penalty", "mode = 0")),
            _block(
                "service imap-login",
                "chroot =",
                _block("inet_listener imap", f"port = {self.port}"),
                _block("inet_listener imaps", f"port = {self.tls_port}"),
            ),
            _block(
                "namespace inbox",
                "inbox = yes",
                "separator = /",
                *(
                    _block(f'mailbox "{name}"', f"special_use = \\{FOLDERS[place]}", "auto = subscribe")
                    for place, name in self.folders.items()
                ),
            ),
        ]
        if os.getuid() != 0:
            lines += [f"default_{role}_user = {self._owner.pw_name}" for role in ("login", "internal")]
            lines.append(f"default_internal_group = {grp.getgrgid(os.getgid()).gr_name}")
        return "\n".join([*lines, self._config, ""])


def _block(title, *lines):
    return "\n".join([f"{title} {{", *lines, "}"])


class MailApp:
    """Acts on one user's mail. A place is "inbox", one of the server's special places, or any folder's name."""

    def __init__(self, server, name):
        self.server, self.name = server, name
        self.maildir = server.root / "users" / name / "Maildir"

    @property
    def settings(self):
        """An account's `mail` table for this user."""
        server = self.server
        files = {"ca_file": str(server.ca_file), "password_file": str(server.password_file)}
        return {"kind": "imap", "host": "127.0.0.1", "port": server.tls_port, "user": self.name, **files}

    @contextmanager
    def client(self):
        with IMAPClient("127.0.0.1", self.server.port, ssl=False, timeout=60) as client:
            client.plain_login(self.name, PASSWORD)
            yield client

    def put(self, place, raw, received=None, flags=()):
        with self.client() as client:
            client.append(self._made(client, place), raw, flags, received)

    def mails(self, place, criteria="UNDELETED"):
        with self.client() as client:
            client.select_folder(self._folder(place), readonly=True)
            return [data[b"BODY[]"] for data in client.fetch(client.search(criteria), ["BODY.PEEK[]"]).values()]

    def flags(self, message_id):
        with self._at(message_id) as (client, uid):
            return {flag.decode() for flag in client.get_flags([uid])[uid]} - {"\\Recent"}

    def add_flags(self, message_id, *flags):
        with self._at(message_id) as (client, uid):
            client.add_flags([uid], flags)

    def mark_read(self, message_id):
        self.add_flags(message_id, "\\Seen")

    def is_read(self, message_id):
        return "\\Seen" in self.flags(message_id)

    def labels(self, message_id):
        flags = self.flags(message_id)
        return {label for label in Label if f"triage-{label}" in flags}

    def relabel(self, message_id, labels):
        with self._at(message_id) as (client, uid):
            client.remove_flags([uid], [f"triage-{label}" for label in Label])
            client.add_flags([uid], [f"triage-{label}" for label in labels])

    def move(self, message_id, place):
        with self._at(message_id) as (client, uid):
            client.copy([uid], self._made(client, place))
            _expunge(client, uid)

    def delete(self, message_id):
        with self._at(message_id) as (client, uid):
            _expunge(client, uid)

    def rename(self, old, new):
        with self.client() as client:
            client.rename_folder(old, new)

    def edit_draft(self, message_id, raw):
        self.delete(message_id)
        self.put("drafts", raw, flags=["\\Draft"])

    def send_draft(self, message_id):
        self.move(message_id, "sent")

    def renumber(self, place):
        """Give the folder a new UIDVALIDITY and new UIDs, as a restore from backup does."""
        with self.client() as client:
            validity = client.folder_status(self._folder(place))[b"UIDVALIDITY"]
        self.disconnect_all()
        folder = self.maildir if place == "inbox" else self.maildir / f".{self._folder(place)}"
        for index in [*folder.glob("dovecot.index*"), *self.maildir.glob("dovecot.list.index*")]:
            index.unlink()
        (folder / "dovecot-uidlist").write_text(f"3 V{validity + 1000} N1\n")

    def disconnect_all(self):
        """Have the server hang up on every connection of this user."""
        doveadm = [program("doveadm"), "-c", self.server.root / "dovecot.conf"]

        def nobody_is_left():
            subprocess.run([*doveadm, "kick", self.name], capture_output=True, check=False)
            return self.name.encode() not in subprocess.check_output([*doveadm, "who", self.name])

        wait_for(nobody_is_left)

    def _folder(self, place):
        return "INBOX" if place == "inbox" else (FOLDERS | self.server.folders).get(place, place)

    def _made(self, client, place):
        if not client.folder_exists(self._folder(place)):
            client.create_folder(self._folder(place))
        return self._folder(place)

    @contextmanager
    def _at(self, message_id):
        with self.client() as client:
            for flags, _, name in client.list_folders():
                if b"\\Noselect" not in flags:
                    client.select_folder(name)
                    for uid, data in client.fetch(client.search("UNDELETED"), ["BODY.PEEK[HEADER]"]).items():
                        if message_id_of(data[b"BODY[HEADER]"]) == message_id:
                            yield client, uid
                            return
        raise LookupError(message_id)


class ImapRig(MailApp):
    """A new user together with Triage's mailbox on that account, as the contract suites want them."""

    def __init__(self, server):
        super().__init__(server, server.user().name)
        self._opened = []
        self.mailbox = self.reopen()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for mailbox in self._opened:
            mailbox.close()

    def reopen(self, clock=system_clock, folders=("*",), **settings):
        self._opened.append(ImapMailbox(ImapSettings(**self.settings | settings), "me@example.org", clock, folders))
        return self._opened[-1]

    def as_first_release(self, cursor):
        return {"folders": cursor["folders"]}


def _expunge(client, uid):
    client.add_flags([uid], ["\\Deleted"])
    client.expunge([uid])
