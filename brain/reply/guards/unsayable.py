"""Words that are never said or shown: people's names, and codes that only one person has used."""

from collections.abc import Container

import numpy as np

from brain.index.arrays import Array, where
from brain.index.encoder import NAME_SHIFT, encode
from brain.index.index import Index
from brain.index.terms import Terms
from brain.reply.guards.codes import likely_codes
from brain.text.tokens import Trait, fold, plain_words, tokenize


def unsayable(index: Index, terms: Terms) -> Array:
    """For each position: whether it is a hole, a mention, a name or likely part of a private code.

    These lines are the makings of a reply or a view, whose own text then gets the closer look of `private_words`.
    """
    return names_and_holes(index, terms) | likely_codes(terms)


def names_and_holes(index: Index, terms: Terms) -> Array:
    lines = terms.lines
    barred = (lines.forms.traits & Trait.UNSAYABLE.value > 0) | _is_name(index, terms)
    return barred[lines.form] & (lines.form > 0)


def names_someone(index: Index, text: str, present: Container[str]) -> bool:
    """Whether the text would highlight someone who is present, other than through an everyday word."""
    language = index.language
    pieces = {*plain_words(text), *map(fold, tokenize(text)), *(fold(chunk).strip(".,:;!?") for chunk in text.split())}
    suspects = [word for word in pieces - language.ignored - language.dialogue if word in present]
    if not suspects:
        return False
    uses = index.frequency(encode(suspects, language).forms.stems[1:])
    return bool(uses.min() <= max(30, index.size / 500))


def _is_name(index: Index, terms: Terms) -> Array:
    """Mostly used to address someone, or a member's rare nick. People are called `the` too, so use decides."""
    forms, uses = terms.lines.forms, terms.frequency[terms.of_form]
    inflected = where(forms.words != forms.stems)  # the stem catches "ana's"
    form = np.append(np.arange(len(forms)), inflected)
    addressed, speaks = index.names((np.append(forms.words, forms.stems[inflected]) >> NAME_SHIFT).astype(np.uint32))
    found = np.zeros(len(forms), bool)
    found[form[(2 * addressed > uses[form]) | (speaks & (uses[form] <= max(3, index.size / 20_000)))]] = True
    return found
