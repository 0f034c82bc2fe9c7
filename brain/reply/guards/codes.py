"""Private codes: a long number, or a mix of letters and digits, that only one member has used.

No pattern finds every password, so this rule needs none.
"""

import numpy as np

from brain.index.arrays import Array, distinct, firsts, spans
from brain.index.encoder import encode
from brain.index.index import Index
from brain.index.lines import Lines
from brain.message import Kind
from brain.text.tokens import Trait

_LONG_NUMBER = 4  # digits, as in a door code
_SHORTEST_CODE = 4  # letters and digits; "mp3" and "2nd" are words
_USES_SEARCHED = 40


def private_codes(index: Index, lines: Lines) -> Array:
    """Whether each position is part of one. `hunter#42` and `482 913` are each one code, in several tokens."""
    forms = lines.forms
    if not forms.digits.any():
        return np.zeros(len(lines.tokens), bool)
    codes = np.flatnonzero(_is_code(forms.digits, forms.alphabetic))
    private = np.zeros(len(forms), bool)
    private[codes] = _from_one_member(index, *index.postings(forms.stems[codes], _USES_SEARCHED), len(codes))
    found = private[lines.form]
    starts, lasts = _compound_codes(lines)
    if len(starts):
        openings, which = np.unique(lines.words[starts[:, None] + np.arange(3)], axis=0, return_inverse=True)
        uses = index.occurrences(openings, _USES_SEARCHED)
        alone = _from_one_member(index, uses.lines, uses.gram, len(openings))[which.ravel()]
        found[spans(starts[alone], (lasts - starts + 1)[alone])] = True
    return found


def holds_private_code(index: Index, text: str) -> bool:
    return any(map(str.isdecimal, text)) and bool(private_codes(index, encode([text], index.language)).any())


def _is_code(digits: Array, letters: Array) -> Array:
    digits, letters = digits.astype(int), letters.astype(int)
    return (digits >= _LONG_NUMBER) | ((digits > 0) & (letters > 0) & (digits + letters >= _SHORTEST_CODE))


def _compound_codes(lines: Lines) -> tuple[Array, Array]:
    """The first and last positions of each code of several words, joined by signs or as groups of digits."""
    digits, letters = lines.forms.digits[lines.form], lines.forms.alphabetic[lines.form]
    number, apart = (digits > 0) & (letters == 0), (lines.traits & Trait.WIDE.value > 0) & (digits == 0)
    spaced = lines.tokens & 1 > 0
    opens = (spaced & ~(number & np.roll(number, 1))) | (lines.form == 0) | apart | np.roll(apart, 1)
    at = np.flatnonzero((digits > 0) | (letters > 0))
    chunk = opens.cumsum()[at]
    heads = np.flatnonzero(firsts(chunk))
    if not len(heads):
        return at, at
    starts, lasts = at[heads], at[np.append(heads[1:], len(at)) - 1]
    coded = (lasts > starts) & _is_code(*(np.add.reduceat(each[at].astype(int), heads) for each in (digits, letters)))
    return starts[coded], lasts[coded]


def _from_one_member(index: Index, lines: Array, code: Array, count: int) -> Array:
    """For each of some codes, given the lines that hold each: whether just one member used it, and no script."""
    order = lines.argsort()
    lines, code = lines[order], code[order]
    users = distinct((code << 32 | index.about(lines, "author"))[index.of_kind(lines, Kind.MEMBER)]) >> 32
    quotable = np.bincount(code[index.of_kind(lines, Kind.SCRIPT)], minlength=count) > 0
    return (np.bincount(users, minlength=count) == 1) & ~quotable
