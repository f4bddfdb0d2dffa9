"""The inbox: the list of waiting cards beside the open one."""

from datetime import timedelta
from typing import Annotated, Any

from fastapi import APIRouter, Query
from fastapi.responses import HTMLResponse

from triage.approvals.service import Approvals
from triage.domain import Card, Notice, Question
from triage.reports import browsing
from triage.web.access import Visitor
from triage.web.pages.cards import card_values
from triage.web.pages.rendering import page, part

router = APIRouter()

PAGE = 50
MOST_ROWS = 5000
JUST_LEARNED = timedelta(minutes=10)
LESSONS_SHOWN = 2
SNIPPET_FROM = 1000


@router.get("/")
def inbox(visitor: Visitor) -> HTMLResponse:
    return _with_first_card(visitor, snoozed=False)


@router.get("/snoozed")
def snoozed_cards(visitor: Visitor) -> HTMLResponse:
    return _with_first_card(visitor, snoozed=True)


@router.get("/cards/{card_id}")
def card_page(visitor: Visitor, card_id: str) -> HTMLResponse:
    opened = card_values(visitor, visitor.approvals.card(card_id))
    return page(visitor, "inbox.html", reading=True, **_list_values(visitor, opened["asleep"], PAGE), **opened)


@router.get("/parts/cards")
def card_list(
    visitor: Visitor, snoozed: bool = False, limit: Annotated[int, Query(ge=1, le=MOST_ROWS)] = PAGE
) -> HTMLResponse:
    """An open inbox asks for this every few seconds."""
    return part(visitor, "inbox/list.html", **_list_values(visitor, snoozed, limit))


def _with_first_card(visitor: Visitor, *, snoozed: bool) -> HTMLResponse:
    listed = _list_values(visitor, snoozed, PAGE)
    opened = card_values(visitor, listed["rows"][0].card) if listed["rows"] else {"card": None}
    return page(visitor, "inbox.html", reading=False, **listed, **opened)


def _list_values(visitor: Visitor, snoozed: bool, limit: int) -> dict[str, Any]:
    approvals = visitor.approvals
    rows = approvals.waiting(limit=limit + 1, snoozed=snoozed)
    since = approvals.clock() - JUST_LEARNED
    lessons = [
        (account, change)
        for account in approvals.accounts
        for change in visitor.memory(account).recently_learned(since, LESSONS_SHOWN)
    ]
    return {
        "rows": rows[:limit],
        "owners": {account: approvals.owner(account) for account in {row.card.account for row in rows}},
        "snippets": {row.card.id: _snippet(approvals, row.card) for row in rows[:limit] if _is_stock(row.card)},
        "next_limit": min(limit * 2, MOST_ROWS) if len(rows) > limit else None,
        "snoozed": snoozed,
        "waiting": browsing.count_waiting(approvals),
        "lessons": sorted(lessons, key=lambda lesson: lesson[1].after.at, reverse=True)[:LESSONS_SHOWN],
        "worker_running": approvals.worker_running(),
    }


def _is_stock(card: Card) -> bool:
    """Whether the card's own words say less than its mail's."""
    if isinstance(card.proposal, Notice):
        return card.mail_id is not None and card.proposal.text == card.reason
    return isinstance(card.proposal, Question) and card.author == "template"


def _snippet(approvals: Approvals, card: Card) -> str:
    return " ".join(browsing.mail_of(approvals, card).message.text[:SNIPPET_FROM].split())
