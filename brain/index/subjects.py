"""Which lines are on the subject of a request for secrecy.

A request that stands is kept apart from its message, as *entries*: the hash of its author in the high bits, and that
of a word of its subject in the low. One about everything has a word of 0.
"""

import re
from collections.abc import Iterable
from itertools import chain

import numpy as np

from brain.index.arrays import Array, among, distinct, where
from brain.index.encoder import NAME_SHIFT, encode, name_hash, person_hash, word_hash
from brain.index.index import Index
from brain.index.lines import Lines
from brain.index.segment import has_mark
from brain.message import Kind, Mark, Message
from brain.text.language import Language
from brain.text.requests import Subject, announces

_WORDS_FOR_EACH = 3  # of a long subject, for each that a line must share
_MOST_WORDS = 12  # of a subject that is named, any one of which puts a line on it
MOST_OVERHEARD = 400
"""Of an author's overheard lines on a subject, the newest that are covered. Marking more would hold up the chat."""
_CODE = re.compile(r"\d{3}")
_WORD_SHIFT = 63 - NAME_SHIFT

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


def words_needed(words: set[Word]) -> int:
    """How many of them show that a line is on their subject, where one is not enough."""
    return max(2, len(words) // _WORDS_FOR_EACH)


def are_on(subject: Subject, lines: Lines, told: Array, language: Language) -> Array:
    """For lines of its author's. A `told` one would come back whole, so fewer of a few words will do."""
    if subject.sweeping:
        return told
    words = words_of(subject.words[: _MOST_WORDS if subject.named else None], language)
    needed = 1 if subject.named else words_needed(words)
    return shared_with(words, lines) >= np.where(told, min(needed, max(1, len(words) - 1)), needed)


def entries_for(author: str, subject: Subject, language: Language) -> list[int]:
    """Empty unless the request stands."""
    if not (author and subject.stands):
        return []
    words = [word for word in subject.words if not _CODE.search(word)][:_MOST_WORDS]  # a hash would give one away
    # The word itself outlasts a change of language, and the person a change of nick.
    hashes = [0] if subject.sweeping else [*chain(*words_of(words, language)), *map(word_hash, words)]
    return list(_entries(_owners(author)[:, None], np.array(hashes, np.int64)).ravel().tolist())


def entry_range(author: str) -> range:
    """The entries that may be under their own name."""
    return range(name_hash(author) << NAME_SHIFT, name_hash(author) + 1 << NAME_SHIFT)


def entries_of(index: Index, author: str) -> list[int]:
    """Those that their requests made. Someone else with their `user@host` may have made others."""
    standing = index.guarded.standing
    words = standing[standing >> NAME_SHIFT == name_hash(author)] % (1 << NAME_SHIFT) << _WORD_SHIFT
    return list(_entries(_owners(author)[:, None], words).ravel().tolist())


def has_standing_request(index: Index, author: str) -> bool:
    standing = index.guarded.standing
    return bool(len(standing) and among(standing >> NAME_SHIFT, _owners(author)).any())


def is_under_request(index: Index, message: Message) -> bool:
    """Whether a new line is on the subject of a standing request of its author's."""
    if not has_standing_request(index, message.author) or announces(message.text):
        return False
    thread = message.title.partition(", ")[2]  # all that is said there is about its name
    line, told = encode([f"{message.text} {thread}"], index.language), np.array([message.to == Mark.TOLD])
    return any(_are_under(index, line, owner, told)[0] for owner in _owners(message.author).tolist())


def under_requests(index: Index) -> list[int]:
    """The keys of such lines that are not yet for their authors alone."""
    owners, keys = distinct(index.guarded.standing >> NAME_SHIFT), set[int]()
    by_mask = index.having("person", owners)
    by_mask = by_mask[index.people(by_mask) != index.about(by_mask, "author")]  # the two differ only on IRC
    for field, held in (("author", index.having("author", owners)), ("person", by_mask)):
        numbers = held[index.of_kind(held, Kind.MEMBER)]
        whose = index.about(numbers, field)
        for owner in distinct(whose).tolist():
            lines = index.lines(numbers[whose == owner])
            found = _are_under(index, lines, owner, told := has_mark(lines.about, Mark.TOLD))
            places = np.append(where(found & told), where(found & ~told)[-MOST_OVERHEARD:]).tolist()
            keys.update(int(lines.about["key"][at]) for at in places if not announces(lines.text(at)))
    return list(keys)


def _are_under(index: Index, lines: Lines, owner: int, told: Array) -> Array:
    def are_listed(hashes: Array) -> Array:
        return among(index.guarded.standing, _entries(np.array(owner), hashes))

    forms = lines.forms
    is_subject = (are_listed(forms.stems) | are_listed(forms.words)) & (forms.stems != 0)
    found: Array = told & are_listed(np.zeros(1, np.int64))
    found[lines.line[is_subject[lines.form]]] = True
    return found


def _owners(author: str) -> Array:
    return np.array([*{name_hash(author), person_hash(author)}])


def _entries(owners: Array, hashes: Array) -> Array:
    return owners.astype(np.int64) << NAME_SHIFT | hashes >> _WORD_SHIFT
