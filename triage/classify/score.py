"""The reply score: a logistic model of "will the owner answer this?"."""

import os
from collections.abc import Sequence
from datetime import timedelta
from math import tanh
from pathlib import Path
from typing import NamedTuple

from pydantic import FiniteFloat, ValidationError

from triage.classify.features import WORDS, Features
from triage.domain import Frozen, TriageError
from triage.settings.sections import ClassifySettings

SHIPPED = Path(__file__).with_name("weights.json")
LEARN_FROM = 1000  # the latest received mails
RIPE_AFTER = timedelta(days=3)  # until then, "not answered" may mean "not yet"
CORRECTION_WEIGHT = 3.0

_LOYALTY = 10.0  # how strongly an owner's weights are pulled towards the starting ones


class Weights(Frozen):
    bias: FiniteFloat
    weights: dict[str, FiniteFloat]
    credit: str = ""

    def score(self, features: Features) -> float:
        return (1 + tanh((self.bias + sum(self._effects(features).values())) / 2)) / 2

    def reasons(self, features: Features, *, raising: bool) -> list[str]:
        """The strongest reasons for or against an answer, in words."""
        effects = {name: effect if raising else -effect for name, effect in self._effects(features).items()}
        strongest = sorted(effects, key=effects.__getitem__, reverse=True)[:3]
        return [WORDS[name] for name in strongest if effects[name] >= 0.2]

    def _effects(self, features: Features) -> dict[str, float]:
        return {name: self.weights.get(name, 0.0) * value for name, value in features.items()}


class Example(NamedTuple):
    features: Features
    answered: bool
    weight: float = 1.0


def starting_weights(settings: ClassifySettings, path: Path | None = None) -> Weights:
    """From the first that is set of `path`, TRIAGE_WEIGHTS and the setting, or else the shipped ones."""
    path = Path(path or os.environ.get("TRIAGE_WEIGHTS") or settings.weights or SHIPPED).expanduser()
    try:
        weights = Weights.model_validate_json(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise TriageError(f"cannot read the weights file {path}: {error.strerror}") from None
    except (UnicodeError, ValidationError):
        raise TriageError(f"{path} is not a weights file: UTF-8 JSON with a bias and weights by name") from None
    if unknown := sorted(weights.weights.keys() - WORDS.keys()):
        raise TriageError(f"{path} has a weight for {unknown[0]!r}, which is not a feature of the reply score")
    return weights


def adapted(start: Weights, examples: Sequence[Example]) -> Weights:
    """The starting weights, moved as far as this owner's mail warrants."""
    if not any(example.answered for example in examples):
        return start
    moved = fit([examples], start, _LOYALTY)
    # The owner's mean log-odds is kept: someone who seldom answers should not find most mail under the thresholds.
    drift = sum(
        (moved.weights[name] - start.weights.get(name, 0.0)) * value
        for example in examples
        for name, value in example.features.items()
    )
    return Weights(bias=start.bias - drift / len(examples), weights=moved.weights)


def fit(owners: Sequence[Sequence[Example]], prior: Weights, pull: float) -> Weights:
    """Ridge logistic regression around `prior`, by Newton's method. Each owner gets a bias; their mean is returned."""
    import numpy as np  # Slow to import, and only fitting needs it.

    column = {name: position for position, name in enumerate(WORDS, len(owners))}
    rows = [(owner, example) for owner, examples in enumerate(owners) for example in examples]
    x = np.zeros((len(rows), len(owners) + len(column)))
    x[range(len(rows)), [owner for owner, _ in rows]] = 1
    x[:, len(owners) :] = [[example.features.get(name, 0.0) for name in column] for _, example in rows]
    y = np.array([example.answered for _, example in rows], dtype=float)
    counts = np.array([example.weight for _, example in rows])
    centre = np.array([prior.bias] * len(owners) + [prior.weights.get(name, 0.0) for name in column])
    pulls = np.array([0.1] * len(owners) + [pull] * len(column))

    w = centre.copy()
    for _ in range(50):
        # With matrices this small, the threads behind `@` cost more than they save.
        p = (1 + np.tanh(np.einsum("ij,j", x, w) / 2)) / 2
        slope = np.einsum("ij,i", x, counts * (p - y)) + pulls * (w - centre)
        curvature = np.einsum("ij,ik", x * (counts * p * (1 - p))[:, None], x) + np.diag(pulls)
        step = np.linalg.solve(curvature, slope)
        size = np.abs(step).max()
        w -= step / max(1.0, size)  # A full step from far away can overshoot.
        if size < 1e-2:
            break
    return Weights(
        bias=round(float(w[: len(owners)].mean()), 3),
        weights={name: round(float(w[position]), 3) for name, position in column.items()},
    )
