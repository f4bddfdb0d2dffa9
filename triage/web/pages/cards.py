"""One card, and the pieces of it that follow the owner's edits. Verdicts go to the JSON API."""

from typing import Any

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from triage.actions import actions_of
from triage.actions.edits import Changes, Invalid
from triage.agent import agenda
from triage.domain import Card, CardStatus, NotFound, TriageError
from triage.mail.parse import parse
from triage.reports import browsing
from triage.scheduling.invitation import read_invitation
from triage.scheduling.when import parse_when
from triage.web.access import Visitor
from triage.web.pages import charts
from triage.web.pages.rendering import part

router = APIRouter(prefix="/parts/cards/{card_id}")

SOURCE_SHOWN = 100_000


def card_values(visitor: Visitor, card: Card) -> dict[str, Any]:
    approvals = visitor.approvals
    zone = approvals.zone(card.account)
    mail = browsing.mail_of(approvals, card) if card.mail_id else None
    proposal = card.approved or card.proposal
    return {
        "card": card,
        "asleep": _asleep(visitor, card),
        "proposal": proposal,
        "actions": [(action, approvals.uploads(card, action)) for action in actions_of(proposal)],
        "fields": approvals.fields(card),
        "mail": mail,
        "thread": approvals.thread(mail) if mail else [],
        "invitation": read_invitation(mail.message.calendar, zone) if mail and mail.message.calendar else None,
        "zone": zone,
    }


def _asleep(visitor: Visitor, card: Card) -> bool:
    until = card.snoozed_until
    return card.status == CardStatus.WAITING and until is not None and until > visitor.approvals.clock()


@router.get("")
def card_part(visitor: Visitor, card_id: str) -> HTMLResponse:
    return part(visitor, "inbox/card.html", **card_values(visitor, visitor.approvals.card(card_id)))


@router.get("/state")
def state(visitor: Visitor, card_id: str) -> HTMLResponse:
    """What has become of the card, for a tab that still shows it."""
    card = visitor.approvals.card(card_id)
    return part(visitor, "inbox/state.html", card=card, asleep=_asleep(visitor, card))


@router.post("/warnings")
def warnings(visitor: Visitor, card_id: str, changes: Changes) -> HTMLResponse:
    found = browsing.warnings_after(visitor.approvals, visitor.approvals.card(card_id), changes)
    return part(visitor, "inbox/warnings.html", warnings=found)


@router.post("/preview")
def preview(visitor: Visitor, card_id: str, changes: Changes) -> HTMLResponse:
    approvals = visitor.approvals
    card = approvals.card(card_id)
    mail, zone, now = browsing.mail_of(approvals, card), approvals.zone(card.account), approvals.clock()
    previews = []
    for action in actions_of(approvals.edited(card, changes)):
        files = list(approvals.uploads(card, action).values())
        outgoing = action.preview(mail, zone, "<given-when-sent@invalid>", now, files)
        previews.append((action, outgoing, outgoing and parse(outgoing.raw)))
    return part(visitor, "inbox/preview.html", previews=previews, zone=zone, source_shown=SOURCE_SHOWN)


@router.get("/day")
def day(visitor: Visitor, card_id: str, start: str | None = None, minutes: int | None = None) -> HTMLResponse:
    """Apart from the card, because a calendar can be slow."""
    approvals = visitor.approvals
    card = approvals.card(card_id)
    mail, zone = browsing.mail_of(approvals, card), approvals.zone(card.account)
    own = any(action.reserves for action in actions_of(card.proposal)[:1])
    if own:
        try:
            slot = approvals.edited(card, Changes(start=start, minutes=minutes)).booked_times[0]
        except Invalid as problem:
            return part(visitor, "inbox/hint.html", text=str(problem))
    elif invitation := read_invitation(mail.message.calendar, zone):
        slot = invitation.span
    else:
        raise NotFound(f"card {card.id} has no meeting")
    found = agenda.around(approvals, visitor.calendar(card.account), mail, slot)
    return part(visitor, "inbox/day.html", agenda=found, strip=charts.strip(found, zone), zone=zone, invited=not own)


@router.get("/snooze")
def snooze_time(visitor: Visitor, card_id: str, words: str) -> HTMLResponse:
    """The time that the words mean, shown while they are typed."""
    approvals = visitor.approvals
    card = approvals.card(card_id)
    try:
        until = parse_when(words, approvals.clock(), approvals.zone(card.account))
    except TriageError as problem:
        return part(visitor, "inbox/hint.html", text=str(problem))
    return part(visitor, "inbox/until.html", card=card, until=until)
