"""What it takes to hold a conversation in a language: a little grammar, and some lines to say. All of it is data."""

import re
import tomllib
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from brain.text.language import Language, load_language
from brain.text.tokens import fold, plain_words, tokenize

_FOLDER = Path(__file__).parent / "phrasebooks"


class Phrases:
    """A regular expression for whole words in any case, compiled when it is first used. An empty one finds nothing."""

    def __init__(self, pattern: str = "") -> None:
        self._pattern = pattern.replace("\n", "") or "(?!)"

    def __bool__(self) -> bool:
        return self._pattern != "(?!)"

    def search(self, text: str) -> re.Match[str] | None:
        return _compiled(self._pattern, text.isascii()).search(text)

    def fullmatch(self, text: str) -> re.Match[str] | None:
        return _compiled(self._pattern, text.isascii()).fullmatch(text)

    def remove(self, text: str) -> str:
        return _compiled(self._pattern, text.isascii()).sub("", text)

    def find_all(self, text: str) -> Iterator[re.Match[str]]:
        return _compiled(self._pattern, text.isascii()).finditer(text)

    def after(self, text: str) -> str:
        """The text less any of these at its start."""
        while (found := _compiled(self._pattern, text.isascii()).match(text)) and found.end():
            text = text[found.end() :].lstrip(" ,:;!-")
        return text


@cache
def _compiled(pattern: str, for_ascii: bool) -> re.Pattern[str]:
    """Those wide ranges take 3 ms a pattern to compile, and ASCII text does without them."""
    letter = r"\w" if for_ascii else r"[^\W\u0e00-\u0e7f\u3000-\u9fff]"  # of a script that has spaces
    edge = rf"(?-i:(?<!{letter})|(?!{letter}))"  # folding the case of those ranges would take 10 ms a pattern
    return re.compile(rf"{edge}(?:{pattern}){edge}", re.IGNORECASE)


class AnswerType(Struct, frozen=True):
    """What a question is after, such as a time or a place."""

    asks: Phrases
    shows: Phrases


class Exchange(Struct, frozen=True):
    """Lines that answer whatever matches `hears` as a whole. `{0}` stands for its first group."""

    hears: Phrases
    says: tuple[str, ...]
    always: bool = False
    """A grown brain says it too: a community's answers are no better, as they are about other people."""
    clause: bool = False
    """It may be one clause of a longer remark, as in "thanks, that was fun"."""
    repeats: bool = False
    """Whether "another" asks for the next of its lines."""

    def answers(self, text: str) -> list[str]:
        heard = self.hears.fullmatch(text)
        return [line.format(*filter(None, heard.groups())) for line in self.says] if heard else []


