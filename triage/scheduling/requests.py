"""Reading a request to meet: whether a mail is one, and how its days and times go together.

An example: "Tuesday or Thursday afternoon, but not after 4".
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from zoneinfo import ZoneInfo

from triage.domain import Span
from triage.languages import Vocabulary, groups, vocabulary_of
from triage.scheduling import expressions
from triage.scheduling.expressions import DAY, HOUR, WEEK, Days, Hours, Phrase, blank, normalise
from triage.scheduling.slots import in_utc, merge, subtract

MOST_CHARACTERS = 5000
LONGEST_SENTENCE = 500
MEETING_MINUTES = range(10, 8 * 60 + 1)  # "five minutes" is a figure of speech
USUAL_MINUTES = 60
MOST_DAYS = 62
HORIZON = timedelta(days=366)
MOST_OPTIONS = 40

_IT = "\ufffc"  # what a pack's {it} matches


@dataclass(frozen=True)
class MeetingRequest:
    minutes: int | None = None
    windows: tuple[Span, ...] = ()  # when they could meet; empty if they do not say
    starts: tuple[datetime, ...] = ()  # exact times, in the order written; each also has a window
    their_zone: tzinfo | None = None  # a zone that the mail names
    excluded: tuple[Span, ...] = ()  # when they cannot; already cut out of the windows


@dataclass(eq=False)
class Option:
    """Days and the hours on them. Either may be empty."""

    days: list[Days] = field(default_factory=list)
    hours: list[Hours] = field(default_factory=list)
    zone: tzinfo | None = None
    ruled_out: bool = False
    unknown: bool = False  # it names a date or time that cannot be read
    hours_first: bool = False  # "3pm on Tuesday"
    alternative: bool = False  # it follows an "or"


def read_request(subject: str, text: str, written: datetime, zone: ZoneInfo) -> MeetingRequest | None:
    """None unless the sender asks to meet or to have a call. Words like "tomorrow" count from `written`."""
    words = vocabulary_of(f"{subject}\n{text[:MOST_CHARACTERS]}")
    text = words["times.my_zone"].sub(f"UTC{written:%z}", text[:MOST_CHARACTERS])
    text = words["times.your_zone"].sub(zone.key, text)
    heading, body = _sentences(words, subject), _sentences(words, text)
    # A reply's subject repeats a question that may be settled by now.
    fresh = not words.has("meetings.old_subject", normalise(words, subject))
    fresh = fresh and not any(map(words["meetings.calls_off"].search, body))
    asked = any(_asks_to_meet(words, sentence) for sentence in ([*heading, *body] if fresh else body))
    if not asked or not 1970 < written.year < 9000:
        return None
    options = _options(words, body, written.date())
    if fresh and all(option.ruled_out or not option.days for option in options):
        options = _options(words, [*heading, *body], written.date())
    return _request(words, options, [*body, *heading], written, zone)


def read_times(text: str, written: datetime, zone: ZoneInfo, *, every: bool = False) -> MeetingRequest:
    """What an answer to an offer names. In the owner's feedback on a meeting, `every` day and time counts."""
    words = vocabulary_of(text[:MOST_CHARACTERS])
    body = _sentences(words, text)
    lengths = (length.value for sentence in body for length in expressions.find_lengths(words, sentence))
    minutes = next((length for length in lengths if length in MEETING_MINUTES), None)
    options = _options(words, body, written.date(), answer=True, every=every)
    return replace(_request(words, options, body, written, zone), minutes=minutes)


def calls_off(text: str) -> bool:
    return vocabulary_of(text).has("meetings.calls_off", text)


def rules_out(text: str, words: Vocabulary | None = None) -> bool:
    words = vocabulary_of(text) if words is None else words
    return words.has("meetings.rules_out", text) and not words.has("meetings.only_sounds_negative", text)


def _asks_to_meet(words: Vocabulary, sentence: str) -> bool:
    clauses = words["meetings.contrast"].split(sentence)
    return any(words.has("meetings.asks", clause) and not words.has("meetings.calls_off", clause) for clause in clauses)


def _is_about_time(words: Vocabulary, sentence: str) -> bool:
    return words.has("meetings.offers", sentence) or _asks_to_meet(words, sentence)


def _request(
    words: Vocabulary, options: list[Option], sentences: list[str], written: datetime, zone: ZoneInfo
) -> MeetingRequest:
    minutes = _minutes(words, sentences)
    zones = [found.value for sentence in sentences for found in expressions.find_zones(words, sentence) if found.value]
    their_zone = min(zones, key=lambda named: named == zone, default=None)

    ahead = in_utc(written, written + HORIZON)
    wanted, excluded, starts = [], [], []
    for option in options:
        for span, exact in _spans(option, written.date(), option.zone or their_zone or zone, minutes):
            if option.ruled_out:
                excluded.append(span)
            elif span.overlaps(ahead) and not (exact and span.start < ahead.start):
                wanted.append(Span(start=max(span.start, ahead.start), end=span.end))
                starts += [span.start] if exact else []
    windows = subtract(wanted, excluded)
    starts = [start for start in dict.fromkeys(starts) if any(w.start <= start < w.end for w in windows)]
    return MeetingRequest(minutes, tuple(windows), tuple(starts), their_zone, tuple(merge(excluded)))


