"""A run of messages as one flat array of tokens, with a vocabulary of its own."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import accumulate, pairwise

import numpy as np

from brain.index.arrays import Array, distinct, numbered, offsets, pack_bits, range_sums, runs, spans, where
from brain.index.packed import Halved
from brain.keys import digest
from brain.message import KINDS, Kind
from brain.text.tokens import WHOLE_WORD, Trait, pieces

ABOUT = np.dtype(
    [
        ("row", "<u4"),
        ("key", "<i8"),
        ("question", "<i8"),  # the key of the message that it answers, or 0
        ("confidence", "u1"),  # of that link, in hundredths
        ("kind", "u1"),  # a place in KINDS
        ("author", "<u4"),  # this and the rest are `name_hash`es
        ("speaker", "<u4"),
        ("to", "<u4"),
        ("channel", "<u4"),
        ("person", "<u4"),  # the author without an IRC nick
    ]
)
_RECORD = np.dtype(f"V{ABOUT.itemsize}")
_BOUNDARY = np.zeros(1, np.uint32)
_JOINERS = np.isin(np.arange(256), list(b"'-./\\_:,+#@~\x99"))  # 0x99 ends a curly apostrophe
_COLUMNS = ("keys", "words", "stems", "traits", "sizes", "digits", "alphabetic")


@dataclass(frozen=True, eq=False)
class Forms:
    """Spellings. Words and stems are known by their hashes, so no vocabulary outlives the messages that use it.

    Form 0 is the boundary between messages: it has no letters, and all its hashes are 0.
    """

    keys: Array  # [form] 32 bits of the hash of the exact spelling, which tell the forms of one word apart
    words: Array  # [form] hash of the folded spelling
    stems: Array  # [form] hash of its stem
    traits: Array  # [form] Trait bits
    sizes: Array  # [form] how many words it counts as, in twentieths
    digits: Array  # [form] how many it has
    alphabetic: Array  # [form] how many letters it has
    starts: Array  # [form + 1] into `letters`
    letters: Array  # UTF-8

    def __len__(self) -> int:
        return len(self.keys)

    def spell(self, form: int) -> str:
        return self.letters[self.starts[form] : self.starts[form + 1]].tobytes().decode()

    @cached_property
    def compound(self) -> Array:
        """Whether each form is a word with a sign in it, such as `apt-get` or `don't`."""
        signs = _JOINERS[self.letters]
        return (self.sizes > 0) & (range_sums(signs, self.starts[:-1], self.starts[1:]) > 0)

    @cached_property
    def pieces(self) -> tuple[Array, Array]:
        """The hashes of the words in each form, one form after another, and how many each has."""
        compound, letters = where(self.compound), self.letters.tobytes()
        ranges = zip(self.starts[compound].tolist(), self.starts[compound + 1].tolist(), strict=True)
        parts = [pieces(letters[start:end].decode()) for start, end in ranges]
        counts = (self.sizes > 0).astype(np.intp)
        counts[compound] = [*map(len, parts)]
        words = self.words.repeat(counts)
        words[spans(offsets(counts)[compound], counts[compound])] = [digest(word) for each in parts for word in each]
        return words, counts

    def take(self, forms: Array) -> "Forms":
        return _unite([self], [forms])[0]


@dataclass(frozen=True, eq=False)
class Lines:
    """Line n is `tokens[starts[n] + 1 : starts[n + 1]]`; every `tokens[starts[n]]` is the boundary.

    In a cached segment, `tokens`, `about` and the forms' hashes are `Packed`. `gather` gives plain arrays.
    """

    forms: Forms
    tokens: Array  # [position] form * 2, plus 1 if a space goes before it
    starts: Array  # [line + 1]
    about: Array  # [line] ABOUT

    def __len__(self) -> int:
        return len(self.about)

    def of_kind(self, kind: Kind) -> Array:
        """Whether each line is of this kind."""
        return self.about["kind"] == KINDS.index(kind)

    @property
    def people(self) -> Array:
        """Who said each line, for counting heads: on IRC, all nicks of one `user@host` are one person."""
        return self.about["person"]

    def forms_at(self, positions: Array) -> Array:
        tokens: object = self.tokens
        return tokens.halves.take(positions) if isinstance(tokens, Halved) else self.tokens.take(positions) >> 1

    def lines_at(self, positions: Array) -> Array:
        """As `line`, for a large set: by counting the boundaries up to each position."""
        (boundaries, before), word = self._boundaries, positions >> 6
        so_far = boundaries.take(word) << (~positions & 63).view(np.uint64)
        return (before.take(word) + np.bitwise_count(so_far)).astype(np.intp)

    @cached_property
    def _boundaries(self) -> tuple[Array, Array]:
        """For each 64 positions: a bit for each that starts a line, and the line that comes before them."""
        flags = np.zeros(len(self.tokens), bool)
        flags[np.asarray(self.starts)] = True
        boundaries = pack_bits(flags).view("<u8")
        return boundaries, offsets(np.bitwise_count(boundaries)).astype(np.int32) - 1

    def per_token(self, of_form: Array) -> Array:
        """A value of each form, at each position. Unlike the properties below, it is not kept."""
        return of_form.repeat(2)[self.tokens]

    def bags(self, of_form: Array, chosen: Array | None = None) -> tuple[Array, Array]:
        """Each different term of each chosen line, and the line's place among them. A form's term of -1 is none."""
        tokens, lengths = (self.tokens[:-1], self.lengths) if chosen is None else runs(self.tokens, self.starts, chosen)
        terms = of_form.take(tokens >> 1)
        keys = distinct(((np.arange(len(lengths)) << 32).repeat(lengths) | terms).compress(terms >= 0))
        return keys & 0xFFFFFFFF, keys >> 32

    @property
    def lengths(self) -> Array:
        """How many tokens each line has, with its boundary."""
        return self.starts[1:] - self.starts[:-1]

    # The arrays below are for small sets of lines: each is as long as `tokens`, and is kept once made.

    @cached_property
    def form(self) -> Array:
        return np.right_shift(self.tokens, 1, dtype=np.intp)

    @cached_property
    def words(self) -> Array:
        return self.forms.words.take(self.form)

    @cached_property
    def stems(self) -> Array:
        return self.forms.stems.take(self.form)

    @cached_property
    def traits(self) -> Array:
        return self.forms.traits.take(self.form)

    @cached_property
    def line(self) -> Array:
        """The line of each position. A boundary counts with the line after it, and the last with the last line."""
        opens = np.zeros(len(self.tokens), np.intp)
        opens[self.starts[1:-1]] = 1
        return opens.cumsum()

    @cached_property
    def is_word(self) -> Array:
        return self.traits & Trait.WORD.value > 0

    @cached_property
    def sizes(self) -> Array:
        """How many words each token counts as."""
        return (self.forms.sizes / WHOLE_WORD).take(self.form)

    @cached_property
    def words_so_far(self) -> Array:
        return self.sizes.cumsum()

    @cached_property
    def asks(self) -> Array:
        """Whether each line ends in a question mark."""
        return self.traits[self.starts[1:] - 1] & Trait.ASKS.value > 0

    @cached_property
    def fingerprints(self) -> Array:
        """A hash of each line's words, the same for lines that differ only in case or spacing."""
        place = np.arange(len(self.tokens)) - self.starts.take(self.line)
        return np.add.reduceat(self.words * (2 * place + 1), self.starts[:-1]) if len(self) else np.empty(0, np.int64)

    @cached_property
    def _spelling(self) -> Callable[[int], str]:
        forms = self.forms
        return cache(lambda token: " " * (token & 1) + forms.spell(token >> 1))

    def spell(self, positions: Iterable[int]) -> str:
        """The text of these tokens, with the spelling and spacing that they had."""
        chosen = slice(positions.start, positions.stop) if isinstance(positions, range) else list(positions)
        return "".join(map(self._spelling, self.tokens[chosen].tolist())).strip()

    def text(self, line: int) -> str:
        return self.spell(range(self.starts[line] + 1, self.starts[line + 1]))


