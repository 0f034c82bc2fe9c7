"""What a request for secrecy is about, and which lines are on that subject."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from brain.index.arrays import Array, among, distinct
from brain.index.encoder import encode, name_hash
from brain.index.index import Index
from brain.index.lines import Lines
from brain.text.language import Language
from brain.text.utterances import Person, Utterance, confides, read, undecorated

MOST_LINES = 400
"""Of one author's lines of a kind, the newest that are compared or covered."""
_MOST_STANDING = 100  # requests of one author
_WORDS_FOR_EACH = 3  # of a long subject, for each that a line must share

Word = tuple[int, int]
"""The stems of a word, and of the same as a mention: `tom` and `@tom`."""


@dataclass(frozen=True)
class Subject:
    """The topical words of a request."""

    words: frozenset[Word] = frozenset()
    named: bool = False
    """As in "don't tell anyone about the party". The Tom of "don't tell Tom" may be no subject at all."""
    personal: bool = False
    """As in "don't tell anyone about my job", which is nobody else's."""
    sweeping: bool = False
    """As in "everything I tell you is secret". It is about every told line."""

    @property
    def stands(self) -> bool:
        """Whether it holds for its author's later lines too."""
        return self.named or self.sweeping

    def needed(self, *, told: bool) -> int:
        """How many of its words put a line of its author's on it."""
        if self.sweeping and told:
            return 0
        return max(1 if self.named else 2, len(self.words) // _WORDS_FOR_EACH)

    def shared_with(self, lines: Lines) -> Array:
        """How many of its words each line has."""
        held = [distinct(lines.line[np.isin(lines.stems, word)]) for word in self.words]
        return np.bincount(np.concatenate([np.empty(0, np.intp), *held]), minlength=len(lines))


def subject_of(text: str, language: Language) -> Subject:
    """A mere hint at secrecy has none, as it may be no request at all."""
    said = [each for line in text.splitlines() for each in read(undecorated(line), language)] if confides(text) else []
    for each in said:
        if each.confides and (naming := each.book.naming.search(each.text)):
            named = Utterance(naming[naming.lastindex or 0], each.book)
            if words := words_of((word for word in named.content if word not in each.book.light), language):
                return Subject(words, named=True, personal=named.person is Person.TELLER)
    if any(each.book.sweeping.search(each.text) for each in said):
        return Subject(sweeping=True)
    return Subject(words_of(chain.from_iterable(map(_topics, said)), language))


def words_of(words: Iterable[str], language: Language) -> frozenset[Word]:
    lines = encode([spelling for word in set(words) for spelling in (word, f"@{word}")], language)
    stems = lines.stems[lines.starts[1:] - 1].tolist()
    return frozenset(zip(stems[::2], stems[1::2], strict=True))


def standing_requests(index: Index, author: str) -> Array:
    """The sorted lines with their newest requests that `stand`."""
    if not (author and len(index.guarded.standing)):
        return np.empty(0, np.intp)
    lines, about = index.told_by(name_hash(author))
    return lines[among(index.guarded.standing, about["key"])][-_MOST_STANDING:]


def is_under_request(index: Index, author: str, said: Sequence[Utterance], *, told: bool) -> bool:
    """Whether a new line is on the subject of a standing request of its author's."""
    if not (len(numbers := standing_requests(index, author)) and said) or any(each.announces for each in said):
        return False
    new = Subject(words_of((word for each in said for word in each.content), index.language))
    lines = index.lines(numbers)
    likely = (at for at, shared in enumerate(new.shared_with(lines).tolist()) if shared or told)
    subjects = (subject_of(lines.text(at), index.language) for at in likely)
    return any(each.stands and len(_plain(each) & _plain(new)) >= each.needed(told=told) for each in subjects)


def _topics(said: Utterance) -> Iterator[str]:
    """The words that say what it is about. The Friday of "not until Friday" does not."""
    times = said.book.types.get("time")
    return (word for word in said.content if not (word in said.book.light or (times and times.shows.fullmatch(word))))


def _plain(subject: Subject) -> set[int]:
    return {stem for stem, _ in subject.words}
