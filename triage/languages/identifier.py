"""Telling any language, with py3langid where the packs' common words leave doubt."""

import re
from collections.abc import Mapping
from functools import cache
from typing import Any

from triage.languages.pack import Pack

_FEWEST_LETTERS = 6
_PLAIN_SCORE = 5  # so many common words, if they are also a fifth of the text, leave no doubt. So does half
_PACK_ODDS = 2  # Mail is likelier to be in a pack's language than in its small neighbours.
_LEAST_ODDS = 0.3


def identify(text: str, scores: Mapping[str, float], packs: Mapping[str, Pack]) -> str:
    """`text` is in lower case, and `scores` count each pack's words in it."""
    best = packs[max(scores, key=scores.__getitem__)]
    score, words = scores[best.code], re.findall(r"[^\W\d_]+", text)
    if best.script and best.distinctive.search(text):
        return best.code
    plain = score >= max(_PLAIN_SCORE, min(len(set(words)), 60) / 5) or score >= max(3, len(words) / 2)
    if plain and not best.script:
        return best.code
    if sum(map(len, words)) < _FEWEST_LETTERS:
        return ""
    # A few words can be all that a short text shows. Those in a shared script show nothing.
    known = {code: _PACK_ODDS * (1 + each) for code, each in scores.items() if not packs[code].script}
    odds = {code: chance * known.get(code, 1) for code, chance in _model().rank(text) if len(code) == 2}
    likeliest = max(odds, key=odds.__getitem__)
    if odds[likeliest] >= _LEAST_ODDS:
        return str(likeliest)
    return best.code if not best.script and score >= max(2, len(words) / 4) else ""


@cache
def _model() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier  # It takes a second and 80 MB.

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
