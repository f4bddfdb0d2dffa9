"""How the days and times of a text go together: "Tuesday or Thursday afternoon next week, but not after 4"."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, tzinfo
from itertools import pairwise

from triage.scheduling.clauses import Clause, Named
from triage.scheduling.days import Days, monday_of
from triage.scheduling.expressions import DAY, WEEK
from triage.scheduling.intent import Role, is_firm, is_question, is_request, opens_with_or, puts_forward
from triage.scheduling.times import SAME_TIME, Hours

MOST_OPTIONS = 40
NEAR = 3 * WEEK  # A longer run of days, or a day further off, is often the topic's and not the meeting's.

_BRACKETS = re.compile(r"\)? ?\([^()]*\)")


@dataclass(eq=False)
class Option:
    """Days and the hours on them. Either may be empty."""

    clause: Clause
    role: Role
    days: list[Days] = field(default_factory=list)
    hours: list[Hours] = field(default_factory=list)
    zone: tzinfo | None = None
    unknown: bool = False  # it names a date, time or zone that cannot be read
    hours_first: bool = False  # "3pm on Tuesday"
    alternative: bool = False  # it follows an "or"
    opener: str = ""  # the text between it and the option before

    @property
    def offered(self) -> bool:
        return self.role == Role.OFFERED

    @property
    def ruled_out(self) -> bool:
        return self.role == Role.RULED_OUT


def options_of(roles: dict[Clause, Role], today: date) -> list[Option]:
    """Every option that the clauses name, with the days of each in their weeks."""
    options = [option for clause, role in roles.items() for option in _in_clause(clause, role)][:MOST_OPTIONS]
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
    _settle_weekdays(options, today)
    _settle_weeks(options, today)
    _settle_by_dates(options, today)
    _step_over_absences(options, today)
    _set_aside_mentions(options, roles)
    _set_aside_stray_hours(options, roles)
    _set_aside_stray_days(options, roles, today)
    firm = [option for option in options if option.offered and option.days and is_firm(option.clause)]
    for index, option in enumerate(options):
        # Beside a firm offer, a weak one can only narrow it: "Monday at 3? We hope to be done by Friday".
        weak = firm and option.offered and option.days and option not in firm
        if weak and (option.days[0].bound or not any(_lies_within(option, wide, today) for wide in firm)):
            option.role = Role.UNPLACED
        if SAME_TIME in option.hours:
            earlier = [other for other in options[:index] if other.hours and not other.hours[0].open]
            option.hours, option.unknown = earlier[-1].hours if earlier else [], option.unknown or not earlier
    return [option for option in options if option.days or option.hours or option.unknown or option.zone]


def _set_aside_mentions(options: list[Option], roles: dict[Clause, Role]) -> None:
    """Days without hours are often just mentioned: "Good running into you on Monday. Shall we have coffee?"."""
    order = list(roles)
    request = next((n for n, clause in enumerate(order) if is_request(clause)), 0)
    timed = any(option.offered and option.days and option.hours for option in options)
    for option in options:
        clause = option.clause
        if not option.offered or option.hours or not option.days:
            continue
        month = any(days.last - days.first > NEAR for days in option.days)
        leads_in = order.index(clause) < request and not (is_firm(clause) or puts_forward(clause))
        wanted = clause.has("meetings.availability") or (is_request(clause) and (option.alternative or not timed))
        if leads_in or (month and not (wanted or clause.bare or clause.has("meetings.offers"))):
            option.role = Role.UNPLACED


def _is_listed(option: Option, options: list[Option]) -> bool:
    """Whether it stands as one of several choices."""
    following = options[options.index(option) + 1 :][:1]
    beside = any(other.alternative and other.clause.sentence == option.clause.sentence for other in following)
    in_a_row = any(other.clause is option.clause for other in following) and following[0].opener.strip() in (",", "/")
    after_or = option.alternative and any(other.clause is option.clause for other in options[: options.index(option)])
    return after_or or beside or in_a_row or opens_with_or(option.clause) or option.clause.bare


def _set_aside_stray_hours(options: list[Option], roles: dict[Clause, Role]) -> None:
    """Hours without a day that are not the meeting's: "Great game, 4-2! A beer on Friday?", "Reception open 8-6"."""
    order = list(roles)
    request = next((clause for clause in order if is_request(clause) and roles[clause] == Role.OFFERED), None)
    dated = [option for option in options if option.offered and option.days]
    timed = all(option.hours for option in dated)
    exact = any(not hours.open for option in dated for hours in option.hours)
    for option in options:
        clause = option.clause
        if option.days or not option.hours or option.role not in (Role.OFFERED, Role.UNPLACED) or not dated:
            continue
        apart = all(other.clause is not clause for other in dated) and not _is_listed(option, options)
        leads_in = request and order.index(clause) < order.index(request) and clause.sentence != request.sentence
        personal = clause.has("meetings.own_statement") or clause.has("meetings.availability")
        of_the_past = any(other.clause is clause and other.days and other.role == Role.OTHER for other in options)
        before_any_day = all(order.index(clause) < order.index(other.clause) for other in dated)
        wide = all(hours.end for hours in option.hours)
        in_passing = timed and clause.other_words > 3 and not is_firm(clause) and (exact or not personal)
        if (apart and ((exact and wide and not _is_offer(clause)) or in_passing)) or (
            leads_in and before_any_day and (of_the_past or not personal)
        ):
            option.role = Role.OTHER


