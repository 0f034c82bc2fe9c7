"""Who answers: the brain, or while it is young the starter brain."""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from brain.identity import digest
from brain.index.arrays import distinct
from brain.index.index import Index
from brain.index.lines import KINDS
from brain.message import Kind
from brain.reply.memory import Memory
from brain.reply.pipeline import GOOD_SCORE, compose
from brain.reply.scene import Scene
from brain.request import Prompt, Reply
from brain.upwrite.structure import Structure

GROWN = 1000
"""From this many messages on, the starter brain speaks only when the brain has nothing at all to say."""
# The starter brain is too small to splice well, and its lines are nobody's own.
_QUOTING = {"said_before": 0.6, "short": 0.17, "curt": 0.06}


def answer(
    index: Index, structure: Structure | None, prompt: Prompt, memory: Memory, leaning: Mapping[str, float], seed: int
) -> Reply | None:
    seed ^= digest(prompt.text)  # or one seed for a file of prompts would toss every coin the same way
    scene = Scene(index, prompt, memory, np.random.default_rng(seed), structure)
    in_voice = scene.voice is not None
    own = compose(scene, leaning)
    if prompt.unprompted:
        return own if own and own.scores["total"] >= GOOD_SCORE and len(scene.keywords.topical) else None
    if in_voice or (own and (index.size >= GROWN or own.pattern or _knows_subject(scene))):
        return own
    if index.size >= GROWN and prompt.style not in ("auto", "markov"):
        return None

    from brain.starter import starter_index  # a grown brain never pays for loading it

    borrowed = compose(Scene(starter_index(index.language.code), prompt, memory, np.random.default_rng(seed)), _QUOTING)
    # The brain's own words need to be better by a margin that shrinks to nothing as it grows.
    if not borrowed or (own and own.scores["total"] - borrowed.scores["total"] > math.log(GROWN / index.size) / 8):
        return own
    return replace(borrowed, sources=(), starter=True)


def _knows_subject(scene: Scene) -> bool:
    """Whether the brain was told something of a keyword. Having only been asked about it is not enough."""
    index = scene.index
    lines = index.lines(distinct(index.postings(scene.keywords.topical, 20)[0]))
    told = ~lines.asks & (lines.about["kind"] != KINDS.index(Kind.BOT))
    return bool(told.any() or len(index.answers(lines.about["key"][lines.asks])[0]))
