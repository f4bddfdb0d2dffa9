"""Restoring a backup. Anything that could be sent when it was made may have been sent since."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from sqlalchemy import Connection

from triage.actions import actions_of, chained, steps_of
from triage.approvals import lifecycle
from triage.db import accounts, bulk, cards, key_values, mails, outbox, unsent
from triage.domain import Card, CardContent, CardStatus, Clock, Notice, Priority, TriageError, system_clock
from triage.settings import Settings
from triage.upkeep import backups, copying

WARNING = "This is from before a restore, and you may have answered it since the backup. Check before you send."
_APPROVED = "You had approved this when the backup was made, so it has probably been sent. Accept only if it was not."
_SENT = "A reply or invitation for this mail was sent after the backup was made, so its restored card was retired."


@dataclass(frozen=True)
class Restored:
    manifest: backups.Manifest
    approvals: int  # taken back, for the owner to look at again
    accounts: list[str]


def restore(settings: Settings, file: Path, *, replace: bool = False, clock: Clock = system_clock) -> Restored:
    """All or nothing. Tokens, sessions and sign-ins stay as they are now, so that none that was revoked returns."""
    with (
        backups.opened(file, settings.home) as (manifest, backup),
        copying.open_whole(settings.database_url) as db,
        bulk.snapshot(backup) as source,
        copying.alone(db) as target,
    ):
        if bulk.has_data(target) and not replace:
            raise TriageError(f"{copying.shown(db.url)} already holds data; add --replace to overwrite it")
        known = unsent.carried_out(source)
        sent_since = {mail_id for mail_id, _, _ in unsent.carried_out(target) - known}
        secrets = bulk.secrets(target)
        copying.copy(source, target, with_credentials=False)
        for secret in secrets:
            key_values.put(target, *secret)

        now, names = clock(), sorted(accounts.every(target))
        approvals = sum(_disarm(target, card, card.mail_id in sent_since, now) for card in unsent.open_cards(target))
        for name in names:
            lifecycle.clear_alert(target, name, "restore", now)
            lifecycle.alert(target, name, "restore", _alert(manifest.made_at, now), now)
    return Restored(manifest, approvals, names)


def _disarm(connection: Connection, card: Card, sent_since: bool, now: datetime) -> bool:
    """True if an approval was taken back."""
    remaining = actions_of(card.approved)
    if not card.live:
        unfinished = [entry for entry in outbox.of_card(connection, card.id) if entry.status in outbox.UNFINISHED]
        if all(mails.is_in_sent(connection, card.account, entry.message_id) for entry in unfinished):
            return False  # the outbox will find those copies, and send nothing
        position, _ = steps_of(card.approved)[unfinished[0].step]
        remaining = remaining[position:]
        # Without its row, a copy in Sent counts as a reply from elsewhere, which retires or holds the next card.
        unsent.take_from_outbox(connection, card.id)
    if sent_since:
        offer = CardContent(proposal=Notice(text=_SENT), reason="About a restored card.", priority=Priority.TROUBLE)
    elif remaining:
        warnings = (*card.warnings, WARNING) if WARNING not in card.warnings else card.warnings
        offer = CardContent(
            proposal=chained(remaining),
            reason=_APPROVED,
            author=card.author,
            warnings=warnings,
            priority=Priority.TROUBLE,
        )
    else:
        if WARNING not in card.warnings:
            cards.change(connection, card, now, warnings=[*card.warnings, WARNING])
        return False
    _succeed(connection, card, offer, now)
    return card.approved is not None


def _succeed(connection: Connection, card: Card, offer: CardContent, now: datetime) -> None:
    """A new card in a new run, so that neither the old id nor the old checkpoint leads to a send."""
    cards.change(connection, card, now, status=CardStatus.RETIRED, outcome="retired by a restore")
    mails.start_next_run(connection, card.mail_id or "")
    mail = mails.get(connection, card.mail_id or "")
    mails.note(connection, mail.id, now, f"Card {card.id} was retired by a restore.")
    if successor := lifecycle.offer(connection, mail, f"mail {mail.id} run {mail.run} restore", offer, now):
        # What would have held the old card holds this one.
        cards.change(connection, successor, now, seen_seq=cards.seen_seq(connection, card.id))


def _alert(made_at: datetime, now: datetime) -> str:
    return (
        f"Triage was restored from a backup of {made_at:%Y-%m-%d %H:%M %Z}. It knows of replies sent since then only "
        f"from your Sent folder. Before you answer mail that came before {now:%Y-%m-%d %H:%M %Z}, check that you "
        "have not answered it already."
    )
