"""What code takes from an event, and what a lesson does to the preferences. Pure functions."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from memory import phrases
from memory.database import Item
from memory.preference import (
    EVERYONE,
    TEXT_LIMIT,
    Content,
    Kind,
    MemoryFault,
    Preference,
    Setting,
    new_preference,
    one_line,
)
from memory.repository import Snapshot
from memory.salutations import split_mail
from memory.scopes import address_of, list_scope, scopes_for, sender_scope
from memory.types import Event
from memory.values import KIND_OF, checked, describe
from memory.voice import sortable_time

_LONGEST_ORDINARY_MEETING = 60
_MOST_SENTENCES = 20
_MOST_KEPT = 3

_LASTING = re.compile(
    r"\b(?:always|never(?! mind)|from now on|in (?:the )?future|going forward|by default|as a rule|in general|generally"
    r"|usually|every time|whenever|next time|remember(?! to)|i (?:prefer|don't like|do not like|dislike|hate)"
    r"|(?:don't|do not) ever|stop \w+ing|(?:mon|tues|wednes|thurs|fri|satur|sun)days|weekends"
    r"|(?:keep|make|no|my|all) (?:my |all )?(?:replies|e-?mails|drafts|meetings|calls))\b"
    r"|今後|いつも|常に|これから|毎回",
    re.I,
)
_AWAY = re.compile(r"\bI(?:'m|’m| am| will be|'ll be) (?:away|out|off|on (?:leave|holiday|vacation)|travell?ing)", re.I)
_ONE_OFF = re.compile(
    r"\b(?:this (?:one|time|once|reply|draft|e?mail|meeting|call)|that one|just (?:once|today)|for now|here)\b|今回"
    r"|^(?:please |just )?(?:(?:tell|ask|remind|thank) (?:him|her|them)|let (?:him|her|them) know|say|mention that)\b",
    re.I,
)
_FOR_THIS_DRAFT = re.compile(
    r"(?:please |just )?(?:(?:start|begin|open|end|close) with"
    r"|(?:reply to|respond to|answer|tell|notify|alert|skip) \S*@)",
    re.I,
)
_THIS_SENDER = re.compile(r"\b(?:him|her|them|this (?:sender|person|address|list)|these)\b", re.I)
_TOPICS: tuple[tuple[Kind, str], ...] = (
    ("calendar", r"\b(?:meet|calendar|schedul|book|slots?\b|calls\b|mornings|afternoons|lunch)|会議|打ち合わせ"),
    ("triage", r"\b(?:ignore|notify|newsletters?|spam)\b|無視|通知"),
    ("background", r"^(?:remember\b|I(?:'m|’m| am| will|'ll)\b|my \w+ is\b)"),
)


@dataclass(frozen=True)
class Lesson:
    kind: Kind
    content: Content


def _typed(setting: Setting, to: str, scope: str = EVERYONE) -> list[Lesson]:
    """Nothing, where the value is out of range."""
    with suppress(MemoryFault):
        value = checked(setting, to)
        return [Lesson(KIND_OF[setting], Content(text=describe(value, scope), scope=scope, value=value))]
    return []


def own_scope(event: Event) -> str:
    return list_scope(event.list_id) if event.list_id else sender_scope(event.sender)


def from_changes(event: Event, snapshot: Snapshot, now: datetime) -> list[Lesson]:
    if event.kind == "correction" and event.label_after and (event.sender or event.list_id):
        return _from_correction(event, event.label_after, snapshot, now)
    lessons = []
    # Trimming the workshop that someone asked for says nothing about ordinary meetings.
    workshop = event.minutes_requested and (event.minutes_after or 0) > _LONGEST_ORDINARY_MEETING
    if event.kind == "edit" and event.minutes_after not in (None, event.minutes_before) and not workshop:
        scope = _scope_in_use("meeting_minutes", event, snapshot, now)
        lessons += _typed("meeting_minutes", str(event.minutes_after), scope)
    if event.kind == "edit" and event.about == "email" and event.before and event.after:
        before, after = (split_mail(text, event.sender_name, event.owner_name) for text in (event.before, event.after))
        if after.greeting and after.greeting != before.greeting and len(event.recipients) <= 1:
            scope = sender_scope(event.sender) if after.personal else _scope_in_use("greeting", event, snapshot, now)
            lessons += _typed("greeting", after.greeting, scope)
        if after.sign_off and after.sign_off != before.sign_off:
            lessons += _typed("sign_off", after.sign_off, _scope_in_use("sign_off", event, snapshot, now))
    return lessons


def _effective_preference(setting: Setting, event: Event, snapshot: Snapshot, now: datetime) -> Preference | None:
    typed = (each for scope in scopes_for(event.sender, event.list_id) for each in snapshot.in_force(scope, now).typed)
    return next((each for each in typed if each.current.value and each.current.value.setting == setting), None)


def _scope_in_use(setting: Setting, event: Event, snapshot: Snapshot, now: datetime) -> str:
    """An edit corrects the preference that shaped the draft."""
    effective = _effective_preference(setting, event, snapshot, now)
    return effective.current.scope if effective else EVERYONE


def _from_correction(event: Event, label: str, snapshot: Snapshot, now: datetime) -> list[Lesson]:
    scope, rule = own_scope(event), _effective_preference("rule", event, snapshot, now)
    ruled = rule.current.value.to if rule and rule.current.value else None
    if event.always or event.automated or event.list_id:
        lessons = _typed("rule", label, scope)
        outranks_list = rule and event.list_id and rule.current.scope == sender_scope(event.sender)
        if outranks_list and ruled != label and (event.always or event.automated or label != "ignore"):
            lessons += _typed("rule", label, sender_scope(event.sender))
        return lessons
    if ruled == label:
        return []
    # Only a rule gets a person's mail out from under another rule.
    return _typed("rule" if ruled and label != "ignore" else "leaning", label, scope)


def sentences(words: str) -> list[str]:
    parts = re.split(r"(?<=[.!?;])(?<!\b[DM]r\.)(?<!\bMs\.)(?<!\bMrs\.)(?<!\.[gem]\.)\s+|(?<=。)|\n+", words[:4000])
    return [line.rstrip(";")[: TEXT_LIMIT + 1] for part in parts if (line := one_line(part))][:_MOST_SENTENCES]


def from_words(event: Event) -> tuple[list[Lesson], list[str]]:
    """The lessons that code can type, and the sentences left over."""
    lessons, rest = [], []
    for sentence in sentences(event.words):
        content = phrases.read(_naming_sender(sentence, event), event.at.date())
        one_off = _ONE_OFF.search(event.words) or _FOR_THIS_DRAFT.match(sentence)
        if content.value and (_LASTING.search(sentence) or not one_off):
            text = content.text if content.expires else describe(content.value, content.scope)
            lessons.append(Lesson(KIND_OF[content.value.setting], content.model_copy(update={"text": text})))
        else:
            rest.append(sentence)
    return lessons, rest


def _naming_sender(sentence: str, event: Event) -> str:
    """Spell out the "them" of "always ignore mail from them"."""
    if not _LASTING.search(sentence):
        return sentence
    form, _, name = own_scope(event).partition(":")
    return _THIS_SENDER.sub(lambda _: f"the list {name}" if form == "list" else name, sentence, count=1)


def verbatim(event: Event, leftover: list[str]) -> list[Lesson]:
    """The owner's sentences that read as lasting, as they stand."""
    lessons = []
    for sentence in leftover:
        if len(sentence) > TEXT_LIMIT or _ONE_OFF.search(sentence):
            continue
        content = phrases.read(sentence, event.at.date())
        away = _AWAY.search(sentence) and content.expires
        # An answer or a reply is mostly meant for the correspondent: "I always enjoy your visits".
        instruction = event.kind in ("feedback", "correction") or re.match(_LASTING, sentence)
        if not (away or (instruction and _LASTING.search(sentence))):
            continue
        usual: Kind = "triage" if event.kind == "correction" else "calendar" if event.about == "meeting" else "reply"
        kind = next((kind for kind, pattern in _TOPICS if re.search(pattern, sentence, re.I)), usual)
        personal = event.sender and (event.withheld or _THIS_SENDER.search(sentence))
        scope = own_scope(event) if personal else content.scope
        lessons.append(Lesson(kind, Content(text=sentence, scope=scope, expires=content.expires)))
    return lessons[:_MOST_KEPT]


