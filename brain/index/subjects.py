"""What a request for secrecy is about, and which lines are on that subject."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from brain.index.arrays import Array, among, distinct, where
from brain.index.encoder import encode, name_hash
from brain.index.index import Index
from brain.index.lines import Lines
from brain.text.language import Language
from brain.text.utterances import Person, Utterance, confides

MOST_LINES = 400
"""Of one author's lines of a kind, the newest that are compared or covered."""
_WORDS_FOR_EACH = 3  # of a long subject, for each that a line must share


@dataclass(frozen=True)
class Subject:
    """The topical stems of a request, or of a line that one covers."""

    stems: frozenset[int] = frozenset()
    named: bool = False
    """As in "don't tell anyone about the party". The Tom of "don't tell Tom" may be no subject at all."""
    personal: bool = False
    """As in "don't tell anyone about my job", which is nobody else's."""
    sweeping: bool = False
    """As in "everything I tell you is secret". It is about every told line."""

    def needed(self, *, told: bool) -> int:
        """How many of its stems put a line of its author's on it."""
        if self.sweeping and told:
            return 0
        return max(1 if self.named else 2, len(self.stems) // _WORDS_FOR_EACH)

    def shared_with(self, lines: Lines) -> Array:
        """How many of its stems each line has."""
        held = [distinct(lines.line[lines.stems == stem]) for stem in self.stems]
        return np.bincount(np.concatenate([np.empty(0, np.intp), *held]), minlength=len(lines))


def subject_of(request: Sequence[Utterance], language: Language) -> Subject:
    for each in request:
        if naming := each.book.naming.search(each.text):
            named = Utterance(naming[naming.lastindex or 0], each.book)
            words = [word for word in named.content if word not in each.book.light]
            if stems := stems_of(words, language):
                return Subject(stems, named=True, personal=named.person is Person.TELLER)
    if any(each.book.sweeping.search(each.text) for each in request):
        return Subject(sweeping=True)
    return Subject(_topics(request, language))


def stems_of(words: Iterable[str], language: Language) -> frozenset[int]:
    return frozenset(encode([" ".join(words)], language).stems.tolist()) - {0}


def confided_by(index: Index, author: str) -> Array:
    """The sorted lines of theirs that a request covers. The requests are among them."""
    if not (author and len(index.listed.confided)):
        return np.empty(0, np.intp)
    lines, about = index.told
    own = where(about["author"] == name_hash(author))
    return lines[own[among(index.listed.confided, about["key"][own])]]


def takes_up_confidence(index: Index, author: str, said: Sequence[Utterance], *, told: bool) -> bool:
    """Whether a new line is on the subject of a request of its author's; or, if `told`, of a line that one covers.

    Overheard lines are many, and each would add a subject of its own, so they are held to the requests alone.
    """
    if not (len(numbers := confided_by(index, author)) and said) or any(each.announces for each in said):
        return False
    new = Subject(stems_of((word for each in said for word in each.content), index.language))
    lines = index.lines(numbers[-MOST_LINES:])
    for at, shared in enumerate(new.shared_with(lines).tolist()):
        if shared or (told and said[0].book.sweeping.search(lines.text(at))):
            earlier = index.read(text := lines.text(at))
            if confides(text, addressed=True):
                subject = subject_of(earlier, index.language)
            else:
                subject = Subject(_topics(earlier if told else (), index.language))
            if len(subject.stems & new.stems) >= subject.needed(told=told):
                return True
    return False


def _topics(said: Iterable[Utterance], language: Language) -> frozenset[int]:
    """The stems that say what some sentences are about. The Friday of "not until Friday" does not."""
    words = []
    for each in said:
        times = each.book.types.get("time")
        timeless = (word for word in each.content if not (times and times.shows.fullmatch(word)))
        words += [word for word in timeless if word not in each.book.light]
    return stems_of(words, language)
