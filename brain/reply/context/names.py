"""Which words are people's names. People are called `the` and `linux` too, so use decides."""

from collections.abc import Container

import numpy as np

from brain.index.arrays import Array
from brain.index.encoder import NAME_SHIFT, encode
from brain.index.index import Index
from brain.index.terms import Terms
from brain.text.tokens import Trait, fold, plain_words, tokenize


def unsayable(index: Index, terms: Terms) -> Array:
    """For each form: whether it is a hole, a mention, mostly used to address someone, or a member's rare nick."""
    forms = terms.lines.forms

    def is_name(hashes: Array, uses: Array) -> Array:
        addressed, speaks = index.names((hashes >> NAME_SHIFT).astype(np.uint32))
        return (2 * addressed > uses) | (speaks & (uses <= max(3, index.size / 20_000)))

    found: Array = is_name(terms.stems, terms.frequency)[terms.of_form]  # the stem catches "ana's"
    inflected = np.flatnonzero(forms.words != forms.stems)
    found[inflected] |= is_name(forms.words[inflected], terms.frequency[terms.of_form[inflected]])
    found |= forms.traits & Trait.UNSAYABLE.value > 0
    found[0] = False
    return found


def names_someone(index: Index, text: str, present: Container[str]) -> bool:
    """Whether the text would highlight someone who is present, other than through an everyday word."""
    language = index.language
    pieces = {*plain_words(text), *map(fold, tokenize(text)), *(fold(chunk).strip(".,:;!?") for chunk in text.split())}
    suspects = [word for word in pieces - language.ignored - language.dialogue if word in present]
    if not suspects:
        return False
    uses = index.frequency(encode(suspects, language).forms.stems[1:])
    return bool(uses.min() <= max(30, index.size / 500))
