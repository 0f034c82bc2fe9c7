"""What the UpWrite finds in a brain, as text with no blocked word in it.

Each function works for seconds on the calling thread, so they suit the shell and not a running bot.
"""

from collections.abc import Iterable

import numpy as np

from brain.brain import Brain
from brain.index.encoder import word_hash
from brain.text.blocklist import Blocklist
from brain.upwrite import characters
from brain.upwrite.downwrite import downwrite
from brain.upwrite.structure import discover


def phrases(brain: Brain, blocked: Iterable[str]) -> list[str]:
    """The brain's phrases, best first."""
    structure = discover(brain.index)
    return _allowed(map(structure.spell_phrase, structure.phrases), blocked)


def similar_words(brain: Brain, word: str, blocked: Iterable[str]) -> list[str]:
    """The words that are used most like this one, nearest first."""
    classes = discover(brain.index).classes
    return _allowed((classes.names[entry] for entry in classes.nearest(word_hash(word))[0]), blocked)


def downwrites(brain: Brain, text: str, seed: int | None, blocked: Iterable[str]) -> dict[str, str]:
    """The text UpWritten and spelled out again, by the name of each way of doing so."""
    return downwrite(discover(brain.index), text, np.random.default_rng(seed), Blocklist(blocked))


def babble(brain: Brain, lines: int, seed: int | None, blocked: Iterable[str]) -> list[str]:
    """New lines from a predictor that knows only the brain's characters."""
    return _allowed(characters.babble(brain.index, lines, np.random.default_rng(seed)), blocked)


def _allowed(texts: Iterable[str], blocked: Iterable[str]) -> list[str]:
    blocklist = Blocklist(blocked)
    return [text for text in texts if not blocklist.matches(text)]
