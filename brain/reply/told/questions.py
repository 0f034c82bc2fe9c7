"""Whether a fact answers a question: it may use other words, but must not be about something else."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise, takewhile

from brain.index.arrays import Array
from brain.reply.told.facts import Fact, Meanings
from brain.text.utterances import Person, Utterance

Merit = tuple[bool, int, bool, int]


@dataclass(frozen=True)
class Question:
    """A question, with the subject that came before it."""

    asked: Utterance
    meanings: Meanings
    earlier: Sequence[str] = ()
    """The words of the last subject."""

    @cached_property
    def terms(self) -> list[str]:
        """Its content words, less those that only say what type of answer it wants."""
        asked = self.asked
        rest = replace(asked, text=asked.book.types[asked.type].asks.remove(asked.text)) if asked.type else asked
        return list(dict.fromkeys((*rest.content, *asked.implied)))

    @cached_property
    def needed(self) -> list[str]:
        """The terms that an answer should have."""
        terms = [word for word in self.terms if word not in self.asked.book.light]
        return [word for word in terms if word != self._category] or terms or self.terms

    @cached_property
    def refers(self) -> bool:
        """Whether it is about the last subject: it has a pronoun and little else, or is a bare "why?"."""
        asked = self.asked
        if asked.book.pronouns.isdisjoint(asked.words) or asked.book.dummies.search(asked.text):
            return not self.terms and asked.person is Person.NOBODY
        return len(self.needed) < 2 or (len(self.needed) == 2 and not self._owns and len(asked.words) < 6)

    @cached_property
    def is_personal(self) -> bool:
        """Whether only the asker could have told the answer: "where do I live?", but not "where can I park?"."""
        asked = self.asked
        short = len(self.terms) < 3 and not asked.book.advice.search(asked.text)
        return asked.person is Person.TELLER and short and (asked.is_open or asked.request)

    @property
    def seeks_fact(self) -> bool:
        """Whether it is a short question of the kind that has one right answer."""
        asked = self.asked
        defines = asked.is_open and not asked.book.copulas.isdisjoint(asked.words[:2])
        plain = asked.request or defines or asked.type not in ("", "reason")
        return plain and asked.person is Person.NOBODY and 0 < len(self.needed) < 4

    @cached_property
    def _owns(self) -> bool:
        book = self.asked.book
        return not (book.owning.isdisjoint(self.asked.words) or book.advice.search(self.asked.text))

    @cached_property
    def _category(self) -> str:
        """The "instrument" of "what instrument does he play?", which the answer need not name."""
        first, second, third, *_ = (*self.asked.words, "", "", "")
        book = self.asked.book
        opens = first in book.minor and first not in book.copulas | book.auxiliaries | book.owning
        return second if opens and second in self.asked.content and third in book.copulas | book.auxiliaries else ""

    @cached_property
    def _things(self) -> list[set[str]]:
        """Its noun phrases, but for "the price" in "what is the price of a ticket?"."""
        words, book, found = self.asked.words, self.asked.book, []
        for at, word in enumerate(words):
            phrase = list(takewhile(self.needed.__contains__, words[at + 1 :]))
            is_property = (
                at < 3 and self.asked.type in ("", "amount") and book.joining & {*words[at + len(phrase) + 1 :][:1]}
            )
            if phrase and word in book.language.before_subjects and not is_property:
                found.append(set(phrase))
        return found

    @cached_property
    def _keys(self) -> dict[str, frozenset[str]]:
        """For each term, and each word of the subject that it `refers` to, the keys of all its spellings."""
        words = (*self.terms, *(self.earlier if self.refers else ()))
        return {word: self.meanings.keys(self.meanings.spellings(word)) for word in words}

    def found_in(self, keys: frozenset[str]) -> list[str]:
        """Its terms that have one of these keys."""
        return [word for word in self.terms if not self._keys[word].isdisjoint(keys)]

    @property
    def stems(self) -> list[list[int]]:
        """For each term, the index's hashes for the words that it is found in."""
        return [self.meanings.stems(self._keys[word]) for word in self.terms]

    def may_answer(self, held: Array) -> Array:
        """Whether each line has enough for `merit`, at its most lenient. `held` is from `may_hold`."""
        asked, book = self.asked, self.asked.book
        implied = self.found_in(self.meanings.keys((*book.implies, self.meanings.naming)))
        held = held | [word in implied for word in self.terms]
        shows = [] if asked.is_open else [each.shows for each in book.types.values()]
        needed = [word for word in self.needed if word != self._category and not any(s.search(word) for s in shows)]
        missing = (~held & [word in needed for word in self.terms]).sum(axis=1)
        return (missing == 0) | (missing < held.sum(axis=1) + 2 * bool(asked.type))

    def merit(self, fact: Fact) -> Merit | None:
        """How well the fact answers it, to be compared with others; None if it does not."""
        asked, matched = self.asked, self.found_in(fact.terms)
        missing = [word for word in self.needed if word not in matched and not (matched and word == self._category)]
        named = bool(self.found_in(fact.subject))
        if self.refers:  # unless it names the subject after all, as "whose boat is it?" does
            about = self.meanings.keys(self.earlier) - {self.meanings.naming}
            is_earlier = not about.isdisjoint(fact.subject if self.terms and fact.subject else fact.terms)
            nouns = self.meanings.keys(word for word in matched if not self.meanings.is_listed(word))
            if missing or not (is_earlier or (fact.subject and fact.subject <= nouns)):
                return None
            named = True
        elif not self._same_person(fact, named, matched) or (missing and missing == self.needed and len(matched) < 2):
            return None
        keys = frozenset[str]().union(*self._keys.values())
        # It is squarely on the subject if the question covers one whole side of it, as in "Omar is the treasurer".
        square = any(side and side <= keys for side in (fact.subject, fact.terms - fact.subject))
        # The answer to "who" is a name, or else the subject of the fact.
        fits = asked.type in fact.types or (asked.type == "name" and bool(fact.subject) and not named)
        if missing and not self._may_lack(missing, fact, named, square, fits):
            return None
        is_aside = not named and len(self.needed) == 1 and fact.subject and not fact.relation
        if (not fits and self._wants_more(fact, keys)) or (is_aside and asked.type in ("time", "place")):
            return None  # "where is the library?" is not about what happens there
        defines = asked.type in ("", "name") and not fact.relation and not asked.book.copulas.isdisjoint(asked.words)
        focus = 2 if square else named or fact.relation in keys
        return (
            not missing,
            len(matched) + (asked.person is fact.topic.person is not Person.NOBODY),
            fits or (defines and square),
            focus,
        )

    def touches(self, fact: Fact) -> bool:
        """Whether a fact that is no answer is at least about the asker's own thing: the dog of "how old is my dog?"."""
        if not (self.is_personal and fact.first.person is Person.TELLER):
            return False
        asked = next(self._owned(self.asked), [])
        # Without an "is", the last word is the verb. The rest must agree: "my old car" is not "my old school".
        width = max(1, len(asked) - self.asked.book.copulas.isdisjoint(self.asked.words))
        return any(
            told and asked and all(one == other for one, other in zip(told[:width], asked, strict=False))
            for told in self._owned(fact.first)
        )

    def _owned(self, said: Utterance) -> Iterator[list[str]]:
        """The keys of the content words after each "my"."""
        for at, word in enumerate(said.words):
            if word in said.book.owning:
                keys = map(self.meanings.key, takewhile(said.content.__contains__, said.words[at + 1 :]))
                yield [key for key in keys if key != self.meanings.naming]

    def _same_person(self, fact: Fact, named: bool, matched: list[str]) -> bool:
        asked, person, keys = self.asked, fact.topic.person, self.meanings.keys(matched)
        is_household = fact.first.personal and asked.book.plural.fullmatch(fact.first.words[0])
        if (
            asked.person is not person
            and not (is_household and self.is_personal and not self._owns)
            and all(map(self.meanings.is_listed, matched))
        ):
            return False  # "where do I live?" has only its verb in common with "the kettle lives here"
        if asked.person is Person.NOBODY:
            return bool(matched) and (named or keys != {self.meanings.naming})
        if asked.person is not person:  # "where can I park?" is anyone's question, and "our dog" is my dog
            if (fact.member and self.is_personal) or (fact.first.advises and not asked.is_open):
                return False
            shared = asked.person is Person.TELLER and fact.first.personal
            general = person is Person.NOBODY and (shared or not self._owns) and not asked.implied
            return general and (named or len(matched) > 1 or bool(asked.type))
        if not self.terms:
            return asked.request
        if any(self.meanings.key(word) not in keys for word in fact.topic.subject if word.endswith("'s")):
            return False  # "my sister's birthday" is not "my birthday"
        owned = fact.topic.words[0] in asked.book.owning or fact.antecedent is not None
        if keys == {self.meanings.naming}:  # nor is the cat's name the teller's
            return bool(fact.first.name) or (not fact.subject - keys and (owned or len(fact.terms) <= 2))
        return named or not owned or len(matched) > 1

    def _may_lack(self, missing: list[str], fact: Fact, named: bool, square: bool, fits: bool) -> bool:
        """Whether the words that the fact lacks may be other words for what it says. See also `may_answer`."""
        asked, found = self.asked, len(self.found_in(fact.terms))
        if not asked.is_open and square:  # "is it on Thursday?" is answered by "it is on Friday"
            shown = [asked.book.types[name].shows for name in fact.types]
            missing = [word for word in missing if not any(each.search(word) for each in shown)]
        # A word that is left over may be another subject, as in "where does lena live?", and a verb alone is no link.
        same = named or asked.type == "name" or (asked.person is not Person.NOBODY and not self._owns)
        linked = named or not all(word in missing or self.meanings.is_listed(word) for word in self.needed)
        if asked.book.copulas:
            enough = not missing or (same and linked and len(missing) < found + fits + (fits and square))
        else:  # a language with no grammar here
            enough = 2 * len(missing) <= found
        if not enough or any(each <= {*missing} for each in self._things):
            return False
        return not any(self._contradicted(word, fact) for word in missing)

    def _contradicted(self, word: str, fact: Fact) -> bool:
        """Whether the word is a name, or the fact has another in its place: "movie night" and "game night"."""
        asked, meanings = self.asked, self.meanings
        if word not in asked.content:  # it is implied
            return word == meanings.naming
        place = asked.words.index(word)
        if word.endswith("'s") or (place and not asked.book.capital_nouns and asked.tokens[place].istitle()):
            return True
        if asked.is_open and meanings.is_listed(word) and meanings.is_listed(fact.relation):  # "lives" and "works"
            return meanings.keys(self.needed) & fact.terms <= fact.subject or asked.type == "name"
        wanted = meanings.keys(asked.content)
        others = {place for each in fact.sentences for other, place in self._places(each) if other not in wanted}
        return any(each == meanings.key(word) and place in others for each, place in self._places(asked))

    def _places(self, said: Utterance) -> Iterator[tuple[str, tuple[str, int]]]:
        """Each word of a compound, such as "game night" or "capital of Spain", with its neighbour and its side."""
        verb = None if said.asks or not said.book.copulas else said.verb
        words = [(at, word) for at, word in enumerate(said.words) if word not in said.book.joining]
        for (at, one), (to, two) in pairwise(words):
            if one in said.content and two in said.content and verb not in (at, to):
                yield self.meanings.key(one), (self.meanings.key(two), -1)
                yield self.meanings.key(two), (self.meanings.key(one), 1)

    def _wants_more(self, fact: Fact, keys: frozenset[str]) -> bool:
        """Whether the fact is on the subject and plainly says something else about it."""
        wanted, only_names = self.asked.type, self.meanings.naming in fact.terms - keys and len(fact.terms) <= 3
        if wanted in ("", "name"):
            category = self.meanings.keys(self.meanings.spellings(self._category))
            other = only_names and self._category and category.isdisjoint(fact.terms)
            return bool(other) or not (self.terms or self.asked.request)
        strict = wanted in ("reason", "amount", "colour") or not self.terms
        rest = [word for each in fact.sentences for word in each.content if self.meanings.key(word) not in fact.subject]
        shows = [each.shows for each in self.asked.book.types.values()]  # "on Saturday at 6" holds no place
        return strict or only_names or sum(not any(each.search(word) for each in shows) for word in rest) < 2
