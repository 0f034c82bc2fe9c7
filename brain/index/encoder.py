"""From text to Lines, a batch at a time."""

import re
import sys
from array import array
from collections import defaultdict
from collections.abc import Callable, Sequence, Sized
from functools import cache
from itertools import chain, count, islice

import numpy as np
import Stemmer

from brain.index.arrays import Array, offsets, spans
from brain.index.lines import ABOUT, Forms, Lines, joined_about
from brain.keys import digest
from brain.storage.rows import Row
from brain.text.language import Language, load_language
from brain.text.tokens import fold, shape, split_chunk, traits
from brain.threads import return_memory

NAME_SHIFT = 31
_MASK = re.compile(r"([^/]+/)[^/!]+(![^@]+@.+)")  # as in `Message.author`
_BOUNDARY = "\0"  # never in a text: cleaning takes control characters out
_WORTH_A_TABLE = 10_000  # characters
_WORTH_RETURNING = 200_000  # tokens
_SLOT_BITS = 16
_SOLID = bytes(byte > 127 or not chr(byte).isspace() for byte in range(256))
_PADDING = np.array([-1 << 8 * size for size in range(8)] + [0])
_MIX = 0x2545F4914F6CDD1D
# Tokens that differ only in which small letter, capital or digit stands where have the same traits and shape.
_OUTLINE = re.sub(rb"[a-z]", b"a", re.sub(rb"[A-Z]", b"A", re.sub(rb"\d", b"0", bytes(range(256)))))


def word_hash(word: str) -> int:
    return digest(fold(word))


def name_hash(name: str) -> int:
    """The high half of the name's hash as a word, so that names and words can be compared."""
    return word_hash(name) >> NAME_SHIFT if name else 0


def person_hash(author: str) -> int:
    return name_hash(mask[1] + mask[2] if (mask := _MASK.fullmatch(author)) else author)


class _Memo(dict[str, int]):
    """Works out the number for each new string once."""

    def __init__(self, number: Callable[[str], int]) -> None:
        super().__init__()
        self._number = number

    def __missing__(self, text: str) -> int:
        number = self[text] = self._number(text)
        return number


class _Numbering:
    """Numbers strings in the order of meeting, from `zero`, and hands each batch's new ones to `describe`."""

    def __init__(self, zero: str, describe: Callable[[list[str]], None]) -> None:
        self._numbers = defaultdict(count(1).__next__, {zero: 0})
        self._describe = describe

    def of(self, texts: list[str]) -> Array:
        known = len(self._numbers)
        numbers = np.fromiter(map(self._numbers.__getitem__, texts), np.intp, len(texts))
        if new := [*islice(reversed(self._numbers), len(self._numbers) - known)]:
            self._describe(new[::-1])
        return numbers


class _Chunks:
    """Numbers the chunks of a text, which white space divides. Most were met before, and numpy finds those."""

    def __init__(self, describe: Callable[[list[str]], None]) -> None:
        self._numbers = _Numbering(_BOUNDARY, describe)
        # A hash table with one chunk to a slot: its two halves, padded with a byte that UTF-8 never has, and number.
        self._slots: Array | None = None

    def of(self, text: str) -> Array:
        if len(text) < _WORTH_A_TABLE:
            return self._numbers.of(text.split())
        if self._slots is None:
            self._slots = np.zeros((1 << _SLOT_BITS, 3), np.int64)
        data = f" {text}{' ' * 16}".encode()
        solid = np.frombuffer(data.translate(_SOLID), bool)
        starts, ends = (np.flatnonzero(solid[1:] != solid[:-1]) + 1).reshape(-1, 2).T.copy()
        sizes = ends - starts
        eights: Array = np.ndarray(len(data) - 7, "<i8", data, 0, (1,))  # the eight bytes from each place on
        head = eights[starts] | _PADDING.take(sizes, mode="clip")
        tail = eights[starts + 8] | _PADDING.take(sizes - 8, mode="clip")
        slots = (head * _MIX + tail) * _MIX >> 64 - _SLOT_BITS
        known_head, known_tail, numbers = self._slots.take(slots, axis=0).T
        new = np.flatnonzero((known_head != head) | (known_tail != tail) | (sizes >= 16))
        spelled = np.frombuffer(data, np.uint8).take(spans(starts[new], sizes[new] + 1))
        spelled[(sizes[new] + 1).cumsum() - 1] = ord(" ")
        numbers[new] = self._numbers.of(spelled.tobytes().decode().split(" ")[:-1])
        self._slots[slots[new]] = np.stack([head[new], tail[new], numbers[new]], axis=1)
        return numbers.copy()


