"""The dendrograms: word classes (Hutchens, figures 7 to 9) and a sentence's phrases (figure 6)."""

from collections.abc import Callable

import numpy as np

from brain.index.encoder import encode
from brain.index.index import Index
from brain.inspection.findings import Fork
from brain.upwrite.classes import Classes
from brain.upwrite.structure import Structure

SMALLEST_CLASS = 4


def class_trees(classes: Classes, allowed: Callable[[str], bool], limit: int) -> list[Fork]:
    """The tightest classes of well-known words, without the words that are not allowed."""
    leaves = len(classes.names)
    shown = np.array([allowed(name) for name in classes.names], bool)

    def grow(node: int) -> Fork | str | None:
        if node < leaves:
            return classes.names[node] if shown[node] else None
        first, second, distance, _ = classes.tree[node - leaves].tolist()
        left, right = grow(int(first)), grow(int(second))
        return Fork(left, right, distance) if left and right else left or right

    scores = {}
    for label in np.unique(classes.labels).tolist():
        members = classes.labels == label
        # A class that is mostly names holds the nicknames and misspellings of those names too.
        if np.count_nonzero(members & shown) >= max(SMALLEST_CLASS, 0.75 * np.count_nonzero(members)):
            scores[label] = classes.likeness[members, 0].mean() * np.log(classes.counts[members]).mean()
    trees = map(grow, sorted(scores, key=scores.__getitem__, reverse=True)[:limit])
    return [tree for tree in trees if isinstance(tree, Fork)]


def phrase_tree(text: str, structure: Structure, index: Index) -> Fork | str:
    """Agglutination carried on until one symbol is left: known phrases first, then the most correlated neighbours."""
    line = encode([text], index.language)
    words = line.words[1:-1]
    alone = np.maximum(index.count(words[:, None]), 1)
    correlation = index.count(np.stack([words[:-1], words[1:]], axis=1)) / (alone[:-1] * alone[1:])
    in_phrase = np.zeros(len(correlation), bool)
    for start, end in structure.phrases_in(words):
        in_phrase[start : end - 1] = True
    rank = np.lexsort((-correlation, ~in_phrase)).argsort()

    def grow(start: int, end: int) -> Fork | str:
        if end - start == 1:
            return line.spell([start + 1])
        gap = start + int(rank[start : end - 1].argmax())
        return Fork(grow(start, gap + 1), grow(gap + 1, end), (rank[gap] + 1) / len(rank), bool(in_phrase[gap]))

    return grow(0, len(words))
