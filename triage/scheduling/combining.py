"""How the options of a whole text go together: "Next week? Tuesday or Thursday, but not after 4"."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from itertools import pairwise

from triage.scheduling import mentions, weeks
from triage.scheduling.clauses import Clause
from triage.scheduling.days import Days
from triage.scheduling.intent import Role, is_firm
from triage.scheduling.options import Option, lies_within, narrowed, options_in
from triage.scheduling.times import SAME_TIME

MOST_OPTIONS = 40


def options_of(roles: dict[Clause, Role], today: date) -> list[Option]:
    """Every option that the clauses name, with the days of each in their weeks."""
    options = [option for clause, role in roles.items() for option in options_in(clause, role)][:MOST_OPTIONS]
    for option in options:
        if option.days and not option.hours and all(days.last < today and not days.bound for days in option.days):
            option.role = Role.OTHER
    for first, second in pairwise(list(options)):
        hours = [*first.hours, *second.hours]
        together = first.clause.sentence == second.clause.sentence and first.offered and second.offered
        if together and not (first.days or second.days or second.alternative) and len(narrowed(hours)) < len(hours):
            second.hours, second.zone, first.hours = (
                narrowed(hours),
                first.zone or second.zone,
                [],
            )  # "after 2, before 5"
    weeks.settle(options, today)
    mentions.set_aside(options, roles, today)
    firm = [option for option in options if option.offered and option.days and is_firm(option.clause)]
    for index, option in enumerate(options):
        # Beside a firm offer, a weak one can only narrow it: "Monday at 3? We hope to be done by Friday".
        weak = firm and option.offered and option.days and option not in firm
        if weak and (option.days[0].bound or not any(lies_within(option, wide, today) for wide in firm)):
            option.role = Role.UNPLACED
        if SAME_TIME in option.hours:
            earlier = [other for other in options[:index] if other.hours and not other.hours[0].open]
            option.hours, option.unknown = earlier[-1].hours if earlier else [], option.unknown or not earlier
    return [option for option in options if option.days or option.hours or option.unknown or option.zone]


def combined(options: list[Option], today: date, usual_days: Sequence[Days] = ()) -> list[Option]:
    """What is offered and ruled out, once hours that stand alone have their days and wide offers are narrowed."""
    meant = [option for option in options if option.offered or option.ruled_out]
    superseded: list[Option] = []
    for index, option in enumerate(meant):
        if not option.offered or not option.days or option.alternative:
            continue
        for wide in meant[:index]:
            if wide.offered and wide not in superseded and lies_within(option, wide, today):  # "Next week? Tuesday?"
                superseded.append(wide)
    for option in meant:
        for wide in meant:
            within = wide in superseded and option.offered and option not in superseded
            if within and lies_within(option, wide, today):
                option.hours = option.hours or wide.hours
            elif not wide.alternative and wide.offered and option.offered and _only_explains(wide, option, today):
                superseded.append(wide)
    meant = [option for option in meant if option not in superseded]

    given: dict[Option, list[Option]] = {}
    result = []
    for option in meant:
        sources = _sources(option, options, meant) if option.hours and not option.days else []
        if not sources:
            result.append(replace(option, days=list(usual_days)) if option.hours and not option.days else option)
        for source in sources:
            hours = option.hours
            if option.offered and source.offered and _narrows(option, source, given.get(source, [])):
                hours = [each for one in option.hours for each in narrowed([*source.hours, one])]
                given.setdefault(source, []).append(option)
            zone = option.zone or source.zone
            result.append(
                replace(option, days=source.days, hours=hours, zone=zone, unknown=option.unknown or source.unknown)
            )
    return [option for option in result if option not in given and (option.days or option.hours or option.unknown)]


def _only_explains(wide: Option, option: Option, today: date) -> bool:
    """The week of "Are you free on Tuesday? I'm in town next week"."""
    return (
        wide is not option
        and not wide.hours
        and any(days.week for days in wide.days)
        and lies_within(option, wide, today)
    )


def _sources(option: Option, options: list[Option], meant: list[Option]) -> list[Option]:
    """The options whose days are meant by hours that stand alone: "Tuesday at 2 or 4", "Tuesday? 3pm suits me"."""
    index = options.index(option)
    dated = [other for other in meant if (other.days or other.unknown) and other is not option]
    excepted = option.offered and option.clause.has("meetings.except")
    usable = [
        other
        for other in dated
        if other.offered
        or (option.ruled_out and other.clause is option.clause)
        or (excepted and other.clause.sentence == option.clause.sentence)
    ]
    earlier = [other for other in usable if options.index(other) < index]
    later = [other for other in usable if options.index(other) > index]
    if later and later[0].clause is option.clause and not (earlier and earlier[-1].clause is option.clause):
        return later[:1]
    if nearest := earlier[-1:] or later[:1]:
        in_a_list = nearest[0].clause is option.clause and (nearest[0].hours or not option.opener.strip())
        if in_a_list or (nearest[0].hours and not nearest[0].hours[0].open and option.offered):
            return nearest
        fellows = [other for other in earlier or later if other.clause is nearest[0].clause]
        if nearest[0].clause is option.clause:  # "Mon, 10am or Tue, 2pm"
            return nearest
        return fellows if option.offered else usable
    # "Tomorrow at 10 is no good. How about 11?"
    former = [
        other
        for other in options[:index]
        if len(other.days) == 1 and other.days[0].single
        if other.role == Role.REPLACED or (other.ruled_out and other.hours)
    ]
    return former[-1:]


def _narrows(option: Option, source: Option, earlier: list[Option]) -> bool:
    """Whether hours take the place of their source's: "Tuesday afternoon, say at 3", but not "morning or at 3"."""
    if not source.hours:
        return True
    if option.alternative and not earlier:
        return False
    [part, *_] = source.hours
    hours = [each.near(part) if part.vague else each for each in option.hours]
    overlap = all(each.start <= (part.end or part.start) and (each.end or each.start) >= part.start for each in hours)
    return overlap and (part.open or (part.end is not None and option.clause is not source.clause))
