"""The ranker: a weighted sum of features, whose weights a brain's own feedback can shift (Vrajitoru 3.2)."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path

import numpy as np

from brain.index.arrays import Array, best
from brain.reply.candidate import Candidate
from brain.reply.context.scene import Scene
from brain.reply.markov.paths import Paths
from brain.reply.markov.spelling import spell
from brain.reply.rank.features import measure, measure_fluency

GOOD_SCORE = 1.35
"""From here on, two in three rated candidates passed as an answer."""
POOR_SCORE = 0.8
"""Below this, fewer than two in five did."""
_TEMPERATURE = 0.03
_SHORTLIST = 50
_RATE = 0.03
_ONE_VOTER = 0.15  # the most that one person's votes can move the weights, as a distance
_ALL_VOTERS = 0.8


def rank(scene: Scene, paths: Paths, votes: Mapping[str, float], by_score: bool, margin: float) -> Iterator[Candidate]:
    """The paths that may be said, spelled as they are asked for: the best first, or else in the order given.

    A new sentence comes before any other path that does not beat it by `margin`.
    """
    paths = paths.allowed()
    if not len(paths):
        return
    features, luck = measure(scene, paths), _TEMPERATURE * scene.rng.gumbel(size=len(paths)) + margin * paths.new
    kept = best(score(features, votes) + luck, _SHORTLIST) if by_score else np.arange(len(paths))[:_SHORTLIST]
    paths = paths.take(kept)
    features = {name: values[kept] for name, values in features.items()} | measure_fluency(scene, paths)
    scores, table = score(features, votes), np.array([*features.values()])
    apart = (table.T - table.mean(axis=1)).round(3)  # feedback needs to know what set a candidate apart from its rivals
    for place in best(scores + luck[kept], len(kept)) if by_score else range(len(kept)):
        marks = {"total": round(float(scores[place]), 3), **dict(zip(features, apart[place].tolist(), strict=True))}
        yield Candidate(spell(paths.near, paths[place]), paths.sources(place), scores=marks)


@cache
def fitted_weights() -> Mapping[str, float]:
    return json.loads(Path(__file__).with_name("weights.json").read_text("utf-8"))["weights"]


def score(features: Mapping[str, Array], votes: Mapping[str, float]) -> Array:
    weights = fitted_weights()
    return np.array([weights.get(name, 0) + votes.get(name, 0) for name in features]) @ [*features.values()]


def vote_weights(votes: Iterable[tuple[int, bool, Mapping[str, float]]]) -> dict[str, float]:
    """What to add to the weights. Each vote holds how its reply's features differed from those of its rivals."""
    names = list(fitted_weights())
    by_voter: defaultdict[int, Array] = defaultdict(lambda: np.zeros(len(names)))
    for voter, liked, differences in votes:
        by_voter[voter] += (_RATE if liked else -_RATE) * np.array([differences.get(name, 0.0) for name in names])
    total = sum((_within(pull, _ONE_VOTER) for pull in by_voter.values()), np.zeros(len(names)))
    return dict(zip(names, _within(total, _ALL_VOTERS).tolist(), strict=True))


def _within(vector: Array, limit: float) -> Array:
    return vector * limit / max(float(np.linalg.norm(vector)), limit)
