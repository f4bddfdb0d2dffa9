"""Days and hours that a request only mentions, and does not offer."""

from datetime import date

from triage.scheduling.clauses import Clause
from triage.scheduling.expressions import WEEK
from triage.scheduling.intent import Role, is_firm, is_question, is_request, opens_with_or, puts_forward
from triage.scheduling.options import NEAR, Option, lies_within


def set_aside(options: list[Option], roles: dict[Clause, Role], today: date) -> None:
    _set_aside_mentions(options, roles)
    _set_aside_stray_hours(options, roles)
    _set_aside_stray_days(options, roles, today)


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
        vaguer = exact and wide and not _is_offer(clause)
        small_talk = leads_in and before_any_day and (of_the_past or not personal)
        if small_talk or (apart and (vaguer or in_passing)):
            option.role = Role.OTHER


def _set_aside_stray_days(options: list[Option], roles: dict[Clause, Role], today: date) -> None:
    """Days beside a plainer offer: "The flat is available on 6 December. I can show it on Saturday at 10"."""
    order = list(roles)
    dated = [option for option in options if option.offered and option.days]
    asking = [option for option in dated if is_question(option.clause.words, option.clause.sentence)]
    near = [option for option in dated if option.days[0].first <= today + NEAR and not option.days[0].bound]
    plain = [option for option in dated if option.hours] or asking or near
    for option in dated if plain else ():
        related = any(lies_within(each, option, today) or lies_within(option, each, today) for each in plain)
        bound = any(days.bound for days in option.days)
        if option in plain or (related and not bound) or _is_listed(option, options):
            continue
        far = all(abs(option.days[0].first - each.days[0].first) > 2 * WEEK for each in plain)
        earlier = all(order.index(option.clause) < order.index(each.clause) for each in plain)
        later = all(order.index(option.clause) > order.index(each.clause) for each in plain)
        own = option in asking or (option.clause.has("meetings.availability") and not far)
        if (bound and (later or not related)) or (far and option not in asking) or (earlier and not own):
            option.role = Role.OTHER


def _is_listed(option: Option, options: list[Option]) -> bool:
    """Whether it stands as one of several choices."""
    following = options[options.index(option) + 1 :][:1]
    beside = any(other.alternative and other.clause.sentence == option.clause.sentence for other in following)
    in_a_row = any(other.clause is option.clause for other in following) and following[0].opener.strip() in (",", "/")
    after_or = option.alternative and any(other.clause is option.clause for other in options[: options.index(option)])
    return after_or or beside or in_a_row or opens_with_or(option.clause) or option.clause.bare


def _is_offer(clause: Clause) -> bool:
    return is_request(clause) or (clause.has("meetings.availability") and clause.has("meetings.own_statement"))
