"""Phrases: what agglutination makes of words. In scripts without spaces it starts from characters, and finds words."""

from collections.abc import Sequence

import numpy as np

from brain.text.tokens import is_wide
from brain.upwrite.agglutination import Ints, agglutinate

LONGEST_PHRASE = 5
"""In tokens. Anything longer is somebody's sentence, and no reply may copy six words."""


def find_phrases(text: Ints) -> dict[tuple[int, ...], int]:
    """Each phrase's symbols and how often it was used, best first.

    A phrase is worth the bits that it saves, times the square of its cohesion (normalised mutual information).
    By bits alone, `of the` would beat every name.
    """
    first = int(text.max()) + 1
    information = -np.log2(np.maximum(np.bincount(text), 1) / len(text))
    spellings: list[tuple[int, ...]] = [(symbol,) for symbol in range(first)]
    found = []
    for pairs, higher, _ in agglutinate(text, first):
        uses = np.bincount(higher, minlength=len(spellings) + len(pairs))[len(spellings) :]
        own = -np.log2(np.maximum(uses, 1) / len(text))
        mutual = information[pairs].sum(axis=1) - own
        information = np.append(information, own)
        worth = uses * mutual * (mutual / own) ** 2
        for (left, right), used, value in zip(pairs.tolist(), uses.tolist(), worth.tolist(), strict=True):
            spellings.append((spellings[left] + spellings[right])[: LONGEST_PHRASE + 1])
            if used > 1 and value > 0 and len(spellings[-1]) <= LONGEST_PHRASE:
                found.append((-value, spellings[-1], used))
    phrases: dict[tuple[int, ...], int] = {}
    for _, symbols, used in sorted(found):  # `(a b) c` and `a (b c)` are one phrase
        phrases[symbols] = phrases.get(symbols, 0) + used
    return phrases


def spell_phrase(words: Sequence[str]) -> str:
    """The words with a space between each two, unless their script has none."""
    return "".join(
        word if not at or (is_wide(word) and is_wide(words[at - 1])) else f" {word}" for at, word in enumerate(words)
    )
