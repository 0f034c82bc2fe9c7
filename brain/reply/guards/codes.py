"""Private codes: a long number, or anything else that looks like no word, while it is not in common use.

No pattern finds every password, so this rule needs no label.
"""

import re
from collections.abc import Sequence

import numpy as np

from brain.index.arrays import Array, distinct, firsts, numbered, spans, where
from brain.index.encoder import encode
from brain.index.index import Index
from brain.index.lines import Forms, Lines
from brain.index.terms import Terms
from brain.message import Kind
from brain.reply.guards.common_use import COMMON, EVERYDAY, USES_SEARCHED, is_uncommon, shapes_of
from brain.reply.guards.labelled import is_english, labelled_words
from brain.text.tokens import Trait

_LONG_NUMBER = 3  # digits, as on a padlock
_SHORTEST_CODE = 4  # letters and digits; "mp3" and "2nd" are words
_SHORTEST_PASSWORD = 6  # letters
_SYMBOLS = np.array([byte in b"$%&#^+=|" for byte in range(256)])
_JOINTS = np.array([byte in b"!?*~" for byte in range(256)])  # symbols too, but only inside a word
_CONSONANT = "[bcdfgjklmnpqrstvwxz]"
_UNLIKE_A_WORD = re.compile(
    rf"""[a-z][A-Z] | [^\W_]_+[^\W_] | [^\W_]{{4}}[.-][^\W_]{{4,}}+[.-][^\W_]{{4}} | [\#+]$   # run together
      | (?ai: ^(?:{_CONSONANT}|h){{7,}}+$ | asdf | qwert )                                # or typed at random""",
    re.VERBOSE,
)
_UNLIKE_ENGLISH = re.compile(
    rf"""^[a-z]{{18}} | (?ai: (?:sch|(?!sch){_CONSONANT}h?+){{6}} | q(?!u)[a-z] | j{_CONSONANT} | [bcdfgjkmpqvwz]x
                            | [vx][bdgjkmqwz] | [fgkpw]v )""",
    re.VERBOSE,
)


def private_words(index: Index, lines: Lines, asked: frozenset[str] = frozenset()) -> Array:
    """Whether each position must not be said or shown. It searches the index, so it is for a finished text."""
    return private_codes(index, lines) | labelled_words(index, lines, asked)


def are_private(index: Index, texts: Sequence[str]) -> list[bool]:
    """Whether each holds any `private_words`. One search serves them all."""
    lines = encode(texts, index.language)
    return [bool(count) for count in np.bincount(lines.line[private_words(index, lines)], minlength=len(texts))]


def private_codes(index: Index, lines: Lines, *, unheard: bool = False) -> Array:
    """Whether each position is part of one. `hunter#42` and `482 913` are each one code, in several tokens.

    A code that no member has used is private only with `unheard`.
    """
    forms = lines.forms
    private = _is_code(forms.digits, forms.alphabetic) | _unlike_words(index, forms)
    if len(codes := where(private)):
        held = index.postings(forms.stems[codes], USES_SEARCHED)
        private[codes] = is_uncommon(index, *held, shapes_of(forms)[codes], unheard=unheard)
    found = private[lines.form]
    starts, lengths = _compound_codes(lines)
    if len(starts):
        grams = starts[:, None] + np.arange(3)
        uses = index.occurrences(lines.words[grams], USES_SEARCHED)
        alone = is_uncommon(index, uses.lines, uses.gram, shapes_of(forms)[lines.form[grams]].max(1), unheard=unheard)
        found[spans(starts[alone], lengths[alone])] = True
    return found


