"""Filling templates. Everything that they are given is escaped."""

from datetime import datetime
from http import HTTPStatus
from typing import Any
from zoneinfo import ZoneInfo

from fastapi import Request
from fastapi.responses import HTMLResponse
from jinja2 import Environment, PackageLoader, StrictUndefined, pass_context
from jinja2.runtime import Context

from memory.cli.host import summary
from memory.scopes import in_words
from triage.agent.recall import language
from triage.domain import THREAD_MOVES, Priority
from triage.mail.quoting import split_quoted
from triage.reports import browsing
from triage.scheduling.wording import describe
from triage.web.access import Visitor
from triage.web.pages import wording


def _zone_and_now(context: Context, account: str | None) -> tuple[ZoneInfo, datetime]:
    approvals = context["approvals"]
    return approvals.zone(account) if account else approvals.settings.zone, context["now"]


@pass_context
def _moment(context: Context, value: datetime, account: str | None = None) -> str:
    return wording.moment(value, *_zone_and_now(context, account))


@pass_context
def _brief(context: Context, value: datetime, account: str | None = None) -> str:
    return wording.brief(value, *_zone_and_now(context, account))


@pass_context
def _until(context: Context, value: datetime, account: str) -> str:
    return "its thread moves" if value == THREAD_MOVES else _moment(context, value, account)


_templates = Environment(
    loader=PackageLoader("triage.web"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.globals["Priority"] = Priority
_templates.filters |= {
    "ago": wording.ago,
    "brief": _brief,
    "cost": wording.cost,
    "counted": wording.counted,
    "day": wording.day,
    "language": language,
    "linked": wording.linked,
    "moment": _moment,
    "preference": summary,
    "scope": in_words,
    "sentence": wording.sentence,
    "span": describe,
    "split_quoted": split_quoted,
    "until": _until,
}


def part(visitor: Visitor, template: str, **values: Any) -> HTMLResponse:
    """A piece of a page, which a script puts in place."""
    approvals = visitor.approvals
    return HTMLResponse(_templates.get_template(template).render(approvals=approvals, now=approvals.clock(), **values))


def page(visitor: Visitor, template: str, **values: Any) -> HTMLResponse:
    """A template that extends base.html."""
    if "waiting" not in values:
        values["waiting"] = browsing.count_waiting(visitor.approvals)
    return part(visitor, template, csrf=visitor.csrf, **values)


def error_page(request: Request, status: int, message: str) -> HTMLResponse:
    template = _templates.get_template("error.html")
    return HTMLResponse(template.render(status=status, phrase=HTTPStatus(status).phrase, message=message), status)
