"""What the web inbox reads, limited to the accounts that its caller may see."""

from dataclasses import dataclass
from datetime import date, timedelta

from triage.actions import actions_of
from triage.actions.edits import Changes, Invalid
from triage.approvals.service import Approvals
from triage.db import cards, listing, mails, usage
from triage.db.usage import Totals
from triage.domain import Card, Mail, NotFound


@dataclass(frozen=True)
class Day:
    date: date
    mails: dict[str, int]  # by decision
    spent: Totals


def count_waiting(approvals: Approvals) -> int:
    with approvals.db.read() as connection:
        return sum(cards.count_waiting(connection, approvals.accounts, approvals.clock()).values())


def decided_mail(
    approvals: Approvals, wanted: listing.Filter, *, account: str = "", after: str | None = None, limit: int
) -> list[listing.Entry]:
    if account and account not in approvals.accounts:
        raise NotFound(f"there is no account named {account}")
    with approvals.db.read() as connection:
        return listing.decided(
            connection, [account] if account else approvals.accounts, wanted, after=after, limit=limit
        )


def recent_days(approvals: Approvals, count: int) -> list[Day]:
    """Oldest first, ending today."""
    zone = approvals.settings.zone
    now = approvals.clock().astimezone(zone)
    spans = [usage.day_of(now - timedelta(days=back), zone) for back in reversed(range(count))]
    with approvals.db.read() as connection:
        return [
            Day(
                span.start.date(),
                listing.count_by_label(connection, approvals.accounts, span),
                sum((usage.totals(connection, span, account) for account in approvals.accounts), Totals()),
            )
            for span in spans
        ]


def warnings_after(approvals: Approvals, card: Card, changes: Changes) -> list[str]:
    """The card's warnings as they would stand after this edit. An edit that would be refused says why."""
    try:
        edited = approvals.edited(card, changes)
    except Invalid as problem:
        return [str(problem), *card.warnings]
    mail = mail_of(approvals, card)
    thread = approvals.thread(mail)
    [drafted, *following] = actions_of(card.proposal)
    about_recipients = drafted.recipient_warnings(mail.message, thread)
    standing = drafted.warnings_after([each for each in card.warnings if each not in about_recipients], edited)
    fresh = [each for action in (edited, *following) for each in action.recipient_warnings(mail.message, thread)]
    return list(dict.fromkeys([*fresh, *standing]))


def mail_of(approvals: Approvals, card: Card) -> Mail:
    if card.mail_id is None:
        raise NotFound(f"card {card.id} is about no mail")
    with approvals.db.read() as connection:
        return mails.get(connection, card.mail_id)
