"""`triage inbox`: the waiting cards, and verdicts on them."""

import mimetypes
from pathlib import Path
from typing import Annotated

import typer

from triage.actions import Action, actions_of
from triage.actions.edits import Changes
from triage.approvals.records import CardRecord
from triage.approvals.service import MAX_UPLOAD_BYTES, Approvals, allowed_verdicts
from triage.cli.approvals import local, open_approvals, show_heading, warn_if_no_worker
from triage.cli.editor import edited_in_editor
from triage.cli.output import AccountOption, AsJson, command_group, show, show_json, show_table, tell
from triage.domain import THREAD_MOVES, Card, CardStatus, Mail, Upload, VerdictKind

app = command_group("List waiting cards and give verdicts.")

CardId = Annotated[str, typer.Argument(metavar="ID")]

_TAKEN = {
    VerdictKind.ACCEPT: "is approved",
    VerdictKind.EDIT: "is approved with your changes",
    VerdictKind.FEEDBACK: "has your words, and a new card will follow",
    VerdictKind.IGNORE: "is dropped",
}


@app.command("list")
def list_cards(
    snoozed: Annotated[bool, typer.Option("--snoozed", help="List the snoozed cards instead.")] = False,
    as_json: AsJson = False,
    account: AccountOption = None,
) -> None:
    """List the waiting cards, most urgent first."""
    with open_approvals(account) as approvals:
        listed = approvals.waiting(snoozed=snoozed)
    if as_json:
        for each in listed:
            show_json(CardRecord.listed(each).model_dump(mode="json"))
    elif not listed:
        tell("Nothing is snoozed." if snoozed else "Nothing is waiting.")
    else:
        several = len(approvals.accounts) > 1
        rows = [
            [
                each.card.id,
                each.card.proposal.kind,
                *[each.card.account] * several,
                _nudged(approvals, each.card, each.sender) or each.sender_name or each.sender or "Triage",
                each.subject if each.card.mail_id else getattr(each.card.proposal, "text", ""),
            ]
            for each in listed
        ]
        show_table(["ID", "Kind", *["Account"] * several, "From", "Subject"], rows)


def _nudged(approvals: Approvals, card: Card, sender: str) -> str | None:
    """A nudge follows the owner's own mail, so its sender would say nothing."""
    if isinstance(card.proposal, Action) and card.proposal.is_draft and approvals.owner(card.account).has(sender):
        return f"You, to {card.proposal.recipients[0].name or card.proposal.recipients[0].email}"
    return None


@app.command("show")
def show_card(card_id: CardId, as_json: AsJson = False, account: AccountOption = None) -> None:
    """Show a card with its mail."""
    with open_approvals(account) as approvals:
        card = approvals.card(card_id)
        if as_json:
            _show_record(approvals, card)
            return
        if card.mail_id:
            mail = approvals.mail(card.mail_id)
            show_heading(approvals, mail)
            for file in mail.message.attachments:
                show(f"Attached: {file.name} ({file.content_type})")
            if mail.message.calendar:
                _show_invitation(approvals, mail)
            show("\n".join(["", *(f"| {line}" for line in mail.message.text.splitlines()), ""]))
        show(f"Card {card.id}: {card.proposal.kind}, {card.outcome or card.status}")
        _show_proposal(approvals, card)


def _show_invitation(approvals: Approvals, mail: Mail) -> None:
    # Imported here, so that other mail does not pay for the calendar libraries.
    from triage.providers.connections import Connections
    from triage.reports import agenda
    from triage.scheduling.wording import describe

    zone = approvals.zone(mail.account)
    invitation, problem = agenda.invitation_in(mail, zone)
    if problem:
        show(problem)
    if invitation:
        when = describe(invitation.span, zone) + (", and it repeats" if invitation.recurring else "")
        show(f"{'Cancelled' if invitation.cancelled else 'Invitation'}: {invitation.title or '(no title)'}, {when}")
    if invitation and not invitation.cancelled:
        calendar = Connections(approvals.settings, mail.account, lambda: approvals.db, approvals.clock).calendar()
        day = agenda.around(approvals, calendar, mail, invitation.span)
        show(f"  {day.availability(zone, invited=True)}")


def _show_proposal(approvals: Approvals, card: Card) -> None:
    proposal = card.approved or card.proposal
    if card.reason != getattr(proposal, "text", None):
        show(f"Why: {card.reason}")
    if card.author != "system":
        show("No model wrote this." if card.author == "template" else f"Written by {card.author}.")
    for warning in card.warnings:
        show(f"Check: {warning}")
    show()
    zone = approvals.zone(card.account)
    if not isinstance(proposal, Action):
        show(f"{proposal.summary(zone)}\n")
    for position, action in enumerate(actions_of(proposal)):
        if position:
            show(f"Then, under the same approval, this {action.noun}:")
        show(f"{action.full_text(zone)}\n")
        for upload in approvals.uploads(card, action).values():
            show(f"With the file {upload.name}")
    if card.status == CardStatus.WAITING:
        tell(f"triage inbox {'|'.join(allowed_verdicts(card))} {card.id}")
    elif card.successor:
        tell(f"Card {card.successor} follows it.")


