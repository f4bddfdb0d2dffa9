"""A replay, summed up against what the owner really answered, as text or as one self-contained HTML page."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import groupby
from operator import attrgetter
from sys import intern
from typing import Literal, NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape

from triage.classify.advice import THREAD_CHARS, Sorting, system_text
from triage.classify.stages import local_label
from triage.domain import Label, Owner
from triage.evals.backtest.replay import Outcome, Replayed
from triage.llm.providers import price
from triage.settings.sections import ClassifySettings

TRIED = {
    "ignore_below": (0.0, 0.005, 0.01, 0.02, 0.03, 0.05, 0.08),
    "respond_above": (0.05, 0.1, 0.2, 0.3, 0.5, 0.75, 1.0),
}
_BYTES_PER_TOKEN = 4
_BRIEFING_BYTES = 800
_ANSWER_TOKENS = 50
_SHOWN = 10


class Ignored(NamedTuple):
    date: datetime
    sender: str
    subject: str
    reason: str


class _Result(NamedTuple):
    """What is kept of each mail until the end, when it is known whether it was answered."""

    outcome: Outcome
    score: float
    label: Label
    alternatives: tuple[Label, ...]
    ignored: Ignored | None


class Share(NamedTuple):
    """The mail that got one label."""

    mails: int
    answered: int


class Alternative(NamedTuple):
    setting: str
    value: float
    current: bool
    share: Share  # of ignore or respond, whichever the setting governs


@dataclass(frozen=True)
class Report:
    total: Share
    period: tuple[datetime, datetime] | None
    labels: dict[Label, Share]
    auc: float | None
    deciles: list[Share]  # by reply score, lowest first
    missed: list[Ignored]  # ignored, yet answered; newest first
    most_ignored: list[tuple[str, int]]
    alternatives: list[Alternative]
    calls: int
    tokens: int
    model: str | None
    dollars: float | None

    def of_all(self, share: Share) -> float:
        return share.mails / max(self.total.mails, 1)

    def of_answered(self, share: Share) -> float:
        return share.answered / max(self.total.answered, 1)


def summarise(mails: Iterable[Replayed], owner: Owner, settings: ClassifySettings, model: str | None) -> Report:
    """`model`, as `provider:model`, is only priced."""
    tried = [(name, value) for name, values in TRIED.items() for value in sorted({*values, getattr(settings, name)})]
    variants = [settings.model_copy(update={name: value}) for name, value in tried]
    fixed_bytes = len(system_text(owner, "")) + len(str(Sorting.model_json_schema())) + _BRIEFING_BYTES
    seen: list[_Result] = []
    calls = prompt_bytes = 0
    for mail in mails:
        message, decision = mail.message, mail.decision
        shown = Ignored(mail.case.date, message.sender_email, message.subject, intern(decision.reason))
        ignored = shown if decision.label is Label.IGNORE else None
        labels = tuple(local_label(mail.case, variant) for variant in variants)
        seen.append(_Result(mail.outcome, decision.reply_score, decision.label, labels, ignored))
        if mail.asks_model:
            calls += 1
            prompt_bytes += fixed_bytes + mail.prompt_bytes + (THREAD_CHARS // 2 if mail.case.past.thread else 0)

    def alternative(position: int, name: str, value: float) -> Alternative:
        label = Label.IGNORE if name == "ignore_below" else Label.RESPOND
        share = _share(mail for mail in seen if mail.alternatives[position] is label)
        return Alternative(name, value, value == getattr(settings, name), share)

    ranked = sorted(seen, key=attrgetter("score"))
    input_tokens = prompt_bytes // _BYTES_PER_TOKEN
    # One mean call is priced: some models charge more for a very long prompt.
    each = price(model, input_tokens // calls, _ANSWER_TOKENS) if model and calls else None
    return Report(
        total=_share(seen),
        period=(seen[0].outcome.date, seen[-1].outcome.date) if seen else None,
        labels={label: _share(mail for mail in seen if mail.label is label) for label in Label},
        auc=_auc(ranked),
        deciles=[_share(ranked[len(ranked) * n // 10 : len(ranked) * (n + 1) // 10]) for n in range(10)],
        missed=[mail.ignored for mail in reversed(seen) if mail.ignored and mail.outcome.answered],
        most_ignored=Counter(mail.ignored.sender for mail in seen if mail.ignored).most_common(_SHOWN),
        alternatives=[alternative(position, *pair) for position, pair in enumerate(tried)],
        calls=calls,
        tokens=input_tokens + calls * _ANSWER_TOKENS,
        model=model,
        dollars=None if each is None else each * calls,
    )


def _share(mails: Iterable[_Result]) -> Share:
    answered = [mail.outcome.answered for mail in mails]
    return Share(len(answered), sum(answered))


def _auc(ranked: Sequence[_Result]) -> float | None:
    """The chance that an answered mail outscores an unanswered one. A tie counts half."""
    wins, answered, unanswered = 0.0, 0, 0
    for _, tied in groupby(ranked, key=attrgetter("score")):
        share = _share(tied)
        wins += share.answered * (unanswered + (share.mails - share.answered) / 2)
        answered += share.answered
        unanswered += share.mails - share.answered
    return wins / (answered * unanswered) if answered and unanswered else None


def render(report: Report, suffix: Literal["txt", "html"]) -> str:
    environment = Environment(
        loader=PackageLoader("triage.evals.backtest"),
        autoescape=select_autoescape(["html"]),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["percent"] = "{:.1%}".format
    environment.filters["number"] = "{:,}".format
    return environment.get_template(f"report.{suffix}").render(report=report)
