"""The words that `goal` and `fractal` build a sentence around, and the lines that can lead through them."""

from dataclasses import dataclass

import numpy as np

from brain.index.arrays import Array, distinct, draw, locate, spans
from brain.index.encoder import encode
from brain.message import MynahError
from brain.reply.context.keywords import topical_rarity
from brain.reply.context.scene import Scene
from brain.reply.markov.paths import Paths

_MOST_REQUIRED = 16  # tokens
_SEARCHED = 2000  # lines with a required word's stem, among which its exact form is sought
_HOLDING = 300  # lines kept for the required words, all told
_BACKGROUND = 400
_NEAR = 8  # tokens between a prompt word and the associated word that it is joined to
_DRAWS = 60


@dataclass(frozen=True, eq=False)
class Anchors:
    paths: Paths
    plans: list[tuple[int, ...]]
    """Each is the hashes of some words, in the order in which a sentence should hold them."""


def find_anchors(scene: Scene, plans: int) -> Anchors | None:
    """The required words; failing those, a word of the prompt and one that is associated with it."""
    if scene.prompt.required:
        return _required(scene)
    if not len(scene.neighbourhood.lines):
        return None
    paths = Paths(scene, scene.neighbourhood)
    return Anchors(paths, _chosen(scene, paths)[:plans])


def _required(scene: Scene) -> Anchors | None:
    wanted = encode([" ".join(scene.prompt.required)], scene.language)
    words, stems = wanted.words[1:-1], wanted.stems[1:-1]
    if len(words) > _MOST_REQUIRED:
        raise MynahError(f"A reply can be built around {_MOST_REQUIRED} words and signs at most. Require fewer.")
    if not len(words):
        return None
    # Each word alone, and each with the next, since those lines know the way from one to the other.
    groups = [slice(at, at + size) for size in (1, 2) for at in range(len(words) - size + 1)]
    found = [holding(scene, words[group], stems[group], _HOLDING // len(groups) + 1) for group in groups]
    near = scene.around(distinct(np.concatenate([scene.answers.numbers, background(scene), *found])))
    if not np.isin(words, near.lines.words[near.sayable]).all():
        return None
    return Anchors(Paths(scene, near), [tuple(words.tolist())])


def background(scene: Scene) -> Array:
    """Lines from all over the brain, or the voice, for a walk to wander into."""
    return scene.index.spread(_BACKGROUND) if scene.voice is None else _some(scene.voice, _BACKGROUND, scene)


def holding(scene: Scene, words: Array, stems: Array, count: int) -> Array:
    """Some of the lines that hold exactly these words. The index knows only stems."""
    numbers = scene.index.holding(stems)
    if scene.voice is not None:
        numbers = numbers[locate(scene.voice, numbers) >= 0]
    for searched in (2 * count, _SEARCHED):
        found = _some(numbers, searched, scene)
        lines = scene.index.lines(found)
        exact = np.ones(len(found), bool)
        for word in words:
            exact &= np.bincount(lines.line[lines.words == word], minlength=len(found)) > 0
        if exact.any() or len(found) == len(numbers):
            break
    return _some(found[exact], count, scene)


def _some(numbers: Array, count: int, scene: Scene) -> Array:
    return numbers if len(numbers) <= count else np.sort(scene.rng.choice(numbers, count, replace=False))


def _chosen(scene: Scene, paths: Paths) -> list[tuple[int, ...]]:
    """Pairs that stand close together in some sentence, the likelier first; then single words."""
    near, terms = paths.near, paths.near.terms
    usable = paths.is_word & near.sayable
    if not usable.any():
        return []
    weight = near.weight[paths.lines.line] * usable
    target = (scene.target.of(terms.stems) * (topical_rarity(scene.index, terms) + 0.05))[terms.at]
    keyword = scene.keywords.weights.of(terms.stems)[terms.at] * target
    pull = next(each for each in (keyword**2 * weight, target * weight, weight) if each.any())
    seeds = draw(pull, _DRAWS, scene.rng)

    low, high = np.maximum(seeds - _NEAR, paths.first[seeds]), np.minimum(seeds + _NEAR, paths.last[seeds])
    others, seeds_beside = spans(low, high - low + 1), seeds.repeat(high - low + 1)
    fit = (target * usable)[others] ** 2 * (terms.at[others] != terms.at[seeds_beside])
    plans = [(seed,) for seed in seeds.tolist()]
    if fit.any():
        chosen = draw(fit, _DRAWS, scene.rng)
        plans = [*np.sort([seeds_beside[chosen], others[chosen]], axis=0).T.tolist(), *plans]
    return list(dict.fromkeys(tuple(paths.words[position] for position in plan) for plan in plans))
