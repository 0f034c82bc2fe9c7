"""The default style: the Markov chain's sentences compete with short stock answers, as people mix the two."""

from collections.abc import Iterator

from brain.index.arrays import among
from brain.reply.context.neighbourhood import Neighbourhood
from brain.reply.context.scene import Scene
from brain.reply.markov.paths import Paths
from brain.reply.styles import markov, recall

NOVELTY = 0.6
"""The ranker alone would nearly always choose a stock answer, which is safer. So each reply draws a margin from 0 up
to this, and a stock answer has to beat the best new sentence by that much."""


def propose(scene: Scene, near: Neighbourhood) -> Iterator[Paths]:
    yield from markov.rare_subject(scene, near)
    yield mixed(scene, near)
    yield from markov.last_resorts(scene, near)


def mixed(scene: Scene, near: Neighbourhood) -> Paths:
    paths = markov.walks(scene, near, markov.on_target(scene, near, near.open))
    return recall.quotable(paths.near, among(near.numbers, paths.near.numbers)) + paths
