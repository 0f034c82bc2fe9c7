"""The UpWrite predictor (Hutchens, section 5.3): a chain of levels, each with its alphabet and its model.

A level either joins neighbours (sub-objects) or puts alike symbols in one class (quotient-objects). Its own
model then judges each merge, and those that make the text costlier to predict are undone.
"""

from dataclasses import dataclass

import numpy as np

from brain.index.arrays import draw
from brain.upwrite.agglomeration import alike_pairs
from brain.upwrite.agglutination import BREAK, Flags, Floats, Ints, find, join, pack, round_size, worthwhile_pairs
from brain.upwrite.kneser_ney import PRIOR, earlier, held_out_bits, learning_bits

CLASS_SYMBOLS = 1500
"""How many of the commonest symbols a level may put in classes."""
LEAST_GAIN = 0.001
"""A level that saves less than this share of the bits is the last of its run."""
MAX_LEVELS = 48
MAX_CLASS_LEVELS = 8


@dataclass(frozen=True)
class Level:
    """One alphabet of the predictor, with its Markov model."""

    first: int
    """The symbol that the first pair becomes. The other pairs follow it."""
    pairs: Ints
    """Shape (merges, 2)."""
    uses: Ints | None = None
    """For classes, how often each member was seen: shape (merges, 2). None where neighbours are joined."""

    def upwrite(self, text: Ints) -> tuple[Ints, Ints]:
        """The text in this level's alphabet, and where each of its symbols began."""
        if self.uses is None:
            return join(text, self.pairs, self.first)
        member = self.members(text)
        return np.where(member < 0, text, self.first + member // 2), np.arange(len(text))

    def members(self, text: Ints) -> Ints:
        """Where each symbol stands in the flattened pairs, or -1."""
        return find(self.pairs.ravel(), text)

    def choice_bits(self) -> Floats:
        """The cost of naming each member, given its class. Joined symbols leave no choice."""
        if self.uses is None:
            return np.zeros(self.pairs.shape)
        return np.asarray(-np.log2((self.uses + PRIOR) / (self.uses + PRIOR).sum(axis=1, keepdims=True)))

    def only(self, kept: Flags) -> "Level":
        return Level(self.first, self.pairs[kept], None if self.uses is None else self.uses[kept])


@dataclass(frozen=True)
class Predictor:
    """A chain of levels, each an UpWrite of the one below."""

    base: int
    """The size of the lowest alphabet."""
    levels: tuple[Level, ...]
    learned: Ints
    """The text that it learned from, at the highest level. This is that level's model."""
    undone: int
    """How many merges were tried and taken back."""

    @property
    def alphabet(self) -> int:
        return self.base + sum(len(level.pairs) for level in self.levels)

    def upwrite(self, text: Ints) -> tuple[Ints, Ints]:
        """The text at the highest level, and where each of its symbols began. Unknown symbols pass through."""
        starts: Ints = np.arange(len(text))
        for level in self.levels:
            text, kept = level.upwrite(text)
            starts = starts[kept]
        return text, starts

    def parts(self, symbol: int) -> tuple[Level, int] | None:
        """The level that made a symbol, and which of its merges it is. None for a lowest-level symbol."""
        if not self.base <= symbol < self.alphabet:
            return None
        level = next(level for level in reversed(self.levels) if level.first <= symbol)
        return level, symbol - level.first

    def generate(self, rng: np.random.Generator, limit: int) -> list[int]:
        """One new line of at most `limit` lowest-level symbols: a random walk at the highest level, DownWritten."""
        line: list[int] = []
        symbol = BREAK
        while len(line) < limit and len(self.learned) > 1:
            symbol = int(rng.choice(self.learned[1:][self.learned[:-1] == symbol]))
            if symbol == BREAK:
                break
            line += self._draw_spelling(symbol, rng)
        return line[:limit]

    def _draw_spelling(self, symbol: int, rng: np.random.Generator) -> list[int]:
        if not (made := self.parts(symbol)):
            return [symbol]
        level, merge = made
        parts = level.pairs[merge]
        if level.uses is not None:
            parts = parts[draw(level.uses[merge], 1, rng)]
        return [low for part in parts.tolist() for low in self._draw_spelling(part, rng)]

    def bits(self, text: Ints) -> float:
        """The cost of a text: its highest-level form, and every choice of a class member on the way down."""
        choices = 0.0
        for level in self.levels:
            if level.uses is not None:
                member = level.members(text)
                choices += float(level.choice_bits().ravel()[member[member >= 0]].sum())
            text = level.upwrite(text)[0]
        return choices + held_out_bits(self.learned, text, self.alphabet)


def train(text: Ints, base: int) -> Predictor:
    """Join while that helps, then form classes while that helps, and so on until neither does."""
    levels: list[Level] = []
    bits = learning_bits(text)
    rejected: dict[bool, Ints] = {False: np.empty(0, np.int64), True: np.empty(0, np.int64)}
    first, classes, idle_runs, class_levels = base, False, 0, 0

    for _ in range(MAX_LEVELS):
        class_levels += classes
        proposed = _propose(text, first, rejected[classes], classes=classes)
        gains = _gains(proposed, text, bits)
        rejected[classes] = np.append(rejected[classes], pack(*proposed.pairs[gains <= 0].T))
        level = proposed.only(gains > 0)

        higher = level.upwrite(text)[0]
        higher_bits = learning_bits(higher)
        gain = bits.sum() - higher_bits.sum() - _overheads(level, text).sum()
        if len(level.pairs) and gain > 0:
            levels.append(level)
            text, bits, first = higher, higher_bits, first + len(level.pairs)
        else:  # Merges that help one at a time can still hurt together.
            rejected[classes] = np.append(rejected[classes], pack(*level.pairs.T))

        idle_runs = 0 if gain > LEAST_GAIN * bits.sum() else idle_runs + 1
        if idle_runs or classes:
            classes = not classes and class_levels < MAX_CLASS_LEVELS
        if idle_runs > 3:
            break
    return Predictor(base, tuple(levels), text, undone=sum(map(len, rejected.values())))


def _propose(text: Ints, first: int, rejected: Ints, *, classes: bool) -> Level:
    pairs = alike_pairs(text, CLASS_SYMBOLS) if classes else worthwhile_pairs(text)
    pairs = pairs[find(rejected, pack(*pairs.T)) < 0]
    return Level(first, pairs, np.bincount(text)[pairs]) if classes else Level(first, pairs[: round_size(text)])


def _gains(level: Level, text: Ints, bits: Floats) -> Floats:
    """The bits that each merge saves: in predicting its symbol, and in what its symbol predicts."""
    higher, starts = level.upwrite(text)
    saved = np.add.reduceat(bits, starts) - learning_bits(higher)
    merge = higher - level.first
    new = merge >= 0
    # A step between two new symbols is shared between them.
    share = saved[1:] / np.maximum(new[1:].astype(int) + new[:-1], 1)
    gains = -_overheads(level, text)
    for side in (merge[1:], merge[:-1]):
        gains += np.bincount(side[side >= 0], share[side >= 0], len(gains))
    return gains


def _overheads(level: Level, text: Ints) -> Floats:
    """What each merge costs besides prediction: naming a join's parts, or each use of a class's members."""
    if level.uses is None:
        return np.asarray(np.log2(len(text) / np.bincount(text)[level.pairs]).sum(axis=1))
    member = level.members(text)
    member = member[member >= 0]
    choices = -np.log2((earlier(member) + PRIOR) / (earlier(member // 2) + 2 * PRIOR))
    return np.asarray(np.bincount(member // 2, choices, len(level.pairs)) + np.log2(CLASS_SYMBOLS))
