"""The mirror job: read what the owner did in their mail app, then show there what has changed in Triage."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import Connection

from triage.actions import actions_of
from triage.approvals import corrections, lifecycle
from triage.db import accounts, cards, jobs, key_values, mails, mirrors, outbox
from triage.db.database import Database
from triage.db.jobs import Job
from triage.db.mirrors import Row
from triage.domain import Card, CardStatus, Clock, Mail, Notice, Postponed, Priority
from triage.mail.connect import open_mirror
from triage.mail.mailbox import Cursor, MailboxError, Mirror
from triage.worker.accounts import Account
from triage.worker.mirror.showing import Showing
from triage.worker.mirror.shown import Shown, correction, dealt_with
from triage.worker.services import Services

WATCHED_FOR = timedelta(days=14)
MOST_WATCHED = 500
BATCH = 50
RETRY_AFTER = timedelta(minutes=1)

_MOST_FAILURES = 3  # one mail's refusal holds up no other, and a dead server is not waited for fifty times
_CURSOR = "mirror cursor"


def request(connection: Connection, account: Account, now: datetime) -> None:
    if open_mirror(account.mailbox) and not mirrors.is_postponed(connection, account.name):
        jobs.add(connection, account.name, "mirror", now)


def reconcile(services: Services, job: Job) -> None:
    account = services.accounts[job.account]
    if mirror := open_mirror(account.mailbox):
        try:
            _Round(services.db, account, mirror, services.clock).run()
        except MailboxError as error:
            raise Postponed(f"labels and drafts are waiting: {error}", services.clock() + RETRY_AFTER) from error


@dataclass
class _Round:
    db: Database
    account: Account
    mirror: Mirror
    clock: Clock

    def run(self) -> None:
        name, since = self.account.name, self.clock() - WATCHED_FOR
        with self.db.read() as connection:
            state = accounts.get(connection, name)
            if state.problem:
                return  # more bad logins could lock the account; the sync that resumes it asks again
            looked_at: Cursor = key_values.get(connection, name, _CURSOR) or {}
            due = mirrors.out_of_date(connection, name, self._options, since, BATCH)
            watched = mirrors.watched(connection, name, since, MOST_WATCHED)

        looks = self._look(due, watched, looked_at, state.cursor)
        if looks or looked_at != state.cursor:
            with self.db.write() as connection:
                accounts.lock(connection, name)
                showings = self._take_in(connection, looks)
                key_values.put(connection, name, _CURSOR, state.cursor)
            _show(showings)
        if len(due) == BATCH:
            with self.db.write() as connection:
                jobs.add(connection, name, "mirror", self.clock())

    @property
    def _options(self) -> str:
        own = self.account.settings
        return "".join(str(int(on)) for on in (own.labels, own.archive_ignored, own.drafts, own.read_only))

    def _look(self, due: list[Row], watched: list[Row], then: Cursor, now: Cursor) -> dict[str, tuple[Shown, Shown]]:
        """How each mail that needs attention looked before, and how it looks now."""
        rows = {row.mail_id: row for row in (*due, *watched)}
        due_ids = {row.mail_id for row in due}
        known = {mail_id: Shown.model_validate(row.state or {"key": row.key}) for mail_id, row in rows.items()}
        touched = self.mirror.touched(then, now) if watched else None
        asked = {
            mail_id: shown
            for mail_id, shown in known.items()
            if mail_id in due_ids or (not shown.gone if touched is None else shown.key in touched)
        }
        states = self.mirror.states({shown.key: rows[mail_id].message_id for mail_id, shown in asked.items()})
        looks = {}
        for mail_id, before in asked.items():
            after = before.seeing(states.get(before.key))
            if mail_id in due_ids or after != before:
                # What is on a mail at the first look may be an earlier installation's.
                looks[mail_id] = (before if rows[mail_id].state else after, after)
        return looks

    def _take_in(self, connection: Connection, looks: dict[str, tuple[Shown, Shown]]) -> list[Showing]:
        """The owner's acts take effect in the transaction that records them as seen."""
        showings = []
        corrected: set[str] = set()
        changed = [mails.get(connection, mail_id) for mail_id in looks]
        for mail in sorted(changed, key=lambda each: each.date, reverse=True):
            before, after = looks[mail.id]
            assert mail.decision
            label = correction(before, after, mail.decision.label, labels=self.account.settings.labels)
            # Gmail labels and moves whole conversations, and the owner means the newest mail.
            conversation = mail.remote_thread or mail.id
            notice = _notice(connection, mail)
            if label and outbox.under_way(connection, mail.id):
                after = after.but(label=None)
            elif label and conversation not in corrected:
                corrected.add(conversation)
                corrections.record(connection, mail, label, self.clock())
            elif notice and (act := dealt_with(before, after, notice.id)):
                lifecycle.withdraw(connection, mail, f"cleared because you {act}", self.clock())
            showings.append(self._record(connection, mails.get(connection, mail.id), after))
        return showings

    def _record(self, connection: Connection, mail: Mail, shown: Shown) -> Showing:
        notice = _notice(connection, mail)
        shown = shown.but(notice=notice and notice.id, stamp="")
        mirrors.put(connection, mail.account, mail.id, shown.stored, self.clock())
        if shown.key != mail.key and not shown.gone:
            mirrors.moved(connection, mail.id, shown.key)
        reply = _draft(connection, mail) if self.account.settings.drafts else None
        stamp = mirrors.stamp(connection, mail.id, self._options)
        return Showing(self.db, self.account, self.mirror, self.clock, mail, reply, stamp, shown)


def _only_card(connection: Connection, mail: Mail) -> Card | None:
    """The mail's live card. Trouble is settled in Triage alone."""
    live = [card for card in cards.of_mail(connection, mail.id) if card.live]
    return live[0] if len(live) == 1 and live[0].priority < Priority.TROUBLE else None


def _draft(connection: Connection, mail: Mail) -> Card | None:
    card = _only_card(connection, mail)
    return card if card and [action.is_draft for action in actions_of(card.proposal)] == [True] else None


def _notice(connection: Connection, mail: Mail) -> Card | None:
    """A snoozed notice is a reminder that the owner asked for, so it stays."""
    card = _only_card(connection, mail)
    waiting = card and card.status == CardStatus.WAITING and card.snoozed_until is None
    return card if card and waiting and isinstance(card.proposal, Notice) else None


def _show(showings: list[Showing]) -> None:
    """Old drafts go first, and a thread in which that fails gets no new one, so that it never has two."""
    failures: dict[str, MailboxError] = {}
    for step in (Showing.remove_stale_draft, Showing.show):
        for showing in showings:
            try:
                if showing.mail.thread_id not in failures:
                    step(showing)
            except MailboxError as error:
                failures[showing.mail.thread_id] = error
                if len(failures) == _MOST_FAILURES:
                    raise
    if failures:
        raise next(iter(failures.values()))
