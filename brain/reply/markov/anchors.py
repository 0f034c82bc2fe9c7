"""The words that `goal` and `fractal` build a sentence around, and the lines that can lead through them."""

import numpy as np

from brain.index.arrays import Array, distinct, draw, locate, spans
from brain.index.encoder import encode
from brain.message import MynahError
from brain.reply.context.neighbourhood import Neighbourhood, around
from brain.reply.context.scene import Scene

_MOST_REQUIRED = 16  # tokens
_SEARCHED = 2000  # lines with a required word's stem, among which its exact form is sought
_HOLDING = 300  # lines kept for the required words, all told
_BACKGROUND = 400
_NEAR = 8  # tokens between a prompt word and the associated word that it is joined to
_DRAWS = 60


Plan = tuple[int, ...]
"""The hashes of some words, in the order in which a sentence should hold them."""


def find_anchors(scene: Scene, near: Neighbourhood, plans: int) -> tuple[Neighbourhood, list[Plan]]:
    """The required words; failing those, a word of the prompt and one that is associated with it."""
    return _required(scene) if scene.prompt.required else (near, _chosen(scene, near)[:plans])


def _required(scene: Scene) -> tuple[Neighbourhood, list[Plan]]:
    wanted = encode([" ".join(scene.prompt.required)], scene.index.language)
    words, stems = wanted.words[1:-1], wanted.stems[1:-1]
    if len(words) > _MOST_REQUIRED:
        raise MynahError(f"A reply can be built around {_MOST_REQUIRED} words and signs at most. Require fewer.")
    # Each word alone, and each with the next, since those lines know the way from one to the other.
    groups = [slice(at, at + size) for size in (1, 2) for at in range(len(words) - size + 1)]
    found = [holding(scene, words[group], stems[group], _HOLDING // len(groups) + 1) for group in groups]
    near = around(scene, distinct(np.concatenate([scene.associations.answers.numbers, background(scene), *found])))
    known = len(words) and np.isin(words, near.lines.words[near.sayable]).all()
    return near, [tuple(words.tolist())] if known else []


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


def _chosen(scene: Scene, near: Neighbourhood) -> list[Plan]:
    """Pairs that stand close together in some sentence, the likelier first; then single words."""
    lines, terms = near.lines, near.terms
    usable = lines.is_word & near.sayable
    if not usable.any():
        return []
    weight = near.weight[lines.line] * usable
    target = (scene.target.of(terms.stems) * (near.rarity + 0.05))[terms.at]
    keyword = scene.query.keywords.weights.of(terms.stems)[terms.at] * target
    pull = next(each for each in (keyword**2 * weight, target * weight, weight) if each.any())
    seeds = draw(pull, _DRAWS, scene.rng)

    low, high = np.maximum(seeds - _NEAR, near.first[seeds]), np.minimum(seeds + _NEAR, near.last[seeds])
    others, seeds_beside = spans(low, high - low + 1), seeds.repeat(high - low + 1)
    fit = (target * usable)[others] ** 2 * (terms.at[others] != terms.at[seeds_beside])
    plans = [(seed,) for seed in seeds.tolist()]
    if fit.any():
        chosen = draw(fit, _DRAWS, scene.rng)
        plans = [*np.sort([seeds_beside[chosen], others[chosen]], axis=0).T.tolist(), *plans]
    return list(dict.fromkeys(tuple(lines.words[list(plan)].tolist()) for plan in plans))
