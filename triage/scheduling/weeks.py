"""Which week a weekday alone is in, by what else the text names."""

from dataclasses import replace
from datetime import date
from itertools import pairwise

from triage.scheduling.clauses import Clause
from triage.scheduling.days import monday_of
from triage.scheduling.expressions import DAY, WEEK
from triage.scheduling.intent import Role, is_request
from triage.scheduling.options import NEAR, Option


def settle(options: list[Option], today: date) -> None:
    for step in (_settle_weekdays, _settle_weeks, _settle_by_dates, _step_over_absences):
        step(options, today)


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
