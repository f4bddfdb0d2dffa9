"""Learning from one event, once: code's part first, then the model's."""

from collections.abc import Callable
from datetime import datetime

from memory import advice, lessons
from memory.preference import Change, digest, one_line
from memory.repository import Repository, Session
from memory.types import Advisor, Event

_EXAMPLES_KEPT = 200


def event_key(event_id: str) -> str:
    return digest(one_line(event_id))


def learn(repository: Repository, event: Event, advisor: Advisor | None, clock: Callable[[], datetime]) -> list[Change]:
    key, languages = event_key(event.id), repository.languages
    typed, leftover = lessons.from_words(languages, event)
    words = "" if event.withheld or advisor is None else advice.evidence(languages, event, leftover)
    changes = []
    with repository.writing() as session:
        progress = session.get("events", [key]).get(key)
        if progress and progress["done"]:
            return []
        found = [] if words else lessons.verbatim(languages, event, leftover)
        if progress is None:
            found += lessons.from_changes(event, session.snapshot, clock()) + typed
            _keep_example(session, key, event)
        changes += session.save(lessons.apply(found, event, session.snapshot, clock()))
        session.put("events", key, {"done": not words})
    if advisor is None or not words:
        return changes

    shown = advice.editable_by_model(event, repository.snapshot(), clock(), words)
    answer = advisor(advice.instructions(), advice.question(words, shown), advice.Advice)
    with repository.writing() as session:
        if session.get("events", [key]).get(key) == {"done": False}:
            if answer.operations:
                revised = advice.apply(answer, event, shown, session.snapshot, clock())
            else:  # the model found nothing, but the owner's "always" still counts
                revised = lessons.apply(lessons.verbatim(languages, event, leftover), event, session.snapshot, clock())
            changes += session.save(revised)
            session.put("events", key, {"done": True})
    return changes


def _keep_example(session: Session, key: str, event: Event) -> None:
    if example := lessons.example(event):
        session.put("examples", key, example)
        examples = session.get("examples") | {key: example}
        for old in sorted(examples, key=lambda each: examples[each]["date"])[:-_EXAMPLES_KEPT]:
            session.put("examples", old, None)


def unlearn(session: Session, event_id: str) -> None:
    """The owner took a lesson back, so its event is no longer an example and teaches nothing more."""
    if event_id:
        session.put("examples", event_key(event_id), None)
        session.put("events", event_key(event_id), {"done": True})
