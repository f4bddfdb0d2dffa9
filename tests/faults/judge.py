"""The verdict on a run. What left is read from the servers, and what the owner was told from the cards they saw."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from email import message_from_bytes, policy
from email.utils import getaddresses

import icalendar
from sqlalchemy import select

from tests.faults.people import PRIVATE
from tests.support.dovecot import PASSWORD
from tests.support.google_account import LABEL_NAMES
from triage.db import tables
from triage.domain import Label, Priority
from triage.mail.mime import message_id_of


@dataclass
class Report:
    counts: Counter = field(default_factory=Counter)
    faults: Counter = field(default_factory=Counter)
    violations: list = field(default_factory=list)
    missing: list = field(default_factory=list)  # programs, whose parts were left out

    def require(self, holds, kind, about):
        if not holds:
            self.violations.append(f"{kind}: {about}")


@dataclass(frozen=True)
class Reply:
    sender: str
    recipients: tuple
    subject: str
    words: str  # the first line. The mail that it answers is quoted below.


@dataclass(frozen=True)
class Meeting:
    organizer: str
    guests: frozenset
    title: str  # which no other meeting has
    start: datetime
    end: datetime


@dataclass(frozen=True)
class Invitation:
    meeting: Meeting
    guest: str
    by: str


def judge(world, owner, report):
    _judge_decisions(world, owner, report)
    replies, events, invitations = _read_the_servers(world)
    _judge_replies(owner, replies, report)
    _judge_meetings(owner, events, invitations, report)
    for proxy in set(world.proxies.values()):
        report.require(not proxy.overdue, "no deadline", proxy.overdue)
    for process in world.processes.all:
        report.require(not any(word in process.output for word in (PRIVATE, PASSWORD)), "leaked", process.log)
        report.counts["jobs taken over"] += sum(event["event"] == "job taken over" for event in process.events)


def _judge_decisions(world, owner, report):
    stored = defaultdict(list)
    with world.db.read() as connection:
        for row in connection.execute(select(tables.mails).filter_by(outgoing=False)):
            stored[row.account, row.message_id].append(row)
    seen = {card.mail_id for card in owner.seen.values()}
    shown_threads = {row.thread_id for rows in stored.values() for row in rows if row.id in seen}
    for account, delivered in world.delivered.items():
        unread = _gmail_inbox(world.google) if account == "gmail" else _imap_inbox(world.apps[account])
        for message_id in delivered:
            report.counts["mails"] += 1
            rows, labels = stored[account, message_id], unread.get(message_id)
            report.require(labels is not None, "deleted or marked read", message_id)
            report.require(len(rows) < 2, "decided twice", message_id)
            report.require(rows and rows[0].label, "lost", f"{message_id} of {account}, stored: {bool(rows)}")
            for row in rows:
                answered = row.decided_by == "answered"  # which gets no label
                report.require(labels == ([] if answered else [row.label]), "mislabelled", f"{message_id} {labels}")
                report.require(row.decided_by != "owner", "taken for the owner's correction", message_id)
                report.require(row.label == Label.IGNORE or row.thread_id in shown_threads, "never shown", message_id)
                report.counts[f"mails: {row.label}"] += 1
                report.counts["mails taken as answered by a reply in their thread"] += answered
                report.counts["mails handed to the owner after a failure"] += row.decided_by == "failure"


def _imap_inbox(app):
    """The labels of each unread mail."""
    labelled = {label: set(map(message_id_of, app.mails("inbox", f"KEYWORD triage-{label}"))) for label in Label}
    unread = map(message_id_of, app.mails("inbox", "UNDELETED UNSEEN"))
    return {message_id: [label for label in Label if message_id in labelled[label]] for message_id in unread}


def _gmail_inbox(google):
    ids = google.label_ids()
    return {
        message_id_of(message["raw"]): [label for label in Label if ids.get(LABEL_NAMES[label]) in message["labelIds"]]
        for message in google.gmail.messages.values()
        if {"INBOX", "UNREAD"} <= set(message["labelIds"])
    }


def _read_the_servers(world):
    replies, invitations = Counter(), []
    for by, sender, recipients, raw in _sent_mail(world):
        message = message_from_bytes(raw, policy=policy.default)
        if part := next((part for part in message.walk() if part.get_content_type() == "text/calendar"), None):
            [meeting] = _from_ical(part.get_content())
            invitations += [Invitation(meeting, guest, by) for guest in recipients]
        else:
            replies[_reply(sender, recipients, message["subject"], message.get_content())] += 1
    events = [*_from_ical(world.cyrus.export())] if world.cyrus else []
    if world.google:
        events += map(_from_google, world.google.events())
        by_guest = {guest: event for event in events for guest in event.guests}
        invitations += [Invitation(by_guest[guest], guest, "Google") for guest in world.google.calendar.invited]
    return replies, events, invitations


def _sent_mail(world):
    for by, server in (("mail", world.smtp), ("Cyrus", world.relay)):
        for envelope in server.received if server else ():
            yield by, envelope.mail_from, envelope.rcpt_tos, envelope.content
    for message in world.google.gmail.messages.values() if world.google else ():
        if "SENT" in message["labelIds"]:
            headers = message_from_bytes(message["raw"])
            sender, *recipients = getaddresses([*filter(None, map(headers.get, ("from", "to", "cc", "bcc")))])
            yield "mail", sender[1], [address for _, address in recipients], message["raw"]


def _reply(sender, recipients, subject, text):
    return Reply(sender, tuple(sorted(recipients)), subject, text.splitlines()[0])


def _from_ical(text):
    for event in icalendar.Calendar.from_ical(text).walk("VEVENT"):
        guests = frozenset(attendee.email for attendee in event.attendees) - {event["ORGANIZER"].email}
        yield Meeting(event["ORGANIZER"].email, guests, str(event["SUMMARY"]), event.start, event.end)


def _from_google(event):
    start, end = (datetime.fromisoformat(event[edge]["dateTime"]) for edge in ("start", "end"))
    guests = frozenset(guest["email"] for guest in event["attendees"])
    return Meeting("gmail@example.org", guests, event["summary"], start, end)


def _from_card(proposal):
    return Meeting(proposal.organizer, frozenset(proposal.attendees), proposal.title, proposal.start, proposal.end)


def _judge_replies(owner, sent, report):
    for approval in owner.approved:
        if approval.card.kind == "email":
            email, card_id = approval.proposal, approval.card.id
            times = sent.pop(_reply(email.sender, [*email.to, *email.cc, *email.bcc], email.subject, email.body), 0)
            told = _told(owner, approval.card)
            _count(report, "replies", "sent" if times else "not sent", told)
            report.require(times < 2, "sent twice", card_id)
            report.require(times or told, "approval lost", card_id)
            report.require(not times or told in (None, "unclear"), f"sent, but shown as {told}", card_id)
    report.violations += [f"unapproved: {reply}" for reply in sent]


def _judge_meetings(owner, events, invitations, report):
    approvals = [approval for approval in owner.approved if approval.card.kind == "meeting"]
    real = {*events, *(invitation.meeting for invitation in invitations)}
    for meeting in real - {_from_card(approval.proposal) for approval in approvals}:
        report.violations.append(f"unapproved: {meeting}")
    for title, times in Counter(event.title for event in events).items():
        report.require(times < 2, "booked twice", title)
    invited = defaultdict(list)  # a guest belongs to one meeting
    for invitation in invitations:
        report.require(invitation.guest in invitation.meeting.guests, "unapproved", invitation)
        report.counts[f"invitations by {invitation.by}"] += 1
        invited[invitation.guest].append(invitation.by)
    for guest, senders in invited.items():
        report.require(len(senders) < 2, "invited twice", f"{guest} by {senders}")

    # A meeting that failed is approved again as it is, so only its last approval must match the servers.
    last = {_from_card(approval.proposal): approval for approval in approvals}
    for approval in approvals:
        meeting, told, card_id = _from_card(approval.proposal), _told(owner, approval.card), approval.card.id
        complete = meeting in events and meeting.guests <= invited.keys()
        if last[meeting] is not approval:
            _count(report, "meetings", "approved again later", told)
            report.require(told, "proposed again", card_id)
            continue
        state = "booked" if complete else "booked, with a guest not invited" if meeting in real else "not booked"
        _count(report, "meetings", state, told)
        report.require(told or meeting in events, "approval lost", card_id)
        report.require(told or meeting not in events or complete, "booked, but a guest is not invited", card_id)
        report.require(not complete or told in (None, "unclear"), f"booked, but shown as {told}", card_id)

    accepted_clashes = {_from_card(approval.proposal) for approval in approvals if approval.accepts_a_clash}
    report.counts["hours that several meetings were moved to"] = owner.rivalries
    report.counts["meetings booked over a clash that the owner accepted"] = len(real & accepted_clashes)
    hours = Counter((meeting.organizer, meeting.start) for meeting in real - accepted_clashes)
    for (organizer, start), times in hours.items():
        report.require(times < 2, "hour booked twice", f"{organizer} {start}")


def _count(report, kind, state, told):
    report.counts[f"{kind} approved"] += 1
    report.counts[f"{kind}: {state}{f', shown as {told}' if told else ''}"] += 1


_PHRASES = {"is unclear": "unclear", "was held": "held", "not sent": "failed", "not carried out": "failed"}


def _told(owner, card):
    """What the next card that the owner saw for this mail said had gone wrong, if anything."""
    cards = [each for each in owner.seen.values() if each.mail_id == card.mail_id]
    for following in cards[[each.id for each in cards].index(card.id) + 1 :][:1]:
        if following.priority == Priority.TROUBLE and following.kind == card.kind:
            return "failed"
        if following.priority == Priority.TROUBLE and following.kind == "notice":
            return next((told for phrase, told in _PHRASES.items() if phrase in following.proposal.text), None)
    return None
