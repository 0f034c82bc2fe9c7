"""Word classes: what agglomeration makes of a brain's commonest words."""

from dataclasses import dataclass

import numpy as np

from brain.index.arrays import Array, locate
from brain.index.encoder import word_hash
from brain.index.lines import Forms
from brain.text.tokens import Trait, fold
from brain.upwrite.agglomeration import commonest, cut, distances, hierarchy, nearest, similarities
from brain.upwrite.agglutination import BREAK, Flags, Ints
from brain.upwrite.segmentation import word_starts

WORDS = 2000
NEIGHBOURS = 20
LARGEST_CLASS = 16
FARTHEST = 0.7
"""Words are in one class only if they are, on average, nearer than this. 1 is nothing in common."""


@dataclass(frozen=True, eq=False)
class Classes:
    """Entries are in the order of their hashes. In a script without spaces, a word may be several tokens long."""

    words: Array  # [entry] sorted word hashes
    stems: Array  # [entry] stem hashes
    names: tuple[str, ...]  # [entry] folded spellings
    counts: Array  # [entry] uses in the sample
    neighbours: Array  # [entry, NEIGHBOURS] entries, nearest first
    likeness: Array  # [entry, NEIGHBOURS] from 0 to 1
    tree: Array  # [merge, 4] left, right, distance, size. Merge i makes node `len(words) + i`
    labels: Array  # [entry] its class, as a node of the tree

    def nearest(self, word: int, limit: int = NEIGHBOURS) -> tuple[Array, Array]:
        """The entries most like the word with this hash, best first, and how alike. Empty for a rare word."""
        (entry,) = locate(self.words, np.array([word]))
        if entry < 0:
            return np.empty(0, np.int32), np.empty(0, np.float32)
        kept = min(limit, np.count_nonzero(self.likeness[entry]))
        return self.neighbours[entry, :kept], self.likeness[entry, :kept]


def find_classes(text: Ints, vocabulary: Forms, is_word: Flags) -> Classes:
    """`text` holds places in `vocabulary`. Punctuation is part of what words predict, but is in no class."""
    text, compounds = _join_unspaced(text, is_word & (vocabulary.traits & Trait.WIDE > 0))
    symbols = commonest(np.where(np.append(is_word, np.ones(len(compounds), bool))[text], text, BREAK), WORDS)
    parts = [compounds.get(symbol, (symbol,)) for symbol in symbols.tolist()]
    names = [fold("".join(map(vocabulary.spell, each))) for each in parts]
    words = np.array([word_hash(name) for name in names], np.int64)
    stems = np.where(symbols < len(vocabulary), vocabulary.stems[np.minimum(symbols, len(vocabulary) - 1)], words)

    order = words.argsort()
    similarity = similarities(text, symbols[order])
    neighbours, distance = nearest(similarity, NEIGHBOURS), distances(similarity)
    del similarity  # this is the peak of a refresh's memory
    tree = hierarchy(distance)
    return Classes(
        words[order],
        stems[order],
        tuple(names[at] for at in order),
        np.bincount(text)[symbols[order]],
        *neighbours,
        tree,
        cut(tree, len(symbols), LARGEST_CLASS, FARTHEST),
    )


def _join_unspaced(text: Ints, unspaced: Flags) -> tuple[Ints, dict[int, tuple[int, ...]]]:
    """The text with each word of an unspaced script as one symbol, and the characters of those new symbols."""
    if not unspaced.any():
        return text, {}
    # Only those characters are segmented, with one break for each stretch of anything else.
    wide = unspaced[text]
    places = np.flatnonzero(wide | np.roll(wide, 1) | np.roll(wide, -1))
    starts = places[word_starts(np.where(wide, text, BREAK)[places])]
    several = np.flatnonzero(wide[starts[:-1]] & (np.diff(starts) > 1))
    joined, kept = text.copy(), ~wide
    kept[starts] = True
    ids: dict[tuple[int, ...], int] = {}
    for start, end in zip(starts[several], starts[several + 1], strict=True):
        joined[start] = ids.setdefault(tuple(text[start:end].tolist()), len(unspaced) + len(ids))
    return joined[kept], {symbol: parts for parts, symbol in ids.items()}
