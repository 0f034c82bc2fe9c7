"""The UpWrite predictor at the level of characters (Hutchens, figure 11)."""

from collections.abc import Callable, Sequence

import numpy as np

from brain.index.index import Index
from brain.upwrite.agglutination import Ints, to_text
from brain.upwrite.predictor import train
from brain.upwrite.structure import spoken

SAMPLE_TOKENS = 120_000
SAMPLE_CHARACTERS = 700_000
LONGEST_LINE = 300
_AT_ONCE = 500  # lines that are screened together, which bounds the search's memory


def number_characters(lines: Sequence[str]) -> tuple[Ints, list[str]]:
    """The lines as a text of symbols, and the character that each symbol stands for."""
    alphabet = ["\n", *sorted(set("".join(lines)))]
    symbols = {character: symbol for symbol, character in enumerate(alphabet)}
    return to_text(map(symbols.__getitem__, line) for line in lines), alphabet


def babble(index: Index, count: int, rng: np.random.Generator, allowed: Callable[[list[str]], list[str]]) -> list[str]:
    """New lines from a chain of first-order models that was told nothing of words. None if the brain is empty.

    It learns from allowed lines alone, or it would spell out most of a word that is not allowed.
    """
    sample = spoken(index.sample(SAMPLE_TOKENS))
    texts = [sample.text(at) for at in range(len(sample))]
    learned = "\n".join(text for at in range(0, len(texts), _AT_ONCE) for text in allowed(texts[at : at + _AT_ONCE]))
    if not learned:
        return []
    text, alphabet = number_characters(learned[:SAMPLE_CHARACTERS].split("\n"))
    predictor = train(text, len(alphabet))
    made = ("".join(alphabet[symbol] for symbol in predictor.generate(rng, LONGEST_LINE)) for _ in range(count))
    return allowed(list(made))
