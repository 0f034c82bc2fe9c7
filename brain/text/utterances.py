"""What someone says to the bot, as statements and questions: whom each is about, and its subject."""

import re
from dataclasses import dataclass, replace
from enum import Enum
from functools import cached_property
from itertools import islice

from brain.text.labels import is_delicate
from brain.text.language import Language
from brain.text.person import swap_person
from brain.text.phrasebook import Exchange, Phrasebook, phrasebook_for
from brain.text.sensitivity import is_sensitive
from brain.text.sentences import sentences
from brain.text.tokens import Trait, fold, readings, tokenize, traits
from brain.text.whereabouts import shows_way_in

MOST_SENTENCES = 12  # of one message. A longer one is a paste
_PLAIN_WORDS = 14  # a longer sentence is more often talk than a fact
_MARKS = "?？؟"
_ORDINAL = re.compile(r"\b(?:[ai]m|vom|zum|de[mnr]|die|das) \d\d?\.$")
LAST_CLAUSE = re.compile(r"(.+), ([^,]+)")
_SHORTEST_CLAUSE = 12  # characters. What is shorter is more often half of a subject, as in "Omar and I"
_AFTERTHOUGHT = 3  # words


class Person(Enum):
    NOBODY = 0
    TELLER = 1
    BOT = 2


