"""What the UpWrite's phrases and word classes add to a reply: synonyms, phrases as keywords, and a back-off."""

import numpy as np

from brain.index.arrays import Array, locate
from brain.index.index import Index
from brain.index.lines import Lines
from brain.index.terms import Terms, Weights
from brain.reply.context.keywords import topical_rarity
from brain.upwrite.structure import Structure

_SYNONYMS = 2
_SYNONYM_SHARE = 0.5
_STAND_INS = 3


def synonyms(index: Index, structure: Structure, prompt: Terms) -> Weights:
    """The words most like the prompt's topical ones, to retrieve by as well (Vrajitoru 2.2)."""
    stems, values = [np.empty(0, np.int64)], [np.empty(0)]
    for position in np.flatnonzero(topical_rarity(index, prompt)[prompt.at]).tolist():
        entries, likeness = structure.classes.nearest(int(prompt.lines.words[position]), _SYNONYMS)
        stems.append(structure.classes.stems[entries])
        values.append(_SYNONYM_SHARE * likeness * prompt.idf[prompt.at[position]])
    return Weights.summed(np.concatenate(stems), np.concatenate(values))


def key_phrases(index: Index, structure: Structure, prompt: Terms) -> list[range]:
    """The positions of the prompt's phrases that have a topic. Without spaces, these are its words."""
    rarity = topical_rarity(index, prompt)[prompt.at]
    return [range(start, end) for start, end in structure.phrases_in(prompt.lines.words) if rarity[start:end].all()]


def phrase_starts(lines: Lines, prompt: Lines, phrases: list[range]) -> Array:
    """For each position, whether one of the prompt's phrases starts there."""
    found = np.zeros(len(lines.tokens), bool)
    for phrase in phrases:
        found |= np.all([np.roll(lines.words, -step) == prompt.words[at] for step, at in enumerate(phrase)], axis=0)
    return found


def plausible_triples(index: Index, structure: Structure, triples: Array) -> Array:
    """For triples that were never seen: whether one was, with a word of the same class at either end."""
    classes = structure.classes
    found = np.zeros(len(triples), bool)
    for end in (0, 2):
        entries = locate(classes.words, triples[:, end])
        known = np.flatnonzero(entries >= 0)
        for stand_in in classes.neighbours[entries[known], :_STAND_INS].T:
            varied = triples[known]
            varied[:, end] = classes.words[stand_in]
            found[known] |= index.count(varied) > 0
    return found