def _is_offer(clause: Clause) -> bool:
    return is_request(clause) or (clause.has("meetings.availability") and clause.has("meetings.own_statement"))


def _set_aside_stray_days(options: list[Option], roles: dict[Clause, Role], today: date) -> None:
    """Days beside a plainer offer: "The flat is available on 6 December. I can show it on Saturday at 10"."""
    order = list(roles)
    dated = [option for option in options if option.offered and option.days]
    asking = [option for option in dated if is_question(option.clause.words, option.clause.sentence)]
    near = [option for option in dated if option.days[0].first <= today + NEAR and not option.days[0].bound]
    plain = [option for option in dated if option.hours] or asking or near
    for option in dated if plain else ():
        related = any(_lies_within(each, option, today) or _lies_within(option, each, today) for each in plain)
        bound = any(days.bound for days in option.days)
        if option in plain or (related and not bound) or _is_listed(option, options):
            continue
        far = all(abs(option.days[0].first - each.days[0].first) > 2 * WEEK for each in plain)
        earlier = all(order.index(option.clause) < order.index(each.clause) for each in plain)
        later = all(order.index(option.clause) > order.index(each.clause) for each in plain)
        own = option in asking or (option.clause.has("meetings.availability") and not far)
        if (bound and (later or not related)) or (far and option not in asking) or (earlier and not own):
            option.role = Role.OTHER


def _in_clause(clause: Clause, role: Role) -> list[Option]:
    words, options, end = clause.words, list[Option](), 0
    for phrase in _without_conversions(clause):
        gap, end, value = clause.rest[end : phrase.start], phrase.end, phrase.value
        last = options[-1] if options else None
        own = Role.OTHER if _is_other_business(clause, phrase, gap, last) else role
        if last and last.role == Role.OTHER and isinstance(value, Hours) and len(gap) <= 4:
            own = Role.OTHER
        if last and isinstance(value, tzinfo) and not last.zone and not words.has("meetings.or", gap):
            last.zone = value
            continue
        if last and own == last.role and isinstance(value, Days) and _dates_a_weekday(last, value, gap):
            last.days[-1] = value
            continue
        if last is None or own != last.role or words.has("meetings.next_option", gap) or _is_full(last, phrase, gap):
            alternative = words.has("meetings.or", gap)
            options.append(last := Option(clause, own, alternative=alternative, opener=gap))
        if isinstance(value, Days):
            last.days.append(value)
        elif isinstance(value, Hours):
            last.hours_first |= not last.days
            last.hours.append(value)
        elif value:
            last.zone = value
        else:
            last.unknown = True
    options = _without_restatements(options)
    for option in options:
        option.hours = narrowed(option.hours)
        _settle_month(option)
        singles = [days for days in option.days if days.single]
        if {days.loose for days in singles} == {True, False} and len({days.first.weekday() for days in singles}) > 1:
            option.unknown = True  # "tomorrow (Wednesday)", written on a Monday
    return list(_with_excepted_week(_share_hours(options)))