@dataclass(frozen=True)
class Utterance:
    """One sentence, less its lead-in."""

    text: str
    book: Phrasebook
    asks: bool = False
    request: bool = False
    """It asks for anything on a subject."""
    insists: bool = False
    announces: bool = False
    """Its teller says that it is for everyone."""
    corrects: bool = False
    meets: bool = False
    """Its message has a greeting, or another sign that the teller is introducing themselves."""

    @cached_property
    def tokens(self) -> list[str]:
        return [token.removeprefix("@") for token in tokenize(self.text) if traits(token) & Trait.WORD or "@" in token]

    @cached_property
    def words(self) -> list[str]:
        return [fold(token) for token in self.tokens]

    @cached_property
    def content(self) -> list[str]:
        words = replace(self, text=self.book.confiding.remove(self.text)).words if self.confides else self.words
        return [word for word in words if word not in self.book.minor and any(map(str.isalnum, word))]

    @cached_property
    def confides(self) -> bool:
        """Whether it asks for secrecy. The words that do so are no part of its `content`."""
        return self.book.confiding.search(self.text) is not None

    @cached_property
    def implied(self) -> list[str]:
        found = [word for word, phrases in self.book.implies.items() if phrases.search(self.text)]
        return [*found, self.book.synonyms[0].split()[0]] if self.name else found

    @cached_property
    def name(self) -> str:
        """The Sam of "I am Sam". With no capital it is only a guess."""
        book = self.book
        found = None if self.asks else book.introducing.search(self.text)
        if not found or fold(found[1]) in book.minor | book.language.openers or book.conditions.fullmatch(found[1]):
            return ""
        uses_capitals = self.text[0].isupper()
        return "" if found[1].islower() and uses_capitals and not self.meets else found[1]

    @property
    def introduces(self) -> bool:
        """Whether its `name` is sure enough to call the teller by."""
        return bool(self.name) and (self.meets or not self.name.islower())

    @cached_property
    def personal(self) -> bool:
        book = self.book
        if book.teller is None or self.confides:
            return True
        signs = [book.teller, book.intimate, book.secret, *([] if book.communal.search(self.text) else [book.plural])]
        shown = (is_delicate(each) or any(sign.search(each) for sign in signs) for each in readings(self.text))
        return any(shown) or self._drops_subject

    @cached_property
    def sensitive(self) -> bool:
        """Whether it seems to be nothing to pass on. That is a guess, which its teller may overrule."""
        return (
            not self.announces
            and bool(self.content)
            and (is_sensitive(self.text) or shows_way_in(self.text, self.book))
        )

    @property
    def private(self) -> bool:
        """Whether it is a private matter or a way in, by a listed word or by the model."""
        return self.sensitive or (not self.announces and is_delicate(self.text))

    @property
    def _drops_subject(self) -> bool:
        """Whether it states something of nobody, and so of its teller: "Off sick since Monday"."""
        book, words = self.book, self.words
        if book.subjects is None or not self.states or self.continues or self.advises or self.person is Person.BOT:
            return False
        if book.subjects.search(self.text) or not (book.copulas | book.auxiliaries).isdisjoint(words[1:]):
            return False
        # Otherwise a subject shows as a word that a verb follows. A participle or an adverb at the start is none.
        modifies = book.modifiers.fullmatch(words[0])
        pairs = [at for at in range(len(words) - 2) if {*words[at : at + 2]} <= {*self.content}]
        verbs = (self.tokens[at + 1] for at in pairs)
        is_finite = any(book.verb.fullmatch(verb) and not book.modifiers.fullmatch(verb) for verb in verbs)
        return not (is_finite or (not modifies and pairs[:1] == [0]))

    @cached_property
    def advises(self) -> bool:
        return not self.asks and self.book.advising.search(self.text) is not None

    @cached_property
    def person(self) -> Person:
        """Whichever of the two it mentions first."""
        teller, bot = (each and each.search(self.text) for each in (self.book.teller, self.book.listener))
        if bot and not self.advises and not (teller and teller.start() < bot.start()):
            return Person.BOT
        return Person.TELLER if teller else Person.NOBODY

    @cached_property
    def type(self) -> str:
        """Of the answer that it asks for."""
        return next((name for name, each in self.book.types.items() if each.asks.search(self.text)), "")

    @property
    def is_open(self) -> bool:
        """Whether it is a question that yes or no cannot answer."""
        return any(word.split("'")[0] in self.book.language.wondering for word in self.words[:2])

    @cached_property
    def verb(self) -> int:
        """The place of the word that seems to end its subject."""
        book, words = self.book, self.words
        persons = (book.teller, book.listener, book.plural)
        if (
            words
            and words[0] not in book.owning
            and any(each and each.fullmatch(words[0].split("'")[0]) for each in persons)
        ):
            return 1
        first = words.index(self.content[0]) if self.content else 0
        helpers = (at for at, word in enumerate(words) if word in book.copulas or word in book.auxiliaries)
        verbs = (at for at in range(first + 1, len(words)) if book.verb.fullmatch(self.tokens[at]))
        helper = next(helpers, len(words))
        return helper if helper <= first + 4 and helper < len(words) else next(verbs, min(helper, first + 1))

    @cached_property
    def subject(self) -> list[str]:
        return [] if self.continues else [word for word in self.words[: self.verb] if word in self.content]

    @property
    def somebody(self) -> str:
        """Whom it is about. A subject with no article is mostly a name."""
        return self.subject[0].removesuffix("'s") if self.subject and self.subject[0] == self.words[0] else ""

    @cached_property
    def continues(self) -> bool:
        """It opens with a pronoun or is a fragment, and so leans on what came before."""
        opens = not self.book.pronouns.isdisjoint(self.words[:1]) and not self.book.dummies.search(self.text)
        return opens or self.is_fragment

    @cached_property
    def is_fragment(self) -> bool:
        """Whether it is a bare name, time, place or amount, which may answer a question: "Omar", "on Friday"."""
        if self.asks or len(self.content) != 1 or len(self.words) > 3 or self.person is not Person.NOBODY:
            return False
        shows = any(each.shows.search(self.text) for each in self.book.types.values())
        others = self.book.pronouns | self.book.language.openers
        return shows and not self.small_talk and others.isdisjoint(self.words)

    @cached_property
    def is_plain(self) -> bool:
        """Whether it is worded as something to remember, as against a passing remark."""
        book, verb = self.book, "".join(self.tokens[self.verb : self.verb + 1])
        has_verb = fold(verb) in book.copulas | book.auxiliaries or book.verb.fullmatch(verb)
        simple = 0 < len(self.subject) >= self.verb - 2 and len(self.words) <= _PLAIN_WORDS
        return self.insists or bool(has_verb and simple and not self.advises and not book.chatter.search(self.text))

    @cached_property
    def is_remark(self) -> bool:
        """Whether it only comments on the conversation. With a time or a place it may be a correction."""
        types = self.book.types
        shows = (types[name].shows.search(self.text) for name in ("time", "place") if name in types)
        return self.book.remarks.search(self.text) is not None and not self.insists and not any(shows)

    @property
    def sets_subject(self) -> bool:
        """Whether a pronoun that follows would be about this, and not about something earlier."""
        if self.asks:
            return bool(self.content) and self.book.pronouns.isdisjoint(self.words) and not self.small_talk
        return self.states and not self.continues and not self.is_remark

    @cached_property
    def states(self) -> bool:
        """Whether there is anything in it to remember."""
        if self.asks or self.small_talk or (self.book.orders.after(self.text) != self.text and not self.confides):
            return False
        if self.person is not Person.NOBODY or self.continues:
            return bool(self.content)
        return len(self.words) > 2 and len(self.content) > 1

    @cached_property
    def small_talk(self) -> Exchange | None:
        phrase, exchanges = self.phrase, self.book.small_talk
        return next(
            (each for each in exchanges if (each.always or not self.request) and each.hears.fullmatch(phrase)), None
        )

    @cached_property
    def phrase(self) -> str:
        """Its words, less a closing "mate"."""
        return self.book.vocatives.remove(self.bare)

    @cached_property
    def bare(self) -> str:
        """Its words alone."""
        return " ".join(self.tokens).replace("’", "'")

    @property
    def is_echo(self) -> bool:
        """Whether only its mark makes a question of it: "a pony?"."""
        return self.asks and not self.request and not _opens_question(self.text, self.book)

    def turned(self) -> str:
        """As the bot would say it to the teller. It is quoted where the language has no table for that."""
        text, language = re.sub(r"(?<!\w)@(?=\w)", "", self.text), self.book.language
        if self.person is not Person.NOBODY:
            if not language.swaps:
                return f"“{text}”"
            text = swap_person(text, language)
            for pattern, mended in self.book.agreement:
                text = re.sub(pattern, mended, text)
        return text[0].upper() + text[1:] if text.split()[0].islower() else text


