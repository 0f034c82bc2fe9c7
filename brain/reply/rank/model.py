"""The ranker: a weighted sum of features, which a brain's own feedback can lean on (Vrajitoru 3.2)."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path

import numpy as np

from brain.index.arrays import Array

# What ratings of single replies cannot teach is added to the fitted weights by hand.
_POLICY = {
    # Raters forgive a stock phrase, which wears thin in a channel.
    "said_before": -0.19,
    "short": -0.17,
    "curt": -0.06,
    "quotes": -0.11,
    # Nor should a sentence be made new by the same trick every time.
    "opening_fillers": -0.15,
    "sentence_joins": -0.22,
    "stutters": -0.4,
    "parrot": -2.0,  # asking what was just asked
    "misplaced_verdict": -0.35,  # "yes" to "how?"
    "fragment": -1.2,  # a last resort
    # Say something about the subject.
    "keywords": 0.35,
    "top_keyword": 0.18,
    "phrases": 0.1,
    "topical_associations": 1.1,
    "specific": 0.015,
    "topic": 0.35,
    "coverage": 0.1,
    "fit": 0.35,
    "context": 0.8,
    "fresh": 5.0,  # a word that was just taught
}
_RATE = 0.03
_ONE_VOTER = 0.15  # the most that one person's votes can move the weights, as a distance
_ALL_VOTERS = 0.8


@cache
def base_weights() -> Mapping[str, float]:
    fitted = json.loads(Path(__file__).with_name("weights.json").read_text("utf-8"))["weights"]
    return {name: fitted.get(name, 0.0) + _POLICY.get(name, 0.0) for name in fitted | _POLICY}


def score(features: Mapping[str, Array], leaning: Mapping[str, float]) -> Array:
    weights = base_weights()
    return np.array([weights.get(name, 0) + leaning.get(name, 0) for name in features]) @ [*features.values()]


def vote_weights(votes: Iterable[tuple[int, bool, Mapping[str, float]]]) -> dict[str, float]:
    """What to add to the weights. Each vote holds how its reply's features differed from those of its rivals."""
    names = list(base_weights())
    by_voter: defaultdict[int, Array] = defaultdict(lambda: np.zeros(len(names)))
    for voter, liked, differences in votes:
        by_voter[voter] += (_RATE if liked else -_RATE) * np.array([differences.get(name, 0.0) for name in names])
    total = sum((_within(pull, _ONE_VOTER) for pull in by_voter.values()), np.zeros(len(names)))
    return dict(zip(names, _within(total, _ALL_VOTERS).tolist(), strict=True))


def _within(vector: Array, limit: float) -> Array:
    return vector * limit / max(float(np.linalg.norm(vector)), limit)
