"""What may not be said: blocked phrases and the built-in lists, whatever the case, spacing or look-alike letters."""

import fnmatch
import re
import tomllib
import unicodedata
from bisect import bisect_left
from collections.abc import Collection, Iterable
from functools import cache, lru_cache
from itertools import compress, groupby
from pathlib import Path

import regex

from brain.request import Filter
from brain.text.matching import Phrase, canonical, letter_runs, without_particles, without_pictures

FEWEST_LETTERS = 3
"""In a phrase with a wildcard. With fewer, a star is only a star."""

# Cyrillic and Greek letters, small capitals, digits and signs that pass for Latin letters.
_LOOK_ALIKES = str.maketrans(
    "авеёкмнорстухѕіјԁԛԝһӏαβεηικμνορτυχɑɡıłøđᴀʙᴄᴅᴇɢʜɪᴊᴋʟᴍɴᴏᴘʀᴛᴜᴠᴡʏᴢ013457@$l",
    "abeekmhopctyxsijdqwhiabenikuvoptuxagiiodabcdeghijkimnoprtuvwyzoieastasi",
)
_MARKS = regex.compile(r"(?<=[\p{Latin}\p{Greek}\p{Cyrillic}\d])\p{M}+")
_SKIN_TONES = re.compile("[\U0001f3fb-\U0001f3ff]")
_STRETCHED = re.compile(r"(\w)\1\1+")
_WILDCARD = re.compile(r"(?<!\\)\*")
# Words run together by chance across these: a number, the end of a contraction, and the end of a clause.
_NO_DISGUISE = r"\b\d\d+\b|(?<=\w)'(?:[stdm]|ll|re|ve)\b|(?<=\w\w)[,.;:!?)]+\s"
_GAP = " qq "  # in no listed word, so that nothing joins across it
_STAR = "ʬ"  # a letter that no language uses, to carry a wildcard through the splitting into words


class Blocklist:
    """Blocked phrases, together with the built-in list that a `Filter` among them names: by default, slurs.

    `language` is the brain's, and lets through the listed words that are innocent in it.
    """

    def __init__(self, phrases: Iterable[str] = (), language: str = "") -> None:
        self._phrases, level = _prepare(tuple(phrases))
        self._built_in, self._innocent = _built_in(level), _innocent(language)

    def __bool__(self) -> bool:
        """Whether it has phrases of its own."""
        return bool(self._phrases)

    def lists(self, text: str) -> bool:
        """Whether the text holds one of the phrases, and so is not learned."""
        return self._phrases.within(text)

    def matches(self, text: str) -> bool:
        """Whether the text holds one of the phrases or a word of the built-in list, and so is not said or shown."""
        if self._phrases.within(text):
            return True
        return self._built_in.within(text) and self._built_in.within(self._innocent.sub(_GAP, canonical(text)))


def filter_in(phrases: Collection[str]) -> Filter:
    """The strictest filter that is named among blocked phrases, or the default."""
    return next((level for level in reversed(Filter) if level in phrases), Filter.SLURS)


def is_too_broad(phrase: str) -> bool:
    """Whether it is meant as a wildcard, but has too few letters to be one."""
    return bool(_WILDCARD.search(phrase)) and 0 < _letters(phrase) < FEWEST_LETTERS


def from_first_release(phrase: str) -> set[str]:
    """Phrases that block what this one did in release 0.1.0, which had no wildcards and ignored emoji beside words."""
    bare = without_pictures(canonical(phrase))
    phrases = {phrase, bare} if _letters(bare) and not Phrase(phrase).only_words else {phrase}
    return {each.replace("*", "\\*") for each in phrases}


