"""Keeping the owner's mail app and Triage in step: read what the owner did there, then show what has changed here."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum
from typing import Any, Self

from sqlalchemy import Connection

from triage.actions import actions_of
from triage.approvals import corrections, lifecycle
from triage.db import accounts, cards, jobs, key_values, mails, mirrors, outbox
from triage.db.database import Database
from triage.db.jobs import Job
from triage.db.mirrors import Row
from triage.domain import Card, CardStatus, Clock, Frozen, Label, Mail, Notice, Postponed, Priority, TriageError
from triage.mail.mailbox import Cursor, MailboxError, MailState, Mirror
from triage.worker.services import Services
from triage.worker.sync import Account


class Move(StrEnum):
    BEGUN = "begun"  # to the archive or back, with a result that is not known
    ARCHIVED = "archived"


class MirrorState(Frozen):
    """A stored format. Each change to the server is noted here first, so it is never taken for the owner's."""

    key: str
    gone: bool = False
    in_inbox: bool = True
    seen: bool = False
    labels: frozenset[Label] = frozenset()  # those that were there, and one that is being set
    notice: str | None = None  # the notice that was waiting at the last look

    label: Label | None = None  # the decision that was put on it
    move: Move | None = None
    left_in_run: int | None = None  # a decision takes a mail out of the inbox only once
    draft_card: str | None = None
    draft_key: str | None = None  # None while the card's draft is being saved
    stamp: str = ""  # of the state that is fully shown

    @property
    def stored(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_defaults=True)

    def changed(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)

    def observed(self, state: MailState | None) -> Self:
        if state is None:
            return self.changed(gone=True, in_inbox=False)
        move = None if self.move == Move.ARCHIVED and state.in_inbox else self.move
        found = {"key": state.key, "in_inbox": state.in_inbox, "seen": state.seen, "labels": state.labels}
        return self.changed(gone=False, move=move, **found)


def correction(before: MirrorState, after: MirrorState, decision: Label, *, labels: bool) -> Label | None:
    """The decision that the owner asked for. Taking a label off names no other, so it asks for nothing."""
    if labels and (added := after.labels - before.labels - {decision}):
        return max(added, key=lambda label: label.level)
    if decision == Label.IGNORE and before.move == Move.ARCHIVED and after.in_inbox:
        return Label.NOTIFY
    return None


def dealt_with(before: MirrorState, after: MirrorState, notice: str) -> str | None:
    """What the owner did with the mail while this notice waited. What they did before it was made does not count."""
    if before.notice != notice:
        return None
    if before.in_inbox and not after.in_inbox and before.move is None:
        return "moved the mail out of your inbox"
    if after.gone and not before.gone:
        return "deleted the mail"
    if after.seen and not before.seen:
        return "read the mail"
    return None


@dataclass
class Update:
    """Every step is noted before and after it is taken, and is safe to repeat."""

    db: Database
    account: Account
    mirror: Mirror
    clock: Clock
    mail: Mail
    reply: Card | None  # the one that belongs in Drafts
    stamp: str
    state: MirrorState

    def remove_stale_draft(self) -> None:
        card_id = self.state.draft_card
        if card_id is None or self.account.settings.read_only or (self.reply and self.reply.id == card_id):
            return
        if key := self.state.draft_key or self.mirror.find_draft(self._draft(card_id), self.mail.remote_thread):
            self.mirror.remove_draft(key)
        self._save(draft_card=None, draft_key=None)

    def push(self) -> None:
        """After `remove_stale_draft`."""
        if not self.account.settings.read_only:
            if self.mail.decision and not self.state.gone:
                self._label(self.mail.decision.label)
                self._move(self.mail.decision.label)
            self._save_draft()
        self._save(stamp=self.stamp)

    def _label(self, label: Label) -> None:
        if self.account.settings.labels and self.state.label != label:
            self._save(label=None, labels=self.state.labels | {label})
            self.mirror.set_label(self.state.key, label)
            self._save(label=label, labels=frozenset({label}))

    def _move(self, label: Label) -> None:
        state, run = self.state, self.mail.run
        if label != Label.IGNORE:
            if state.move:
                self._save(move=Move.BEGUN)
                self._save(key=self.mirror.restore(state.key), move=None, in_inbox=True)
        elif not state.in_inbox:
            self._save(move=state.move and Move.ARCHIVED, left_in_run=run)
        elif self.account.settings.archive_ignored and state.left_in_run != run:
            self._save(move=Move.BEGUN)
            self._save(key=self.mirror.archive(state.key), move=Move.ARCHIVED, in_inbox=False, left_in_run=run)

    def _save_draft(self) -> None:
        if self.reply is None or self.state.draft_key:
            return
        try:
            raw = self._draft(self.reply.id)
        except TriageError:
            return  # the owner hears why when they accept the card
        key = self.mirror.find_draft(raw, self.mail.remote_thread) if self.state.draft_card else None
        self._save(draft_card=self.reply.id)
        self._save(draft_key=key or self.mirror.save_draft(raw, self.mail.remote_thread))

    def _draft(self, card_id: str) -> bytes:
        """The same each time. Its Message-ID is not the outbox's, so sending it counts as the owner's own reply."""
        with self.db.read() as connection:
            card = cards.get(connection, card_id)
            [action] = actions_of(card.proposal)
            uploads = cards.get_uploads(connection, self.mail.id, action.upload_ids or ())
        assert action.author
        message_id = f"<{card.id}.{self.mail.id}@{action.author.domain.encode('idna').decode()}>"
        draft = action.preview(self.mail, self.account.owner.zone, message_id, card.created_at, uploads)
        assert draft
        return draft.raw

    def _save(self, **changes: Any) -> None:
        before, self.state = self.state, self.state.changed(**changes)
        if self.state != before:
            with self.db.write() as connection:
                mirrors.put(connection, self.mail.account, self.mail.id, self.state.stored, self.clock())
                if self.state.key != before.key:
                    mirrors.moved(connection, self.mail.id, self.state.key)


