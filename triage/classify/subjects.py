"""Which subjects are the owner's: the words of the threads that they answer or write in."""

from collections import Counter
from collections.abc import Mapping
from math import log

from triage.db.search import terms

_MOST_WORDS = 20  # of one subject
_KEPT = 400
_STRONG = 2.5  # a word that is twelve times as frequent in the owner's threads as chance would have it


def words_in(topic: str) -> tuple[str, ...]:
    return tuple(word for word in terms(topic)[:_MOST_WORDS] if not word.isdigit())


class Tally:
    def __init__(self) -> None:
        self._seen: Counter[str] = Counter()
        self._theirs: Counter[str] = Counter()
        self._mails = self._their_mails = 0

    def add(self, words: tuple[str, ...], *, theirs: bool) -> None:
        self._seen.update(words)
        self._mails += 1
        if theirs:
            self._theirs.update(words)
            self._their_mails += 1

    def lift(self, word: str) -> float:
        """The log of how much more often than usual the owner takes up mail with this word."""
        usual = (self._their_mails + 1) / (self._mails + 20)
        return log((self._theirs[word] + 1) / (self._seen[word] * usual + 1))

    def strongest(self) -> dict[str, float]:
        lifts = {word: round(self.lift(word), 2) for word in self._seen}
        return {word: lifts[word] for word in sorted(lifts, key=lambda word: -abs(lifts[word]))[:_KEPT]}


def subject_features(words: tuple[str, ...], lifts: Mapping[str, float]) -> dict[str, float]:
    known = [0.0, *(lifts.get(word, 0.0) for word in words)]
    values = {"your_subject": max(known), "dull_subject": -min(known)}
    return {name: min(value / _STRONG, 1.0) for name, value in values.items() if value}