@app.command()
def accept(card_id: CardId, as_json: AsJson = False, account: AccountOption = None) -> None:
    """Send the reply, or book the meeting, as proposed."""
    with open_approvals(account) as approvals:
        _report(approvals, approvals.accept(card_id), as_json)


@app.command()
def edit(
    card_id: CardId,
    body: Annotated[str | None, typer.Option(help="The whole text.")] = None,
    to: Annotated[str | None, typer.Option(help="The recipients or guests, separated by commas.")] = None,
    cc: Annotated[str | None, typer.Option(help="Replaces Cc.")] = None,
    bcc: Annotated[str | None, typer.Option(help="Replaces Bcc.")] = None,
    subject: Annotated[str | None, typer.Option(help="The subject, or a meeting's title.")] = None,
    attach: Annotated[list[Path] | None, typer.Option(help="A file to attach. May be repeated.")] = None,
    start: Annotated[str | None, typer.Option(help="A meeting's start, like '2027-03-02 14:30'.")] = None,
    minutes: Annotated[int | None, typer.Option(help="A meeting's length.")] = None,
    location: Annotated[str | None, typer.Option(help="A meeting's place.")] = None,
    as_json: AsJson = False,
    account: AccountOption = None,
) -> None:
    """Change the proposal and accept it. With no changes given, it opens in $EDITOR."""
    changes = Changes(
        body=body, to=to, cc=cc, bcc=bcc, subject=subject, start=start, minutes=minutes, location=location
    )
    with open_approvals(account) as approvals:
        card = approvals.open_for(card_id, VerdictKind.EDIT)
        uploads = {"uploads": tuple(approvals.attach(card.id, _upload(path)) for path in attach)} if attach else {}
        if changes != Changes():
            decided = approvals.edit(card.id, changes.model_copy(update=uploads))
        else:
            with edited_in_editor(approvals.fields(card) or Changes()) as typed:
                decided = approvals.edit(card.id, typed.model_copy(update=uploads))
        _report(approvals, decided, as_json)


def _upload(path: Path) -> Upload:
    with path.open("rb") as file:
        content_type = mimetypes.guess_type(path)[0] or "application/octet-stream"
        return Upload(name=path.name, content_type=content_type, content=file.read(MAX_UPLOAD_BYTES + 1))


@app.command()
def feedback(card_id: CardId, text: str, as_json: AsJson = False, account: AccountOption = None) -> None:
    """Ask for a redraft, answer a question, or ask for a reply to a notice."""
    with open_approvals(account) as approvals:
        _report(approvals, approvals.feedback(card_id, text), as_json)


@app.command()
def ignore(card_id: CardId, as_json: AsJson = False, account: AccountOption = None) -> None:
    """Drop a proposal, or dismiss a notice."""
    with open_approvals(account) as approvals:
        _report(approvals, approvals.ignore(card_id), as_json)


@app.command()
def snooze(
    card_id: CardId,
    when: Annotated[list[str], typer.Argument(help='Such as "tomorrow 9am", "3d" or "thread moves". "now" wakes it.')],
    as_json: AsJson = False,
    account: AccountOption = None,
) -> None:
    """Hide a card until a time. Newer mail in its thread always brings it back."""
    from triage.scheduling.when import parse_when

    with open_approvals(account) as approvals:
        card, words = approvals.card(card_id), " ".join(when)
        until = None if words == "now" else parse_when(words, approvals.clock(), approvals.zone(card.account))
        card = approvals.snooze(card.id, until)
        if as_json:
            _show_record(approvals, card)
        elif until is None:
            show(f"Card {card.id} is waiting again.")
        else:
            end = "the thread moves" if until == THREAD_MOVES else local(approvals, card.account, until)
            show(f"Card {card.id} is snoozed until {end}.")


@app.command()
def undo(card_id: CardId, as_json: AsJson = False, account: AccountOption = None) -> None:
    """Take back a verdict that has not yet taken effect."""
    with open_approvals(account) as approvals:
        card = approvals.undo(card_id)
        if as_json:
            _show_record(approvals, card)
        else:
            show(f"Card {card.id} is waiting again.")


def _show_record(approvals: Approvals, card: Card) -> None:
    message = approvals.message(card)
    show_json(CardRecord.of(card, message).model_dump(mode="json") | {"text": message.text})


def _report(approvals: Approvals, card: Card, as_json: bool) -> None:
    assert card.verdict
    if as_json:
        _show_record(approvals, card)
    else:
        seconds = approvals.settings.undo_seconds
        undo_hint = f" You have {seconds:g} s for `triage inbox undo {card.id}`." if seconds else ""
        show(f"Card {card.id} {_TAKEN[card.verdict.action]}.{undo_hint}")
    warn_if_no_worker(approvals)
