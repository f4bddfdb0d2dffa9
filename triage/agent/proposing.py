"""Putting a proposal on a card, with its reason and warnings."""

from triage.actions import actions_of
from triage.approvals import lifecycle
from triage.context import availability
from triage.context.history import History, State, history_of
from triage.context.mail import MailContext
from triage.db import cards
from triage.domain import Card, CardContent, Decision, Notice, Priority, Proposal, TriageError
from triage.scheduling.slots import is_free


class TimesTaken(TriageError):
    """Another card has just claimed one of the proposal's times."""


def origin(state: State) -> str:
    """A run's next card is named after the one before it, so a replayed step finds the card that it already made."""
    return f"mail {state['mail_id']} run {state['run']} after {state.get('card') or 'start'}"


def put(context: MailContext, state: State, offer: CardContent, seen: int | None = None) -> Card | None:
    """None if the mail no longer needs a card."""
    with context.services.db.write(context.services.account) as connection:
        if made := cards.from_origin(connection, origin(state)):
            return made
        # Times that the owner dictated are theirs to offer twice.
        found = {slot.start for slot in history_of(state).slots}
        times = [*(span for span in offer.proposal.offered_times if span.start in found), *offer.proposal.booked_times]
        if times and offer.priority < Priority.TROUBLE:
            held = availability.held(connection, context.mail, context.now)
            if not all(is_free(span, held) for span in times):
                raise TimesTaken("one of these times has just been offered to someone else")
        mail = context.mail.model_copy(update={"run": state["run"]})
        return lifecycle.offer(connection, mail, origin(state), offer, context.now, seen)


def plain_notice(decision: Decision) -> CardContent:
    priority = Priority.URGENT if decision.urgent else Priority.NOTICE
    notice = Notice(text=decision.reason)
    return CardContent(proposal=notice, reason=decision.reason, warnings=decision.warnings, priority=priority)


def notice(context: MailContext, text: str, priority: int = Priority.REPLY) -> CardContent:
    """For a mail that wanted a reply which Triage could not prepare or deliver."""
    return CardContent(proposal=Notice(text=text), reason=_reason(context), priority=priority)


def draft(context: MailContext, history: History, proposal: Proposal) -> CardContent:
    warnings = list(context.mail.decision.warnings if context.mail.decision else ())
    for action in actions_of(proposal):
        warnings += action.recipient_warnings(context.message, context.thread)
        warnings += action.warnings(context, history)
    urgent = context.mail.decision is not None and context.mail.decision.urgent
    return CardContent(
        proposal=proposal,
        reason=_reason(context),
        author=history.turns[-1].author,
        warnings=tuple(dict.fromkeys(warnings)),
        priority=Priority.URGENT if urgent else Priority.REPLY,
    )


def _reason(context: MailContext) -> str:
    if context.mail.decision:
        return context.mail.decision.reason
    asked = context.mail.date.astimezone(context.owner.zone)
    return f"You asked for something on {asked:%a %d %b}, and nobody has answered."
