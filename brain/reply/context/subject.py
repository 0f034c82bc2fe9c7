"""What a prompt is about, as far as that can be told from a word list."""

import numpy as np

from brain.index.arrays import Array, best
from brain.index.index import Index
from brain.index.terms import Terms
from brain.reply.context.keywords import on_list, topical_rarity
from brain.reply.guards.unsayable import unsayable
from brain.text.tokens import Trait

_LONGEST_SUBJECT = 2


def find_subject(index: Index, asked: Terms) -> Array:
    """The stem, if any, that ends the likeliest noun phrase: rare words after one such as "the" or "about"."""
    lines, language = asked.lines, index.language
    rarity = topical_rarity(index, asked)[asked.at] * ~unsayable(index, asked)
    changes = np.flatnonzero(np.diff(rarity > 0, prepend=False, append=False))
    starts, ends = changes[::2], changes[1::2]
    introduced = on_list(language, language.before_subjects, lines.stems[starts - 1])
    closes = lines.traits[ends] & Trait.WORD.value == 0
    merit = (
        (rarity[ends - 1] + 0.2 * closes + 0.1 * ends / len(rarity)) * introduced * (ends - starts <= _LONGEST_SUBJECT)
    )
    return lines.stems[ends[best(merit, 1)] - 1] if merit.any() else lines.stems[:0]
