"""Plain MegaHAL (Hutchens 3.4): from the most surprising word, one Markov model walks back and another forward.

It knows nothing of answers or associations, which makes it the baseline that the other styles improve on.
"""

from collections.abc import Iterator

import numpy as np

from brain.index.arrays import distinct, draw
from brain.index.encoder import encode
from brain.reply.context.neighbourhood import Neighbourhood, around
from brain.reply.context.scene import Scene
from brain.reply.markov.anchors import background, holding
from brain.reply.markov.chain import BACKWARD, FORWARD, Chain, Contexts
from brain.reply.markov.paths import Paths
from brain.reply.markov.walker import Walks, outward

_ORDERS = (2, 1)  # the lower is for when the higher leaves nothing but quotations
_KEYWORDS = 4
_LINES = 100  # for each keyword
_WALKS = 400


def propose(scene: Scene, _: Neighbourhood) -> Iterator[Paths]:
    query = scene.query
    keywords = encode(query.keywords.words[:_KEYWORDS], scene.index.language)
    found = [holding(scene, keywords.words[[at]], keywords.stems[[at]], _LINES) for at in keywords.starts[:-1] + 1]
    lately = scene.index.postings(query.recent.stems, _LINES // 4)[0]
    near = around(scene, distinct(np.concatenate([background(scene), lately, *found])))
    lines, terms = near.lines, near.terms
    if not (usable := lines.is_word & near.sayable).any():
        return
    surprise = (query.keywords.weights.of(terms.stems) + query.recent.of(terms.stems) / 10)[terms.at]
    # Each word gets its share of the walks however rare it is. A few start anywhere, in case the rest only copy.
    seeds = draw((surprise + 1e-4) / np.bincount(terms.at)[terms.at] * usable, _WALKS, scene.rng)
    for order in _ORDERS:
        contexts, evenly = [Contexts.of(lines, order)], np.ones(len(usable))
        low = np.maximum(seeds + 1 - order, near.first[seeds])
        before = outward(low, Chain(contexts, evenly, BACKWARD), near.first, scene.rng)
        after = outward(seeds, Chain(contexts, evenly, FORWARD), near.last, scene.rng)
        paths = Paths.of_runs(near, *(before + Walks.of(low, seeds) + after).complete())
        said = surprise[paths.positions]
        merit = np.maximum.reduceat(said, paths.starts[:-1]) + 0.1 * paths.total(said) if len(paths) else said[:0]
        yield paths.take(np.argsort(-merit, kind="stable"))