class Phrasebook(Struct, frozen=True, forbid_unknown_fields=True):
    """One language's patterns. Only `teller` is needed; with none, every statement counts as personal."""

    code: str
    teller: Phrases | None = None
    """The first person singular."""
    intimate: Phrases = Phrases()
    """What makes a statement personal without it, such as a dropped "I"."""
    confiding: Phrases = Phrases()
    """Requests for secrecy. One makes its whole message personal."""
    naming: Phrases = Phrases()
    """Finds, as a group, the subject of such a request."""
    adding: Phrases = Phrases()
    """Openings of a next message that adds to such subjects."""
    pressing: Phrases = Phrases()
    """Openings that end a list of such subjects."""
    sweeping: Phrases = Phrases()
    """Requests about all that their author tells. They count among the `confiding` too."""
    quoting: Phrases = Phrases()
    """Finds, as a group, the member whose words a request is about."""
    prying: Phrases = Phrases()
    """What shows that a question is about who knows a secret."""
    subjects: Phrases | None = None
    """Openings that show a statement to have a subject. With none, a dropped one is not looked for."""
    modifiers: Phrases = Phrases()
    """Words that are neither a subject nor its verb, by their look."""
    plural: Phrases = Phrases()
    """The first person plural. It is a household's, and so personal, unless the statement has a `communal` word."""
    communal: Phrases = Phrases()
    secret: Phrases = Phrases()
    """What gives away a password that looks like any word."""
    correcting: Phrases = Phrases()
    listener: Phrases = Phrases()
    advising: Phrases = Phrases()
    """What shows that the "you" of a statement is anybody, and not the bot."""
    chatter: Phrases = Phrases()
    """What marks a statement as a passing remark."""
    remarks: Phrases = Phrases()
    """Statements about the conversation itself, which are never given back."""
    introducing: Phrases = Phrases()
    """Finds, as a group, the word of "I am Sam" that is a name unless it is among the `conditions`."""
    conditions: Phrases = Phrases()
    """What people say that they are, other than their name."""
    meeting: Phrases = Phrases()
    """What shows that such a word is a name although it has no capital."""
    minor: frozenset[str] = frozenset()
    """Words that name no subject, beside the language's stop lists."""
    light: frozenset[str] = frozenset()
    """Words that a question may have although its answer does not."""
    owning: frozenset[str] = frozenset()
    pronouns: frozenset[str] = frozenset()
    """Words that stand for the last subject."""
    dummies: Phrases = Phrases()
    """Phrases in which they do not."""
    joining: frozenset[str] = frozenset()
    """Words that stand inside a compound, such as "of"."""
    capital_nouns: bool = False
    ordinal_stops: bool = False
    """A full stop after a small number makes an ordinal, and ends no sentence."""
    copulas: frozenset[str] = frozenset()
    auxiliaries: frozenset[str] = frozenset()
    verb: Phrases = Phrases()
    """What a verb tends to look like."""
    endings: tuple[str, ...] = ()
    """Those that the stemmer leaves on."""
    synonyms: tuple[str, ...] = ()
    """Groups of words that state and ask for the same thing. The first is for names."""
    implies: dict[str, Phrases] = {}
    """Words that a sentence is about without holding them."""
    lead_ins: Phrases = Phrases()
    tags: Phrases = Phrases()
    """Endings that add nothing, such as "lol"."""
    clause_breaks: Phrases = Phrases()
    """What stands between two statements in one sentence."""
    question_breaks: Phrases = Phrases()
    """What stands before a question that begins in the middle of a sentence."""
    short_forms: tuple[tuple[str, str], ...] = ()
    """Substitutions that put back the words which chat drops from the start of a sentence."""
    vocatives: Phrases = Phrases()
    """Endings of small talk that only address the listener."""
    again: Phrases = Phrases()
    """What asks for more of what was last asked for."""
    choices: Phrases = Phrases()
    """What marks an either-or question."""
    insisting: Phrases = Phrases()
    """Lead-ins that make a statement of whatever follows."""
    announcing: Phrases = Phrases()
    """Lead-ins that also say that it is for everyone."""
    requests: Phrases = Phrases()
    """Lead-ins that make a question of it."""
    orders: Phrases = Phrases()
    """Openings of sentences that neither state nor ask."""
    advice: Phrases = Phrases()
    """What marks a question with "I" as one that anybody could ask."""
    room: Phrases = Phrases()
    """What shows that a line is for everybody."""
    calling: Phrases = Phrases()
    """Finds, as a group, a word that stands where a person is called by name."""
    types: dict[str, AnswerType] = {}
    agreement: tuple[tuple[str, str], ...] = ()
    """Substitutions that mend the verbs, once I and you are swapped."""
    small_talk: tuple[Exchange, ...] = ()
    responses: tuple[Exchange, ...] = ()
    """To statements, by their shape. The first that matches is used."""
    unknown: tuple[Exchange, ...] = ()
    """To questions that it has no answer to, likewise. None repeats a word, as that may be a forgotten one."""
    lines: dict[str, tuple[str, ...]] = {}

    def __hash__(self) -> int:
        return hash(self.code)

    @property
    def language(self) -> Language:
        return load_language(self.code)


def phrasebook_for(text: str, language: Language) -> Phrasebook:
    """The brain's own, unless the text has more of another's little words. Many a brain is left at English."""
    words, books = set(map(fold, tokenize(text))), _phrasebooks()
    own = books.get(language.code) or Phrasebook(language.code)
    other = max(books.values(), key=lambda book: len(words & book.minor))
    if len(words & other.minor) <= len(words & own.minor):
        return own
    # One such word in two is chance, as "care" is Romanian too. But a first person is never to be missed.
    is_chance = len(words & other.minor) == 1 and (len(plain_words(text)) < 3 or bool(words & own.light))
    return own if is_chance and not (len(words) > 1 and other.teller and other.teller.search(text)) else other


@cache
def secrecy_requests() -> list[Phrases]:
    return [book.confiding for book in _phrasebooks().values() if book.confiding]


@cache
def _phrasebooks() -> dict[str, Phrasebook]:
    tables = tomllib.loads((_FOLDER / "brief.toml").read_text("utf-8"))
    tables = {path.stem: tomllib.loads(path.read_text("utf-8")) for path in sorted(_FOLDER.glob("??.toml"))} | tables
    return {code: _phrasebook(code, table) for code, table in tables.items()}


def _phrasebook(code: str, table: dict[str, Any]) -> Phrasebook:
    language = load_language(code)
    lists = ("minor", "light", "owning", "pronouns", "joining", "copulas", "auxiliaries")
    words = {name: set(fold(table.get(name, "")).split()) for name in lists}
    words["minor"] |= language.ignored | language.dialogue | language.asking | language.wondering
    words["minor"] |= set(filter(str.isalpha, table["teller"].split("|")))
    words["minor"] |= words["owning"] | words["pronouns"] | words["copulas"] | words["auxiliaries"]
    if "sweeping" in table:
        table["confiding"] += "|" + table["sweeping"]
    return msgspec.convert(table | words | {"code": code}, Phrasebook, dec_hook=lambda _, pattern: Phrases(pattern))
