"""Status: syncs, what is stuck, mail by decision, and model use."""

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from triage.db.usage import Totals
from triage.reports import browsing, spot_checks
from triage.reports.status import status_of
from triage.web.access import Visitor
from triage.web.pages import charts
from triage.web.pages.rendering import page

router = APIRouter()

WEEK = 7
WEEKS = 4


@router.get("/status")
def status(visitor: Visitor) -> HTMLResponse:
    days = browsing.recent_days(visitor.approvals, WEEKS * WEEK)
    while len(days) > WEEK and not any(day.mails or day.spent.calls for day in days[:WEEK]):
        days = days[WEEK:]
    return page(
        visitor,
        "status.html",
        status=status_of(visitor.approvals),
        miss_rate=spot_checks.miss_rate(visitor.approvals),
        days=days,
        bars=charts.bars(days),
        spent=sum((day.spent for day in days), Totals()),
    )
