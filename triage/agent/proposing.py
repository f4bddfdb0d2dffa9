"""Putting a proposal on a card, with its reason and warnings."""

from triage.agent import availability
from triage.agent.context import MailContext
from triage.agent.state import History, Outcome, State
from triage.approvals import checks, lifecycle
from triage.db import accounts, cards
from triage.domain import Card, CardContent, Email, Meeting, Notice, Priority, Proposal, TriageError
from triage.scheduling.facts import unsupported_facts
from triage.scheduling.slots import is_free


class TimesTaken(TriageError):
    """Another card has just claimed one of the proposal's times."""


def origin(state: State) -> str:
    """A run's next card is named after the one before it, so a replayed step finds the card that it already made."""
    return f"mail {state['mail_id']} run {state['run']} after {state.get('card') or 'start'}"


def put(context: MailContext, state: State, offer: CardContent, seen: int | None = None) -> Card | None:
    """None if the mail no longer needs a card."""
    with context.services.db.write() as connection:
        accounts.lock(connection, context.services.account)
        if made := cards.from_origin(connection, origin(state)):
            return made
        if offer.priority < Priority.TROUBLE and (times := availability.claimed_times(offer.proposal)):
            held = availability.held(connection, context.mail, context.now)
            if not all(is_free(span, held) for span in times):
                raise TimesTaken("one of these times has just been offered to someone else")
        mail = context.mail.model_copy(update={"run": state["run"]})
        return lifecycle.offer(connection, mail, origin(state), offer, context.now, seen)


def notice(context: MailContext, text: str, priority: int = Priority.REPLY) -> CardContent:
    """For a mail that wanted a reply which Triage could not prepare or deliver."""
    return CardContent(proposal=Notice(text=text), reason=_reason(context), priority=priority)


def draft(context: MailContext, history: History, proposal: Proposal) -> CardContent:
    urgent = context.mail.decision is not None and context.mail.decision.urgent
    return CardContent(
        proposal=proposal,
        reason=_reason(context),
        author=history.turns[-1].author,
        warnings=tuple(_warnings(context, history, proposal)) if isinstance(proposal, Email | Meeting) else (),
        priority=Priority.URGENT if urgent else Priority.REPLY,
    )


def _reason(context: MailContext) -> str:
    if context.mail.decision:
        return context.mail.decision.reason
    asked = context.mail.date.astimezone(context.owner.zone)
    return f"You asked for something on {asked:%a %d %b}, and nobody has answered."


def _warnings(context: MailContext, history: History, proposal: Email | Meeting) -> list[str]:
    warnings = checks.recipient_warnings(proposal, context.message, context.thread)
    if isinstance(proposal, Meeting):
        if not availability.in_working_hours(context, proposal.span):
            warnings.append("This is outside your working hours.")
        if context.services.calendar is None:
            warnings.append("No calendar is set up, so this time has not been checked.")
        return warnings
    if any(call.tool == "schedule_meeting" for call in history.pending()):
        warnings.append("A meeting is proposed after this mail. It is not booked yet.")
    if history.turns[-1].author != "template":
        warnings += unsupported_facts(proposal.body, _sources(context, history))
    return warnings


def _sources(context: MailContext, history: History) -> str:
    """Everything that a fact in the draft may rightly come from."""
    known = (Outcome.FOUND, Outcome.ACCEPTED, Outcome.EDITED)
    return "\n".join(
        [
            *(f"{mail.message.subject}\n{mail.message.body[:50_000]}" for mail in context.thread),
            *(availability.in_words(context, slot) for slot in history.slots),
            *(call.result for call in history.calls() if call.outcome in known),
            *history.owner_words,
            context.preferences.text,
        ]
    )