def _sentences(words: Vocabulary, text: str) -> list[str]:
    text = normalise(words, text[:MOST_CHARACTERS]).replace("\r", "")
    text = words["meetings.soft_break"].sub(" ", words["meetings.pleasantry"].sub("", text))
    return [part.strip()[:LONGEST_SENTENCE] for part in words["meetings.sentence_end"].split(text) if part.strip()]


def _minutes(words: Vocabulary, sentences: Sequence[str]) -> int | None:
    for sentence in sorted(sentences, key=lambda sentence: not _asks_to_meet(words, sentence)):
        if _is_about_time(words, sentence) or words.has("meetings.about_length", sentence):
            for length in expressions.find_lengths(words, sentence):
                delay = words.has("times.delay", sentence[: length.start] + _IT + sentence[length.end :])
                if length.value in MEETING_MINUTES and not delay:
                    return length.value
    return None


def _spans(option: Option, today: date, zone: tzinfo, minutes: int | None) -> Iterator[tuple[Span, bool]]:
    """Each stretch that the option covers, and whether it starts at an exact time."""
    for day in _dates(option, today)[:MOST_DAYS]:
        midnight = datetime.combine(day, time(), zone)
        for hours in option.hours or [Hours(0 * HOUR, DAY)]:
            start = (midnight + hours.start).astimezone(UTC)
            end = midnight + hours.end if hours.end else start + timedelta(minutes=minutes or USUAL_MINUTES)
            # "10:00-10:30" is a slot, whereas "2 to 5" leaves a choice.
            fits = end - start <= timedelta(minutes=minutes or USUAL_MINUTES)
            yield in_utc(start, end), fits and bool(option.days or hours.end is None)


def _dates(option: Option, today: date) -> list[date]:
    if option.days:
        first, last = today - DAY, today + HORIZON
        runs = [(max(days.first, first), min(days.last, last)) for days in option.days]
        return [start + DAY * n for start, end in runs for n in range((end - start).days + 1)]
    # A clock time alone is today's; "mornings are best" holds for the coming days.
    lasting = all(hours.end for hours in option.hours)
    return [today + DAY * n for n in range(14 if lasting else 1)]


def _options(
    words: Vocabulary, sentences: Sequence[str], today: date, *, answer: bool = False, every: bool = False
) -> list[Option]:
    """The times that the sentences offer, rule out or in an `answer` accept. `every` adds those of other business."""
    options: list[Option] = []
    for sentence in sentences:
        clauses = words["meetings.clause_start"].split(_simplified(words, sentence, today))
        about_time = every or _is_about_time(words, sentence)
        for rest, found in (_clause(words, clause, today) for clause in clauses):
            negative = rules_out(rest, words)
            aside = len(clauses) > 1 and words.has("meetings.own_statement", rest) and not _is_about_time(words, rest)
            meant = (about_time and not aside) or (answer and words.has("meetings.accepts", rest))
            # Next to nothing is left of a line in a list of times.
            bare = len(re.sub(r"[\W\d]", "", words["meetings.filler"].sub("", rest))) <= 3
            if negative or meant or bare:
                options += [replace(option, ruled_out=negative) for option in _share_hours(found)]
    options = _share_days(_settle_weeks(options[:MOST_OPTIONS], today))
    return [option for option in options if not option.unknown and (option.days or option.hours)]


def _simplified(words: Vocabulary, sentence: str, today: date) -> str:
    """The sentence without the time that a meeting moves from, or the topic that follows its day."""
    sentence = words["meetings.rewrite"].sub(
        lambda match: groups(match).get("keep", "") + words.label("meetings.rewrite", match.string, match.start()),
        sentence,
    )
    topic = words["meetings.topic"].search(sentence)
    if topic and expressions.find_days(words, sentence[: topic.start()], today):
        return sentence[: topic.start()] + sentence[topic.end() :]
    return sentence


