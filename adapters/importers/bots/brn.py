"""MegaHAL's .brn: two trees of n-gram counts and a dictionary, in the saving machine's integers. From megahal.c."""

import io
import struct
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

from adapters.decoding import Decoder
from adapters.importers.bots.counts import EDGE, Transition, sentence_case, unowned, walk
from adapters.importers.document import Document
from adapters.importers.files import read_whole
from brain.message import Message, MynahError

COOKIE = b"MegaHALv8"
_FIN = 1
# Byte order, and the size of `unsigned long`.
_MACHINES = ("<I", "<Q", ">I", ">Q")

_Grams = dict[tuple[int, ...], int]


def read_brn(document: Document) -> Iterator[Message]:
    name, data = document.file.name, read_whole(document.file)
    if not data.startswith(COOKIE):
        raise MynahError(f"{name} is not a brain of MegaHAL 8 or 9, which starts with {COOKIE.decode()}.")
    for machine in _MACHINES:
        with suppress(ValueError, IndexError, struct.error):
            transitions = list(_transitions(*_parse(data, machine)))
            break
    else:
        raise MynahError(f"{name} is a MegaHAL brain that is damaged or cut short. Copy it again.")
    # MegaHAL knows only bytes, and splits a character of several.
    lines = "\n".join(line.replace("\n", " ") for line in walk(name, transitions)).encode("latin-1")
    yield from unowned(map(sentence_case, "".join(Decoder(io.BytesIO(lines).read)).split("\n")))


def _parse(data: bytes, machine: str) -> tuple[_Grams, list[str]]:
    """The counts of the longest forward n-grams, and the words."""
    order = data[len(COOKIE)]
    grams, at = _tree(data, len(COOKIE) + 1, machine, order)
    _, at = _tree(data, at, machine, order)  # the same lines backwards
    (size,) = struct.unpack_from(machine, data, at)
    at += struct.calcsize(machine)
    words = []
    for _ in range(size):
        words.append(data[at + 1 : at + 1 + data[at]].decode("latin-1"))
        at += 1 + data[at]
    if at != len(data) or not order or words[_FIN] != "<FIN>":
        raise ValueError("not this machine's layout")
    return grams, words


def _tree(data: bytes, at: int, machine: str, order: int) -> tuple[_Grams, int]:
    node = struct.Struct(f"{machine[0]}H{machine[1]}HH")  # symbol, usage, count, branches
    grams: _Grams = {}
    path: list[int] = []
    unread = [1]  # at each depth
    while unread:
        if not unread[-1]:
            unread.pop()
            continue
        unread[-1] -= 1
        symbol, _, count, branches = node.unpack_from(data, at)
        at += node.size
        path[len(unread) - 1 :] = [symbol]
        if len(path) == order + 2:
            if branches:
                raise ValueError("deeper than its order")
            grams[tuple(path[1:])] = count
        elif branches:
            unread.append(branches)
    return grams, at


def _transitions(grams: _Grams, words: list[str]) -> Iterator[Transition]:
    """Nothing marks the start of a line. It is where more n-grams leave than arrive."""
    starts: Counter[tuple[int, ...]] = Counter()
    for gram, count in grams.items():
        starts[gram[:-1]] += count
        starts[gram[1:]] -= count
        yield (gram[:-1], EDGE, "", count) if gram[-1] == _FIN else (gram[:-1], gram[1:], words[gram[-1]], count)
    for state, count in (+starts).items():
        yield EDGE, state, "".join(words[symbol] for symbol in state), count
