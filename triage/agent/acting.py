"""What a verdict does: the approved action goes to the outbox, and the planner is told what came of it."""

from triage.agent import availability, own_tools, proposing
from triage.agent.context import MailContext
from triage.agent.state import Call, History, Outcome
from triage.approvals import lifecycle
from triage.db import accounts, mails
from triage.db.outbox import OutboxEntry, Status
from triage.domain import (
    Card,
    CardContent,
    Email,
    Meeting,
    Notice,
    Priority,
    Proposal,
    Question,
    ToolUse,
    Verdict,
    VerdictKind,
)
from triage.llm.prompts import fence
from triage.outbox.outbox import CLASH


def ends_the_run(card: Card) -> bool:
    """Ignoring a tool call only turns that call down."""
    return card.verdict is None or (card.verdict.action == VerdictKind.IGNORE and card.proposal.kind != "tool")


def apply(context: MailContext, history: History, card: Card, verdict: Verdict) -> CardContent | None:
    """Carry out a verdict that does not end the run. The result is a card for the owner, if something went wrong."""
    history.steps = history.repairs = 0
    call = _call_behind(context, history, card)
    if isinstance(approved := card.approved, Email | Meeting):
        return _carry_out(context, history, call, card, approved)
    if isinstance(approved, ToolUse):
        _use_tool(context, history, call, card, approved)
        return None
    if verdict.action == VerdictKind.IGNORE:
        call.settle(Outcome.FEEDBACK, "The owner did not allow this call. Go on without it.")
    elif isinstance(card.proposal, Notice):
        history.turns, history.guidance = [], verdict.text
    elif isinstance(card.proposal, Question):
        call.settle(Outcome.ANSWERED, f"The owner answered: {verdict.text}", verdict.text)
    else:
        call.settle(Outcome.FEEDBACK, f"Not approved. The owner says: {verdict.text}", verdict.text)
    history.discard_rest("the owner has spoken, so plan again")
    return None


def _call_behind(context: MailContext, history: History, card: Card) -> Call:
    """The call that the card came from. A run that lost its checkpoint gets one made from the card."""
    if not history.pending():
        tool = {"email": "write_email", "meeting": "schedule_meeting"}.get(card.proposal.kind, "question")
        history.add_turn(card.author, Call(id=f"card{card.id}", tool=tool, args=_arguments(context, card.proposal)))
    return history.pending()[0]


def _arguments(context: MailContext, proposal: Proposal) -> dict[str, object]:
    if isinstance(proposal, ToolUse):
        return proposal.arguments
    if isinstance(proposal, Meeting):
        start = proposal.start.astimezone(context.owner.zone).isoformat(timespec="minutes")
        return {"title": proposal.title, "start": start, "minutes": proposal.minutes}
    return {"body": proposal.body} if isinstance(proposal, Email) else {"text": proposal.text}


def _use_tool(context: MailContext, history: History, call: Call, card: Card, use: ToolUse) -> None:
    entry = own_tools.call_approved(context, card, use)
    if entry.status == Status.DONE:
        call.settle(Outcome.FOUND, fence(entry.detail))
        return
    call.settle(Outcome.FOUND, f"No result, and it is unknown whether the call had an effect: {entry.detail}.")
    history.discard_rest("an earlier call failed")
    text = f"The call of {use.tool} that you approved gave no result: {entry.detail}. It may or may not have happened."
    with context.services.db.write() as connection:
        accounts.lock(connection, card.account)
        lifecycle.alert(connection, card.account, f"tool-{card.id}", text, context.now)


def _carry_out(
    context: MailContext, history: History, call: Call, card: Card, approved: Email | Meeting
) -> CardContent | None:
    entry = context.services.outbox.carry_out(card, context.mail)
    if entry.status != Status.DONE or entry.detail:
        history.discard_rest("an earlier call failed", keep=call)
        return _trouble(context, card, approved, entry)

    if isinstance(approved, Meeting):
        done = f"The meeting is booked for {availability.in_words(context, approved.span)}."
    else:
        done = f"The reply was sent to {', '.join(to.email for to in (*approved.to, *approved.cc, *approved.bcc))}."
    with context.services.db.write() as connection:
        mails.note(connection, context.mail.id, context.now, done)

    changed = approved != card.proposal or card.priority == Priority.TROUBLE
    told = done if isinstance(approved, Meeting) else "The reply was sent."
    if changed:
        call.args = _arguments(context, approved)
    call.settle(
        Outcome.EDITED if changed else Outcome.ACCEPTED, f"The owner edited it to this. {told}" if changed else told
    )
    if changed and isinstance(approved, Meeting):
        history.discard_rest("the owner changed the meeting, so plan again")
    return None


def _trouble(context: MailContext, card: Card, approved: Email | Meeting, entry: OutboxEntry) -> CardContent:
    what = "invitation" if isinstance(approved, Meeting) else "reply"
    content = (
        approved.body
        if isinstance(approved, Email)
        else f"{approved.title}, {availability.in_words(context, approved.span)}"
    )
    match entry.status:
        case Status.FAILED:
            again = "to book it all the same" if entry.detail == CLASH else "to try again"
            reason = f"Your {what} was not sent: {entry.detail.rstrip('.')}. Accept {again}, or edit it."
            return CardContent(
                proposal=approved, reason=reason, author=card.author, warnings=card.warnings, priority=Priority.TROUBLE
            )
        case Status.HELD:
            text = f"Your {what} was held and not sent, because {entry.detail}. It said:\n\n{content}"
        case Status.UNCLEAR:
            text = (
                f"It is unclear whether your {what} was sent: {entry.detail.rstrip('.')}. It will not be sent again "
                f"unless you ask for a reply here, so check with the recipient first. It said:\n\n{content}"
            )
        case _:
            text = f"Your {what} was sent, but the server refused some recipients: {entry.detail}"
    return proposing.notice(context, text, Priority.TROUBLE).model_copy(
        update={"reason": f"About your approved {what}."}
    )
