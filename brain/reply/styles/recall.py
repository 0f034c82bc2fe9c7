"""Retrieval (Vrajitoru 2.2): say again something that was said, found by its own stems and those of its question.

A member may not be quoted at length, so what is recalled is a piece of a line: a few sentences, one, or a clause.
"""

from collections.abc import Iterator

import numpy as np

from brain.index.arrays import Array, best, distinct, where
from brain.index.terms import Weights
from brain.message import Kind
from brain.reply.context.keywords import stop_lists
from brain.reply.context.neighbourhood import Neighbourhood, around
from brain.reply.context.scene import Scene
from brain.reply.guards.copies import COPY_WORDS
from brain.reply.markov.anchors import background
from brain.reply.markov.paths import Paths
from brain.reply.rank.features import measure
from brain.reply.rank.model import score
from brain.text.tokens import Trait

_DIALOGUE_SHARE = 0.6
_RANKER_SHARE = 0.5
_FULLNESS, _FULL_WORDS = 0.08, 11  # a character's whole thought is better than its first few words
_CHANCE = 0.04  # the paper's "probabilistic function": noise on the scores
_SEARCHED = 5000
_SHORT_LINES = 100


def propose(scene: Scene, near: Neighbourhood) -> Iterator[Paths]:
    yield retrieve(scene, near)
    yield in_order(scene, repertoire(scene))  # all that matched was too long to quote


def quotable(near: Neighbourhood, chosen: Array | bool = True) -> Paths:
    """The sentences of the chosen lines, and each line up to the end of any sentence, or of a member's clause."""
    lines = near.lines
    chosen = np.broadcast_to(chosen, len(lines))
    starts, pauses = near.sentences, where(lines.traits & Trait.PAUSE.value > 0)
    starts, pauses = (
        starts[chosen[lines.line[starts]]],
        pauses[(chosen & lines.of_kind(Kind.MEMBER))[lines.line[pauses]]],
    )
    ends = np.concatenate((near.last[starts], pauses - 1))
    starts = starts[lines.form[starts - 1] > 0]  # a line's first sentence is among those already
    firsts = np.concatenate((lines.starts[lines.line[ends]] + 1, starts))
    lasts, private = np.concatenate((ends, near.last[starts])), near.private
    # Most would quote a member, and are cheaper to drop before they are laid out.
    short = where(lasts < np.append(private.lasts, len(near.last)).take(private.firsts.searchsorted(firsts)))
    return Paths.of_stretches(near, firsts[short], lasts[short])


def retrieve(scene: Scene, near: Neighbourhood, least: float = 0.0) -> Paths:
    """The pieces that match at least this well, the best first."""
    pieces = quotable(near).allowed()
    match = _match(scene, pieces)
    return in_order(scene, pieces.where(match >= least), match[match >= least])


def in_order(scene: Scene, pieces: Paths, merit: Array | float = 0.0) -> Paths:
    """By merit, by how well the ranker thinks each stands alone as an answer, and a little by chance."""
    if not len(pieces):
        return pieces
    fullness = np.log(pieces.total(pieces.lines.sizes).clip(1, _FULL_WORDS))
    merit = merit + _RANKER_SHARE * score(measure(scene, pieces), {}) + _FULLNESS * fullness
    return pieces.take(best(merit + _CHANCE * scene.rng.gumbel(size=len(pieces)), len(pieces)))


def repertoire(scene: Scene) -> Paths:
    """Pieces from all over the brain or the voice, with plenty that are short enough to quote."""
    numbers = scene.index.spread(_SEARCHED) if scene.voice is None else scene.voice[-_SEARCHED:]
    short = scene.rng.permutation(numbers[scene.index.lengths(numbers) <= COPY_WORDS])[:_SHORT_LINES]
    return quotable(around(scene, distinct(np.append(background(scene), short)))).allowed()


def _match(scene: Scene, pieces: Paths) -> Array:
    """The share of the prompt's weight that each piece holds, and that the question of its line holds."""
    near, prompt, similar = pieces.near, scene.query.terms, scene.similar
    ignored, dialogue = stop_lists(scene.index.language, prompt.stems)
    weights = (prompt.idf * (prompt.is_word & ~ignored) * np.where(dialogue, _DIALOGUE_SHARE, 1)) ** 2
    asked = Weights(prompt.stems, weights / max(weights.sum(), 1e-9))
    own = near.terms.over(pieces.lines).total(asked.of(near.terms.stems))
    question = np.sqrt(similar.terms.total(asked.of(similar.terms.stems)) * similar.similarity)
    answered = np.append(question, 0)[near.question] * near.lines.about["confidence"] / 100
    return 0.6 * own**0.7 + answered[pieces.first_lines]
