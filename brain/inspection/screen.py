"""Decides what may be shown: no blocked word or private code, and in the report no name or whole message."""

from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from operator import attrgetter

from brain.index.index import Index
from brain.message import MARKS, Message
from brain.reply.guards.codes import are_private
from brain.text.blocklist import Blocklist
from brain.text.language import Language
from brain.text.tokens import is_wide, plain_words

SHORTEST_MESSAGE = 3
"""In words. Below this, as with `thanks` or `of course`, a message is vocabulary and nobody's own."""
_NAMES = attrgetter("name", "author", "to")


def showable(index: Index, blocked: tuple[str, ...]) -> Callable[[str], bool]:
    """The test that every view's text must pass."""
    return lambda text: bool(shown(index, blocked, [text]))


def shown(index: Index, blocked: Iterable[str], texts: Iterable[str]) -> list[str]:
    """Those that are `showable`, found with one search."""
    blocklist = Blocklist(blocked, index.language.code)
    clean = [text for text in texts if not blocklist.matches(text)]
    return [text for text, private in zip(clean, are_private(index, clean), strict=True) if not private]


def length(words: Sequence[str]) -> float:
    """In words, where a script without spaces has about two characters to a word."""
    return sum(0.5 if is_wide(word) else 1 for word in words)


def _runs(text: str) -> set[tuple[str, ...]]:
    words = plain_words(text)
    return {tuple(words[start:end]) for start in range(len(words)) for end in range(start + 1, len(words) + 1)}


class Screen:
    """Is told first what might be shown, and then every message, so that it need keep no message."""

    def __init__(self, candidates: Iterable[str], language: Language) -> None:
        self._candidates = set(candidates)
        self._common = language.ignored | language.dialogue
        self._watched = {run for text in self._candidates for run in _runs(text) if length(run) >= SHORTEST_MESSAGE}
        self._people: set[str] = set()
        self._private: set[tuple[str, ...]] = set()

    def read(self, messages: Sequence[Message]) -> None:
        self._private |= self._watched.intersection(tuple(plain_words(message.text)) for message in messages)
        for name in set(chain.from_iterable(map(_NAMES, messages))) - self._people - MARKS:
            self._people.add(name)
            self._hide(name)

    def allows(self, text: str) -> bool:
        return text in self._candidates and not (_runs(text.replace("_", " ")) | _runs(text)) & self._private

    def _hide(self, name: str) -> None:
        """Hide a name, and the parts by which people call its owner: `ana` for `Ana Lopez`, `ana_` or `ana2`."""
        nick = name.rpartition("/")[2].partition("!")[0]  # of HOST/nick!user@host
        parts = [word.rstrip("0123456789") for word in plain_words(nick.replace("_", " "))]
        for words in (plain_words(nick), *([part] for part in parts if len(part) > 2)):
            if " ".join(words) not in self._common:  # people are called `the` too
                self._private.add(tuple(words))