def _without_conversions(clause: Clause) -> list[Named]:
    """Its phrases but those in the brackets of "14:00 CET (Thu 7 Jan, 00:00 AEDT)", which say the same again."""
    zones = [phrase for phrase in clause.phrases if isinstance(phrase.value, tzinfo)]
    brackets = [match for zone in zones if (match := _BRACKETS.match(clause.rest, zone.end))]
    zones += [phrase for phrase in clause.phrases if phrase.value is None]  # such as "IST"
    again = [each.span() for each in brackets if any(each.start() < zone.start < each.end() for zone in zones)]
    return [phrase for phrase in clause.phrases if not any(start < phrase.start < end for start, end in again)]


def _settle_month(option: Option) -> None:
    """A month beside a day only says which day is meant: "the 21st of this month". It must agree."""
    months = [days for days in option.days if days.last - days.first > NEAR]
    if months and (others := [days for days in option.days if days.single]):
        option.unknown |= not all(days.dated and months[0].first <= days.first <= months[0].last for days in others)
        option.days = others


def _dates_a_weekday(option: Option, days: Days, gap: str) -> bool:
    """As the date of "Tuesday morning, 14 April" does."""
    words = option.clause.words
    alone = any(last.loose and last.first.weekday() == days.first.weekday() for last in option.days[-1:])
    beside = not words["meetings.filler"].sub("", gap).strip(" ,(") and not words.has("meetings.or", gap)
    return alone and beside and days.dated and days.single


def _is_other_business(clause: Clause, phrase: Named, gap: str, last: Option | None) -> bool:
    """The days of "Friday's launch", "the report due Friday" and "Monday, to prepare for the launch on Friday"."""
    words, value = clause.words, phrase.value
    if isinstance(value, tzinfo) or clause.replaced:
        return False
    if words.has("meetings.possessive", clause.rest[phrase.end :]):
        return True
    later = [other.value for other in clause.phrases if other.start > phrase.start]
    if isinstance(value, Days) and value.bound == "by" and any(isinstance(v, Days) and v.single for v in later):
        return not clause.has("meetings.or")  # "Tell me by Tuesday whether Thursday suits."
    wide = isinstance(value, Days) and value.first != value.last
    if not wide and not isinstance(value, Hours) and words.has("meetings.other_business", gap):
        return True
    if isinstance(value, Days) and words.has("meetings.unclear", re.split("[,:;]", gap)[-1]):
        return True  # "before the launch on 20 May"
    another_day = isinstance(value, Days) and value.dated
    complete = last and last.days and last.hours and (another_day or not last.hours[0].open)
    between = len(re.findall(r"\w+", words["meetings.filler"].sub("", gap)))
    apart = words.language.spaces and between > (0 if another_day else 1)
    if complete and apart and not words.has("meetings.next_option", gap):
        return True  # "Monday at 9 before the client comes at 10"
    in_topic = any(
        topic.start() < phrase.start < topic.end() for topic in words["meetings.topic"].finditer(clause.rest)
    )
    if not in_topic or last is None or isinstance(value, Hours) or words.has("meetings.or", gap[-8:]):
        return False
    return not (isinstance(value, Days) and value.loose and any(days.week for days in last.days))


def _is_full(option: Option, phrase: Named, gap: str) -> bool:
    """Whether the phrase starts another option though nothing parts them: "Tue 10am Wed 2pm", "3pm (9am ET)"."""
    if isinstance(phrase.value, Days):
        return bool(option.days and option.hours and not option.hours_first and not phrase.value.week)
    if isinstance(phrase.value, Hours):
        timed = any(not hours.open for hours in option.hours) and not phrase.value.vague
        return timed and bool(option.zone or "(" in gap or (option.hours_first and option.days))
    return isinstance(phrase.value, tzinfo)


