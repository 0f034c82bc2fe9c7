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

_CHUNK = 1000  # messages at a time, so that the arrays stay in the processor's cache
_YOUNG = 32  # messages. Linking this many again is quicker than a pass for their channel alone

Link = tuple[Message | None, float]


class Conversation:
    """Links the messages of one channel. Add them in order, in batches of any size: the links are the same."""

    def __init__(self, model: Model | None = None) -> None:
        self._model = model
        self._recent: list[Message] = []
        self._columns: Columns | None = None
        self._traits: Array | None = None
        self._opening: list[Message] = []
        """Lines that have no columns yet, as they were linked with other channels or needed no link."""

    def add(self, messages: Sequence[Message]) -> list[Link]:
        """Return the earlier message that each one answers, or None, and the chance that this is right.

        A message whose `answers` is set only joins the window, and gets (None, 1.0).
        """
        if len(self._opening) + len(messages) <= _YOUNG and all(each.answers is not UNSET for each in messages):
            self._opening = [*self._opening, *messages]  # a pass for one line costs as much as one for a few
            return [(None, 1.0)] * len(messages)
        model = self._model or packaged()
        links: list[Link] = []
        opening, self._opening = self._opening, []
        messages = [*opening, *messages]
        for start in range(0, len(messages), _CHUNK):
            links += self._add(model, messages[start : start + _CHUNK])
        return links[len(opening) :]

    @staticmethod
    def add_each(talks: Sequence[tuple["Conversation", Sequence[Message]]]) -> list[list[Link]]:
        """As `add` for each. Channels that have only begun share their passes, so that thousands cost little."""
        young = [
            place
            for place, (each, messages) in enumerate(talks)
            if len(talks) > 1
            and not each._recent
            and not each._model
            and 0 < len(messages) <= _YOUNG - len(each._opening)
        ]
        shared: dict[int, list[Link]] = {}
        for start in range(0, len(young), _YOUNG * 4):
            joined: list[Message] = []
            ends = {}
            for place in young[start : start + _YOUNG * 4]:
                each, messages = talks[place]
                each._opening = [*each._opening, *messages]
                joined += each._opening
                ends[place] = len(joined)
            links = Conversation()._add(packaged(), joined, [*ends.values()][:-1])
            shared |= {place: links[end - len(talks[place][1]) : end] for place, end in ends.items()}
        return [shared.get(place) or each.add(messages) for place, (each, messages) in enumerate(talks)]

    def _add(self, model: Model, messages: Sequence[Message], others_from: Sequence[int] = ()) -> list[Link]:
        batch = relate(self._columns, self._recent, messages, others_from)
        described = traits(self._traits, batch, model.cues.read(batch.words))

        unset = np.array([message.answers is UNSET for message in messages])
        script, anonymous = Kind.SCRIPT, np.logical_not(batch.columns.author[WINDOW:])
        in_order = unset & (anonymous | [message.kind is script for message in messages])
        distance, confidence = np.zeros(len(messages), np.intp), np.ones(len(messages))
        if np.count_nonzero(wanted := candidates(batch) * (unset ^ in_order)):
            pairs = describe(batch, described, wanted)
            confidence = _choose(pairs, model.score(pairs.features), distance)
        if np.count_nonzero(in_order):
            # A play, or a file that names nobody, is taken at its word: each line answers the one before.
            distance[in_order & (batch.reach & ~(batch.mine * ~anonymous) & ONE != 0)] = 1

        known = [*self._recent, *messages]
        questions = [known[at - back] if back else None for at, back in enumerate(distance.tolist(), len(self._recent))]
        self._recent, self._columns, self._traits = known[-WINDOW:], batch.columns.tail(), described[:, -WINDOW:].copy()
        return list(zip(questions, confidence.tolist(), strict=True))


def _choose(pairs: Pairs, scores: Array, distance: Array) -> Array:
    """Fill in how far back each message's question is, if it has one, and return the confidences."""
    chance, confidence = chances(scores, pairs.message, len(distance))
    # A message that surely answers something is linked even if its chances are split among several lines.
    likely = (chance >= np.minimum(confidence[pairs.message], LIKELY)).nonzero()[0][::-1]
    likely = likely[chance[likely].argsort(kind="stable")]  # the best and nearest is assigned last, and stays
    linked = pairs.message[likely]
    distance[linked], confidence[linked] = pairs.back[likely] + 1, chance[likely]
    return confidence.round(3)
