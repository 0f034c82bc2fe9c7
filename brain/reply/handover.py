"""Who answers: the brain; while it is young, the starter brain; or a plain request to hear more."""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from brain.index.arrays import Array, distinct
from brain.index.index import Index
from brain.keys import digest
from brain.message import KINDS, Kind
from brain.reply.context.memory import Memory
from brain.reply.context.scene import Scene
from brain.reply.context.subject import find_subject
from brain.reply.filters import Filters
from brain.reply.pipeline import GOOD_SCORE, POOR_SCORE, compose
from brain.reply.styles import fallback
from brain.request import Prompt, Reply
from brain.upwrite.structure import Structure

GROWN = 1000
"""From this many messages on, the starter brain speaks only when the brain has nothing at all to say."""
_FAMILIAR = 0.45  # how like one of its lines a prompt must be for the starter brain to have a real answer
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
    if in_voice or (own and own.pattern):
        return own
    young = index.size < GROWN
    if own and (not young or _knows(index, scene.keywords.topical)):
        return _ask_for_more(scene, own) or own
    if not young and prompt.style not in ("auto", "markov"):
        return None

    from brain.reply.starter import starter_index  # a grown brain never pays for loading it

    small_talk = Scene(starter_index(index.language.code), prompt, memory, np.random.default_rng(seed))
    if small_talk.similar.similarity.max(initial=0) < _FAMILIAR and (asking := _ask_for_more(scene, own)):
        return asking
    borrowed = compose(small_talk, _QUOTING)
    # The brain's own words need to be better by a margin that shrinks to nothing as it grows.
    if not borrowed or (own and own.scores["total"] - borrowed.scores["total"] > math.log(GROWN / index.size) / 8):
        return own
    return replace(borrowed, sources=(), starter=True)


def _ask_for_more(scene: Scene, own: Reply | None) -> Reply | None:
    """A stock line such as "Tell me more.", in place of a poor reply about a subject that is new to the brain.

    It does not repeat the subject: someone who asks about a forgotten word must not see it come back.
    """
    if scene.prompt.style != "auto" or scene.prompt.required or (own and own.scores["total"] >= POOR_SCORE):
        return None
    subject = find_subject(scene)
    if not len(subject) or _knows(scene.index, subject):
        return None
    filters = Filters(scene)
    lines = [text for text in fallback.stock_lines(scene) if filters.fault(text) is None]
    return Reply(lines[scene.rng.integers(len(lines))], "template", scores={"total": 0}) if lines else None


def _knows(index: Index, stems: Array) -> bool:
    """Whether the brain was told something of any of these. Having only been asked is not enough."""
    lines = index.lines(distinct(index.postings(stems, 20)[0]))
    told = ~lines.asks & (lines.about["kind"] != KINDS.index(Kind.BOT))
    return bool(told.any() or len(index.answers(lines.about["key"][lines.asks])[0]))
