"""What no reply may be, in any style."""

import re
from itertools import pairwise

from brain.index.encoder import encode
from brain.index.terms import Terms
from brain.reply.context.copies import gives_away, is_copy
from brain.reply.context.names import names_someone, unsayable
from brain.reply.context.scene import Scene
from brain.text.blocklist import Blocklist
from brain.text.cleaning import cut_spans, holds_secret
from brain.text.tokens import Trait, is_wide, plain_words, tokenize, traits

_MAX_CHARACTERS = 400
_RECENT_PATTERNS = 5
_COMMAND_SIGNS = "!./$%?;~&,:"
# An apostrophe is a quotation mark where it opens a word, or follows punctuation.
_OPENING_QUOTE, _CLOSING_QUOTE = re.compile(r"(?<!\w)['‘]\w"), re.compile(r"[.,!?] ?['’](?!\w)")
_PAIRS = ("()", "[]", "{}", "«»", "（）", "「」", "『』", "《》", "【】")


class Filters:
    """The checks that a finished reply must pass."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._blocklist = Blocklist(scene.prompt.blocked)
        self._asked = plain_words(scene.text)
        self._said = {_wording(said.reply.text) for said in scene.memory.said}
        self._patterns = {said.reply.pattern for said in scene.memory.said[-_RECENT_PATTERNS:]} - {""}

    def fault(self, text: str, pattern: str = "") -> str | None:
        """Why the text cannot be the reply, or None. The cheap checks come first."""
        words = plain_words(text)
        if not text or len(text) > _MAX_CHARACTERS or text[0] in _COMMAND_SIGNS:
            return "shape"
        if _wording(text) in self._said or pattern in self._patterns:
            return "said lately"
        if not self._has_required(words):
            return "lacks a required word"
        if not pattern and not self._scene.prompt.required and self._echoes(text, words):
            return "echo"
        if _loops(words) or not _balanced(text):
            return "malformed"
        if self._blocklist.matches(text) or cut_spans(text) != text or holds_secret(text):
            return "blocked"
        index = self._scene.index
        terms = Terms(encode([text], index.language), index)
        if unsayable(index, terms).any() or names_someone(index, text, self._scene.prompt.present):
            return "names someone"
        if is_copy(index, terms) or gives_away(index, terms):
            return "copy"
        return None

    def _has_required(self, words: list[str]) -> bool:
        remaining = iter(words)
        return all(word in remaining for required in self._scene.prompt.required for word in plain_words(required))

    def _echoes(self, text: str, words: list[str]) -> bool:
        """Says nothing that the prompt did not, or asks its question again. A greeting may be returned."""
        if not words:
            return text == self._scene.text
        if (
            len(self._asked) > 2
            and f" {' '.join(self._asked)} " in f" {' '.join(words)} "
            and self._scene.asked.lines.asks[0]
        ):
            return True
        return set(words) <= set(self._asked) and not set(words) <= self._scene.language.dialogue


def _wording(text: str) -> str:
    return " ".join(plain_words(text)) or text


def _loops(words: list[str]) -> bool:
    triples = list(zip(words, words[1:], words[2:], strict=False))
    pairs = list(pairwise(words))
    stammers = any(a == b and not is_wide(a[0]) for a, b in zip(pairs, pairs[2:], strict=False))
    return stammers or len(set(triples)) < len(triples) or any(a == b and len(a) > 3 for a, b in pairs)


def _balanced(text: str) -> bool:
    if len(_OPENING_QUOTE.findall(text)) < len(_CLOSING_QUOTE.findall(text)):
        return False
    if not re.search(r"[^\w\s.,?!']", text):
        return True
    signs = "".join(token for token in tokenize(text) if traits(token) & Trait.PAIRED.value)
    if signs.count('"') % 2 or signs.count("`") % 2 or sum(map(signs.count, "“”„")) % 2:
        return False
    for pair in _PAIRS:
        depth = 0
        for sign in signs:
            depth += (sign == pair[0]) - (sign == pair[1])
            if depth < 0:
                return False
        if depth:
            return False
    return True
