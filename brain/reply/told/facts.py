"""Told lines as facts: which of them an asker may hear, and what each says."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np
import Stemmer

from brain.index.arrays import Array, among, distinct
from brain.index.encoder import encode, name_hash
from brain.index.index import Index
from brain.index.segment import has_mark
from brain.keys import digest
from brain.message import Kind, Mark
from brain.text.language import Language
from brain.text.marks import is_personal, seem_sensitive
from brain.text.phrasebook import Phrasebook
from brain.text.utterances import Person, Utterance

SHARE = 200
"""How many of one member's statements, the newest, are given to other people."""
_READ = 40  # lines that get a closer look
_READ_OF_EACH = 15
_SKIMMED = 2 * SHARE  # lines among which those are sought
_NEAR = 8  # lines between a statement and one that goes on with a pronoun


class Meanings:
    """Gives one key to a word's inflections and synonyms."""

    def __init__(self, book: Phrasebook, language: Language) -> None:
        self._book = book
        self._stem = Stemmer.Stemmer(language.stemmer, 0).stemWord if language.stemmer else str
        groups = [group.casefold().split() for group in book.synonyms]
        self._groups: dict[str, list[str]] = {}  # a word in several has the key of the first
        for group in groups:
            for stem in set(map(self._stem, group)):
                self._groups.setdefault(stem, []).extend(group)
        self.naming = groups[0][0] if groups else ""

    def key(self, word: str) -> str:
        stem = self._stem(word)
        return self._groups[stem][0] if stem in self._groups else stem

    def keys(self, words: Iterable[str]) -> frozenset[str]:
        return frozenset(map(self.key, words))

    def is_listed(self, word: str) -> bool:
        return self._stem(word) in self._groups

    def stems(self, keys: frozenset[str]) -> list[int]:
        """The index's hashes for all the words that have these keys."""
        return [digest(stem) for stem in (*keys, *(stem for stem, group in self._groups.items() if group[0] in keys))]

    def spellings(self, word: str) -> list[str]:
        stem, endings = self._stem(word), self._book.endings
        roots = [root for root in {stem, *map(stem.removesuffix, endings)} if len(root) > 3]
        return self._groups.get(stem) or [word, *(root + ending for root in roots for ending in ("", *endings))]


meanings = cache(Meanings)


@dataclass(frozen=True, eq=False)
class Fact:
    """A told sentence, with any that go on from it."""

    sentences: tuple[Utterance, ...]
    meanings: Meanings
    antecedent: Utterance | None = None
    """The statement or question that its opening pronoun points to."""
    line: int = 0
    key: int = 0
    author: int = 0
    member: int = 0
    """The author whom its subject names, if they have told the bot anything."""

    @property
    def first(self) -> Utterance:
        return self.sentences[0]

    @property
    def topic(self) -> Utterance:
        return self.antecedent or self.first

    @property
    def text(self) -> str:
        """As the bot would say it."""
        return " ".join(each.turned() for each in self.sentences)

    @property
    def sensitive(self) -> bool:
        return not self.first.announces and seem_sensitive([*filter(None, [self.antecedent]), *self.sentences])

    @cached_property
    def subject(self) -> frozenset[str]:
        if self.antecedent:  # "He is black" is about the cat, and about Pickles
            return self.meanings.keys(self.antecedent.content) - {self.meanings.naming}
        return self.meanings.keys(self.first.subject)

    @cached_property
    def terms(self) -> frozenset[str]:
        own = (word for each in self.sentences for word in (*each.content, *each.implied))
        asked = self.antecedent.content if self.antecedent and self.antecedent.asks else ()
        return self.meanings.keys((*own, *asked)) | self.subject

    @cached_property
    def types(self) -> frozenset[str]:
        """The types of answer that it holds beyond its subject."""
        first = self.first
        rest = " ".join((*first.tokens[first.verb :], *(each.text for each in self.sentences[1:])))
        found = {name for name, each in first.book.types.items() if each.shows.search(rest)}
        if found <= {"name"} and first.words[0] in first.book.minor:  # "On Friday Omar cooks"
            found |= {name for name, each in first.book.types.items() if each.shows.search(first.text)} - {"name"}
        return frozenset(found)

    def replaces(self, old: "Fact") -> bool:
        """Whether the two give different values to one thing, so that only the newer holds.

        What members say of themselves, only they can replace.
        """
        one, other = self.topic, old.topic
        if one.name.islower() or bool(one.name) != bool(other.name):
            return False
        subject = self.meanings.keys(one.subject) if self.first.corrects else self.subject  # "no, it is at eight"
        theirs = self.author != old.author and (one.personal or other.personal or old.member == old.author)
        if subject != old.subject or one.person != other.person or theirs:
            return False
        if self.subject and self.types & old.types - {"reason", "name"}:
            return self.relation == old.relation or "" in (self.relation, old.relation)
        if self.relation != old.relation or self.types - {"name"} != old.types - {"name"}:
            return False
        if self.relation:
            names = self.relation == self.meanings.naming and (bool(self.subject) or len(self.terms | old.terms) < 4)
            return names or "place" in self.types
        return one.words[0] in one.book.owning and len(self.subject) > 1  # "my favourite colour", but not "my cat"

    @cached_property
    def relation(self) -> str:
        """Its verb, unless that is a mere "is"."""
        stated = self.meanings.keys(word for each in self.sentences for word in each.content)
        in_passing = (
            self.meanings.naming not in stated and self.first.subject and not self.first.name
        )  # "my dog Rex is"
        if self.meanings.naming in self.terms and not in_passing:
            return self.meanings.naming
        verb = self.first.words[self.first.verb : self.first.verb + 1]
        return self.meanings.key(verb[0]) if verb and verb[0] in self.first.content else ""


