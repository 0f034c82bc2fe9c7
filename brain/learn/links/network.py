"""The fitted part: cue words, and a network with one hidden layer that scores each candidate link."""

from functools import cache
from pathlib import Path

import msgspec
import numpy as np

from brain.learn.links.masks import Array
from brain.learn.links.words import Words, split, spread

UNIT = 64
"""Weights are multiples of 1 / UNIT. Features are short binary fractions too, so float32 sums them exactly, and a
score does not depend on the order in which BLAS adds: not on the batch size, nor on the machine."""


class Weights(msgspec.Struct):
    """The contents of weights.json, in units of 1 / UNIT."""

    credit: str
    hidden: list[list[int]]  # (units, features)
    bias: list[int]
    output: list[int]
    offset: int
    cues: dict[str, list[int]]  # each cue's weight for the word anywhere in a text, and then as its first word


class Cues:
    """What common words such as `thanks` and `anyone` say of a message's part in a talk. Others say nothing."""

    def __init__(self, cues: dict[str, list[int]]) -> None:
        self._keys = np.append(split(list(cues)).first, np.uint64(0))
        self._slots = np.full(1 << 16, len(cues), np.int16)
        self._slots[spread(self._keys[:-1], 16)] = np.arange(len(cues))
        weights = np.array(list(cues.values())).T / UNIT
        self._anywhere, self._first = np.split(np.pad(weights, ((0, 0), (0, 1))), 2)

    def find(self, keys: Array) -> Array:
        """Each word's place among the cue words, or the place after the last."""
        slots = self._slots[spread(keys, 16)].astype(np.intp)
        return np.where(self._keys[slots] == keys, slots, len(self._keys) - 1)

    def read(self, words: Words) -> Array:
        """Sum the weights of each text's words, and return them as odds: (cues, texts)."""
        found = self.find(np.concatenate((words.first, words.key)))
        sums = self._first.take(found[: words.texts], axis=1)
        cells = np.arange(0, sums.size, words.texts)[:, None] + words.text
        weights = self._anywhere.take(found[words.texts :], axis=1)
        sums += np.bincount(cells.ravel(), weights.ravel(), sums.size).reshape(sums.shape)
        return np.exp2(np.minimum(np.maximum(sums, -6.0), 6.0))


class Model:
    def __init__(self, weights: Weights) -> None:
        self.cues = Cues(weights.cues)
        self._hidden = np.array(weights.hidden, np.float32) / UNIT
        self._threshold = np.array(weights.bias, np.float32)[:, None] / -UNIT
        self._output = np.array(weights.output, np.float32) / UNIT
        self._offset = weights.offset / UNIT - self._output @ self._threshold[:, 0]

    def score(self, features: Array) -> Array:
        """The log odds of each pair against no link at all."""
        hidden = self._hidden @ features
        np.maximum(hidden, self._threshold, out=hidden)  # relu(x + b) = max(x, -b) + b, and the offset has the b
        return self._output @ hidden + self._offset


def chances(scores: Array, message: Array, messages: int) -> tuple[Array, Array]:
    """Softmax over each message's candidates and "nothing": the chance of each pair, and of nothing."""
    odds = np.exp(np.minimum(np.maximum(scores, -30.0), 30.0), dtype=float)
    nothing = np.reciprocal(np.bincount(message, odds, messages) + 1.0)
    return odds * nothing[message], nothing


@cache
def packaged() -> Model:
    return Model(msgspec.json.decode(Path(__file__).with_name("weights.json").read_bytes(), type=Weights))
