"""Playing one case, with a simulated owner. Each level starts from the right outcome of the one before it."""

from collections.abc import Collection
from typing import Any

from memory import Change
from triage.actions.meeting import Booking
from triage.actions.reply import Reply
from triage.agent import availability, sorting
from triage.agent.context import MailContext
from triage.agent.state import History, Outcome
from triage.approvals import corrections, lessons
from triage.approvals.service import Approvals
from triage.db import jobs, mails
from triage.domain import Card, Decision, Label, Meeting, Notice, Priority, Question, Verdict, VerdictKind
from triage.evals.suite.cases import Case, Feedback, Level
from triage.evals.suite.letters import NEWEST_ID
from triage.evals.suite.results import Changed, Made, Observed
from triage.evals.suite.scratch import ACCOUNT, Recorder, scratch_home
from triage.evals.suite.watching import WatchedModels
from triage.settings.classify import ClassifySettings
from triage.worker.services import Services
from triage.worker.tasks import TASKS

_TO_ANSWER = Decision(label=Label.RESPOND, reason="The case expects a reply.", decided_by="owner")


def play(case: Case, levels: Collection[Level], models: WatchedModels, classify: ClassifySettings) -> Observed:
    recorder = Recorder()
    with scratch_home(case, models, classify, recorder) as services:
        approvals = Approvals(services.db, services.settings, services.clock)
        current = MailContext(services.of_account(ACCOUNT), approvals.mail(NEWEST_ID).id)
        seen: dict[str, Any] = {}
        if Level.LABELS in levels:
            seen |= _sort(current, models)
        if Level.TOOLS in levels or Level.DRAFTS in levels:
            seen |= _reply(services, approvals, current, case.answer, recorder)
        if Level.LEARNING in levels and case.feedback:
            seen |= _learn(services, current, case.feedback, models)
        return Observed(**seen)


def _sort(current: MailContext, models: WatchedModels) -> dict[str, Any]:
    decision = sorting.decision_for(current)
    if failure := models.take_failure():  # the local decision that stood in is not the model's
        return {"reason": str(failure)}
    return {"label": decision.label, "decided_by": decision.decided_by, "reason": decision.reason}


def _reply(
    services: Services, approvals: Approvals, current: MailContext, answer: str, recorder: Recorder
) -> dict[str, Any]:
    """The owner accepts every draft and meeting, answers every question, and dismisses a notice."""
    with services.db.write() as connection:
        mails.decide(connection, current.mail.id, _TO_ANSWER, current.now, again=True)
    seen: dict[str, Any] = {"questions": []}
    booked = None
    _do_jobs(services, "advance")
    while waiting := approvals.waiting():
        card = waiting[0].card
        match card.proposal:
            case Reply() as email if card.priority < Priority.TROUBLE:
                seen |= {"draft": email.body, "recipients": [to.email for to in (*email.to, *email.cc)]}
                approvals.accept(card.id)
            case Booking() as meeting if card.priority < Priority.TROUBLE:
                booked = meeting
                seen["meeting"] = availability.in_words(current, meeting.span)
                approvals.accept(card.id)
            case Question(text=text):
                seen["questions"].append(text)
                approvals.feedback(card.id, answer)
            case other:
                seen["notice"] = other.text if isinstance(other, Notice) else card.reason
                approvals.ignore(card.id)
        _do_jobs(services, "advance")
    return seen | {"calls": _calls(recorder.history, booked, current)}


def _calls(history: History, booked: Meeting | None, current: MailContext) -> list[Made]:
    made = []
    last = history.pending()[:1]  # the `done` that ended the run is never settled
    for call in (*(call for call in history.calls() if call.outcome not in (None, Outcome.SKIPPED)), *last):
        args = call.args
        if booked and call.tool == "schedule_meeting" and call.outcome == Outcome.ACCEPTED:
            # What was booked counts, however the model spelt the time and whether or not it gave the usual length.
            start = booked.start.astimezone(current.owner.zone)
            args = args | {"start": f"{start:%Y-%m-%dT%H:%M}", "minutes": booked.minutes}
        made.append(Made(tool=call.tool, args=args, refused=call.outcome in (Outcome.REFUSED, Outcome.OVERTAKEN)))
    return made


def _learn(services: Services, current: MailContext, feedback: Feedback, models: WatchedModels) -> dict[str, Any]:
    memory = current.services.memory
    known = {change.ref for change in memory.history()}
    with services.db.write() as connection:
        if feedback.action == "correct" and feedback.label:
            corrections.record(connection, current.mail, feedback.label, current.now, always=feedback.always)
        elif event := lessons.from_verdict(current.mail, _card(current, feedback), current.now, length_named=False):
            lessons.queue(connection, current.mail, event, current.now)
    _do_jobs(services, "learn")
    changes = [_changed(change) for change in memory.history() if change.ref not in known]
    return {"changes": changes, "learning_failure": str(models.take_failure() or "")}


def _card(current: MailContext, feedback: Feedback) -> Card:
    """The card that the feedback is about. Its draft is the case's, so that every model is given the same lesson."""
    draft = Reply(**vars(current.envelope) | {"body": feedback.draft})
    verdicts = {
        "edit": Verdict(action=VerdictKind.EDIT, edited=draft.model_copy(update={"body": feedback.text})),
        "ignore": Verdict(action=VerdictKind.IGNORE),
    }
    return Card(
        id="feedback",
        account=ACCOUNT,
        mail_id=current.mail.id,
        created_at=current.now,
        proposal=Question(text="") if feedback.action == "answer" else draft,
        reason="",
        priority=Priority.REPLY,
        verdict=verdicts.get(feedback.action, Verdict(action=VerdictKind.FEEDBACK, text=feedback.text)),
    )


def _changed(change: Change) -> Changed:
    after = change.after
    return Changed(
        action="add" if change.before is None else "change" if after.active else "retire",
        kind=change.kind,
        scope=after.scope,
        value=str(after.value) if after.value else None,
        text=after.text,
    )


def _do_jobs(services: Services, kind: str) -> None:
    """Do the due jobs of this kind. The others would cost calls that nothing grades, and are dropped."""
    while True:
        with services.db.write() as connection:
            due = jobs.take_due(connection, [ACCOUNT], services.clock(), 1)
            for job in due:
                jobs.finish(connection, job)
        if not due:
            return
        if due[0].kind == kind:
            TASKS[kind](services, due[0])
