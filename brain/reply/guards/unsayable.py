"""Words that are never said or shown: people's names, and codes that only one person has used."""

from collections.abc import Container

import numpy as np

from brain.index.arrays import Array, distinct, range_sums
from brain.index.encoder import NAME_SHIFT, encode
from brain.index.index import Index
from brain.index.lines import Forms
from brain.index.terms import Terms
from brain.message import KINDS, Kind
from brain.text.tokens import Trait, fold, plain_words, tokenize

_LONG_NUMBER = 4  # digits, as in a door code
_SHORTEST_CODE = 4  # characters; "mp3" and "2nd" are words
_USES_SEARCHED = 40


def unsayable(index: Index, terms: Terms) -> Array:
    """For each form: whether it is a hole, a mention, a name or a private code."""
    forms = terms.lines.forms
    found = (forms.traits & Trait.UNSAYABLE.value > 0) | _is_name(index, terms) | _is_private_code(index, forms)
    found[0] = False
    return found


def holds_private_code(index: Index, text: str) -> bool:
    """Whether the text holds a long number or a code that only one member has used."""
    return any(map(str.isdigit, text)) and bool(_is_private_code(index, encode([text], index.language).forms).any())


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
    found = np.zeros(len(forms), bool)
    for hashes in (forms.words, forms.stems):  # the stem catches "ana's"
        addressed, speaks = index.names((hashes >> NAME_SHIFT).astype(np.uint32))
        found |= (2 * addressed > uses) | (speaks & (uses <= max(3, index.size / 20_000)))
    return found


def _is_private_code(index: Index, forms: Forms) -> Array:
    """A long number or a mix of letters and digits, from one member alone. No pattern finds every password."""
    starts, ends, letters = forms.starts[:-1], forms.starts[1:], np.append(forms.letters, np.uint8(0))
    digits = range_sums((letters >= ord("0")) & (letters <= ord("9")), starts, ends)
    lettered = range_sums((letters | 32 >= ord("a")) & (letters | 32 <= ord("z")) | (letters > 127), starts, ends) > 0
    coded = (digits >= _LONG_NUMBER) | ((digits > 0) & lettered & (ends - starts >= _SHORTEST_CODE))
    codes = np.flatnonzero(coded & (letters[starts] != ord("<")))  # a custom emoji holds its id
    lines, code = index.postings(forms.stems[codes], _USES_SEARCHED)
    order = lines.argsort()
    kinds, authors, code = index.about(lines[order], "kind"), index.about(lines[order], "author"), code[order]
    users = distinct((code << 32 | authors)[kinds == KINDS.index(Kind.MEMBER)]) >> 32
    found = np.zeros(len(forms), bool)
    found[codes] = np.bincount(users, minlength=len(codes)) == 1
    found[codes[code[kinds == KINDS.index(Kind.SCRIPT)]]] = False
    return found
