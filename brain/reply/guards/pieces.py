"""Keeps separate replies from adding up to a member's message.

The copy rule lets one reply take five words in a row, and someone who kept asking could chain such pieces. So the
first reply that draws on a long message takes what it likes, and later ones get little more than the same words again.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

import msgspec
import numpy as np

from brain.index.arrays import Array, among, distinct, pair_keys, where
from brain.index.encoder import name_hash
from brain.index.index import Index
from brain.index.lines import Lines
from brain.message import Kind
from brain.reply.guards.copies import COPY_WORDS
from brain.text.tokens import fold

_REMEMBERED = 10_000  # messages
_BEYOND_GUESSING = 4  # members who have said a run, after which it no longer matters what the bot gave away
_USES = 500  # the most lines with a piece's word or pair among which copies of its source are sought
_COPIES = 30  # the oldest of those that are compared with it, and as many of the newest
_WORDINGS = 65_521  # few enough that the number tells nothing of an erased text


class _Given(msgspec.Struct, array_like=True, frozen=True, gc=False):
    key: int
    places: str  # a bit for each token, in hex
    wording: int | None = None  # of the text that has those places


class Pieces:
    """Which topical words of each message the replies have held. It keeps no text.

    So after an edit it cannot tell which words those were, and the message gives no more.
    """

    def __init__(self, saved: str | None = None) -> None:
        records = msgspec.json.decode(saved or "[]", type=list[_Given])
        self._given = {each.key: each for each in records}
        self.changed = False
        self._add([each for each in records if each is not self._given[each.key]])  # a restored backup's

    @contextmanager
    def saving(self) -> Iterator[str]:
        """The record, which stays `changed` unless the block ends well."""
        self.changed = False
        try:
            yield msgspec.json.encode(list(self._given.values())).decode()
        except BaseException:
            self.changed = True
            raise

    def take(self, index: Index, reply: Lines, sources: Sequence[Lines], alike: Lines, asker: str) -> bool:
        """Note what a reply gives away, unless that is too much. `alike` are its `suspects`."""
        taken = {}
        drawn_on = [(lines, line) for lines in sources for line in range(len(lines))]
        # It would also confirm a message by repeating a guess at what follows one of its pieces.
        if 0 < len(distinct(alike.people)) < _BEYOND_GUESSING and int(alike.about["key"][0]) in self._given:
            drawn_on.append((alike, 0))  # the oldest, as a guess comes later
        for lines, line in [*drawn_on, *(copy for each in drawn_on for copy in _copies(index, reply, *each))]:
            key, own = int(lines.about["key"][line]), lines.about["author"][line] == name_hash(asker) != 0
            span = _span(lines, line)
            if own or not lines.of_kind(Kind.MEMBER)[line] or lines.sizes[span].sum() < COPY_WORDS:
                continue
            topical = _topical_sizes(index, lines, span)
            held = in_pairs_of(reply.words, lines.words[span]) & (topical > 0)
            if not held.any():
                continue
            wording = int(lines.fingerprints[line]) % _WORDINGS
            known = self._given.get(key, _Given(key, "0"))
            if known.wording not in (None, wording):
                return False
            before = int(known.places, 16)
            after = before | sum(1 << at for at in np.flatnonzero(held).tolist())
            given = sum(size for at, size in enumerate(topical.tolist()) if after >> at & 1)
            if before and after != before and given > min(topical.sum() / 2, COPY_WORDS - 1):
                return False
            taken[key] = _Given(key, f"{after:x}", wording)
        self._note(taken.values())
        return True

    def adopt(self, other: "Pieces", keys: Iterable[int]) -> None:
        """Add what another brain gave of the messages that move in from it."""
        self._add(filter(None, map(other._given.get, keys)))

    def _add(self, records: Iterable[_Given]) -> None:
        for theirs in records:
            ours = self._given.get(theirs.key, theirs)
            places = int(ours.places, 16) | int(theirs.places, 16)
            wording = theirs.wording if ours.wording in (None, theirs.wording) else _WORDINGS  # which no text has
            self._note([_Given(theirs.key, f"{places:x}", wording)])

    def _note(self, records: Iterable[_Given]) -> None:
        for record in records:
            old, self._given[record.key] = self._given.pop(record.key, None), record
            self.changed |= old != record
        while len(self._given) > _REMEMBERED:
            del self._given[next(iter(self._given))]


def _copies(index: Index, reply: Lines, lines: Lines, line: int) -> list[tuple[Lines, int]]:
    """Its author's other lines that say much the same, each of which would otherwise give a piece of its own."""
    span = _span(lines, line)
    if lines.sizes[span].sum() < COPY_WORDS:
        return []
    words = lines.words[span]
    given = where(in_pairs_of(reply.words, words) & (_topical_sizes(index, lines, span) > 0))
    if not len(given):
        return []
    uses = index.frequency(stems := lines.stems[span][given])
    if uses.min() <= _USES:
        found = np.sort(index.postings(stems[[uses.argmin()]], _USES)[0])
    else:  # most pairs are rare, though their words are common
        pairs = words[distinct(np.append(given - 1, given))[:, None] + np.arange(2)]
        found = distinct(index.occurrences(pairs, _USES).lines)
    if len(found) < 2 or len(found := found.compress(index.people(found) == lines.people[line])) < 2:
        return []
    others = index.lines(distinct(np.append(found[:_COPIES], found[-_COPIES:])))
    shared = np.bincount(others.line, in_pairs_of(words, others.words) * others.sizes, len(others))
    alike = (shared >= COPY_WORDS) & (others.about["key"] != lines.about["key"][line])
    return [(others, each) for each in where(alike).tolist()]


def _topical_sizes(index: Index, lines: Lines, span: slice) -> Array:
    """How many words each token counts as, or 0 for an everyday one."""
    language, words = index.language, (fold(lines.forms.spell(form)) for form in lines.form[span].tolist())
    return lines.sizes[span] * [word not in language.ignored and word not in language.dialogue for word in words]


def _span(lines: Lines, line: int) -> slice:
    """A line's tokens, with the boundary on each side."""
    return slice(lines.starts[line], lines.starts[line + 1] + 1)


def in_pairs_of(other: Array, words: Array) -> Array:
    """Whether each of the words is half of a pair that the other text has too."""
    shared = among(distinct(pair_keys(other)), pair_keys(words))
    return np.append(shared, False) | np.append(False, shared)
