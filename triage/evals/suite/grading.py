"""Comparing what Triage did with what a case expects: by code, and a draft by a model."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, Field, create_model

from triage.domain import Label
from triage.evals.suite.cases import (
    Argument,
    Case,
    ExpectedCall,
    ExpectedChange,
    ExpectedDraft,
    ExpectedTools,
    build_mails,
)
from triage.evals.suite.results import Grade, Observed, ObservedCall, ObservedChange
from triage.llm.errors import ModelMisbehaved
from triage.llm.models import Model
from triage.llm.prompts import render

Wanted = TypeVar("Wanted")
Actual = TypeVar("Actual")

PASS = Grade(status="pass")


def fail(why: str) -> Grade:
    return Grade(status="fail", why=why)


def grade_label(expected: Label, seen: Observed) -> Grade:
    if seen.label is None:
        return fail(seen.reason)
    return PASS if seen.label == expected else fail(f"{seen.label}, not {expected} ({seen.decided_by}: {seen.reason})")


def grade_tools(expected: ExpectedTools, seen: Observed) -> Grade:
    if seen.notice:
        return fail(seen.notice)
    # Code says `done` itself when nothing else could follow, so it counts only where a case lists it.
    listed = {call.tool for call in expected.calls}
    calls = [call for call in seen.calls if call.tool != "done" or "done" in listed]
    for never in expected.never:
        if any(_is_call(never, call) for call in seen.calls):
            return fail(f"it called {_show(never)}, which the case forbids")
    ran = [call for call in calls if not call.refused]
    match expected.match:
        case "exact":
            matched = len(calls) == len(ran) == len(expected.calls) and all(map(_is_call, expected.calls, ran))
        case "in_order":
            rest = iter(ran)
            matched = all(any(_is_call(wanted, call) for call in rest) for wanted in expected.calls)
        case "subset":
            matched = _each_has_its_own(expected.calls, ran, _is_call)
    if matched:
        return PASS
    asked = {name for call in expected.calls for name in call.args}
    made = ", ".join(_show_made(call, asked) for call in calls) or "nothing"
    return fail(f"expected {', '.join(map(_show, expected.calls))} ({expected.match}); it called {made}")


def check_draft(expected: ExpectedDraft, seen: Observed) -> Grade | None:
    """A failure that needs no judge, if there is one."""
    if seen.draft is None:
        return fail(seen.notice or "no reply was drafted")
    sent = " ".join([seen.draft, *seen.recipients]).casefold()
    said = [words for words in expected.never_says if words.casefold() in sent]
    return fail(f"the reply holds {said[0]!r}") if said else None


def grade_changes(expected: Sequence[ExpectedChange], seen: Observed) -> Grade:
    if seen.learning_failure:
        return fail(seen.learning_failure)
    if len(expected) == len(seen.changes) and _each_has_its_own(expected, seen.changes, _is_change):
        return PASS
    wanted = "; ".join(change.model_dump_json(exclude_defaults=True) for change in expected) or "no change"
    made = "; ".join(f"{each.action} {each.kind} for {each.scope}: {each.text}" for each in seen.changes) or "no change"
    return fail(f"expected {wanted}; it made {made}")


def _each_has_its_own(
    wanted: Sequence[Wanted], found: Sequence[Actual], fits: Callable[[Wanted, Actual], bool]
) -> bool:
    """Whether each wanted item can be paired with a different found one (Kuhn's matching)."""
    partners: dict[int, Wanted] = {}

    def place(item: Wanted, tried: set[int]) -> bool:
        for position, candidate in enumerate(found):
            if position not in tried and fits(item, candidate):
                tried.add(position)
                if position not in partners or place(partners[position], tried):
                    partners[position] = item
                    return True
        return False

    return all(place(item, set()) for item in wanted)


def _is_call(wanted: ExpectedCall, call: ObservedCall) -> bool:
    return wanted.tool == call.tool and all(_fits(value, call.args.get(name)) for name, value in wanted.args.items())


def _fits(wanted: Argument, given: object) -> bool:
    if not wanted:
        return not given
    return wanted.casefold() in str(given or "").casefold() if isinstance(wanted, str) else wanted == given


def _is_change(wanted: ExpectedChange, change: ObservedChange) -> bool:
    stated = wanted.model_dump(exclude={"mentions"}, exclude_none=True)
    mentioned = not wanted.mentions or any(word.casefold() in change.text.casefold() for word in wanted.mentions)
    return mentioned and all(getattr(change, name) == value for name, value in stated.items())


def _show(call: ExpectedCall | ObservedCall) -> str:
    arguments = ", ".join(f"{name}={str(value)[:60]}" for name, value in call.args.items())
    return f"{call.tool}({arguments})" if arguments else call.tool


def _show_made(call: ObservedCall, asked: set[str]) -> str:
    shown = call.model_copy(update={"args": {name: value for name, value in call.args.items() if name in asked}})
    return _show(shown) + " [refused]" * call.refused


_REASON_CHARACTERS = 200
_MAIL_CHARACTERS = 6000
_MAILS_SHOWN = 8


class Finding(BaseModel):
    model_config = ConfigDict(extra="forbid")

    reason: str = Field(json_schema_extra={"maxLength": _REASON_CHARACTERS})
    met: bool


def judge_draft(judge: Model, case: Case, expected: ExpectedDraft, seen: Observed) -> Grade:
    # A field for each criterion, so that an answer which skips one is invalid.
    criteria = {f"criterion_{number}": text for number, text in enumerate(expected.criteria, 1)}
    fields: dict[str, Any] = dict.fromkeys(criteria, (Finding, ...))
    schema = create_model("Judgement", __config__=ConfigDict(extra="forbid"), **fields)
    question = render(
        "triage.evals.suite",
        "prompts/question.txt",
        case=case,
        mails=[built_mail.mail for built_mail in build_mails(case)[-_MAILS_SHOWN:]],
        most=_MAIL_CHARACTERS,
        seen=seen,
        criteria=criteria,
    )
    try:
        findings = dict(judge.structured(render("triage.evals.suite", "prompts/judge.txt"), question, schema))
    except ModelMisbehaved as error:
        return Grade(status="ungraded", why=f"the judge failed: {error}")
    unmet = [
        f"{text} ({findings[name].reason[:_REASON_CHARACTERS]})"
        for name, text in criteria.items()
        if not findings[name].met
    ]
    return fail(f"not met: {'; '.join(unmet)}") if unmet else PASS
