"""One run: choosing the cases and levels, playing and grading each, and recording what was tested."""

import hashlib
from collections.abc import Callable, Collection, Iterable, Sequence
from importlib.metadata import version
from pathlib import Path

import memory
import triage
from triage.domain import Postponed, TriageError, system_clock
from triage.evals.suite import grading
from triage.evals.suite.cases import Case, Level, build_mails
from triage.evals.suite.grading import judge_draft
from triage.evals.suite.models import WatchedModels
from triage.evals.suite.playing import play
from triage.evals.suite.results import Grade, Observed, Result, Run, Versions
from triage.llm.errors import BudgetSpent, ModelUnavailable
from triage.settings.classify import ClassifySettings
from triage.settings.model import TASKS, ModelSettings, Task

_NEEDS: dict[Level, tuple[Task, ...]] = {Level.TOOLS: ("reply",), Level.DRAFTS: ("reply", "judge")}


def run_set(
    cases: Sequence[Case],
    name: str,
    models: WatchedModels,
    classify: ClassifySettings,
    *,
    levels: Collection[Level] = (),
    limit: int | None = None,
    progress: Callable[[Sequence[Case]], Iterable[Case]] = iter,
) -> Run:
    """With no `levels`, all that the models allow. An unavailable model ends the run with an error."""
    started, settings = system_clock(), models.settings
    left_out = _out_of_reach(settings, levels or tuple(Level))
    if levels and left_out:
        level, why = next(iter(left_out.items()))
        raise TriageError(f"the level {level} cannot be run: {why}; name one in triage.toml or with --model")
    wanted = set(levels or Level) - left_out.keys()
    cases = [case for case in cases if case.levels & wanted]
    private = [case.id for case in cases if _is_withheld(case, settings)]
    cases = [case for case in cases if case.id not in private][:limit]
    if not cases:
        why = "model.never_send covers them all" if private else f"none tests {' or '.join(sorted(wanted))}"
        raise TriageError(f"no case of {name} can be run: {why}")

    results: list[Result] = []
    try:
        for case in progress(cases):
            results.append(_result(case, case.levels & wanted, models, classify))
    except (ModelUnavailable, Postponed) as error:
        so_far = f"after {len(results)} of {len(cases)} cases ({models.spent()})"
        raise TriageError(f"the run stopped {so_far}, and has no score: {_cause(error)}") from None
    return Run(
        started=started,
        set=name,
        models={task: choice.name for task in TASKS if (choice := settings.for_task(task)) and choice.name},
        versions=versions(),
        left_out=left_out,
        withheld=tuple(private),
        cost=models.spent(),
        results=tuple(results),
    )


def _out_of_reach(settings: ModelSettings, levels: Iterable[Level]) -> dict[Level, str]:
    lacking = {level: [task for task in _NEEDS.get(level, ()) if not settings.for_task(task)] for level in levels}
    return {level: f"no model is named for {' or '.join(tasks)}" for level, tasks in lacking.items() if tasks}


def _is_withheld(case: Case, settings: ModelSettings) -> bool:
    """The whole case is left out: the template would stand in for the model, and the judge would read the mail."""
    in_use = settings.never_send and any(map(settings.for_task, TASKS))
    return bool(in_use) and any(built_mail.mail.withheld(settings.withholds) for built_mail in build_mails(case))


def _cause(error: ModelUnavailable | Postponed) -> str:
    cause = error.__context__ if isinstance(error.__context__, ModelUnavailable) else error
    if isinstance(cause, BudgetSpent):
        return "its cap does not cover another call; raise --max-dollars or model.daily_tokens, or use --limit"
    return str(cause)


def _result(case: Case, levels: Collection[Level], models: WatchedModels, classify: ClassifySettings) -> Result:
    before = models.spent()
    seen = play(case, levels, models, classify)
    grades = _grades(case, levels, seen, models)
    return Result(
        id=case.id,
        digest=_digest([case.model_dump_json(exclude_defaults=True).encode()]),
        expected_label=case.expect.label,
        grades=grades,
        observed=seen,
        cost=models.spent() - before,
    )


def _grades(case: Case, levels: Collection[Level], seen: Observed, models: WatchedModels) -> dict[Level, Grade]:
    expect, grades = case.expect, {}
    if Level.LABELS in levels and expect.label:
        grades[Level.LABELS] = grading.grade_label(expect.label, seen)
    if Level.TOOLS in levels and expect.tools:
        grades[Level.TOOLS] = grading.grade_tools(expect.tools, seen)
    if Level.DRAFTS in levels and expect.draft and (judge := models.get("judge")):
        grades[Level.DRAFTS] = grading.check_draft(expect.draft, seen) or judge_draft(judge, case, expect.draft, seen)
        models.take_failure()  # the judge's, which must not be laid on the next case
    if Level.LEARNING in levels and expect.changes is not None:
        grades[Level.LEARNING] = grading.grade_changes(expect.changes, seen)
    return grades


def versions() -> Versions:
    """Hashes of what is installed, so that an edit counts whether or not it was released or committed."""
    roots = [Path(package.__file__ or "").parent for package in (triage, memory)]
    code = [file for root in roots for pattern in ("*.py", "*.toml", "*.json") for file in sorted(root.rglob(pattern))]
    # The tools' descriptions are prompts too.
    patterns = ("**/prompts/*.txt", "*.txt", "agent/tools.py", "actions/*.py")
    prompts = [file for root in roots for pattern in patterns for file in sorted(root.glob(pattern))]
    return Versions(
        triage=version("ambient-triage"),
        code=_digest(map(Path.read_bytes, code)),
        prompts=_digest(map(Path.read_bytes, prompts)),
    )


def _digest(parts: Iterable[bytes]) -> str:
    return hashlib.sha256(b"\0".join(parts)).hexdigest()[:12]
