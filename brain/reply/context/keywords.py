"""Keywords (Hutchens 3.2): the prompt's most surprising words that the brain knows, with I and you swapped."""

from dataclasses import dataclass

import numpy as np

from brain.index.arrays import Array, among, best
from brain.index.index import Index
from brain.index.lines import Lines
from brain.index.terms import Terms, Weights
from brain.reply.context.surprise import Predictions
from brain.reply.word_lists import list_stems
from brain.text.language import Language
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
    lines: Lines
    """The prompt as the listener would put it."""


def find_keywords(index: Index, lines: Lines) -> Keywords:
    """`lines` is the prompt as the listener would put it."""
    terms = Terms(lines, index)
    ignored, dialogue = stop_lists(index.language, terms.stems)
    model = Predictions(index.bulk, lines)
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
    return Keywords(words, weights, terms.stems[chosen[~dialogue[chosen]]], lines)


def stop_lists(language: Language, stems: Array) -> tuple[Array, Array]:
    """Which stems are on each of Vrajitoru's two stop lists: ignored, and carrying the dialogue."""
    dialogue = on_list(language, language.dialogue, stems)
    return on_list(language, language.ignored, stems) & ~dialogue, dialogue


def on_list(language: Language, words: frozenset[str], stems: Array) -> Array:
    return among(list_stems(language, words), stems)


def topical_rarity(index: Index, terms: Terms) -> Array:
    """For each term, from 0 for a stop word or a word in every message to 1 for a word in none."""
    listed = terms.is_any_of(list_stems(index.language, index.language.ignored, index.language.dialogue))
    return terms.idf / np.log(index.size + 2) * (terms.is_word & ~listed)
