"""What the UpWrite finds in a brain, as text with no blocked word or private code in it.

Each function works for seconds on the calling thread, so they suit the shell and not a running bot.
"""

from functools import partial

import numpy as np

from brain.brain import Brain
from brain.index.encoder import word_hash
from brain.inspection.screen import showable, shown
from brain.upwrite import characters
from brain.upwrite.downwrite import downwrite
from brain.upwrite.structure import discover


def phrases(brain: Brain, blocked: tuple[str, ...]) -> list[str]:
    """The brain's phrases, best first."""
    structure = discover(brain.index, predictor=False)
    return shown(brain.index, blocked, map(structure.spell_phrase, structure.phrases))


def similar_words(brain: Brain, word: str, blocked: tuple[str, ...]) -> list[str]:
    """The words that are used most like this one, nearest first."""
    classes = discover(brain.index, predictor=False).classes
    nearest = (classes.names[entry] for entry in classes.nearest(word_hash(word))[0])
    return shown(brain.index, blocked, nearest)


def downwrites(brain: Brain, text: str, seed: int | None, blocked: tuple[str, ...]) -> dict[str, str]:
    """The text UpWritten and spelled out again, by the name of each way of doing so."""
    return downwrite(discover(brain.index), text, np.random.default_rng(seed), showable(brain.index, blocked))


def babble(brain: Brain, lines: int, seed: int | None, blocked: tuple[str, ...]) -> list[str]:
    """New lines from a predictor that knows only the brain's characters."""
    return characters.babble(brain.index, lines, np.random.default_rng(seed), partial(shown, brain.index, blocked))