def gather(parts: Sequence[tuple[Lines, Array]]) -> Lines:
    """The chosen lines of one or more sets as a new set, which keeps only the forms that it uses."""
    tokens, lengths = zip(*(runs(lines.tokens, lines.starts, chosen) for lines, chosen in parts), strict=True)
    used = [distinct(np.concatenate((each >> 1, _BOUNDARY))).astype(np.intp) for each in tokens]
    forms, renumbered = _unite([lines.forms for lines, _ in parts], used)
    joined = []
    for (lines, _), old, kept, numbers in zip(parts, tokens, used, renumbered, strict=True):
        new_form = np.empty(len(lines.forms), np.uint32)
        new_form[kept] = numbers << 1
        joined.append(new_form.take(old >> 1) | old & 1)
    starts = offsets(np.concatenate(lengths)).astype(np.uint32)
    about = joined_about([lines.about.take(chosen) for lines, chosen in parts])
    return Lines(forms, np.concatenate((*joined, _BOUNDARY)), starts, about)


def joined_about(parts: Sequence[Array]) -> Array:
    """As plain bytes, records are copied many times sooner than field by field."""
    return np.concatenate([each.view(_RECORD) for each in parts]).view(ABOUT)


def _unite(tables: Sequence[Forms], used: Sequence[Array]) -> tuple[Forms, list[Array]]:
    """One table of the used forms, each from the first table that has it; and each table's used forms' new numbers."""
    origin = places = np.arange(sum(map(len, used)))
    if len(tables) > 1:
        keys = [table.words.take(forms) + table.keys.take(forms) for table, forms in zip(tables, used, strict=True)]
        origin, key = numbered(np.concatenate(keys))
        np.minimum.at(origin, key, places)
        origin = origin.take(key)
    own = origin == places
    numbers, cuts = (own.cumsum() - 1).take(origin), [*pairwise(accumulate(map(len, used), initial=0))]
    taken = [(table, forms.compress(own[a:z])) for table, forms, (a, z) in zip(tables, used, cuts, strict=True)]
    columns = {name: np.concatenate([getattr(table, name).take(forms) for table, forms in taken]) for name in _COLUMNS}
    letters, lengths = zip(*(runs(table.letters, table.starts, forms) for table, forms in taken), strict=True)
    starts = offsets(np.concatenate(lengths)).astype(np.uint32)
    return Forms(**columns, starts=starts, letters=np.concatenate(letters)), [numbers[a:z] for a, z in cuts]
