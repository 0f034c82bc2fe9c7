"""Whether a fact answers a question. A near miss is worse than no answer, so every word of the question must count."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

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
    def type(self) -> str:
        return next((name for name, each in self.asked.book.types.items() if each.asks.search(self.asked.text)), "")

    @cached_property
    def terms(self) -> list[str]:
        """Its content words, less those that only say what type of answer it wants."""
        asked = self.asked
        rest = replace(asked, text=asked.book.types[self.type].asks.remove(asked.text)) if self.type else asked
        return list(dict.fromkeys((*rest.content, *asked.implied)))

    @cached_property
    def needed(self) -> list[str]:
        """The terms that an answer should have."""
        terms = [word for word in self.terms if word != self._category] or self.terms
        return [word for word in terms if word not in self.asked.book.light] or terms

    @cached_property
    def refers(self) -> bool:
        """Whether it is about the last subject: it has a pronoun and little else, or is a bare "why?"."""
        asked = self.asked
        if asked.book.pronouns.isdisjoint(asked.words) or asked.book.dummies.search(asked.text):
            return not self.terms and asked.person is Person.NOBODY
        return len(self.needed) < 2 or (len(self.needed) == 2 and not self.owns and len(asked.words) < 6)

    @cached_property
    def owns(self) -> bool:
        return not self.asked.book.owning.isdisjoint(self.asked.words)

    @property
    def is_personal(self) -> bool:
        """Whether only the asker could have told the answer: "where do I live?", but not "where can I park?"."""
        asked = self.asked
        short = len(self.terms) < 3 and asked.book.advice.search(asked.text) is None
        return asked.person is Person.TELLER and short and (self.is_open or asked.request)

    @property
    def is_open(self) -> bool:
        return bool(self.asked.words) and self.asked.words[0].split("'")[0] in self.asked.book.language.wondering

    @property
    def seeks_fact(self) -> bool:
        """Whether it is a short question of the kind that has one right answer."""
        asked = self.asked
        defines = self.is_open and not asked.book.copulas.isdisjoint(asked.words[:2])
        plain = asked.request or defines or self.type not in ("", "reason")
        return plain and asked.person is Person.NOBODY and 0 < len(self.needed) < 4

    @cached_property
    def _category(self) -> str:
        """The "instrument" of "what instrument does he play?", which the answer need not name."""
        first, second, third, *_ = (*self.asked.words, "", "", "")
        book = self.asked.book
        opens = first in book.minor and first not in book.copulas | book.auxiliaries | book.owning
        return second if opens and second in self.asked.content and third in book.copulas | book.auxiliaries else ""

    @cached_property
    def _verb(self) -> str:
        """The term that is likeliest to be its verb, which an answer may put in other words."""
        words, book, needed = self.asked.words, self.asked.book, [w for w in self.needed if w in self.asked.words]
        if not needed or not book.copulas:
            return ""
        for at, word in enumerate(words[1:]):
            if word in needed and words[at] in book.before_verbs:
                return word
        if not book.copulas.isdisjoint(words):
            return needed[-1] if len(needed) > 1 and book.verb.fullmatch(needed[-1]) else ""
        if book.auxiliaries.isdisjoint(words):
            return needed[0] if words.index(needed[0]) < 3 and len(needed) > 1 else ""
        return needed[-1] if len(needed) > 1 else ""

    def merit(self, fact: Fact) -> Merit | None:
        """How well the fact answers it, to be compared with others; None if it does not."""
        among = self.meanings.among
        matched = [word for word in self.terms if among(word, fact.terms)]
        missing = [word for word in self.needed if word not in matched]
        named = any(among(word, fact.subject) for word in matched)
        if self.refers:
            about = self.meanings.keys(self.earlier) - {self.meanings.naming}
            if missing or about.isdisjoint(fact.subject if self.terms and fact.subject else fact.terms):
                return None
            named = True
        elif not self._same_person(fact, named, matched) or (self.terms and len(missing) == len(self.needed)):
            return None
        fits = self.type in fact.types
        if missing and not self._may_lack(missing, fact, named, fits):
            return None
        if not fits and self._wants_more(fact, matched):
            return None
        if self.type in ("time", "place") and not named and len(matched) == 1 and fact.subject:
            return None  # "where is the library?" is not about what happens there
        # It is squarely on the subject if the question covers one whole side of it, as in "Omar is the treasurer".
        asked = self.meanings.keys((*self.terms, *(self.earlier if self.refers else ())))
        square = any(side and side <= asked for side in (fact.subject, fact.terms - fact.subject))
        defines = not (self.type or fact.relation or self.asked.book.copulas.isdisjoint(self.asked.words))
        focus = 2 if square else named or fact.relation in asked
        return not missing, len(matched), fits or (defines and square), focus

    def _same_person(self, fact: Fact, named: bool, matched: list[str]) -> bool:
        asked, person = self.asked, fact.topic.person
        owners = [word for word in fact.topic.subject if word.endswith("'s")]
        if asked.person is Person.NOBODY:
            return bool(matched) and (named or self.meanings.keys(matched) != {self.meanings.naming})
        if asked.person is not person:  # "where can I park?" is anyone's question
            general = not self.owns and person is Person.NOBODY and self.meanings.naming not in asked.implied
            return general and bool(matched) and (named or len(matched) > 1)
        if not self.terms:
            return asked.request
        if any(self.meanings.key(owner) not in self.meanings.keys(matched) for owner in owners):
            return False  # "my sister's birthday" is not "my birthday"
        owned = fact.topic.words[0] in asked.book.owning or fact.antecedent is not None
        if self.meanings.keys(matched) == {self.meanings.naming}:  # nor is the cat's name the teller's
            return not fact.subject - {self.meanings.naming} and (owned or len(fact.terms) <= 2)
        return named or not owned or len(matched) > 1

    def _may_lack(self, missing: list[str], fact: Fact, named: bool, fits: bool) -> bool:
        found = len(self.needed) - len(missing)
        if not self.asked.book.copulas:  # a language with no grammar here
            return 2 * len(missing) <= found and not any(self._contradicted(word, fact) for word in missing)
        if len(missing) > 1 or not (named or found > 1):
            return False
        word = missing[0]
        if not self.is_open and fact.subject and fact.subject <= self.meanings.keys(self.terms):
            types = self.asked.book.types  # "is it on Thursday?" is answered by "it is on Friday"
            if any(types[name].shows.search(word) for name in fact.types):
                return True
        if word == self._verb:
            told = fact.first.words[fact.first.verb : fact.first.verb + 1]
            differs = self.meanings.is_listed(word) and any(map(self.meanings.is_listed, told))
            return (fits or found > 1) and not differs
        return found > 1 and not word.endswith("'s") and not self._contradicted(word, fact) and named

    def _contradicted(self, word: str, fact: Fact) -> bool:
        """Whether the fact has another word in its place, as in "movie night" and "game night"."""
        asked, told = self.asked.content, [each for sentence in fact.sentences for each in sentence.content]
        if word not in asked:
            return True
        at, keys = asked.index(word), [self.meanings.key(each) for each in told]
        wanted = self.meanings.keys(asked)
        for side in (-1, 1):
            if 0 <= at + side < len(asked) and (neighbour := self.meanings.key(asked[at + side])) in keys:
                place = keys.index(neighbour) - side
                if 0 <= place < len(keys) and keys[place] not in wanted:
                    return True
        return False

    def _wants_more(self, fact: Fact, matched: list[str]) -> bool:
        """Whether the fact is on the subject and plainly says something else about it."""
        only_names = self.meanings.naming in fact.terms - self.meanings.keys(matched) and len(fact.terms) <= 3
        if not self.type:
            return (only_names and self._category not in ("", *matched)) or not (self.terms or self.asked.request)
        strict = self.type in ("reason", "amount", "colour") or not self.terms
        return strict or only_names or len(fact.terms - fact.subject) < 2
