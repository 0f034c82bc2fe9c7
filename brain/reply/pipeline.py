"""Propose, rank, filter: the steps from a Scene to a Reply."""

from collections.abc import Mapping, Sequence

import numpy as np

from brain.reply.candidate import Candidate, Generator
from brain.reply.context.scene import Scene
from brain.reply.filters import Filters
from brain.reply.rank import model
from brain.reply.rank.features import measure
from brain.reply.styles.table import style_for
from brain.request import Reply
from brain.text.blocklist import Blocklist
from brain.text.tokens import fold

GOOD_SCORE = 2.8
"""A large brain's best candidate reaches this for a third to a half of prompts; a small one's seldom does."""
POOR_SCORE = 2.1
"""Below this, fewer than half of replies pass as an answer."""
_TEMPERATURE = 0.025
_TRIES = 120


def compose(scene: Scene, leaning: Mapping[str, float]) -> Reply | None:
    if not scene.index.size:
        return None
    style = style_for(scene)
    reply = _choose(scene, style.generators, leaning, ranked=style.ranked)
    if style.reserves and (reply is None or reply.scores["total"] < POOR_SCORE):
        reserve = _choose(scene, style.reserves, leaning, ranked=True)
        if reserve and (reply is None or reserve.scores["total"] > reply.scores["total"]):
            return reserve
    return reply


def _choose(
    scene: Scene, generators: Sequence[Generator], leaning: Mapping[str, float], *, ranked: bool
) -> Reply | None:
    candidates = [candidate for propose in generators for candidate in propose(scene)]
    if not candidates:
        return None
    features = measure(scene, candidates)
    scores = model.score(features, leaning)
    order = np.arange(len(candidates))
    if ranked:
        order = np.argsort(-scores - _TEMPERATURE * scene.rng.gumbel(size=len(scores)), kind="stable")
    filters = Filters(scene)
    for place in order[:_TRIES]:
        if filters.fault(candidates[place].text, candidates[place].pattern) is None:
            # Feedback needs to know what set this candidate apart from its rivals.
            apart = {name: round(float(values[place] - values.mean()), 3) for name, values in features.items()}
            return _explained(scene, candidates[place], {"total": round(float(scores[place]), 3), **apart})
    return None


def _explained(scene: Scene, chosen: Candidate, scores: dict[str, float]) -> Reply:
    blocklist = Blocklist(scene.prompt.blocked)
    phrases = [fold(scene.asked.lines.spell(phrase)) for phrase in scene.phrases]
    keywords, associations = (
        tuple(word for word in words if not blocklist.matches(word))
        for words in ((*phrases, *scene.keywords.words), scene.associated_words(8))
    )
    return Reply(chosen.text, chosen.style, keywords, associations, scores, chosen.sources, pattern=chosen.pattern)