def likely_codes(terms: Terms) -> Array:
    """As `private_codes`, for the many lines that a reply is made from, and with no search.

    A walk could take half of a compound code, so it keeps off any that these lines do not show to be common.
    """
    lines, forms = terms.lines, terms.lines.forms
    found = (_is_code(forms.digits, forms.alphabetic) & (terms.frequency < COMMON)[terms.of_form])[lines.form]
    starts, lengths = _compound_codes(lines)
    if len(starts):
        _, code = numbered(lines.words[starts[:, None] + np.arange(3)] @ (1, 3, 9))
        users = np.bincount(distinct(code << 32 | lines.people[lines.line[starts]]) >> 32)
        alone = users[code] < COMMON
        found[spans(starts[alone], lengths[alone])] = True
    return found & ~np.append(lines.of_kind(Kind.SCRIPT), True)[lines.line]


def guesses(index: Index, lines: Lines) -> Array:
    """Whether each position has digits of a code that is private or unheard."""
    digits = lines.forms.digits[lines.form] > 0
    return digits & private_codes(index, lines, unheard=True) if digits.any() else digits


def without_guesses(index: Index, text: str) -> str:
    """A prompt less its `guesses`, so that a right guess gets what a wrong one does."""
    if not any(map(str.isdecimal, text)):
        return text
    lines = encode([text], index.language)
    guessed = guesses(index, lines)
    return lines.spell(where(~guessed & (lines.form > 0)).tolist()) if guessed.any() else text


def _is_code(digits: Array, letters: Array) -> Array:
    digits, letters = digits.astype(int), letters.astype(int)
    return (digits >= _LONG_NUMBER) | ((digits > 0) & (letters > 0) & (digits + letters >= _SHORTEST_CODE))


def _unlike_words(index: Index, forms: Forms) -> Array:
    """Whether each form looks like no word, and is not in everyday use."""
    found = np.zeros(len(forms), bool)
    for form in where(forms.alphabetic >= _SHORTEST_PASSWORD).tolist():
        word = forms.spell(form)
        found[form] = bool(_UNLIKE_A_WORD.search(word) or (_UNLIKE_ENGLISH.search(word) and is_english(index)))
    return found & (index.frequency(forms.stems) <= EVERYDAY) if found.any() else found


def _compound_codes(lines: Lines) -> tuple[Array, Array]:
    """The first position and the length of each code of several tokens: joined by signs, or groups of digits."""
    forms, none = lines.forms, np.empty(0, np.intp)
    if len(forms) == 1:
        return none, none
    digits, letters = forms.digits.take(lines.form), forms.alphabetic.take(lines.form)
    blank, spaced = digits | letters == 0, lines.tokens & 1 > 0
    sign = forms.letters.take(forms.starts[:-1], mode="clip").take(lines.form) * (blank & (lines.form > 0))
    symbol = _SYMBOLS.take(sign)
    symbol[1:-1] |= _JOINTS.take(sign[1:-1]) & ~(blank[:-2] | blank[2:] | spaced[1:-1] | spaced[2:])
    if not (digits.any() or symbol.any()):
        return none, none
    grouped = (digits > 0) & (letters <= 1)  # a dial's `36L` too
    grouped[1:-1] |= blank[1:-1] & grouped[:-2] & grouped[2:]  # as in `12, 34 - 56`
    apart = (lines.traits & Trait.WIDE.value > 0) & (digits == 0)
    opens = apart | (lines.form == 0)
    opens[1:] |= apart[:-1] | (spaced[1:] & ~(grouped[1:] & grouped[:-1]))
    at = where(~blank | symbol)
    heads = firsts(opens.cumsum().take(at))
    several = ~heads
    several[:-1] |= several[1:]
    if not len(at := at.compress(several)):
        return none, none
    heads = where(heads.compress(several))
    starts, lasts = at[heads], at[np.append(heads[1:], len(at)) - 1]
    digits, letters, symbols = (np.add.reduceat(each[at].astype(int), heads) for each in (digits, letters, symbol))
    coded = _is_code(digits, letters) | ((symbols > 0) & (letters >= _SHORTEST_PASSWORD))
    return starts[coded], (lasts - starts + 1)[coded]
