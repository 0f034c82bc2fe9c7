"""Plain MegaHAL (Hutchens 3.4): from the most surprising word, one Markov model walks back and another forward.

It knows nothing of answers or associations, which makes it the baseline that the other styles improve on.
"""

import numpy as np

from brain.index.arrays import Array, distinct, draw
from brain.index.encoder import encode
from brain.reply.candidate import Candidate
from brain.reply.context.scene import Scene
from brain.reply.markov.anchors import background, holding
from brain.reply.markov.chain import BACKWARD, FORWARD
from brain.reply.markov.paths import Paths
from brain.reply.markov.stepping import Stepper, joined

_ORDER = 2
_KEYWORDS = 4
_LINES = 100  # for each keyword
_WALKS = 160
_KEPT = 40


def propose(scene: Scene) -> list[Candidate]:
    keywords = encode(scene.keywords.words[:_KEYWORDS], scene.language)
    places = keywords.starts[:-1] + 1
    found = [holding(scene, keywords.words[[at]], keywords.stems[[at]], _LINES) for at in places]
    lately = scene.index.postings(scene.context.stems, _LINES // 4)[0]
    near = scene.around(distinct(np.concatenate([background(scene), lately, *found])))
    if not len(near.lines):
        return []
    paths = Paths(scene, near)
    surprise = (scene.keywords.weights.of(near.terms.stems) + scene.context.of(near.terms.stems) / 10)[near.terms.at]
    usable = paths.is_word & near.sayable
    if not usable.any():
        return []
    # Each word gets its share of the walks however rare it is. A few start anywhere, in case the rest only copy.
    pull = (surprise + 1e-4) / np.bincount(near.terms.at)[near.terms.at] * usable
    seeds = draw(pull, _WALKS, scene.rng)
    walks = _walk(Stepper(paths, scene.rng), seeds)
    walks.sort(key=lambda path: -surprise[path].max() - 0.1 * sum(set(surprise[path].tolist())))
    return paths.candidates(walks, "megahal", _KEPT)


def _walk(stepper: Stepper, seeds: Array) -> list[list[int]]:
    evenly = np.ones(len(stepper.paths.words))
    before, opened = stepper.opening(seeds, stepper.model([_ORDER], evenly, BACKWARD))
    after, closed = stepper.finish(seeds, stepper.model([_ORDER], evenly, FORWARD))
    return joined([before, after], opened & closed)
