"""Propose, rank, filter: the steps from a Scene to a Reply."""

from collections.abc import Mapping

import numpy as np

from brain.generators.styles import style_for
from brain.reply import ranking
from brain.reply.features import measure
from brain.reply.filters import Filters
from brain.reply.scene import Scene
from brain.request import Reply
from brain.text.blocklist import Blocklist

_TEMPERATURE = 0.015
_TRIES = 120


def compose(scene: Scene, leaning: Mapping[str, float]) -> Reply | None:
    """`Reply.scores` has the total, and how each feature differs from the other candidates' mean."""
    if not scene.index.size:
        return None
    style = style_for(scene)
    candidates = [candidate for propose in style.generators for candidate in propose(scene)]
    if not candidates:
        return None
    features = measure(scene, candidates)
    scores = ranking.score(features, leaning)
    order = np.arange(len(candidates))
    if style.ranked:
        order = np.argsort(-scores - _TEMPERATURE * scene.rng.gumbel(size=len(scores)), kind="stable")
    filters = Filters(scene)
    for place in order[:_TRIES]:
        chosen = candidates[place]
        if filters.fault(chosen.text, chosen.pattern) is None:
            blocklist = Blocklist(scene.prompt.blocked)
            differences = {name: round(float(values[place] - values.mean()), 3) for name, values in features.items()}
            return Reply(
                chosen.text,
                chosen.style,
                tuple(word for word in scene.keywords.words if not blocklist.matches(word)),
                tuple(word for word in scene.associated_words(8) if not blocklist.matches(word)),
                {"total": round(float(scores[place]), 3), **differences},
                chosen.sources,
                pattern=chosen.pattern,
            )
    return None
