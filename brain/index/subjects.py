"""Which lines are on the subject of a request for secrecy.

A request that stands is kept apart from its message, as an *entry* for each word of its subject: the hash of its author
in the high bits, and of the word's stem in the low. One about everything has a stem of 0.
"""

from collections.abc import Iterable

import numpy as np

from brain.index.arrays import Array, among, distinct, where
from brain.index.encoder import NAME_SHIFT, encode, person_hash
from brain.index.index import Index
from brain.index.lines import Lines
from brain.index.segment import has_mark
from brain.message import Kind, Mark, Message
from brain.text.language import Language
from brain.text.requests import Subject, announces

_WORDS_FOR_EACH = 3  # of a long subject, for each that a line must share
_STANDING_WORDS = 5  # any one of which puts a later line on the subject
_STEM_SHIFT = 63 - NAME_SHIFT

Word = tuple[int, int]
"""The stems of a word, and of the same as a mention: `tom` and `@tom`."""


def words_of(words: Iterable[str], language: Language) -> set[Word]:
    lines = encode([spelling for word in set(words) for spelling in (word, f"@{word}")], language)
    stems = lines.stems[lines.starts[1:] - 1].tolist()
    return set(zip(stems[::2], stems[1::2], strict=True))


def shared_with(words: Iterable[Word], lines: Lines) -> Array:
    """How many of these words each line has."""
    held = [distinct(lines.line[np.isin(lines.stems, word)]) for word in words]
    return np.bincount(np.concatenate([np.empty(0, np.intp), *held]), minlength=len(lines))


def words_needed(words: set[Word], least: int) -> int:
    """How many of a subject's words put a line on it."""
    return max(least, len(words) // _WORDS_FOR_EACH)


def are_on(subject: Subject, lines: Lines, told: Array, language: Language) -> Array:
    """For lines of its author's. A `told` one would come back whole, so fewer of a few words will do."""
    if subject.sweeping:
        return told
    words = words_of(subject.words, language)
    needed = words_needed(words, 1 if subject.named else 2)
    return shared_with(words, lines) >= np.where(told, min(needed, max(1, len(words) - 1)), needed)


def entries_for(author: str, subject: Subject, language: Language) -> list[int]:
    """Empty unless the request stands."""
    if not (author and subject.stands):
        return []
    stems = [stem for word in words_of(subject.words[:_STANDING_WORDS], language) for stem in word] or [0]
    return list(_entries(np.array(person_hash(author)), np.array(stems)).tolist())


def entry_range(author: str) -> range:
    """Every entry that may be theirs."""
    return range(person_hash(author) << NAME_SHIFT, person_hash(author) + 1 << NAME_SHIFT)


def has_standing_request(index: Index, author: str) -> bool:
    standing = index.guarded.standing
    return bool(len(standing) and person_hash(author) in standing >> NAME_SHIFT)


def is_under_request(index: Index, message: Message) -> bool:
    """Whether a new line is on the subject of a standing request of its author's."""
    if not has_standing_request(index, message.author) or announces(message.text):
        return False
    people, told = np.array([person_hash(message.author)]), np.array([message.to == Mark.TOLD])
    return bool(_are_under(index, encode([message.text], index.language), people, told)[0])


def under_requests(index: Index) -> list[int]:
    """The keys of all such lines that are not yet for their authors alone."""
    lines = index.lines(index.having("person", distinct(index.guarded.standing >> NAME_SHIFT)))
    found = _are_under(index, lines, lines.about["person"], has_mark(lines.about, Mark.TOLD))
    found &= lines.of_kind(Kind.MEMBER)
    return [int(lines.about["key"][at]) for at in where(found).tolist() if not announces(lines.text(at))]


def _are_under(index: Index, lines: Lines, people: Array, told: Array) -> Array:
    standing, tokens = index.guarded.standing, where(lines.stems != 0)
    line = lines.line[tokens]
    found = told & among(standing, _entries(people, np.array(0)))
    found[line[among(standing, _entries(people[line], lines.stems[tokens]))]] = True
    return found


def _entries(people: Array, stems: Array) -> Array:
    return people.astype(np.int64) << NAME_SHIFT | stems >> _STEM_SHIFT
