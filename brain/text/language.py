"""What the brain is told about a language, rather than learns. All of it is data, and all of it is optional."""

import tomllib
from functools import cache
from pathlib import Path

import msgspec
from msgspec import Struct

from brain.message import MynahError

_FOLDER = Path(__file__).parent / "languages"
_KNOWN = tomllib.loads((_FOLDER / "known.toml").read_text("utf-8"))
LANGUAGES = tuple(_KNOWN)


class Language(Struct, frozen=True, forbid_unknown_fields=True):
    """One language's stemmer, word lists and stock lines."""

    code: str
    stemmer: str = ""
    """Snowball's name for it."""
    starter: str = ""
    """Its folder in chatterbot-corpus."""
    ignored: frozenset[str] = frozenset()
    """Words that say nothing of the topic."""
    dialogue: frozenset[str] = frozenset()
    """Words too common to be a topic, which still shape an answer, such as "you" and "because"."""
    subordinating: frozenset[str] = frozenset()
    """Words that open a clause which cannot stand alone."""
    referring: frozenset[str] = frozenset()
    """Words that refer to the thing under discussion, and so suit any subject."""
    asking: frozenset[str] = frozenset()
    """Words that open a question, for prompts typed without their mark."""
    wondering: frozenset[str] = frozenset()
    """Words that open a question which none of the `verdicts` can answer."""
    verdicts: frozenset[str] = frozenset()
    fillers: frozenset[str] = frozenset()
    """Words that open a reply and add nothing to it."""
    pleas: tuple[str, ...] = ()
    """Phrases with which people ask a room for help. A reply that holds one has changed places with the asker."""
    before_subjects: frozenset[str] = frozenset()
    """Words that a noun tends to follow."""
    labels: frozenset[str] = frozenset()
    """Words that open a line with a colon without being anyone's name."""
    openers: frozenset[str] = frozenset()
    """Words that open a line with a comma without being anyone's name. With no list, none is taken for a name."""
    abbreviations: frozenset[str] = frozenset()
    """Words whose full stop ends no sentence."""
    swaps: dict[str, str] = {}
    """The speaker's words and phrases as the listener would put them."""
    object_swaps: dict[str, str] = {}
    """Swaps that apply instead at the end of a clause or after one of `before_objects`."""
    before_objects: frozenset[str] = frozenset()
    synonyms: dict[str, str] = {}
    """What retrieval looks for in place of a word that the brain has never met. No old play says "hello"."""
    question_fallbacks: tuple[str, ...] = ()
    statement_fallbacks: tuple[str, ...] = ()

    def __hash__(self) -> int:
        return hash(self.code)

    def __reduce__(self) -> tuple[object, ...]:
        return load_language, (self.code,)


@cache
def load_language(code: str) -> Language:
    if code not in _KNOWN:
        raise MynahError(f"There is no language {code[:20]!r}. Choose one of: {', '.join(LANGUAGES)}.")
    path = _FOLDER / f"{code}.toml"
    lists = tomllib.loads(path.read_text("utf-8")) if path.exists() else {}
    # A word list is written as one string, to keep the files readable.
    lists = {name: value.split() if isinstance(value, str) else value for name, value in lists.items()}
    return msgspec.convert({"code": code, **_KNOWN[code], **lists}, Language)