def _clause(words: Vocabulary, text: str, today: date) -> tuple[str, list[Option]]:
    """The clause without its days and times, and those as alternatives."""
    days = _find_runs(words, text, today)
    zones = expressions.find_zones(words, text)
    times = expressions.find_times(words, blank(blank(text, days), zones))
    rest = blank(blank(blank(text, days), zones), times)
    phrases: list[Phrase[Days | None] | Phrase[Hours | None] | Phrase[tzinfo | None]] = [*days, *times, *zones]
    options: list[Option] = []
    end = 0
    for phrase in sorted(phrases, key=lambda phrase: phrase.start):
        gap, end, value = text[end : phrase.start], phrase.end, phrase.value
        if isinstance(value, tzinfo):
            if options and options[-1].zone is None:
                options[-1].zone = value
            continue
        one_day = isinstance(value, Days) and value.first == value.last
        if words.has("meetings.possessive", text[end:]) or (one_day and words.has("meetings.other_business", gap)):
            continue
        restated = bool(options and options[-1].zone and options[-1].hours) and isinstance(value, Hours)
        if not options or restated or words.has("meetings.next_option", gap):
            options.append(Option(hours_first=isinstance(value, Hours), alternative=words.has("meetings.or", gap)))
        if isinstance(value, Days):
            options[-1].days.append(value)
        elif isinstance(value, Hours):
            options[-1].hours.append(value)
        else:
            options[-1].unknown = True
    for option in options:  # "afternoon at 3" means 3
        option.hours = [hours for hours in option.hours if not hours.vague] or option.hours
    return rest, options


def _find_runs(words: Vocabulary, text: str, today: date) -> list[Phrase[Days | None]]:
    """Read "Tuesday to Thursday", "before Friday" and "the week of 9 March" as runs of days."""
    joined: list[Phrase[Days | None]] = []
    for phrase in expressions.find_days(words, text, today):
        days, previous = phrase.value, joined[-1] if joined else None
        before, after = text[previous.end if previous else 0 : phrase.start], text[phrase.end :]
        if days is None:
            joined.append(phrase)
        elif previous and previous.value and words.has("days.run", text[: previous.start] + _IT + before + _IT):
            first = previous.value.first
            last = days.last + WEEK if days.loose and days.last < first else days.last
            joined[-1] = Phrase(previous.start, phrase.end, Days(first, last, loose=previous.value.loose))
        else:
            match words.label("days.context", before + _IT + after):
                case "week_of":
                    days = expressions.week_of(days.first)
                case "before":
                    days = Days(today, days.first - DAY)
                case "by":
                    days = Days(today, days.last)
                case "after":
                    days = Days(days.last + DAY, days.last + WEEK)
                case "onwards":
                    days = Days(days.first, days.last + WEEK)
            joined.append(replace(phrase, value=days))
    return joined


def _share_hours(options: list[Option]) -> list[Option]:
    """Give Tuesday its hours in "Tuesday or Thursday afternoon", and Thursday in "3pm on Tuesday or Thursday"."""
    for index, option in enumerate(options):
        if option.days and not option.hours:
            leading = [other for other in options[:index] if other.hours][-1:]
            trailing = [other for other in options[index + 1 :] if other.hours][:1]
            for other in leading + trailing:
                if other.days and other.hours_first == (other in leading) and not option.days[-1].week:
                    option.hours, option.zone = other.hours, other.zone
    return options


def _settle_weeks(options: list[Option], today: date) -> list[Option]:
    """Put the weekdays of "next week, say Tuesday" and "Tuesday or Thursday next week" in that week."""
    for index, option in enumerate(options):
        week = next((days for days in option.days if days.week), None)
        if week is None or week.week is None:
            continue
        # With "Friday or next week", the week is an alternative to the weekday and says nothing about it.
        beside = any(days.loose for days in option.days)
        after_weekday = beside and not option.days[0].week
        earlier = [other for other in options[:index] if after_weekday or (other.ruled_out and not option.ruled_out)]
        later = options[index + 1 :]
        if option.ruled_out or (later and later[0].alternative and not beside):
            later = []
        for other in [*earlier, option, *later]:
            if other in later and any(days.week for days in other.days):
                break
            for position, days in enumerate(other.days):
                if days.loose and (first := expressions.in_week(days, week.week).first) >= today:
                    other.days[position] = Days(first, first + (days.last - days.first))
                    beside |= other.ruled_out == option.ruled_out
        if beside:
            option.days.remove(week)
    return options


def _share_days(options: list[Option]) -> list[Option]:
    """Give hours that stand alone their days: "Tuesday at 2 or 4", "Can we meet Tuesday? 3pm suits me"."""
    dated = [(index, option) for index, option in enumerate(options) if option.days or option.unknown]
    narrowed: list[Option] = []
    for index, option in enumerate(options):
        if option.days or not option.hours:
            continue
        earlier = [other for at, other in dated if at < index and (option.ruled_out or not other.ruled_out)]
        later = [other for at, other in dated if at > index and not other.ruled_out]
        sources = earlier[-1:] or later[:1]
        if sources and not sources[0].hours:  # "Tuesday or Thursday? Mornings are best"
            sources = [other for other in earlier or later if not other.hours and other not in narrowed] or sources
        option.days = [days for source in sources for days in source.days]
        option.unknown |= any(source.unknown for source in sources)
        if not option.ruled_out:
            narrowed += [source for source in sources if not source.hours]
    return [option for option in options if option not in narrowed]