WATCHED_FOR = timedelta(days=14)
MOST_WATCHED = 500
BATCH = 50
RETRY_AFTER = timedelta(minutes=1)

_MOST_FAILURES = 3  # one mail's refusal holds up no other, and a dead server is not waited for fifty times
_CURSOR = "mirror cursor"


def request(connection: Connection, account: Account, now: datetime) -> None:
    if isinstance(account.mailbox, Mirror) and not mirrors.is_postponed(connection, account.name):
        jobs.add(connection, account.name, "mirror", now)


def reconcile(services: Services, job: Job) -> None:
    account = services.accounts[job.account]
    if isinstance(mirror := account.mailbox, Mirror):
        try:
            _Reconciler(services.db, account, mirror, services.clock).run()
        except MailboxError as error:
            raise Postponed(f"labels and drafts are waiting: {error}", services.clock() + RETRY_AFTER) from error


@dataclass
class _Reconciler:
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

        compared = self._compare(due, watched, looked_at, state.cursor)
        if compared or looked_at != state.cursor:
            with self.db.write(name) as connection:
                updates = self._apply_owners_changes(connection, compared)
                key_values.put(connection, name, _CURSOR, state.cursor)
            _push(updates)
        if len(due) == BATCH:
            with self.db.write() as connection:
                jobs.add(connection, name, "mirror", self.clock())

    @property
    def _options(self) -> str:
        own = self.account.settings
        return "".join(str(int(on)) for on in (own.labels, own.archive_ignored, own.drafts, own.read_only))

    def _compare(
        self, due: list[Row], watched: list[Row], then: Cursor, now: Cursor
    ) -> dict[str, tuple[MirrorState, MirrorState]]:
        """How each mail that needs attention looked before, and how it looks now."""
        rows = {row.mail_id: row for row in (*due, *watched)}
        due_ids = {row.mail_id for row in due}
        known = {mail_id: MirrorState.model_validate(row.state or {"key": row.key}) for mail_id, row in rows.items()}
        touched = self.mirror.touched(then, now) if watched else None
        asked = {
            mail_id: state
            for mail_id, state in known.items()
            if mail_id in due_ids or (not state.gone if touched is None else state.key in touched)
        }
        states = self.mirror.states({state.key: rows[mail_id].message_id for mail_id, state in asked.items()})
        compared = {}
        for mail_id, before in asked.items():
            after = before.observed(states.get(before.key))
            if mail_id in due_ids or after != before:
                # What is on a mail at the first look may be an earlier installation's.
                compared[mail_id] = (before if rows[mail_id].state else after, after)
        return compared

    def _apply_owners_changes(
        self, connection: Connection, compared: dict[str, tuple[MirrorState, MirrorState]]
    ) -> list[Update]:
        """The owner's acts take effect in the transaction that records them as seen."""
        updates = []
        corrected: set[str] = set()
        changed = [mails.get(connection, mail_id) for mail_id in compared]
        for mail in sorted(changed, key=lambda each: each.date, reverse=True):
            before, after = compared[mail.id]
            assert mail.decision
            label = correction(before, after, mail.decision.label, labels=self.account.settings.labels)
            # Gmail labels and moves whole conversations, and the owner means the newest mail.
            conversation = mail.remote_thread or mail.id
            notice = _notice(connection, mail)
            if label and outbox.under_way(connection, mail.id):
                after = after.changed(label=None)
            elif label and conversation not in corrected:
                corrected.add(conversation)
                corrections.record(connection, mail, label, self.clock())
            elif notice and (act := dealt_with(before, after, notice.id)):
                lifecycle.withdraw(connection, mail, f"cleared because you {act}", self.clock())
            updates.append(self._record(connection, mails.get(connection, mail.id), after))
        return updates

    def _record(self, connection: Connection, mail: Mail, state: MirrorState) -> Update:
        notice = _notice(connection, mail)
        state = state.changed(notice=notice and notice.id, stamp="")
        mirrors.put(connection, mail.account, mail.id, state.stored, self.clock())
        if state.key != mail.key and not state.gone:
            mirrors.moved(connection, mail.id, state.key)
        reply = _draft(connection, mail) if self.account.settings.drafts else None
        stamp = mirrors.stamp(connection, mail.id, self._options)
        return Update(self.db, self.account, self.mirror, self.clock, mail, reply, stamp, state)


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


def _push(updates: list[Update]) -> None:
    """Old drafts go first, and a thread in which that fails gets no new one, so that it never has two."""
    failures: dict[str, MailboxError] = {}
    for step in (Update.remove_stale_draft, Update.push):
        for update in updates:
            try:
                if update.mail.thread_id not in failures:
                    step(update)
            except MailboxError as error:
                failures[update.mail.thread_id] = error
                if len(failures) == _MOST_FAILURES:
                    raise
    if failures:
        raise next(iter(failures.values()))
