"""From `triage init` and a meeting request to one booked event and one threaded reply, by the real command."""

from contextlib import closing
from datetime import UTC, datetime, time, timedelta
from email import message_from_bytes, policy

import icalendar

from tests.support.command import ForkedTriage
from tests.support.dovecot import Dovecot
from tests.support.google_emulator import google_emulator
from tests.support.mails import OWNER, raw_mail
from tests.support.radicale import Radicale
from tests.support.smtp import SmtpServer
from triage.db.database import Database
from triage.domain import Label
from triage.settings import load_settings

REQUEST = "<request@example.com>"


def set_up(home, *flags):
    triage = ForkedTriage(home)
    triage("init", "--address", OWNER, "--name", "Mia Stone", "--account", "work", "--timezone", "UTC", *flags)
    config = home / "triage.toml"
    config.write_text('undo_seconds = 0\nmemory.embedding_model = "none"\n' + config.read_text())
    return triage


def ask_to_meet(app):
    """For ten o'clock on a Tuesday to come."""
    now = datetime.now(UTC)
    start = datetime.combine(now.date() + timedelta(days=8 - now.weekday()), time(10), UTC)
    body = f"Hi Mia,\n\nCould we meet on Tuesday {start.day} {start:%B} at 10:00 to go over the plan?\n\nAda"
    app.put("inbox", raw_mail(subject="The plan", body=body, date=now, message_id=REQUEST))
    return start


def accept_meeting_and_reply(triage):
    for kind in ("meeting", "email"):
        triage("run", "--once")
        [card] = triage.cards
        assert card["kind"] == kind
        triage("inbox", "accept", card["id"])
    for _ in range(2):
        triage("run", "--once")
    assert triage.cards == []


def replies(raws):
    """The mails that are not invitations."""
    mails = [message_from_bytes(raw, policy=policy.default) for raw in raws]
    return [mail for mail in mails if all(part.get_content_type() != "text/calendar" for part in mail.walk())]


def test_on_dovecot_smtp_and_radicale(tmp_path):
    with Dovecot() as dovecot, SmtpServer() as smtp, Radicale() as radicale:
        app = dovecot.user()
        radicale.new_calendar(user := radicale.new_user())
        triage = set_up(
            tmp_path / "home",
            *("--imap", f"127.0.0.1:{dovecot.tls_port}", "--ca-file", dovecot.ca_file),
            *("--user", app.name, "--password-file", dovecot.password_file),
            *("--smtp", f"127.0.0.1:{smtp.port}", "--smtp-security", "none", "--no-smtp-login"),
            *("--caldav", radicale.url, "--caldav-user", user, "--caldav-password-file", radicale.password_file),
        )
        start = ask_to_meet(app)
        accept_meeting_and_reply(triage)

        [event] = icalendar.Calendar.from_ical(radicale.export(user)).walk("VEVENT")
        assert event.decoded("DTSTART") == start and "ada@example.com" in event.to_ical().decode().replace("\r\n ", "")
        # Radicale does not invite, so the invitation is a mail of its own.
        assert [envelope.rcpt_tos for envelope in smtp.received] == [["ada@example.com"]] * 2
        [reply], [copy] = replies(envelope.content for envelope in smtp.received), replies(app.mails("sent"))
        assert reply["In-Reply-To"] == reply["References"] == REQUEST
        assert (copy["Message-ID"], len(app.mails("sent"))) == (reply["Message-ID"], 2)
        assert (app.labels(REQUEST), app.is_read(REQUEST)) == ({Label.RESPOND}, False)


def test_on_the_google_emulator(tmp_path):
    home = tmp_path / "home"
    with google_emulator() as google:
        flags = ["--gmail", "--google-calendar", "--google-client", google.client_file, "--google-api-url", google.url]
        triage = set_up(home, *flags)
        with closing(Database(load_settings(home).database_url)) as db:
            google.sign_in(db, home).close()
        start = ask_to_meet(google)
        accept_meeting_and_reply(triage)

        [event] = google.events()
        assert datetime.fromisoformat(event["start"]["dateTime"]) == start
        assert "ada@example.com" in [guest["email"] for guest in event["attendees"]]
        [reply] = [message for message in google.messages() if "SENT" in message["labelIds"]]
        assert reply["threadId"] == google.message(REQUEST)["threadId"]
        assert message_from_bytes(reply["raw"])["In-Reply-To"].strip() == REQUEST
        assert (google.mails("drafts"), google.labels(REQUEST)) == ([], {Label.RESPOND})
