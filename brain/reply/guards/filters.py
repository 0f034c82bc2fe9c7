"""The checks that a reply's finished text must pass."""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from brain.index.arrays import Array, among, distinct, where
from brain.index.encoder import encode
from brain.index.index import Index
from brain.index.lines import Lines
from brain.index.terms import Terms
from brain.reply.candidate import Candidate
from brain.reply.guards.codes import private_words
from brain.reply.guards.copies import quotes, suspects
from brain.reply.guards.pieces import Pieces, in_pairs_of
from brain.reply.guards.sensitive import are_sensitive
from brain.reply.guards.unsayable import names_and_holes, names_someone
from brain.request import Prompt, Reply
from brain.text.blocklist import Blocklist
from brain.text.brackets import unmatched
from brain.text.cleaning import cut_spans
from brain.text.numerals import spells_code
from brain.text.secrets import holds_secret
from brain.text.sentences import Words, is_open, question_in, sentences
from brain.text.tokens import is_wide, plain_words, spaced_tokens

_MAX_CHARACTERS = 400
_RECENT_PATTERNS = 5
_COMMAND_SIGNS = "!./$%?;~&,:"
_SHORTEST_PIECE = 3  # words. A shorter sentence counts as said again only where it is a whole sentence again


class Nearby(NamedTuple):
    """The lines that a reply was made from, with their numbers in an index."""

    holder: Index
    numbers: Array
    lines: Lines


class Filters:
    """Says what is wrong with a text as the answer to one prompt, after some earlier replies."""

    def __init__(self, index: Index, prompt: Prompt, earlier: Sequence[Reply]) -> None:
        self._index = index
        self._language = index.language
        self._prompt = prompt
        self._blocklist = Blocklist(prompt.blocked, index.language.code)
        self._asked = plain_words(prompt.text)
        self._known = frozenset(" ".join((*self._asked, prompt.text, *prompt.required)).lower().split())
        self._said = {reply.text: _spaced(plain_words(reply.text)) for reply in earlier}
        self._patterns = {reply.pattern for reply in earlier[-_RECENT_PATTERNS:]} - {""}

    def fault(self, candidate: Candidate, pieces: Pieces | None = None, near: Nearby | None = None) -> str | None:
        """Why it cannot be the reply, or None. The cheap checks come first.

        If it can, `pieces` notes what it gives away. `near` holds most of its sources.
        """
        text, pattern = candidate.text, candidate.pattern
        words = plain_words(text)
        if not text or len(text) > _MAX_CHARACTERS or text[0] in _COMMAND_SIGNS:
            return "shape"
        if pattern in self._patterns or self._repeats(text):
            return "said lately"
        if not self._has_required(words):
            return "lacks a required word"
        if not pattern and not self._prompt.required and self._echoes(text, words):
            return "echo"
        if candidate.sources and not self._prompt.required and self._misfits(words):
            return "no answer"
        if _loops(words) or unmatched(spaced_tokens(text)):
            return "malformed"
        if self._blocklist.matches(text) or cut_spans(text) != text or holds_secret(text):
            return "blocked"
        index, reply = self._index, encode([text], self._language)
        if names_and_holes(index, Terms(reply, index)).any() or names_someone(index, text, self._prompt.present):
            return "unsayable"
        private = private_words(index, reply, self._known)
        if (private.any() and (private & self._from_members(candidate, reply)).any()) or spells_code(text):
            return "unsayable"
        alike = suspects(index, reply)
        if len(alike) and quotes(reply, alike)[0]:
            return "copy"
        sources = []
        for holder, numbers in _find(index, candidate.sources, near):
            lines = holder.lines(numbers)
            if are_sensitive(holder, numbers, lines, in_pairs_of(reply.words, lines.words)).any():
                return "sensitive"
            sources.append(lines)
        if pieces and not pieces.take(index, reply, sources, alike, self._prompt.teller):
            return "adds up"
        return None

    @cached_property
    def _question(self) -> Words | None:
        return question_in(self._prompt.text, self._language)

    def _from_members(self, candidate: Candidate, reply: Lines) -> Array:
        """Whether each position may be a member's. Nothing that they say makes a secret of the operator's words."""
        if candidate.sources:
            return reply.form > 0
        if not candidate.pattern:  # a stock line
            return np.zeros(len(reply.form), bool)
        patterns = self._prompt.persona.patterns
        written = [text for each in patterns if each.match == candidate.pattern for text in each.replies]
        return ~among(distinct(encode(written, self._language).words), reply.words)

    def _sentences(self, text: str) -> list[str]:
        return [
            _spaced(plain_words(" ".join(each.words)) or each.words) for each in sentences(text, self._language)
        ] or [text]

    def _repeats(self, text: str) -> bool:
        """Whether a sentence of a recent reply is in it, or one of its own was in a recent reply."""
        if not self._said:
            return False
        ours = self._sentences(text)
        # Few replies share three words in a row with it, or one of its shorter sentences, and only those are split.
        runs = [_spaced(each[at : at + 3]) for each in map(plain_words, ours) for at in range(max(1, len(each) - 2))]
        alike = {said for run in runs for said, words in self._said.items() if run in words or run.isspace()}
        return any(
            new == old or (min(new.count(" "), old.count(" ")) > _SHORTEST_PIECE and (old in new or new in old))
            for said in alike
            for old in self._sentences(said)
            for new in ours
        )

    def _has_required(self, words: list[str]) -> bool:
        remaining = iter(words)
        return all(word in remaining for required in self._prompt.required for word in plain_words(required))

    def _echoes(self, text: str, words: list[str]) -> bool:
        """Says nothing that the prompt did not, or asks its question again. A greeting may be returned."""
        if not words:
            return text == self._prompt.text
        if len(self._asked) > 2 and _spaced(self._asked) in _spaced(words) and self._question:
            return True
        return set(words) <= set(self._asked) and not set(words) <= self._language.dialogue

    def _misfits(self, words: list[str]) -> bool:
        """Says yes or no to an open question, or pleads for help as the one who asked would."""
        language = self._language
        opening = next((word for word in words if word not in language.fillers), "")
        if opening in language.verdicts and self._question and is_open(self._question, language):
            return True
        spaced = _spaced(words)
        return any(f" {plea} " in spaced for plea in language.pleas)


def _find(index: Index, keys: Sequence[int], near: Nearby | None) -> list[tuple[Index, Array]]:
    """These messages' sorted lines, each with the index that numbers them. Most are in `near`, which is quick."""
    found, left = [], set(keys)
    if near and keys:
        held = near.lines.about["key"]
        places = where(among(np.array(sorted(keys), np.int64), held))
        found.append((near.holder, near.numbers[places]))
        left -= set(held[places].tolist())
    return [*found, *((index, index.where("key", key)) for key in left)]


def _spaced(words: Sequence[str]) -> str:
    return f" {' '.join(words)} "


def _loops(words: list[str]) -> bool:
    triples = list(zip(words, words[1:], words[2:], strict=False))
    pairs = list(pairwise(words))
    stammers = any(a == b and not is_wide(a[0]) for a, b in zip(pairs, pairs[2:], strict=False))
    return stammers or len(set(triples)) < len(triples) or any(a == b and len(a) > 3 for a, b in pairs)
