"""One channel's recent talk, and the links from new messages into it."""

from collections.abc import Sequence

import numpy as np
from msgspec import UNSET

from brain.learn.links.history import Columns, relate
from brain.learn.links.masks import ONE, WINDOW, Array
from brain.learn.links.network import Model, chances, packaged
from brain.learn.links.pairs import Pairs, candidates, describe, traits
from brain.message import Kind, Message

LIKELY = 0.33
"""The least chance at which a link is made. A link raises F when its chance is over half of F."""

_CHUNK = 512  # messages at a time, so that the arrays stay in the processor's cache

Link = tuple[Message | None, float]


class Conversation:
    """Links the messages of one channel. Add them in order, in batches of any size: the links are the same."""

    def __init__(self, model: Model | None = None) -> None:
        self._model = model
        self._recent: list[Message] = []
        self._columns: Columns | None = None
        self._traits: Array | None = None

    def add(self, messages: Sequence[Message]) -> list[Link]:
        """Return the earlier message that each one answers, or None, and the chance that this is right.

        A message whose `answers` is set only joins the window, and gets (None, 1.0).
        """
        model = self._model or packaged()
        links: list[Link] = []
        for start in range(0, len(messages), _CHUNK):
            links += self._add(model, messages[start : start + _CHUNK])
        return links

    def _add(self, model: Model, messages: Sequence[Message]) -> list[Link]:
        batch = relate(self._columns, self._recent, messages)
        described = traits(self._traits, batch, model.cues.read(batch.words))

        unset = np.array([message.answers is UNSET for message in messages])
        anonymous = batch.columns.author[WINDOW:] == 0
        script = Kind.SCRIPT
        in_order = anonymous | np.array([message.kind is script for message in messages])
        pairs = describe(batch, described, candidates(batch) * (unset & ~in_order))
        distance, confidence = _choose(pairs, model.score(pairs.features), len(messages))
        # A play, or a file that names nobody, is taken at its word: each line answers the one before.
        follows = batch.reach & ~(batch.mine * ~anonymous) & ONE != 0
        distance[unset & in_order & follows] = 1

        known = [*self._recent, *messages]
        places = np.where(distance, np.arange(len(self._recent), len(known)) - distance, -1)
        questions = map([*known, None].__getitem__, places.tolist())
        self._recent, self._columns, self._traits = known[-WINDOW:], batch.columns.tail(), described[:, -WINDOW:].copy()
        return list(zip(questions, confidence.tolist(), strict=True))


def _choose(pairs: Pairs, scores: Array, messages: int) -> tuple[Array, Array]:
    """How far back each message's question is, or 0, and the confidence."""
    chance, confidence = chances(scores, pairs.message, messages)
    # A message that surely answers something is linked even if its chances are split among several lines.
    likely = np.flatnonzero(chance >= np.minimum(confidence[pairs.message], LIKELY))
    likely = likely[np.argsort(-chance[likely], kind="stable")]
    linked, best = np.unique(pairs.message[likely], return_index=True)
    distance = np.zeros(messages, np.intp)
    distance[linked] = pairs.back[likely[best]] + 1
    confidence[linked] = chance[likely[best]]
    return distance, confidence.round(3)