class Encoder:
    """Splits on white space, and tokenizes each different chunk only once."""

    def __init__(self, language: Language) -> None:
        self.size = 0
        """Tokens so far, boundaries included."""
        self._stem = Stemmer.Stemmer(language.stemmer, 0).stemWords if language.stemmer else list
        self._chunks = _Chunks(self._add_chunks)
        self._chunk_tokens = array("I", [0])
        self._chunk_starts = array("I", [0, 1])
        self._forms = _Numbering("", self._add_forms)
        self._hashes = array("q", [0, 0, 0])
        self._shapes = array("I", [0])
        self._outlines = _Memo(lambda token: int.from_bytes([traits(token), *shape(token)], sys.byteorder))
        self._letters = bytearray()
        self._letter_starts = array("I", [0, 0])
        self._names = _Memo(name_hash)
        self._people = _Memo(person_hash)
        self._tokens: list[Array] = []
        self._about: list[Array] = []

    def add(self, rows: Sequence[Row]) -> None:
        if not rows:
            return
        *numbers, authors, speakers, addressees, channels, texts = zip(*rows, strict=True)
        names = [list(map(self._names.__getitem__, column)) for column in (authors, speakers, addressees, channels)]
        names.append(list(map(self._people.__getitem__, authors)))
        about = np.empty(len(rows), ABOUT)
        for field, column in zip(ABOUT.names or (), (*numbers, *names), strict=True):
            about[field] = column
        self._about.append(about)

        numbered = self._chunks.of(f" {_BOUNDARY} ".join(("", *texts)))
        starts = np.frombuffer(self._chunk_starts, np.uint32)
        firsts = starts.take(numbered)
        positions = spans(firsts, starts[1:].take(numbered) - firsts)
        self._tokens.append(np.frombuffer(self._chunk_tokens, np.uint32).take(positions))
        self.size += len(positions)

    def finish(self) -> Lines:
        tokens = np.concatenate([*self._tokens, np.zeros(1, np.uint32)])
        keys, words, stems = np.array(self._hashes).reshape(-1, 3).T.copy()
        traits, sizes, digits, alphabetic = np.array(self._shapes).view(np.uint8).reshape(-1, 4).T.copy()
        spelling = np.array(self._letter_starts), np.array(self._letters, np.uint8)
        forms = Forms(keys.astype(np.uint32), words, stems, traits, sizes, digits, alphabetic, *spelling)
        starts = np.flatnonzero(tokens == 0).astype(np.uint32)
        about = joined_about([np.empty(0, ABOUT), *self._about])
        # Tens of megabytes, which building the segment needs. The tables call back into this object, too.
        del self._chunks, self._forms, self._names, self._tokens, self._about, self._chunk_tokens, self._hashes
        if self.size >= _WORTH_RETURNING:
            return_memory()
        return Lines(forms, tokens, starts, about)

    def _add_chunks(self, chunks: list[str]) -> None:
        parts = [*map(str.split, chunks)]  # white space beyond ASCII may be left in one
        split = [*map(split_chunk, chain.from_iterable(parts))]
        tokens, starts = self._forms.of([*chain.from_iterable(split)]) * 2, _starts(split)
        tokens[starts[:-1]] += 1
        self._chunk_starts.extend((starts.take(_starts(parts)[1:]) + len(self._chunk_tokens)).tolist())
        self._chunk_tokens.frombytes(tokens.astype(np.uint32).tobytes())

    def _add_forms(self, tokens: list[str]) -> None:
        words = [*map(fold, tokens)]
        for token, word, stem in zip(tokens, words, self._stem(words), strict=True):
            key = digest(token)
            word_key = key if word == token else digest(word)
            self._hashes.fromlist([key, word_key, word_key if stem == word else digest(stem)])
        spaced = " ".join(tokens).encode()
        self._shapes.extend(map(self._outlines.__getitem__, spaced.translate(_OUTLINE).decode().split(" ")))
        self._letter_starts.extend((_starts(spaced.split(b" "))[1:] + len(self._letters)).tolist())
        self._letters += spaced.replace(b" ", b"")


def _starts(runs: Sequence[Sized]) -> Array:
    return offsets(np.fromiter(map(len, runs), np.intp, len(runs)))


def encode(texts: Sequence[str], language: Language) -> Lines:
    """Loose texts, such as a prompt or some candidate replies, as Lines."""
    encoder = Encoder(language)
    encoder.add([Row(0, 0, 0, 0, 0, "", "", "", "", text) for text in texts])
    return encoder.finish()


@cache
def no_lines() -> Lines:
    return encode((), load_language("en"))
