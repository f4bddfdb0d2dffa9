"""The Memory page's views, which change nothing."""

from dataclasses import dataclass
from typing import Annotated, Any
from urllib.parse import urlencode

from fastapi import APIRouter, Depends, Query
from fastapi.responses import HTMLResponse, Response

from memory import KINDS, Memory, MemoryFault
from triage.agent import recall
from triage.db.listing import Filter
from triage.domain import NotFound
from triage.reports import browsing
from triage.web.access import Visitor
from triage.web.pages.rendering import page

router = APIRouter(prefix="/memory")

PAGE = 200
RECENT_MAILS = 12

Skip = Annotated[int, Query(ge=0)]


@dataclass(frozen=True)
class _Chosen:
    """The account whose memory is meant."""

    visitor: Visitor
    account: str
    memory: Memory

    def page(self, template: str, **values: Any) -> HTMLResponse:
        mine = urlencode({"account": self.account})
        return page(self.visitor, f"memory/{template}.html", account=self.account, mine=mine, kinds=KINDS, **values)


def _choose(visitor: Visitor, account: str = "") -> _Chosen:
    account = account or next(iter(visitor.approvals.accounts), "")
    return _Chosen(visitor, account, visitor.memory(account))


Chosen = Annotated[_Chosen, Depends(_choose)]


@router.get("")
def preferences(chosen: Chosen, q: str = "", kind: str = "", retired: bool = False, skip: Skip = 0) -> HTMLResponse:
    found = [each for each in chosen.memory.search(q, retired=retired) if kind in ("", each.kind)]
    return chosen.page(
        "preferences",
        preferences=found[skip : skip + PAGE],
        next_skip=skip + PAGE if len(found) > skip + PAGE else None,
        in_force=chosen.memory.in_force(),
        wanted={"q": q, "kind": kind, "retired": retired},
    )


@router.get("/preferences/{identifier}")
def preference(chosen: Chosen, identifier: str, old: int | None = None, new: int | None = None) -> HTMLResponse:
    try:
        found = chosen.memory.get(identifier)
    except MemoryFault as fault:
        raise NotFound(str(fault)) from fault
    return chosen.page(
        "preference",
        preference=found,
        in_force=chosen.memory.in_force(),
        changes=chosen.memory.history(found.id)[::-1],
        compared=None if old is None else chosen.memory.diff(found.id, old, new),
    )


@router.get("/history")
def history(chosen: Chosen, skip: Skip = 0) -> HTMLResponse:
    changes = chosen.memory.history()[::-1]
    return chosen.page(
        "history",
        changes=changes[skip : skip + PAGE],
        next_skip=skip + PAGE if len(changes) > skip + PAGE else None,
        undoable={change.ref for change in chosen.memory.recently_learned(limit=skip + PAGE)},
    )


@router.get("/voice")
def voice(chosen: Chosen, address: str = "") -> HTMLResponse:
    return chosen.page("voice", address=address, habits=chosen.memory.voice(address.strip() or None))


@router.get("/recall")
def recalled(chosen: Chosen, mail: str = "") -> HTMLResponse:
    approvals = chosen.visitor.approvals
    if not mail.strip():
        recent = browsing.decided_mail(approvals, Filter(), account=chosen.account, limit=RECENT_MAILS)
        return chosen.page("recall", mail=None, recent=recent)
    found, models = approvals.mail(mail), approvals.settings.model
    if found.account != chosen.account:
        raise NotFound(f"mail {found.id} belongs to the account {found.account}")
    return chosen.page(
        "recall",
        mail=found,
        sorting=recall.for_triage(chosen.memory, found, models, for_prompt=True),
        replying=recall.for_reply(chosen.memory, found, approvals.owner(found.account), models, for_prompt=True),
    )


@router.get("/upkeep")
def upkeep(chosen: Chosen) -> HTMLResponse:
    return chosen.page("upkeep")


@router.get("/export")
def export(chosen: Chosen) -> Response:
    saved_as = {"Content-Disposition": 'attachment; filename="triage-memory.toml"'}
    return Response(chosen.memory.export(), media_type="application/toml", headers=saved_as)
