"""Segments on disk: packed arrays laid end to end in one file, and memory-mapped when large. No pickle."""

import json
import mmap
import os
import secrets
from collections.abc import Callable
from dataclasses import fields, is_dataclass, replace
from pathlib import Path
from typing import Any
from zlib import crc32

import numpy as np

from brain.index.answer_svd import AnswerSvd
from brain.index.arrays import Array, Column, arrays_in
from brain.index.languages import Languages
from brain.index.lines import ABOUT, Forms, Lines
from brain.index.packed import Coded, Packed, Records, coded, counting, halved, narrow, repeats, rising, tight
from brain.index.postings import GapPostings, as_gaps
from brain.index.segment import Segment, Tables
from brain.index.trigrams import Trigrams
from brain.storage.folder import make_private
from brain.storage.rows import Cached

# Change this whenever the layout, the tokenizer or the hashes change: older files are then rebuilt.
_VERSION = 12
_HEADER = 4096
_MAP_FROM = 1 << 20  # a mapping holds a file open, which small segments are not worth
_PARTS = {
    part.__name__: part
    for part in (Segment, Lines, Forms, Trigrams, GapPostings, Tables, AnswerSvd, Languages, *Packed.__subclasses__())
}


def _describe(part: Any, arrays: list[Array]) -> Any:
    """As JSON, with each array as its place in `arrays`."""
    if isinstance(part, np.ndarray):
        return ["array", [each is part for each in arrays].index(True)]
    if is_dataclass(part):
        return [type(part).__name__, *(_describe(getattr(part, field.name), arrays) for field in fields(part))]
    if isinstance(part, tuple):
        return ["tuple", *(_describe(each, arrays) for each in part)]
    return ["about"] if part is ABOUT else part


def _assemble(described: Any, arrays: list[Array]) -> Any:
    match described:
        case ["array", place]:
            return arrays[place]
        case ["about"]:
            return ABOUT
        case [kind, *described]:
            parts = tuple(_assemble(each, arrays) for each in described)
            return parts if kind == "tuple" else _PARTS[kind](*parts)
    return described


def _packed(segment: Segment) -> Segment:
    """The same segment in about half the bytes."""
    lines, forms, trigrams, postings = segment.lines, segment.lines.forms, segment.trigrams, segment.postings
    trigrams = _with(trigrams, of_form=narrow, starts=rising, places=tight)
    postings = as_gaps(postings, len(lines))
    forms = _with(
        forms,
        starts=rising,
        words=lambda _: Coded(len(lines.forms), trigrams.words, trigrams.of_form),
        stems=lambda stems: Coded(len(stems), postings.stems, narrow(postings.find(stems)[0])),
    )
    lines = _with(replace(lines, forms=forms), tokens=halved, starts=rising, about=_packed_about)
    tables = _with(segment.tables, answer_starts=rising, answers=tight, name_uses=narrow)
    return replace(segment, lines=lines, trigrams=trigrams, postings=postings, tables=tables)


def _with(part: Any, **packers: Callable[[Array], Column]) -> Any:
    return replace(part, **{name: pack(getattr(part, name)) for name, pack in packers.items()})


def _packed_about(about: Array) -> Records:
    question = repeats(about["question"], about["key"])
    columns: dict[str, Column] = {"row": counting(about["row"]), "key": question.table, "question": question}
    alike = [name for name in ("author", "speaker", "person") if np.array_equal(about[name], about["author"])]
    columns |= dict.fromkeys(alike, coded(about["author"]))  # all three, in most logs
    names = ABOUT.names or ()
    return Records(len(about), ABOUT, tuple(columns[name] if name in columns else coded(about[name]) for name in names))


def write_segment(folder: Path, segment: Segment, stemmer: str) -> Cached:
    arrays = arrays_in(packed := _packed(segment))
    layout = [[array.dtype.str, len(array)] for array in arrays]
    header = json.dumps([_VERSION, stemmer, [layout, _describe(packed, arrays)]]).encode().ljust(_HEADER)
    name = f"{secrets.token_hex(8)}.segment"
    make_private(folder)
    checksum = 0
    try:
        with open(folder / name, "xb", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
            for block in (np.frombuffer(header, np.uint8), *arrays):
                for part in (block.view(np.uint8).data, memoryview(bytes(-block.nbytes % 8))):
                    file.write(part)
                    checksum = crc32(part, checksum)
    except BaseException:
        (folder / name).unlink(missing_ok=True)
        raise
    return Cached(name, segment.first, segment.last, checksum)


def read_segment(folder: Path, cached: Cached, stemmer: str) -> Segment | None:
    """None if the file is missing, damaged or out of date."""
    try:
        with (folder / Path(cached.name).name).open("rb") as file:
            checksum = 0
            while block := file.read(1 << 18):  # not through the mapping, which would page all of it in
                checksum = crc32(block, checksum)
            if checksum != cached.checksum:
                return None
            large = file.tell() >= _MAP_FROM
            file.seek(0)
            content: Any = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) if large else file.read()
    except OSError:
        return None
    version, its_stemmer, contents = json.loads(content[:_HEADER])
    if (version, its_stemmer) != (_VERSION, stemmer):
        return None
    layout, described = contents
    arrays, at = [], _HEADER
    for dtype, length in layout:
        arrays.append(np.frombuffer(content, dtype, length, at))
        at += arrays[-1].nbytes + -arrays[-1].nbytes % 8
    segment: Segment = _assemble(described, arrays)
    return segment
