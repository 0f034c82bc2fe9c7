"""Finding the learned messages most like a prompt: a quick pass over postings, then a closer look at the best."""

from dataclasses import dataclass

import numpy as np

from brain.index.arrays import Array, among, best, distinct, firsts, locate, offsets, pair_keys, where
from brain.index.index import Index
from brain.index.lines import Lines
from brain.index.terms import Terms, Weights
from brain.text.tokens import Trait

_SIMILAR = 250
_STEM_BITS = 4
_QUERY_STEMS = 1 << _STEM_BITS
_POSTINGS = 2000  # of one stem, the newest: this is what keeps a large brain as quick as a small one
_EARLIER_SENTENCES = 0.6  # people answer the last sentence most


@dataclass(frozen=True, eq=False)
class Similar:
    numbers: Array  # [line] in the index
    terms: Terms
    similarity: Array  # [line] 0 to 1

    @property
    def lines(self) -> Lines:
        return self.terms.lines


def richest(index: Index, query: Weights, count: int, only: Array | None = None) -> Array:
    """The sorted numbers of the lines that hold the most weight for their length."""
    chosen = best(query.values, _QUERY_STEMS)
    chosen = chosen[query.values[chosen] > 0]
    lines, owners = index.postings(query.stems[chosen], _POSTINGS if only is None else 10 * _POSTINGS)
    if not len(lines):
        return lines
    keys = (lines << _STEM_BITS | owners).astype(np.uint32)  # half the bytes sort in half the time
    keys.sort()
    lines = keys >> _STEM_BITS
    first = firsts(lines)
    scores = np.bincount(first.cumsum(), query.values[chosen].take(keys & _QUERY_STEMS - 1))[1:]
    lines = lines.compress(first).astype(np.intp)
    if only is not None:
        kept = among(only, lines)
        lines, scores = lines[kept], scores[kept]
    return np.sort(lines[best(scores / np.sqrt(index.lengths(lines) + 1.0), count)])


def find_similar(index: Index, prompt: Terms, others: list[Weights]) -> Similar:
    """`others` hold words that count for a little although the prompt lacks them."""
    _, terms, emphasis = _emphasised(prompt)
    query = Weights.summed(
        np.concatenate([prompt.stems[terms], *(each.stems for each in others)]),
        np.concatenate([prompt.idf[terms] * emphasis, *(each.values for each in others)]),
    )
    rarity = np.log((index.size + 2) / (index.frequency(query.stems) + 1))
    numbers = richest(index, Weights(query.stems, query.values * rarity), _SIMILAR)
    numbers = numbers[index.affordable(numbers)]
    found = Terms(index.lines(numbers), index)
    line, terms, emphasis = _emphasised(found)
    values, asked = found.idf[terms] * emphasis, found.weighed(query)
    shared = np.bincount(line, values * asked[terms], len(numbers))
    norms = np.sqrt(np.bincount(line, values**2, len(numbers)) * (query.values**2).sum())
    coverage = np.bincount(line, asked[terms] ** 2, len(numbers)) / max((query.values**2).sum(), 1e-9)
    similarity = 0.5 * shared / np.maximum(norms, 1e-9) + 0.2 * coverage + 0.3 * _shared_pairs(prompt.lines, found)
    similarity *= ~index.languages.foreign(prompt.lines, found.lines)
    return Similar(numbers, found, similarity)


def _emphasised(terms: Terms) -> tuple[Array, Array, Array]:
    """Each term of each line once, weighted by whether it stands in the line's last sentence."""
    lines = terms.lines
    stops = lines.traits & Trait.STOP.value > 0
    sentence = offsets(stops[:-1] & (lines.form[1:] != 0))
    earlier = sentence != sentence[lines.starts[1:] - 1][lines.line] if len(lines) else stops
    keys = distinct((lines.line << 32 | terms.at << 1 | earlier).compress(terms.at > 0))
    keys = keys.compress(firsts(keys >> 1))
    return keys >> 32, (keys & 0xFFFFFFFF) >> 1, np.where(keys & 1, _EARLIER_SENTENCES, 1.0)


def _shared_pairs(prompt: Lines, found: Terms) -> Array:
    """Cosine over pairs of neighbouring stems. The boundary counts as one, so openings and endings match too."""
    lines, wanted = found.lines, distinct(pair_keys(prompt.stems))
    asked = found.is_any_of(prompt.stems).take(found.at)
    at = where(asked[:-1] & asked[1:])
    places = locate(wanted, pair_keys(lines.stems).take(at))
    hits = distinct((lines.line.take(at) * len(wanted) + places).compress(places >= 0)) // len(wanted)
    return np.bincount(hits, minlength=len(lines)) / np.sqrt(lines.lengths * len(wanted))