def _without_restatements(options: list[Option]) -> list[Option]:
    """Of one time in two zones, as in "3pm (9am ET)" and "9am ET / 15:00 CET", the first with a zone counts."""
    kept: list[Option] = []
    for option in options:
        last = kept[-1] if kept else None
        if last and last.hours and option.hours and not option.alternative:
            in_brackets = "(" in option.opener and bool(last.zone or option.zone)
            if in_brackets or (last.zone and option.zone and last.zone != option.zone and not option.days):
                if not last.zone:
                    last.hours, last.zone, last.days = option.hours, option.zone, option.days or last.days
                elif not last.days:
                    last.days = option.days
                continue
        kept.append(option)
    return kept


def narrowed(hours: Sequence[Hours]) -> list[Hours]:
    """Hours that are said together: "afternoon at 3" means 3, and "morning, after 10" from 10 to 12."""
    if SAME_TIME in hours:
        return [each for each in hours if not each.open and each != SAME_TIME] or [SAME_TIME]
    part = next((each for each in hours if each.vague), None)
    hours = [each.near(part) for each in hours] if part else hours
    if closed := [each for each in hours if not each.open]:
        return closed
    if len(hours) > 1:
        start, end = max(each.start for each in hours), min(each.end or DAY for each in hours)
        if start < end:
            return [Hours(start, end, vague=part is not None)]
    return list(hours)


def _share_hours(options: list[Option]) -> list[Option]:
    """Give Tuesday its hours in "Tuesday or Thursday afternoon", and Thursday in "3pm on Tuesday or Thursday"."""
    shared: list[Option] = []
    for option in options:
        last = shared[-1] if shared else None
        alike = last and last.role == option.role and last.days and option.days and not (last.unknown or option.unknown)
        if last and alike and not all(days.week for days in last.days) and not all(days.week for days in option.days):
            if last.hours_first and not option.hours:
                last.days, last.zone = last.days + option.days, last.zone or option.zone
                continue
            if not last.hours and not option.hours_first:
                last.days, last.hours, last.zone = last.days + option.days, option.hours, option.zone
                continue
        shared.append(option)
    return shared


def _with_excepted_week(options: list[Option]) -> Iterator[Option]:
    """In "except Wednesday next week", the week is what the day is taken from."""
    days = [each for option in options for each in option.days]
    excepts = any(each.loose for each in days) and all(option.ruled_out for option in options)
    for option in options:
        weeks = [each for each in option.days if each.week]
        if weeks and excepts and option.clause.has("meetings.except"):
            yield replace(option, role=Role.OFFERED, days=weeks, hours=[])
            option.days = [each for each in option.days if not each.week]
        yield option


def _settle_weekdays(options: list[Option], today: date) -> None:
    """A weekday goes with the day before it: "next Tuesday or Wednesday", "Thursday (12 March)"."""
    for clause in dict.fromkeys(option.clause for option in options):
        places = [(option, n) for option in options if option.clause is clause for n in range(len(option.days))]
        for (first, i), (second, j) in pairwise(places):
            one, other = first.days[i], second.days[j]
            if not (one.single and other.single) or first.role != second.role or one.first < today:
                continue
            further = other.first.weekday() - one.first.weekday()
            if other.loose and further >= 0:
                second.days[j] = replace(other.in_week(monday_of(one.first)), loose=one.loose)
            elif one.loose and further == 0 and not clause.has("meetings.or"):
                first.days[i] = other


def _settle_weeks(options: list[Option], today: date) -> None:
    """Put the weekdays of "next week, say Tuesday" and "Tuesday or Thursday next week" in that week."""
    for index, option in enumerate(options):
        week = next((days for days in option.days if days.week and not days.bound), None)
        if week is None or week.week is None:
            continue
        # With "Friday or next week", the week is an alternative to the weekday and says nothing about it.
        beside = any(days.loose for days in option.days)
        earlier = []
        for other in reversed(options[:index]):
            listed = other.clause is option.clause and not option.days[0].week
            explained = not (beside or option.alternative) and option.offered and other.offered
            if any(days.week for days in other.days):
                break
            if listed or explained or (other.ruled_out and option.offered):
                earlier.append(other)
        later: list[Option] = []
        for other in options[index + 1 :]:
            if any(days.week for days in other.days) or (other.alternative and not (later or beside)):
                break
            if other.clause is option.clause or option.role in (Role.OFFERED, Role.PRESENT, Role.UNPLACED):
                later.append(other)
        for other in [*earlier, option, *later]:
            for position, days in enumerate(other.days):
                settled = days.in_week(week.week)
                if days.loose and settled.last >= today:
                    meant = settled.meant(week.first)
                    other.days[position] = replace(meant, last=min(meant.last, week.week + WEEK - DAY))
                    beside |= other.role == option.role and other.role != Role.OFFERED
        if beside:
            option.days.remove(week)


