"""Other words to retrieve by (Vrajitoru 2.2): the UpWrite's nearest words, and the language's own few synonyms."""

import numpy as np

from brain.index.encoder import encode
from brain.index.index import Index
from brain.index.terms import Terms, Weights
from brain.reply.context.keywords import topical_rarity
from brain.text.tokens import fold, spaced_tokens
from brain.upwrite.structure import Structure

_SYNONYMS = 2
_SYNONYM_SHARE = 0.5


def synonyms(index: Index, structure: Structure | None, prompt: Terms) -> Weights:
    """The words most like the prompt's topical ones."""
    stems, values = [np.empty(0, np.int64)], [np.empty(0)]
    if structure is None:
        return Weights(stems[0], values[0])
    for position in np.flatnonzero(topical_rarity(index, prompt)[prompt.at]).tolist():
        entries, likeness = structure.classes.nearest(int(prompt.lines.words[position]), _SYNONYMS)
        stems.append(structure.classes.stems[entries])
        values.append(_SYNONYM_SHARE * likeness * prompt.idf[prompt.at[position]])
    return Weights.summed(np.concatenate(stems), np.concatenate(values))


def reworded(index: Index, text: str) -> str:
    """The text with a synonym for each word that has one, and that the brain has never met."""

    def synonym(token: str) -> str:
        other = index.language.synonyms.get(fold(token.strip()))
        return f" {other}" if other and not index.frequency(encode([token], index.language).stems[1:2])[0] else token

    return "".join(map(synonym, spaced_tokens(text)))
