import subprocess
import sys

import pytest

from tests.contract.sender import outgoing
from tests.support.servers import free_port
from triage.mail.mailbox import Mirror
from triage.mail.sender import NotSent
from triage.providers.connections import Connections
from triage.settings import Settings

MAILDIR = {"kind": "maildir", "path": "Mail"}


def account(mail=MAILDIR, send=None):
    return Connections(
        Settings(accounts={"work": {"address": "me@example.org", "mail": mail, "send": send}}), "work", pytest.fail
    )


def test_opening_connects_to_nothing_and_only_imap_is_a_mirror():
    nobody = {"host": "127.0.0.1", "port": free_port()}
    remote = account({"kind": "imap", **nobody}, {"kind": "smtp", **nobody})
    mailbox = remote.mailbox()
    assert isinstance(mailbox, Mirror)
    assert remote.sender().prepare(outgoing()) is None
    assert not isinstance(account().mailbox(), Mirror)


def test_an_account_without_a_sender_opens_and_says_what_to_add():
    sender = account().sender()
    with pytest.raises(NotSent, match="add `send") as error:
        sender.prepare(outgoing())
    assert not error.value.temporary


@pytest.mark.parametrize(
    ("host", "files"),
    [
        ("smtp.gmail.com", True),
        ("SMTP.Office365.com", True),
        ("smtp-mail.outlook.com", True),
        ("smtppro.zoho.eu", True),
        ("smtp-relay.gmail.com", False),
        ("smtp.fastmail.com", False),
        ("smtp.notoutlook.com", False),
    ],
)
def test_some_providers_file_sent_mail_themselves(host, files):
    assert account(send={"kind": "smtp", "host": host}).files_own_sent == files


def test_gmail_files_only_what_it_sends():
    assert account({"kind": "gmail"}).files_own_sent
    assert not account({"kind": "gmail"}, {"kind": "folder", "path": "out"}).files_own_sent


def test_no_client_library_is_loaded_before_it_is_needed():
    libraries = {"imapclient", "googleapiclient", "authlib", "icalendar"}
    code = f"import sys, triage.providers.connections; print({libraries} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
