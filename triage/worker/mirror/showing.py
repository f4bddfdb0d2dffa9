"""Changing the server to show one mail's decision and waiting reply."""

from dataclasses import dataclass
from typing import Any

from triage.actions import actions_of
from triage.db import cards, mirrors
from triage.db.database import Database
from triage.domain import Card, Clock, Label, Mail, TriageError
from triage.mail.mailbox import Mirror
from triage.worker.accounts import Account
from triage.worker.mirror.shown import Move, Shown


@dataclass
class Showing:
    """Every step is noted before and after it is taken, and is safe to repeat."""

    db: Database
    account: Account
    mirror: Mirror
    clock: Clock
    mail: Mail
    reply: Card | None  # the one that belongs in Drafts
    stamp: str
    shown: Shown

    def remove_stale_draft(self) -> None:
        card_id = self.shown.draft_card
        if card_id is None or self.account.settings.read_only or (self.reply and self.reply.id == card_id):
            return
        if key := self.shown.draft_key or self.mirror.find_draft(self._draft(card_id), self.mail.remote_thread):
            self.mirror.remove_draft(key)
        self._note(draft_card=None, draft_key=None)

    def show(self) -> None:
        """After `remove_stale_draft`."""
        if not self.account.settings.read_only:
            if self.mail.decision and not self.shown.gone:
                self._label(self.mail.decision.label)
                self._move(self.mail.decision.label)
            self._save_draft()
        self._note(stamp=self.stamp)

    def _label(self, label: Label) -> None:
        if self.account.settings.labels and self.shown.label != label:
            self._note(label=None, labels=self.shown.labels | {label})
            self.mirror.set_label(self.shown.key, label)
            self._note(label=label, labels=frozenset({label}))

    def _move(self, label: Label) -> None:
        shown, run = self.shown, self.mail.run
        if label != Label.IGNORE:
            if shown.move:
                self._note(move=Move.BEGUN)
                self._note(key=self.mirror.restore(shown.key), move=None, in_inbox=True)
        elif not shown.in_inbox:
            self._note(move=shown.move and Move.ARCHIVED, left_in_run=run)
        elif self.account.settings.archive_ignored and shown.left_in_run != run:
            self._note(move=Move.BEGUN)
            self._note(key=self.mirror.archive(shown.key), move=Move.ARCHIVED, in_inbox=False, left_in_run=run)

    def _save_draft(self) -> None:
        if self.reply is None or self.shown.draft_key:
            return
        try:
            raw = self._draft(self.reply.id)
        except TriageError:
            return  # the owner hears why when they accept the card
        key = self.mirror.find_draft(raw, self.mail.remote_thread) if self.shown.draft_card else None
        self._note(draft_card=self.reply.id)
        self._note(draft_key=key or self.mirror.save_draft(raw, self.mail.remote_thread))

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

    def _note(self, **changes: Any) -> None:
        before, self.shown = self.shown, self.shown.but(**changes)
        if self.shown != before:
            with self.db.write() as connection:
                mirrors.put(connection, self.mail.account, self.mail.id, self.shown.stored, self.clock())
                if self.shown.key != before.key:
                    mirrors.moved(connection, self.mail.id, self.shown.key)
