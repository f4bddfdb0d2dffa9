"""How the days and times of one clause go together: "Tuesday or Thursday afternoon"."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, tzinfo

from triage.scheduling.clauses import Clause, Named
from triage.scheduling.days import Days
from triage.scheduling.expressions import DAY, WEEK
from triage.scheduling.intent import Role
from triage.scheduling.times import SAME_TIME, Hours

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


def options_in(clause: Clause, role: Role) -> list[Option]:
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


def lies_within(option: Option, wide: Option, today: date) -> bool:
    runs = [days.meant(today) for days in wide.days]
    named = [days.meant(today) for days in option.days]
    inside = any(run.first <= days.first and days.last <= run.last and days != run for days in named for run in runs)
    repeated = bool(named) and named == runs and bool(option.hours) and all(hours.vague for hours in wide.hours)
    return (inside and not any(run.single for run in runs)) or (repeated and option.clause is not wide.clause)