def _settle_by_dates(options: list[Option], today: date) -> None:
    """A weekday alone is one of the dates before it: "I'm there on the 19th and 20th. Lunch on the Friday?"."""
    dates: list[date] = []
    last_offer: date | None = None
    for option in options:
        for position, days in enumerate(option.days):
            if not (days.loose and days.single and (option.offered or option.ruled_out)):
                continue
            if len(alike := {day for day in dates if day.weekday() == days.first.weekday()}) == 1:
                option.days[position] = days.in_week(monday_of(alike.pop()))
            elif last_offer and not alike and days.first.weekday() > last_offer.weekday():
                option.days[position] = days.in_week(monday_of(last_offer))  # "Tuesday the 10th? Or else Wednesday."
        named = [days for days in option.days if not (days.loose or days.bound or days.week) and days.first >= today]
        if option.role == Role.PRESENT or (option.offered and not option.hours and not _is_stated(option.clause)):
            dates += [days.first + DAY * n for days in named for n in range(min((days.last - days.first).days + 1, 14))]
        if option.offered and named and named[-1].single and (option.hours or not _is_stated(option.clause)):
            last_offer = named[-1].first


def _is_stated(clause: Clause) -> bool:
    """As in "I'm available 22-28 December to look after the dog", which need not be about meeting."""
    return not is_request(clause) and clause.other_words > 2


def _step_over_absences(options: list[Option], today: date) -> None:
    """After "this week is full", "Tuesday" is next week's."""
    for index, option in enumerate(options):
        absences = [
            days.meant(today)
            for n, other in enumerate(options)
            for days in other.days
            if other.ruled_out and not other.hours and (n < index or days.week)
        ]
        for position, days in enumerate(option.days):
            for absence in sorted(absences, key=lambda each: each.first):
                while option.offered and days.loose and absence.first <= days.first <= days.last < absence.last:
                    option.days[position] = days = days.moved(WEEK)
                    option.unknown |= days.first > today + NEAR  # So long a run may be no absence at all.


def combined(options: list[Option], today: date, usual_days: Sequence[Days] = ()) -> list[Option]:
    """What is offered and ruled out, once hours that stand alone have their days and wide offers are narrowed."""
    meant = [option for option in options if option.offered or option.ruled_out]
    superseded: list[Option] = []
    for index, option in enumerate(meant):
        if not option.offered or not option.days or option.alternative:
            continue
        for wide in meant[:index]:
            if wide.offered and wide not in superseded and _lies_within(option, wide, today):  # "Next week? Tuesday?"
                superseded.append(wide)
    for option in meant:
        for wide in meant:
            within = wide in superseded and option.offered and option not in superseded
            if within and _lies_within(option, wide, today):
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


def _lies_within(option: Option, wide: Option, today: date) -> bool:
    runs = [days.meant(today) for days in wide.days]
    named = [days.meant(today) for days in option.days]
    inside = any(run.first <= days.first and days.last <= run.last and days != run for days in named for run in runs)
    repeated = bool(named) and named == runs and bool(option.hours) and all(hours.vague for hours in wide.hours)
    return (inside and not any(run.single for run in runs)) or (repeated and option.clause is not wide.clause)


def _only_explains(wide: Option, option: Option, today: date) -> bool:
    """The week of "Are you free on Tuesday? I'm in town next week"."""
    return (
        wide is not option
        and not wide.hours
        and any(days.week for days in wide.days)
        and _lies_within(option, wide, today)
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
