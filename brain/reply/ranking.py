"""The ranker: a weighted sum of features, which a brain's own feedback can lean on (Vrajitoru 3.2)."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path

import numpy as np

from brain.index.arrays import Array

POLICY = {
    "fresh": 4.0,  # use a word that was just taught
    "fragment": -2.5,  # break a sentence off only as a last resort
    "context": 0.6,  # follow the conversation
    "phrases": 0.1,
    # Raters forgive a stock phrase, which wears thin in a channel: prefer new sentences that have a subject.
    "said_before": -0.15,
    "quotes": -0.06,
    "short": -0.15,
    "curt": -0.02,
    "keywords": 0.3,
    "topical_associations": 0.3,
    "specific": 0.02,
}
"""What ratings of single replies cannot teach, added to the fitted weights."""
_RATE = 0.03
_ONE_VOTER = 0.15  # the most that one person's votes can move the weights, as a distance
_ALL_VOTERS = 0.8


@cache
def base_weights() -> Mapping[str, float]:
    fitted = json.loads(Path(__file__).with_name("weights.json").read_text("utf-8"))["weights"]
    return {name: fitted.get(name, 0.0) + POLICY.get(name, 0.0) for name in fitted | POLICY}


def score(features: Mapping[str, Array], leaning: Mapping[str, float]) -> Array:
    weights = base_weights()
    total: Array = np.array([weights.get(name, 0) + leaning.get(name, 0) for name in features]) @ [*features.values()]
    return total


def lean(votes: Iterable[tuple[int, bool, Mapping[str, float]]]) -> dict[str, float]:
    """What to add to the weights. Each vote holds how its reply's features differed from those of its rivals."""
    names = list(base_weights())
    by_voter: defaultdict[int, Array] = defaultdict(lambda: np.zeros(len(names)))
    for voter, liked, differences in votes:
        by_voter[voter] += (_RATE if liked else -_RATE) * np.array([differences.get(name, 0.0) for name in names])
    total = sum((_within(pull, _ONE_VOTER) for pull in by_voter.values()), np.zeros(len(names)))
    return dict(zip(names, _within(total, _ALL_VOTERS).tolist(), strict=True))


def _within(vector: Array, limit: float) -> Array:
    found: Array = vector * limit / max(float(np.linalg.norm(vector)), limit)
    return found
