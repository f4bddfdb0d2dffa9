"""Cutting text into sentences and clauses, with the days, times and zones of each and what is left unread."""

import re
from dataclasses import dataclass, replace
from datetime import date, tzinfo
from functools import cached_property
from itertools import pairwise

from triage.languages import Vocabulary, groups
from triage.scheduling.days import Days, find_runs
from triage.scheduling.expressions import Phrase, blank, label_at, normalise
from triage.scheduling.times import Hours, find_lengths, find_times, is_clock_time
from triage.scheduling.zones import Origin, find_zones, places_beside

MOST_CHARACTERS = 5000
LONGEST_SENTENCE = 500
NEARLY_ALONE = 5  # words

Named = Phrase[Days | Hours | tzinfo | None]  # None is a day, time or zone that cannot be read


@dataclass(eq=False)
class Clause:
    """A part of a sentence. Its phrases are counted from its own start."""

    words: Vocabulary
    sentence: str
    text: str
    rest: str  # the text with everything that was read struck out
    phrases: list[Named]
    lengths: list[Phrase[int | None]]
    replaced: bool = False  # It names the time that a meeting moves from.

    def has(self, key: str) -> bool:
        return self.words.has(key, self.text) or self.words.has(key, self.rest)

    def names(self, kind: type) -> bool:
        return any(isinstance(phrase.value, kind) for phrase in self.phrases)

    def names_a_time(self, today: date) -> bool:
        """Whether it has a time of day, a day to come, or something of the kind that cannot be read."""
        values = [phrase.value for phrase in self.phrases if not isinstance(phrase.value, tzinfo)]
        return bool(values) and not all(isinstance(value, Days) and value.last < today for value in values)

    @cached_property
    def other_words(self) -> int:
        """How many words it has beside its days and times and the small words that join them."""
        rest = self.words["meetings.filler"].sub(" ", self.words["meetings.next_option"].sub(" ", self.rest))
        found = re.findall(r"[^\W\d][\w']*", rest)
        return len(found) if self.words.language.spaces else len("".join(found)) // 2

    @property
    def bare(self) -> bool:
        """As a line in a list of times is."""
        return bool(self.phrases) and not self.other_words

    @property
    def opens_with_time(self) -> bool:
        lead = self.words["meetings.filler"].sub("", self.rest.partition("#")[0])
        return bool(self.phrases) and not re.search(r"[^\W\d]", lead)

    def unread(self, *, dated: bool, complete: bool) -> bool:
        """Whether a number or a word is left that may be about the time.

        Once a request is `dated`, a word like "Easter" is the topic, unless it is near a time or nearly alone.
        Once it is `complete` with hours, so is a number.
        """
        rest = self.words["times.not_a_time"].sub(" ", self.words["meetings.topic"].sub(" ", self.rest))
        counted = self.words["times.count"].sub(" ", rest)
        reach = 20 if self.words.language.spaces else 4
        for match in self.words["times.time_like"].finditer(counted):
            beside = "#" in counted[max(0, match.start() - reach) : match.end() + reach]
            if complete:
                if self._stands_with_a_time(counted, match):
                    return True
            elif not dated or match[0][0].isdigit() or beside or self.other_words <= NEARLY_ALONE:
                return True
        return self.words.has("times.stray", rest)

    def _stands_with_a_time(self, text: str, match: re.Match[str]) -> bool:
        """Whether only small words part it from what was read, or it follows an "or"."""
        before, after = text[: match.start()], text[match.end() :].lstrip("0123456789:.")
        gaps = [before.rpartition("#")[2]] * ("#" in before) + [after.partition("#")[0]] * ("#" in after)
        small = (self.words[f"meetings.{key}"] for key in ("filler", "next_option"))
        for pattern in small:
            gaps = [pattern.sub("", gap) for gap in gaps]
        return any(not re.search(r"[^\W\d]{3}", gap) for gap in gaps) or self.words.has("meetings.or", before)


def sentences(words: Vocabulary, text: str) -> list[str]:
    text = normalise(words, text[:MOST_CHARACTERS]).replace("\r", "")
    text = words["meetings.soft_break"].sub(" ", words["meetings.pleasantry"].sub("", text))
    return [part.strip()[:LONGEST_SENTENCE] for part in words["meetings.sentence_end"].split(text) if part.strip()]


def clauses(words: Vocabulary, sentence: str, origin: Origin) -> list[Clause]:
    text = words["meetings.rewrite"].sub(
        lambda match: groups(match).get("keep", "") + label_at(words, "meetings.rewrite", match), sentence
    )
    if move := words["meetings.moved_to"].search(text):
        old, new = text[: move.end() - len(groups(move)["to"])], text[move.end() :]
        replaced = [replace(clause, replaced=True) for clause in _cut(words, sentence, old, origin)]
        first, *others = _cut(words, sentence, f"@ {new.lstrip()}", origin)
        return [*replaced, first, *others]
    return _cut(words, sentence, text, origin)


def _cut(words: Vocabulary, sentence: str, text: str, origin: Origin) -> list[Clause]:
    phrases, lengths = find_all(words, text, origin)
    struck = blank(blank(text, phrases), lengths)

    def part(start: int, end: int) -> Clause:
        named = [Phrase(p.start - start, p.end - start, p.value) for p in phrases if start <= p.start < end]
        long = [Phrase(p.start - start, p.end - start, p.value) for p in lengths if start <= p.start < end]
        return Clause(words, sentence, text[start:end], struck[start:end], named, long)

    starts = {match.start() for match in words["meetings.clause_start"].finditer(struck)}
    commas = {match.end() for match in re.finditer(r"[,、](?!(?<=\d,)\d)", struck)} - starts
    cuts = sorted({0, len(text)} | starts | commas)
    # A comma within a list of times ends no clause: "I'm out Monday, Tuesday and Friday", "On Monday, I'm out".
    kept = [0]
    for (_, cut), (_, end) in pairwise(pairwise(cuts)):
        before, after = part(kept[-1], cut), part(cut, end)
        asks_anew = after.text.endswith("?") and before.has("meetings.rules_out") and not before.has("meetings.except")
        restricts = after.phrases and not after.opens_with_time and after.has("meetings.rules_out")
        at_hours = _ends_in_a_day(before) and after.opens_with_time and not after.names(Days)
        at_hours &= not any(each.has("meetings.rules_out") for each in (before, after))
        if cut in starts or not ((before.bare and not restricts) or (after.bare and not asks_anew) or at_hours):
            kept.append(cut)
    return [part(start, end) for start, end in pairwise([*kept, len(text)])]


def _ends_in_a_day(clause: Clause) -> bool:
    return any(isinstance(last.value, Days) and last.end == len(clause.text) - 1 for last in clause.phrases[-1:])


def find_all(words: Vocabulary, text: str, origin: Origin) -> tuple[list[Named], list[Phrase[int | None]]]:
    """The days, times and zones in normalised text, in order, and its lengths."""
    zones = find_zones(words, text, origin)
    days = find_runs(words, text := blank(text, zones), origin.written.date())
    text = blank(text, days)
    lengths = [length for length in find_lengths(words, text) if not is_clock_time(words, text, length)]
    text = words["times.not_a_time"].sub(lambda match: "_" * len(match[0]), blank(text, lengths))
    times = find_times(words, text)
    beside = places_beside(words, blank(text, times), [time for time in times if time.value], origin)
    named: list[Named] = [*zones, *days, *times, *beside]
    return sorted(named, key=lambda phrase: phrase.start), lengths
