"""The default style: the Markov chain's sentences compete with short stock answers, as people mix the two."""

from collections.abc import Iterator

import numpy as np

from brain.index.arrays import Array
from brain.reply.context.neighbourhood import Neighbourhood
from brain.reply.context.scene import Scene
from brain.reply.markov.paths import Paths
from brain.reply.styles import markov
from brain.text.tokens import Trait


def propose(scene: Scene, near: Neighbourhood) -> Iterator[Paths]:
    yield from markov.just_taught(scene, near)
    yield mixed(scene, near)
    yield from markov.last_resorts(scene, near)


def mixed(scene: Scene, near: Neighbourhood) -> Paths:
    paths = markov.walks(scene, near, markov.on_target(scene, near, near.sayable))
    return stock_answers(paths.near, near.numbers) + paths


def stock_answers(near: Neighbourhood, numbers: Array) -> Paths:
    """These lines' sentences, and each line up to the end of any clause. The copy rule leaves the short ones."""
    lines = near.lines
    chosen = np.append(np.isin(near.numbers, numbers), False)[lines.line]
    starts = near.sentences[chosen[near.sentences]]
    ends = np.append(near.last[starts], np.flatnonzero(chosen & (lines.traits & Trait.PAUSE.value > 0)) - 1)
    return Paths.of_stretches(
        near, np.append(lines.starts[lines.line[ends]] + 1, starts), np.append(ends, near.last[starts])
    )