class _Terms:
    """Phrases, prepared for matching."""

    def __init__(self, phrases: Iterable[str]) -> None:
        skeletons: set[str] = set()
        self._pictures: list[Phrase] = []
        self._wildcards: list[_Wildcard] = []
        for phrase in filter(None, map(str.strip, phrases)):
            plain = phrase.replace("\\*", "*")
            if plain.replace(" ", "").isalpha() and unicodedata.is_normalized("NFKC", plain):  # as most are
                skeletons.update("".join(words) for words in _readings(plain))
                continue
            if not Phrase(plain).only_words:
                self._pictures.append(Phrase(_SKIN_TONES.sub("", plain) or plain))
            if not Phrase(plain.replace("@", "a").replace("$", "s")).only_words:
                continue
            skeletons.update("".join(words) for words in _readings(plain))
            if _WILDCARD.search(phrase) and _letters(phrase) >= FEWEST_LETTERS:
                for words in _readings(_WILDCARD.sub(_STAR, phrase)):
                    self._wildcards += map(_Wildcard, {tuple(words), ("".join(words),)})
        self._skeletons = sorted(skeletons - {""})
        self._clues = [wildcard.clue for wildcard in self._wildcards]

    def __bool__(self) -> bool:
        return bool(self._skeletons or self._pictures)

    def within(self, text: str) -> bool:
        if self._pictures:
            untoned = _SKIN_TONES.sub("", text)
            if any(picture.within(untoned) for picture in self._pictures):
                return True
        if not self._skeletons:
            return False
        readings = _readings(text)
        if _STRETCHED.search(text):
            readings += _readings(_STRETCHED.sub(r"\1", text)) + _readings(_STRETCHED.sub(r"\1\1", text))
        return any(self._spelled(words) or self._fits_wildcard(words) for words in readings)

    def _spelled(self, words: list[str]) -> bool:
        """Whether whole words, run together, spell a phrase: `b a d` does, `badge` does not."""
        for start in range(len(words)):
            joined = ""
            for end in range(start, len(words)):
                word = words[end]
                if not word.isascii() and any(self._next(joined + w) == joined + w for w in without_particles(word)):
                    return True
                joined += word
                nearest = self._next(joined)
                if nearest == joined:
                    return True
                if not nearest.startswith(joined):
                    break
        return False

    def _next(self, letters: str) -> str:
        """The first skeleton that does not sort before these letters."""
        return self._skeletons[min(bisect_left(self._skeletons, letters), len(self._skeletons) - 1)]

    def _fits_wildcard(self, words: list[str]) -> bool:
        likely = compress(self._wildcards, map("".join(words).__contains__, self._clues))
        return any(wildcard.within(words) or wildcard.within(_closed_up(words)) for wildcard in likely)


class _Wildcard:
    """Words in which a star stands for any letters. It never reaches into the next word."""

    def __init__(self, words: tuple[str, ...]) -> None:
        patterns = " ".join(words).replace(_STAR, "*").removeprefix("* ").removesuffix(" *").split()
        self.clue = max("*".join(patterns).split("*"), key=len)
        self._patterns = patterns

    def within(self, words: list[str]) -> bool:
        size = len(self._patterns)
        runs = (words[start : start + size] for start in range(len(words) - size + 1))
        return any(all(map(fnmatch.fnmatchcase, run, self._patterns)) for run in runs)


def _readings(text: str) -> list[list[str]]:
    """Its words in plain letters, with `@` and `$` read both as letters and as punctuation."""
    bare = canonical(text)
    if not bare.isascii():
        bare = unicodedata.normalize("NFC", _MARKS.sub("", unicodedata.normalize("NFD", bare)))
    variants = {bare, bare.replace("@", " ").replace("$", " ")}
    return [letter_runs(variant.translate(_LOOK_ALIKES)) for variant in variants]


def _closed_up(words: list[str]) -> list[str]:
    """The words, with each run of single letters as one."""
    runs = groupby(words, lambda word: len(word) == 1)
    return [word for single, run in runs for word in (["".join(run)] if single else run)]


def _letters(phrase: str) -> int:
    return sum(map(str.isalnum, phrase))


@lru_cache(maxsize=64)
def _prepare(phrases: tuple[str, ...]) -> tuple[_Terms, Filter]:
    return _Terms(set(phrases).difference(Filter)), filter_in(phrases)


@cache
def _word_lists() -> dict[str, dict[str, list[str]]]:
    tables = tomllib.loads(Path(__file__).with_name("abuse.toml").read_text("utf-8"))
    return {
        name: {language: [entry.strip() for entry in entries.split(",")] for language, entries in table.items()}
        for name, table in tables.items()
    }


@cache
def _built_in(level: Filter) -> _Terms:
    names = {Filter.OFF: [], Filter.SLURS: ["slurs"], Filter.SWEARING: ["slurs", "swearing"]}[level]
    return _Terms(entry for name in names for entries in _word_lists()[name].values() for entry in entries)


@cache
def _innocent(language: str) -> re.Pattern[str]:
    """What to leave out of a text before the built-in list may refuse it."""
    lists = _word_lists()["innocent"]
    entries = [*lists["any"], *lists.get(language, [])]
    # Whole words, except in scripts that are written without spaces.
    spelled = (r"\W+".join(map(re.escape, entry.split())) for entry in entries)
    return re.compile("|".join([*(each if each >= "\u3000" else rf"\b{each}\b" for each in spelled), _NO_DISGUISE]))