def example(event: Event) -> Item | None:
    """A decision of the owner's, to show when similar mail is sorted."""
    outcome = {
        "correction": event.label_after,
        "notice_reply": "I wanted a reply",
        "sent_elsewhere": "I replied myself",
        "ignored_draft": "I discarded the draft",
    }.get(event.kind)
    subject = one_line(event.subject[:400])[:80]
    if not outcome or not subject or event.withheld:
        return None
    return {"date": sortable_time(event.at), "sender": address_of(event.sender), "text": subject, "outcome": outcome}


def provenance(event: Event) -> dict[str, Any]:
    act = event.kind.replace("_", " ")
    origin = f"{act} on mail from {address_of(event.sender)}" if event.sender else act
    return {"source": "learned", "stated": event.at, "event": one_line(event.id), "origin": origin}


def apply(lessons: Iterable[Lesson], event: Event, snapshot: Snapshot, now: datetime) -> list[Preference]:
    """A lesson revises the learned preference on its topic, or else becomes a new one."""
    distinct = {(each.kind, each.content.scope, each.content.topic): each for each in lessons}
    return [revised for lesson in distinct.values() if (revised := _applied(lesson, event, snapshot, now))]


def _applied(lesson: Lesson, event: Event, snapshot: Snapshot, now: datetime) -> Preference | None:
    content = lesson.content
    fields = dict(content) | provenance(event)
    new = new_preference(lesson.kind, "learn", now, **fields)
    rivals = snapshot.in_force(content.scope, now).preferences
    rival = next((each for each in rivals if each.kind == lesson.kind and each.current.topic == content.topic), None)
    if rival is None:
        return new
    if rival.current.protected:
        return None
    conflicts = (rival.current.value, rival.current.expires) != (content.value, content.expires)
    if rival.current.stated > event.at:  # it came late, so it goes straight into the history
        return new.revised("merge", now, active=False, origin=f"older than {rival.id}") if conflicts else None
    # What a lesson with a last day overrides must be there again afterwards.
    if rival.current.source == "default" or (content.expires and not rival.current.expires):
        return new
    return rival.revised("learn", now, **fields) if conflicts or event.always else None
