"""Reasons not to trust a reading of times. Any one of them makes Triage ask the owner."""

from collections.abc import Iterator, Sequence
from datetime import date

from triage.scheduling import intent
from triage.scheduling.clauses import Clause
from triage.scheduling.expressions import HOUR, WEEK
from triage.scheduling.intent import Role
from triage.scheduling.options import Option
from triage.scheduling.zones import Origin, find_zones, whereabouts

SOON = 6 * WEEK  # A day further off has no bearing on a request that names none.


def doubtful(
    roles: dict[Clause, Role], named: Sequence[Option], meant: Sequence[Option], origin: Origin, *, zoned: bool
) -> Clause | None:
    """The first clause in doubt. `named` is every option of the text, and `meant` what was made of them."""
    offered = [option for option in meant if option.offered]
    found = (
        *(option.clause for option in meant if option.unknown),
        *_unread(roles, offered),
        *_unplaced(named, offered, origin.written.date()),
        *_morning_or_evening(offered),
        *(() if zoned else _elsewhere(roles, offered, origin)),
    )
    return next(iter(found), None)


def _unread(roles: dict[Clause, Role], offered: Sequence[Option]) -> Iterator[Clause]:
    complete = bool(offered) and all(option.days and option.hours for option in offered)
    asking = {clause.sentence for clause, role in roles.items() if role == Role.OFFERED and intent.is_firm(clause)}
    for clause, role in roles.items():
        words = clause.words
        offers = role == Role.OFFERED and (clause.phrases or clause.sentence in asking or not complete)
        restricts = role == Role.RULED_OUT and not complete and (clause.phrases or clause.sentence in asking)
        if (offers or restricts) and clause.unread:
            yield clause
        if clause.has("meetings.unsure") and (clause.phrases or clause.sentence in asking or offered):
            yield clause
        if not complete and clause.sentence in asking and words.has("meetings.unclear", clause.rest):
            yield clause
        # Of "can we meet Monday I'm not in Tuesday", it is unknown how far the "not" reaches.
        if role == Role.OFFERED and intent.asks(words, clause.text) and _negates_a_time(clause):
            yield clause


def _negates_a_time(clause: Clause) -> bool:
    rest = clause.words["meetings.only_sounds_negative"].sub(" ", clause.rest)
    found = clause.words["meetings.rules_out"].finditer(rest)
    return any("#" in rest[max(0, match.start() - 4) : match.end() + 8] for match in found)


def _unplaced(named: Sequence[Option], offered: Sequence[Option], today: date) -> Iterator[Clause]:
    """Days and times whose part is unknown, where they would matter: "Can we meet on Thursday? I land at 11"."""
    runs = [days.meant(today) for option in offered for days in option.days]
    open_hours = any(not option.hours for option in offered)
    for option in named:
        clause = option.clause
        if option.role not in (Role.UNPLACED, Role.PRESENT):
            continue
        if option.days and not any(today <= days.last and days.first <= today + SOON for days in option.days):
            continue
        personal = clause.has("meetings.own_statement") or clause.opens_with_time
        inside = [run for run in runs for days in option.days if days.single and run.first <= days.first <= run.last]
        if not runs:
            if (personal and (option.days or option.unknown)) or (option.hours and (personal or option.days)):
                yield clause
        elif (personal and any(not run.single for run in inside)) or (
            option.hours and open_hours and (inside or not option.days)
        ):
            yield clause


def _morning_or_evening(offered: Sequence[Option]) -> Iterator[Clause]:
    """People meet "at 7" in both."""
    for option in offered:
        if any(hours.guessed and not hours.open and hours.start // HOUR == 19 for hours in option.hours):
            yield option.clause


def _elsewhere(roles: dict[Clause, Role], offered: Sequence[Option], origin: Origin) -> Iterator[Clause]:
    """Hours without a zone, from someone who names an unknown zone or says that they are in another."""
    if any(option.hours for option in offered):
        for clause in roles:
            zone = None if clause.phrases else whereabouts(clause.words, clause.text)
            alone = len(clause.phrases) == 1 and not clause.phrases[0].value
            if (zone and not origin.is_owners(zone)) or (alone and find_zones(clause.words, clause.text, origin)):
                yield clause
