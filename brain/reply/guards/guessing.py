"""A right guess at a secret word finds what a wrong one does: to a prompt, the word is one that nobody has used."""

from dataclasses import replace

import numpy as np

from brain.index.arrays import Array, among, distinct, where
from brain.index.index import Index
from brain.index.lines import Lines
from brain.reply.guards.codes import private_codes
from brain.reply.guards.common_use import EVERYDAY
from brain.reply.guards.labelled import labelled_forms


def as_unheard(index: Index, asked: Lines) -> Lines:
    """What someone asks about, with its `secret_stems` disguised."""
    return disguised(asked, secret_stems(index, asked))


def secret_stems(index: Index, asked: Lines) -> Array:
    """The sorted stems of its private codes, its labelled words, and the words that only withheld lines hold."""
    stems = asked.forms.stems
    forms = (asked.form[private_codes(index, asked)], labelled_forms(index, asked.forms), _withheld(index, stems))
    return distinct(stems[np.concatenate(forms)])


def disguised(lines: Lines, stems: Array) -> Lines:
    """The lines with other hashes for the words that have these sorted stems, so that no search finds them."""
    if not len(stems):
        return lines
    forms = lines.forms
    flip = among(stems, forms.stems) & (forms.stems > 0)
    return replace(lines, forms=replace(forms, words=forms.words ^ flip, stems=forms.stems ^ flip))


def _withheld(index: Index, stems: Array) -> Array:
    """The places of those that the index counts, though no search finds them."""
    if index.usable == index.size and not len(index.hidden_rows):
        return np.empty(0, np.intp)
    frequency = index.frequency(stems)
    rare = where((frequency > 0) & (frequency <= EVERYDAY))
    return rare[np.bincount(index.postings(stems[rare], EVERYDAY)[1], minlength=len(rare)) == 0]
