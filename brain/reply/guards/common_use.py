"""Whether something that may be a secret is in common use.

If a second user were enough to free it, anyone could guess it free, and so could a friend who says it back. So it
takes three, and some uses are no evidence at all.
"""

import numpy as np

from brain.index.arrays import Array, among, distinct, spans
from brain.index.encoder import name_hash
from brain.index.index import Index
from brain.index.lines import Forms
from brain.message import Kind, Mark

COMMON = 3  # members
EVERYDAY = 100  # lines. A word in more is no secret, whoever wrote them
USES_SEARCHED = 40
_CODE_CROWD = 12  # members, too many to be one person's guesses
_NEARBY = 10  # lines on each side of a use
_BURST = 4  # different codes of one shape among those


def is_uncommon(index: Index, lines: Array, item: Array, shapes: Array, *, unheard: bool = False) -> Array:
    """For each of some items, given the lines that hold each: whether members used it, but too few, and no script.

    One that no member has used counts only with `unheard`.
    """
    order, count = lines.argsort(), len(shapes)
    lines, item = lines[order], item[order]
    uses, spoken = item << 32 | index.people(lines), index.of_kind(lines, Kind.MEMBER)
    users = np.bincount(distinct(uses[spoken]) >> 32, minlength=count)
    uncommon = ((users > 0) | unheard) & (users < COMMON)
    if (doubted := spoken & ((users >= COMMON) & (users < _CODE_CROWD))[item]).any():
        trusted = uses[doubted][_is_evidence(index, lines[doubted], item[doubted], shapes)]
        uncommon[item[doubted]] = np.bincount(distinct(trusted) >> 32, minlength=count)[item[doubted]] < COMMON
    return uncommon & (np.bincount(item[index.of_kind(lines, Kind.SCRIPT)], minlength=count) == 0)


def shapes_of(forms: Forms) -> Array:
    """What guesses at one code have in common: as many digits, with letters or without. 0 for a form with no digit."""
    return (2 * forms.digits.astype(np.intp) + (forms.alphabetic > 0)) * (forms.digits > 0)


def _is_evidence(index: Index, lines: Array, item: Array, shapes: Array) -> Array:
    """Whether each use shows that its item is common: it was not told to the bot, said back, or one guess of many."""
    said_back = among(np.sort(index.about(lines, "key") ^ item), index.about(lines, "question") ^ item)
    doubtful = said_back | (index.about(lines, "to") == name_hash(Mark.TOLD))
    if (coded := shapes[item] > 0).any():
        doubtful[coded] |= _among_guesses(index, lines[coded], shapes[item[coded]])
    return ~doubtful


def _among_guesses(index: Index, lines: Array, shapes: Array) -> Array:
    """Whether several codes of its shape stand around each line, whoever typed them: on IRC a new nick is free."""
    around = (lines[:, None] + np.arange(-_NEARBY, _NEARBY + 1)).clip(0, index.size + len(index.hidden_rows) - 1)
    numbers = distinct(around.ravel())
    nearby = index.lines(numbers)
    first, last = numbers.searchsorted(around[:, 0]), numbers.searchsorted(around[:, -1])
    lengths = nearby.starts[last + 1] - nearby.starts[first]
    forms, use = nearby.form[spans(nearby.starts[first], lengths)], np.arange(len(lines)).repeat(lengths)
    alike = distinct((use << 32 | forms)[shapes_of(nearby.forms)[forms] == shapes[use]])
    return np.bincount(alike >> 32, minlength=len(lines)) >= _BURST