def read(text: str, language: Language) -> list[Utterance]:
    book, found = phrasebook_for(text, language), []
    meets = book.meeting.search(text) is not None
    for line in text.replace("’", "'").splitlines():
        for whole in _sentences(line, book):
            found += [replace(_utterance(part, book), meets=meets) for part in _clauses(whole, book) if part.strip()]
    return found


def _sentences(line: str, book: Phrasebook) -> list[str]:
    found: list[str] = []
    for sentence in sentences(line, book.language):
        goes_on = book.ordinal_stops and found and _ORDINAL.search(found[-1])
        found.append(((found.pop() if goes_on else "") + "".join(sentence.tokens)).strip())
    return found


def _clauses(whole: str, book: Phrasebook) -> list[str]:
    """A sentence as its statements, and the question that ends it."""
    rest = book.lead_ins.after(book.tags.remove(whole))
    if book.requests.after(rest) != rest:
        return [whole]
    if split := LAST_CLAUSE.fullmatch(rest):
        head, tail = Utterance(split[1], book), book.lead_ins.after(split[2])
        is_short = len(tail.split()) <= _AFTERTHOUGHT and tail.islower() and not book.choices.search(rest)
        is_question = _opens_question(tail, book)
        is_afterthought = is_short and not is_question and not Utterance(tail, book).personal
        if is_afterthought and head.is_open and len(head.words) > 2 and _opens_question(rest, book):
            return [head.text + "?"]  # "what is my name, quick?"
        if is_question and tail.endswith("?") and len(head.text) > 5:
            return [*_statements(head.text, book), tail]
    if not _opens_question(rest, book) and (gap := book.question_breaks.search(rest)):
        return [*_statements(rest[: gap.start()], book), rest[gap.end() :]]
    return _statements(whole, book)


def _statements(text: str, book: Phrasebook) -> list[str]:
    found, start = [], 0
    for gap in islice(book.clause_breaks.find_all(text), MOST_SENTENCES):
        clause = text[start : gap.start()]
        said = Utterance(book.lead_ins.after(clause), book)
        if not book.language.subordinating.isdisjoint(said.words[:1]):
            break  # what follows "if it rains" is not so by itself
        is_whole = len(said.text) >= _SHORTEST_CLAUSE or (said.person is Person.TELLER and said.content)
        if is_whole or said.small_talk or Utterance(text[gap.end() :], book).name:
            found.append(clause)
            start = gap.end()
    return [*found, text[start:]]


def _utterance(whole: str, book: Phrasebook) -> Utterance:
    text = book.lead_ins.after(book.tags.remove(whole))
    if not any(map(str.isalnum, text)):
        text = whole.split()[-1]
    for short, full in book.short_forms:
        text = re.sub(short, full, text, count=1, flags=re.IGNORECASE)
    if (rest := book.announcing.after(text)) != text and rest and not _opens_question(rest, book):
        return Utterance(rest, book, insists=True, announces=True)
    if (rest := book.insisting.after(text)) != text and rest.strip(_MARKS) and not _opens_question(rest, book):
        return Utterance(rest.rstrip(_MARKS), book, insists=True)
    if (rest := book.requests.after(text)) != text:
        return Utterance(rest, book, asks=True, request=True)
    marked = any(mark in text[-4:] for mark in _MARKS) or text.startswith("¿")
    return Utterance(
        text, book, asks=marked or _opens_question(text, book), corrects=bool(book.correcting.search(whole))
    )


def _opens_question(text: str, book: Phrasebook) -> bool:
    """A name such as Will looks like the start of one, so the second word and the full stop count too."""
    first, second, *_ = (*map(fold, tokenize(text)), "", "")
    if first.split("'")[0] in book.language.wondering:
        return not text.endswith("!")
    if book.confiding.after(text) != text:  # "don't tell anyone"
        return False
    helpers = book.copulas | book.auxiliaries
    return first in helpers | book.language.asking and second not in helpers and not text.endswith((".", "!"))
