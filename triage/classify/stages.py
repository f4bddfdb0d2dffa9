"""From cheap to dear: rules, signals, the score, the stream, the model. The guards have the last word."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from triage.classify import streams
from triage.classify.categories import Category
from triage.classify.local import Case, Ruling, rule_locally
from triage.classify.reading import Reading
from triage.classify.score import Weights, features
from triage.classify.signals import Origin
from triage.db.history import Past
from triage.domain import Decision, Label, Step, TriageError
from triage.settings.sections import ClassifySettings

_CERTAIN = (Origin.BOUNCE, Origin.AUTO_REPLY)  # A model could add nothing.
_PRESSING = (Category.SECURITY, Category.OUTAGE)


class Briefing(NamedTuple):
    """The owner's background and triage preferences, for the model."""

    text: str = ""
    revisions: tuple[str, ...] = ()


@dataclass(frozen=True)
class Guidance:
    """What memory says about a mail."""

    rule: Label | None = None
    rule_text: str = ""
    rule_revision: str = ""  # as "ID@REVISION"
    rule_taught_by: Callable[[], Decision | None] = lambda: None  # the correction that the rule was learned from
    briefing: Callable[[], tuple[str, tuple[str, ...]]] = Briefing  # called only when the model is asked
    version: str = ""  # changes when a triage preference does


class Advice(NamedTuple):
    label: Label
    reason: str
    urgent: bool = False
    revisions: tuple[str, ...] = ()


Adviser = Callable[[], Advice]
"""Asks the model about the mail at hand. Raises a TriageError when it cannot say."""


def assess(reading: Reading, past: Past, date: datetime, weights: Weights) -> Case:
    values = features(reading, past, date)
    return Case(reading, past, date, values, weights.score(values))


def decide(
    case: Case, weights: Weights, settings: ClassifySettings, guidance: Guidance, adviser: Adviser | None
) -> Decision:
    reading = case.reading
    trace = [_signal_step(reading), _score_step(case, weights)]
    advice, ruled = None, False
    if reading.problem:
        ruling = Ruling(Label.NOTIFY, "failure", f"it could not be read whole: {reading.problem}")
    elif guidance.rule and not _escapes_rule(reading, guidance):
        ruling = Ruling(guidance.rule, "rule", f"your rule: {guidance.rule_text or guidance.rule}")
        ruled = True
        trace.insert(0, Step(stage="rule", finding=_sentence(ruling.reason)))
    else:
        ruling = rule_locally(case, settings)
        trace.append(Step(stage="local", finding=f"Without a model this is {ruling.label}: {ruling.reason}."))
        if adviser and reading.origin not in _CERTAIN:
            ruling, advice = _with_model(case, ruling, settings, guidance.version, adviser, trace)

    if objection := _objection(case, ruling):
        trace.append(Step(stage="guard", finding=f"Changed from {ruling.label} to notify: {objection}."))
        ruling = Ruling(Label.NOTIFY, "signal", objection)
    rule_used = (guidance.rule_revision,) if guidance.rule_revision and ruled else ()
    return Decision(
        label=ruling.label,
        reason=_sentence(ruling.reason),
        decided_by=ruling.decided_by,
        reply_score=round(case.score, 6),
        urgent=ruling.label is not Label.IGNORE and (advice.urgent if advice else _looks_urgent(reading)),
        trace=tuple(trace),
        preferences=advice.revisions if advice else rule_used,
        evidence=streams.evidence(reading, guidance.version),
    )


def _escapes_rule(reading: Reading, guidance: Guidance) -> bool:
    """Ignoring a bank's newsletter must not hide its fraud alerts, unless the owner said "always"."""
    important = reading.category is not None and reading.category.important
    return guidance.rule is Label.IGNORE and important and streams.outside_of(reading, guidance.rule_taught_by())


def local_label(case: Case, settings: ClassifySettings) -> Label:
    """What `decide` gives with no rule and no model, without the cost of explaining it."""
    ruling = rule_locally(case, settings)
    return Label.NOTIFY if case.reading.problem or _objection(case, ruling) else ruling.label


def needs_model(case: Case, settings: ClassifySettings, version: str) -> bool:
    """Whether `decide` would ask a model, where there is no rule."""
    if case.reading.problem or case.reading.origin in _CERTAIN:
        return False
    settled, _ = _settle(case, rule_locally(case, settings), settings, version)
    return settled is None or case.reading.audit_draw < settings.audit_share


def _with_model(
    case: Case, local: Ruling, settings: ClassifySettings, version: str, adviser: Adviser, trace: list[Step]
) -> tuple[Ruling, Advice | None]:
    fallback, finding = _settle(case, local, settings, version)
    if fallback and case.reading.audit_draw >= settings.audit_share:
        trace.append(Step(stage="stream", finding=f"The model was not asked: {finding}."))
        return fallback, None
    if fallback:
        finding = f"{finding}, but this one was drawn for a spot check"
    trace.append(Step(stage="stream", finding=f"The model was asked: {finding}."))
    try:
        advice = adviser()
    except TriageError as error:
        trace.append(
            Step(stage="model", finding=_sentence(f"it gave no answer, so the local decision stands: {error}"))
        )
        return fallback or local, None
    trace.append(Step(stage="model", finding=_sentence(f"it says {advice.label}: {advice.reason}")))
    return Ruling(advice.label, "model", advice.reason), advice


def _settle(case: Case, local: Ruling, settings: ClassifySettings, version: str) -> tuple[Ruling | None, str]:
    """The ruling that the stream's record supports, if any, and the finding either way."""
    if local.label is Label.RESPOND:
        return None, "it may need an answer"
    label, finding = streams.settled(case.reading, case.past.judged, version, settings.settle_after)
    if label is Label.IGNORE and case.protection:
        return None, case.protection
    return (Ruling(label, "stream", finding) if label else None), finding


def _objection(case: Case, ruling: Ruling) -> str | None:
    """Why a ruling must become a notice."""
    if ruling.label is Label.RESPOND and case.reading.guard:
        return f"{case.reading.guard}, so it is never answered"
    if ruling.label is Label.IGNORE and ruling.decided_by != "rule":
        return case.protection
    return None


def _looks_urgent(reading: Reading) -> bool:
    return reading.category in _PRESSING or (reading.personal and reading.cues.urgent)


def _signal_step(reading: Reading) -> Step:
    findings = [reading.origin_shown_by, f"it is {reading.addressing}"]
    if reading.category:
        findings.append(f"it is about {reading.category}")
    if reading.origin.human:
        findings.append("it asks for something" if reading.cues.asks else "no question or request was found")
    return Step(stage="signal", finding=_sentence("; ".join(findings)))


def _score_step(case: Case, weights: Weights) -> Step:
    finding = f"The reply score is {case.score:.3f}."
    for heading, raising in (("For", True), ("Against", False)):
        if reasons := weights.reasons(case.features, raising=raising):
            finding += f" {heading} an answer: {'; '.join(reasons)}."
    return Step(stage="score", finding=finding)


def _sentence(words: str) -> str:
    return words[:1].upper() + words[1:] + ("" if words.endswith((".", "。", "?", "!")) else ".")
