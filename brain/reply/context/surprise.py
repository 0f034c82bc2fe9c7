"""Information under the brain's Markov model (Hutchens 3.1): surprise, entropy and fluency."""

import numpy as np

from brain.index.arrays import Array, where
from brain.index.encoder import encode
from brain.index.index import Index
from brain.index.lines import Lines
from brain.index.trigrams import ANY
from brain.request import Surprise

# How many sightings of a context it takes to trust it as much as the shorter one.
_TRUST = 4.0


class Predictions:
    """The model's view of each token of some lines. Entry n is for position n + 1, so line ends are predicted too."""

    def __init__(self, index: Index, lines: Lines, order: int = 1, *, heard: bool = False) -> None:
        """With `heard`, every n-gram counts at least once: the lines were made from messages that `index` may lack."""

        def count(grams: Array) -> Array:
            return np.maximum(index.count(grams), heard)

        words = lines.words
        singles, grams = count(words[:, None]), np.array([words[:-1], words[1:]])
        deep = where((words[:-1] != 0) & (order > 1))
        if len(deep):
            grams = np.hstack(([*grams, np.full(len(words) - 1, ANY)], words.take(deep + np.arange(-1, 2)[:, None])))
        counts = count(grams.T)
        self.pairs, triples = counts[: len(words) - 1], counts[len(words) - 1 :]
        self.alone: Array = (singles[1:] + 0.5) / (index.tokens + 1)
        self.chance: Array = (self.pairs + _TRUST * self.alone) / (singles[:-1] + _TRUST)
        self.triples = self.pairs.copy()
        """A line's first token has only the boundary before it, so there this counts the pair."""
        self.triples[deep] = triples
        self.chance[deep] = (triples + _TRUST * self.chance[deep]) / (self.pairs[deep - 1] + _TRUST)

    @property
    def bits(self) -> Array:
        return -np.log2(self.chance)


def surprises(index: Index, text: str) -> list[Surprise]:
    """Equations 6 and 8 for each token, under the first-order model."""
    lines = encode([text], index.language)
    bits = Predictions(index, lines).bits
    entropies = {word: _entropy(index.successors(word)) for word in set(lines.words.tolist())}
    return [
        Surprise(lines.spell([position]), float(bits[position - 1]), entropies[int(lines.words[position - 1])])
        for position in range(1, len(lines.tokens) - 1)
    ]


def _entropy(counts: Array) -> float:
    shares = counts / max(counts.sum(), 1)
    return float((shares * np.log2(1 / shares)).sum())
