from datetime import timedelta
from email import message_from_bytes, policy

import pytest
from imapclient import IMAPClient

from tests.support.dovecot import PASSWORD
from tests.support.maildir import deliver, make_maildir
from tests.support.mails import OWNER, raw_mail
from tests.support.office import model_that
from tests.support.online import NEWS, drafted
from triage.db import accounts
from triage.domain import Priority
from triage.mail.mailbox import MailboxError
from triage.providers.imap import sync
from triage.worker.sync import Sync


def test_an_expired_token_pauses_one_account_which_resumes_after_a_new_sign_in(gmail):
    gmail.home.mkdir()
    make_maildir(gmail.home / "Other", ".Sent")
    other = {"address": "me@example.net", "mail": {"kind": "maildir", "path": "Other"}}
    gmail.start(top={"accounts": {"home": other}})
    work = gmail.services.accounts["work"]
    gmail.app.revoke(work.connections.provider(work.settings.mail).access)

    missed = gmail.put(**NEWS)
    deliver(gmail.home / "Other", raw_mail(to="me@example.net", date=gmail.clock()), received=gmail.clock())
    gmail.work()
    alert, question = gmail.cards
    assert (alert.account, alert.priority, question.account) == ("work", Priority.TROUBLE, "home")
    assert "triage login" in alert.proposal.text and "seven days" in alert.proposal.text

    gmail.app.asked()
    gmail.work(seconds=30)
    assert gmail.app.asked() == []

    gmail.sign_in()
    gmail.work(seconds=30)
    assert {card.mail_id for card in gmail.cards} == {question.mail_id, gmail.approvals.mail(missed).id}


@pytest.mark.parametrize("mishap", ["lose_reply", "lose_request"])
def test_a_gmail_send_whose_connection_is_lost_leaves_once(gmail, mishap):
    mail = drafted(gmail.start())
    getattr(gmail.app, mishap)("drafts.send")
    gmail.verdict("accept")
    gmail.work(minutes=5)
    [sent] = gmail.app.mails("sent")
    assert message_from_bytes(sent, policy=policy.default)["In-Reply-To"] == mail
    assert (gmail.cards, gmail.stuck, gmail.app.mails("drafts")) == ([], [], [])


def test_a_reply_leaves_from_the_alias_that_gmail_reports(gmail):
    gmail.app.gmail.aliases["sales@example.org"] = "accepted"
    gmail.start().receive(to="sales@example.org")
    gmail.verdict("feedback", "They come on Thursday.")
    gmail.verdict("accept")
    assert "sales@example.org" in message_from_bytes(gmail.app.mails("sent")[0])["From"]


def test_the_import_of_history_resumes_where_it_stopped_and_calls_no_model(imap, monkeypatch):
    monkeypatch.setattr(sync, "BATCH_MAILS", 2)
    then = imap.clock() - timedelta(days=30)
    old = [f"<old{number}@example.com>" for number in range(7)]
    for number, message_id in enumerate(old):
        place, fields = ("inbox", {}) if number % 2 else ("sent", {"sender": OWNER, "to": "ada@example.com"})
        imap.app.put(place, raw_mail(message_id=message_id, subject=f"Matter {number}", date=then, **fields), then)

    downloaded, prepare = [], Sync._prepare

    def cut_off_once(sync, batch, state):
        if len(downloaded) == 2:
            downloaded.append("cut off")
            raise MailboxError("the connection broke")
        downloaded.extend(mail.key for mail in batch.mails)
        return prepare(sync, batch, state)

    def left():
        with imap.db.read() as connection:
            return accounts.get(connection, "work").history_left

    monkeypatch.setattr(Sync, "_prepare", cut_off_once)
    imap.start(model_that())
    assert (left(), imap.requests) == (5, [])
    imap.start(model_that())
    assert (left(), imap.requests, imap.cards) == (0, [], [])
    assert len(downloaded) == len(set(downloaded)) == len(old) + 1
    assert [imap.decision(message_id) for message_id in old] == [None] * 7


def test_nothing_logs_in_while_a_refused_password_has_paused_the_account(imap, tmp_path, monkeypatch):
    password = tmp_path / "password"
    password.touch(0o600)
    password.write_text(PASSWORD)
    imap.start(mail=imap.app.settings | {"password_file": str(password)})
    drafted(imap)
    password.write_text("wrong")
    imap.mailbox.close()
    logins, login = [], IMAPClient.plain_login
    monkeypatch.setattr(IMAPClient, "plain_login", lambda *given: logins.append(given) or login(*given))

    imap.approvals.accept(imap.card.id)
    imap.work(sync=False)  # so the outbox meets the refusal first
    for _ in range(19):
        imap.work(seconds=30)
    assert (len(logins), imap.sent) == (1, [])
    assert "is paused" in imap.card.proposal.text and "waiting to be sent" in imap.stuck[0].problem

    password.write_text(PASSWORD)
    imap.work(seconds=31)
    assert (len(imap.sent), imap.cards, imap.stuck) == (1, [], [])
