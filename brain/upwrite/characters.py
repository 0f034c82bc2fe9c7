"""The UpWrite predictor at the level of characters (Hutchens, figure 11)."""

from collections.abc import Sequence

import numpy as np

from brain.index.index import Index
from brain.upwrite.agglutination import Ints, to_text
from brain.upwrite.predictor import train
from brain.upwrite.structure import spoken

SAMPLE_TOKENS = 120_000
SAMPLE_CHARACTERS = 700_000
LONGEST_LINE = 300


def number_characters(lines: Sequence[str]) -> tuple[Ints, list[str]]:
    """The lines as a text of symbols, and the character that each symbol stands for."""
    alphabet = ["\n", *sorted(set("".join(lines)))]
    symbols = {character: symbol for symbol, character in enumerate(alphabet)}
    return to_text(map(symbols.__getitem__, line) for line in lines), alphabet


def babble(index: Index, count: int, rng: np.random.Generator) -> list[str]:
    """New lines from a chain of first-order models that was told nothing of words. None if the brain is empty."""
    sample = spoken(index.sample(SAMPLE_TOKENS))
    if not len(sample):
        return []
    text, alphabet = number_characters("\n".join(map(sample.text, range(len(sample))))[:SAMPLE_CHARACTERS].split("\n"))
    predictor = train(text, len(alphabet))
    return ["".join(alphabet[symbol] for symbol in predictor.generate(rng, LONGEST_LINE)) for _ in range(count)]