def facts_in(said: Sequence[Utterance], language: Language, before: Utterance | None = None, **line: int) -> list[Fact]:
    groups: list[list[Utterance]] = []
    for each in said:
        if each.is_remark:
            continue
        if groups and each.continues and not each.asks:
            groups[-1].append(each)
        elif each.states and (not each.is_fragment or (before and before.asks)):
            groups.append([each])
    return [
        Fact(tuple(group), meanings(group[0].book, language), before if group[0].continues else None, **line)
        for group in groups
    ]


def find_facts(index: Index, words: Iterable[str], asker: int) -> Iterator[Fact]:
    """Those that `asker`, a name hash, may hear and that hold most of the words. With no words, the asker's own."""
    return read_facts(index, *likely_places(index, words, asker), asker)


def likely_places(index: Index, words: Iterable[str], asker: int) -> tuple[Array, bool]:
    """The places in `index.told` of the lines for `find_facts`, the likeliest first; and whether words chose them."""
    told, about = index.told
    own = (about["author"] == asker) & bool(asker)
    stems = distinct(encode([" ".join(words)], index.language).stems)[1:]
    hits = np.zeros(len(told)) if len(stems) else 1.0 * own
    holding, stem = index.told_holding(stems)
    np.add.at(hits, holding, (1 + 1 / (np.bincount(stem) + 1))[stem])
    if len(stems):  # "It is on Friday" holds none of the words of what came before it
        holding = np.append(index.postings(stems, _READ)[0], told[hits > 0][-_READ:])
        hits += 0.5 * (among(distinct(holding[:, None] + np.arange(1, 3)), told) & (hits == 0))
    public = has_mark(about, Mark.TOLD)
    places = np.flatnonzero((hits > 0) & (own | public))
    if index.members > 1 and len(told) > SHARE:
        places = places[own[places] | (_later(np.where(public, about["person"], 0))[places] < SHARE)]
    if len(stems):
        places = places[np.argsort(hits[places] + 0.5 * own[places], kind="stable")]
        places = places[_later(_shares(about[places], asker)) < SHARE]
    return places[: -_SKIMMED - 1 : -1], len(stems) > 0


def read_facts(index: Index, places: Array, by_words: bool, asker: int) -> Iterator[Fact]:
    """The facts in the first few of these told lines that have any, oldest first."""
    for fact in sorted(skim(index, places, by_words, asker), key=lambda fact: fact.line):
        yield replace(fact, member=member_named(index, fact.topic))


