"""A prompt as the brain reads it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from brain.index.arrays import Array, best
from brain.index.encoder import encode
from brain.index.index import Index
from brain.index.terms import Terms, Weights
from brain.reply.context.keywords import Keywords, find_keywords, topical_rarity
from brain.reply.guards.codes import guesses, without_guesses
from brain.reply.guards.guessing import disguised, secret_stems
from brain.text.language import Language
from brain.text.person import swap_person
from brain.text.sentences import question_in

_CHUNKS = 80
_RECENT_WORDS = 6
_RECENT_SHARE = 0.2


@dataclass(frozen=True, eq=False)
class Query:
    text: str
    terms: Terms
    keywords: Keywords
    recent: Weights
    """The conversation's recent topical words, fading with age."""
    vector: Array
    """Its place in the SVD of questions and answers."""
    language: Language

    @property
    def asks(self) -> bool:
        return question_in(self.text, self.language) is not None

    @property
    def wanted(self) -> Weights:
        """Its keywords, and a little of the conversation's."""
        return Weights.mixed((self.keywords.weights, 1.0), (self.recent, 0.3))


def read_prompt(index: Index, text: str, required: Sequence[str], earlier: Sequence[str]) -> Query:
    """`earlier` is what people said before it, oldest first."""
    text = without_guesses(index, ending(text))
    asked = encode([text], index.language)
    secret = secret_stems(index, asked)
    terms = Terms(disguised(asked, secret), index)
    turned = swap_person(" ".join((text, *required)), index.language)
    swapped = asked if turned == text else encode([turned], index.language)
    keywords = find_keywords(index, disguised(swapped, secret))
    return Query(text, terms, keywords, _recent(index, earlier), index.svd.question_vector(terms.lines), index.language)


def ending(text: str) -> str:
    """The end of a long prompt stands for all of it."""
    return " ".join(text.split()[-_CHUNKS:])[-10 * _CHUNKS :]


def _recent(index: Index, earlier: Sequence[str]) -> Weights:
    if not earlier:
        return Weights(np.empty(0, np.int64), np.empty(0))
    terms = Terms(encode(earlier[::-1], index.language), index)
    line, term = terms.bags
    heard = terms.frequency > 0
    heard[terms.at[guesses(index, terms.lines)]] = False
    values = (terms.idf * (topical_rarity(index, terms) > 0) * heard)[term] * 0.5**line
    kept = best(values, _RECENT_WORDS)
    return Weights.summed(terms.stems[term[kept]], _RECENT_SHARE * values[kept])
