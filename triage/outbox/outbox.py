"""Carrying out an approved action, at most once."""

import contextlib
import logging
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from triage.db import accounts, arrivals, cards, jobs, mails, outbox
from triage.db.database import Database
from triage.db.outbox import OutboxEntry, Status
from triage.domain import Card, Clock, Email, Mail, Meeting, Owner, Postponed, TriageError, Unclear, system_clock
from triage.mail.arrival import arrival
from triage.mail.mailbox import MailboxError
from triage.mail.parse import parse
from triage.mail.sender import NotSent, Outgoing, Receipt, Sender
from triage.outbox.holds import reason_to_hold
from triage.outbox.letters import letter, meeting_uid
from triage.scheduling.calendar import Calendar
from triage.scheduling.slots import is_free

log = logging.getLogger(__name__)

KEEP_TRYING_FOR = timedelta(hours=4)
CLASH = "this time is no longer free in your calendar"


@dataclass
class Outbox:
    db: Database
    owner: Owner
    sender: Sender
    calendar: Calendar | None
    sync: Callable[[], None]
    read_only: bool = False
    copy_to_sent: bool = False
    clock: Clock = system_clock

    def carry_out(self, card: Card, mail: Mail) -> OutboxEntry:
        """Bring the card's outbox entry to a final status. Safe to repeat; raises Postponed to be repeated."""
        approved = card.approved
        assert isinstance(approved, Email | Meeting)
        entry = self._entry(card.id)
        if entry.status == Status.READY:
            try:
                self._attempt(entry, card, approved, mail)
            except Postponed:
                raise
            except TriageError as error:
                self._fail(entry, Status.READY, error)
        elif entry.status == Status.CLAIMED:
            self._settle(entry, mail, self.outgoing(card, mail), entry.ticket, "Triage stopped while sending")
        entry = self._entry(card.id)
        if entry.status in (Status.READY, Status.CLAIMED):
            raise Postponed("another worker is sending this")
        return entry

    def outgoing(self, card: Card, mail: Mail) -> Outgoing:
        approved = card.approved
        assert isinstance(approved, Email | Meeting)
        with self.db.read() as connection:
            entry = outbox.get(connection, card.id)
            uploads = cards.get_uploads(connection, mail.id, approved.uploads) if isinstance(approved, Email) else []
        return letter(approved, mail, self.owner, entry.message_id, entry.created_at, uploads)

    def _attempt(self, entry: OutboxEntry, card: Card, approved: Email | Meeting, mail: Mail) -> None:
        if self.read_only:
            raise NotSent("this account is read-only; remove `read_only` from its settings")
        self.sync()
        with self.db.read() as connection:
            hold = reason_to_hold(connection, card, approved, mail, self.clock())
        if hold:
            self._move(entry, Status.READY, Status.HELD, detail=hold)
            return
        if isinstance(approved, Meeting) and self._book(entry, card, approved, mail):
            self._move(entry, Status.READY, Status.DONE)
            return
        outgoing = self.outgoing(card, mail)
        ticket = entry.ticket or self.sender.prepare(outgoing)
        if self._claim(entry, ticket):
            self._send(entry, mail, outgoing, ticket)

    def _book(self, entry: OutboxEntry, card: Card, meeting: Meeting, mail: Mail) -> bool:
        """True if the calendar has invited the guests; otherwise the invitation goes by mail."""
        uid = meeting_uid(mail, meeting)
        if not (self.calendar and self.calendar.has(uid)):
            if meeting.start < self.clock():
                raise NotSent("the meeting's time has passed")
            with self.db.read() as connection:
                booked = outbox.meetings(connection, card.account, meeting.start, [Status.CLAIMED, Status.DONE])
            busy = [*booked.values(), *(self.calendar.busy(meeting.span) if self.calendar else ())]
            knowingly = (
                CLASH in card.reason and isinstance(card.proposal, Meeting) and card.proposal.span == meeting.span
            )
            if not is_free(meeting.span, busy) and not knowingly:
                raise NotSent(CLASH)
        if self.calendar is None:
            return False
        invited = not self.calendar.book(uid, meeting)
        if invited or self.calendar.has(uid):  # from now on the calendar says whether the time is busy
            self._move(entry, Status.READY, Status.READY, starts_at=None, ends_at=None)
        return invited

    def _claim(self, entry: OutboxEntry, ticket: str | None) -> bool:
        return self._move(entry, Status.READY, Status.CLAIMED, ticket=ticket)

    def _send(self, entry: OutboxEntry, mail: Mail, outgoing: Outgoing, ticket: str | None) -> None:
        try:
            receipt = self.sender.send(outgoing, ticket)
        except NotSent as error:
            self._fail(entry, Status.CLAIMED, error)
        except Unclear as error:
            self._settle(entry, mail, outgoing, ticket, str(error))
        else:
            self._record(entry, mail, outgoing, receipt)

    def _settle(self, entry: OutboxEntry, mail: Mail, outgoing: Outgoing, ticket: str | None, cause: str) -> None:
        """Find out what became of an attempt whose result was lost. Nothing is sent again without proof."""
        with contextlib.suppress(MailboxError):
            self.sync()
        with self.db.read() as connection:
            in_sent = mails.is_in_sent(connection, entry.account, entry.message_id)
        try:
            self._record(entry, mail, outgoing, Receipt() if in_sent else self.sender.verify(outgoing, ticket))
        except NotSent as error:
            self._fail(entry, Status.CLAIMED, error)
        except Unclear:
            self._move(entry, Status.CLAIMED, Status.UNCLEAR, detail=cause)

    def _fail(self, entry: OutboxEntry, status: Status, error: TriageError) -> None:
        """The action certainly did not happen. Passing trouble is waited out for a while."""
        passing = isinstance(error, MailboxError) or (isinstance(error, NotSent) and error.temporary)
        if passing and self.clock() < entry.created_at + KEEP_TRYING_FOR:
            self._move(entry, status, Status.READY)
            raise Postponed(f"an approved mail is waiting to be sent: {error}") from error
        self._move(entry, status, Status.FAILED, detail=str(error))

    def _record(self, entry: OutboxEntry, mail: Mail, outgoing: Outgoing, receipt: Receipt) -> None:
        now = self.clock()
        refused = "; ".join(f"{recipient}: {why}" for recipient, why in receipt.refused.items())
        # Dated at the approval, so that mail which came while the send was under way does not count as answered.
        copy = arrival(parse(outgoing.raw), outgoing.raw, max(entry.created_at, mail.date), outgoing=True)
        with self.db.write() as connection:
            accounts.lock(connection, entry.account)
            status = outbox.get(connection, entry.card_id).status
            outbox.move(connection, entry.card_id, status, Status.DONE, key=receipt.key, detail=refused)
            if receipt.key:
                jobs.add(connection, entry.account, "sync", now)
            elif not mails.is_in_sent(connection, entry.account, entry.message_id):
                arrivals.store(connection, entry.account, self.owner, copy)
                if self.copy_to_sent:
                    jobs.add(connection, entry.account, "file_sent", now, subject=entry.card_id)
        log.info("sent", extra={"account": entry.account, "card": entry.card_id})

    def _entry(self, card_id: str) -> OutboxEntry:
        with self.db.read() as connection:
            return outbox.get(connection, card_id)

    def _move(self, entry: OutboxEntry, old: Status, new: Status, **values: Any) -> bool:
        with self.db.write() as connection:
            return outbox.move(connection, entry.card_id, old, new, **values)
