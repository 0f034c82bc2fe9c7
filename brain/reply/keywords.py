"""Keywords (Hutchens 3.2): the prompt's most surprising words that the brain knows, with I and you swapped."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from brain.index.arrays import Array, best, distinct, locate
from brain.index.encoder import encode
from brain.index.index import Index
from brain.index.terms import Terms, Weights
from brain.language import Language
from brain.reply.surprise import Predictions
from brain.text.person import swap_person
from brain.text.tokens import Trait, fold

_MOST = 8
_DIALOGUE_SHARE = 0.25


@dataclass(frozen=True, eq=False)
class Keywords:
    words: tuple[str, ...]
    """Most surprising first."""
    weights: Weights
    """Up to 1 for the most surprising."""
    topical: Array
    """The stems of those on neither stop list, most surprising first."""


def find_keywords(index: Index, text: str) -> Keywords:
    lines = encode([swap_person(text, index.language)], index.language)
    terms = Terms(lines, index)
    ignored, dialogue = stop_lists(index.language, terms.stems)
    model = Predictions(index, lines)
    # An unseen pair of common words surprises a small model too, so the word's own rarity counts for half.
    bits = np.zeros(len(terms.stems))
    np.maximum.at(bits, terms.at[1:], (model.bits - np.log2(model.alone)) / 2)
    mention = np.zeros(len(bits), bool)
    mention[terms.at[lines.traits & Trait.UNSAYABLE.value > 0]] = True
    bits *= terms.is_word & (terms.frequency > 0) & ~ignored & ~mention
    bits[dialogue] *= _DIALOGUE_SHARE
    chosen = best(bits, _MOST)
    chosen = chosen[bits[chosen] > 0]
    weights = Weights.summed(terms.stems[chosen], (bits[chosen] / bits.max(initial=1)) ** 2)
    words = tuple(fold(terms.spell(term)) for term in chosen)
    return Keywords(words, weights, terms.stems[chosen[~dialogue[chosen]]])


def stop_lists(language: Language, stems: Array) -> tuple[Array, Array]:
    """Which stems are on each of Vrajitoru's two stop lists: ignored, and carrying the dialogue."""
    ignored, dialogue = _listed(language)
    in_dialogue = locate(dialogue, stems) >= 0
    return (locate(ignored, stems) >= 0) & ~in_dialogue, in_dialogue


@lru_cache(maxsize=8)
def _listed(language: Language) -> tuple[Array, Array]:
    ignored, dialogue = (encode([" ".join(words)], language) for words in (language.ignored, language.dialogue))
    return distinct(ignored.stems), distinct(dialogue.stems)