def skim(index: Index, places: Array, by_words: bool, asker: int) -> Iterator[Fact]:
    """The same facts in the order of `places`, each parsed only when it is wanted, and with no `member`."""
    told, about = index.told
    in_order = np.sort(places)
    lines = index.lines(told[in_order])
    most, most_of_each = (_READ, _READ_OF_EACH) if by_words else (SHARE, SHARE)
    taken: Counter[int] = Counter()
    shares = _shares(about[places], asker).tolist()
    for at, place, share in zip(in_order.searchsorted(places).tolist(), places.tolist(), shares, strict=True):
        line, author = int(told[place]), int(about["author"][place])
        if taken.total() >= most:
            return
        if taken[share] >= most_of_each:
            continue
        said = index.read(lines.text(at))
        if author != asker and is_personal(said):  # its mark may be from before a rule was added
            continue
        if any(each.states for each in said):  # a personal question is marked too, and must not crowd out its answer
            taken[share] += 1
            before = _antecedent(index, said[0], line, asker) if said[0].continues else None
            yield from facts_in(said, index.language, before, line=line, key=int(about["key"][place]), author=author)


def may_hold(index: Index, places: Array, terms: Sequence[Sequence[int]]) -> Array:
    """[place, term] Whether a told line's facts may have one of a term's stems, be it by an antecedent."""
    told, about = index.told
    near = np.maximum(told[places, None] - np.arange(_NEAR + 1), 0)
    numbers = distinct(near)
    theirs = index.about(numbers, "author")[numbers.searchsorted(near)] == about["author"][places, None]
    near = np.where(theirs, near, near[:, :1])
    lines = index.lines(numbers := distinct(near))
    forms = lines.forms
    held = np.array([among(np.sort(stems), forms.stems) for stems in terms])
    held |= forms.letters.take(forms.starts[:-1], mode="clip") == ord("@")  # a mention has a stem of its own
    held[:, 0] = False
    held = np.logical_or.reduceat(held.take(lines.form, axis=1), lines.starts[:-1], axis=1)
    return np.logical_or.reduce(held.take(numbers.searchsorted(near), axis=1), axis=2).T


def member_named(index: Index, said: Utterance) -> int:
    """The first teller to have gone by a name in the subject, so that taking someone's name gains nothing."""
    about = index.told[1]
    names = [name_hash(word.removesuffix("'s")) for word in said.subject if said.person is Person.NOBODY]
    if not names:
        return 0
    return int(next(iter(about["author"][among(np.sort(names), about["speaker"])]), 0))


def _antecedent(index: Index, said: Utterance, line: int, asker: int) -> Utterance | None:
    """What the teller last stated or asked with a subject of its own, if that came just before."""
    lines = index.lines(np.arange(max(0, line - _NEAR), line + 1))
    about = lines.about
    theirs = (about["author"] == about["author"][-1]) & lines.of_kind(Kind.MEMBER)
    for at in np.flatnonzero(theirs[:-1])[::-1].tolist():
        withheld = has_mark(about, Mark.PERSONAL)[at] and about["author"][at] != asker
        erased = about["row"][-1] - about["row"][at] != len(lines) - 1 - at or about["row"][at] in index.hidden_rows
        if withheld or erased:
            break
        for each in reversed(index.read(lines.text(at))):
            if each.sets_subject:
                if each.asks and not (at == np.flatnonzero(theirs)[-2] and answers(said, each)):
                    return None
                return each if not (each.personal or each.sensitive) or about["author"][at] == asker else None
    return None


def answers(said: Utterance, asked: Utterance) -> bool:
    """Whether a line that opens with a pronoun gives what was asked for, and is no mere remark: "it's a secret"."""
    wanted = asked.book.types.get(asked.type or "name")
    rest = " ".join(said.tokens[said.words[0] in said.book.pronouns :])
    if not asked.is_open or asked.person is Person.BOT or said.book.chatter.search(rest):
        return False
    return bool(wanted and wanted.shows.search(rest)) or (asked.type in ("", "name") and len(said.words) < 6)


def _shares(about: Array, asker: int) -> Array:
    """Whose share each line takes up. The asker's own stand apart, as others may have the same `user@host`."""
    return np.where(about["author"] == asker, 0, about["person"])


def _later(groups: Array) -> Array:
    """For each item, how many of its group come after it."""
    order = groups.argsort(kind="stable")
    counts = np.empty(len(groups), np.intp)
    counts[order] = groups[order].searchsorted(groups[order], side="right") - 1 - np.arange(len(groups))
    return counts
