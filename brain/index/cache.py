"""Segments on disk: arrays laid end to end in one file, and memory-mapped when large. No pickle."""

import json
import mmap
import os
import secrets
from dataclasses import fields, replace
from itertools import islice
from pathlib import Path
from typing import Any
from zlib import crc32

import numpy as np

from brain.index.answer_svd import AnswerSvd
from brain.index.arrays import Array
from brain.index.languages import Languages
from brain.index.lines import ABOUT, Forms, Lines
from brain.index.segment import Segment, Tables
from brain.index.trigrams import Trigrams
from brain.storage.folder import make_private
from brain.storage.rows import Cached

# Change this whenever the layout, the tokenizer or the hashes change: older files are then rebuilt.
_VERSION = 9
_HEADER = 4096
_MAP_FROM = 1 << 20  # a mapping holds a file open, which small segments are not worth


def arrays_of(segment: Segment) -> list[Array]:
    lines = segment.lines
    parts = (lines.forms, segment.trigrams, segment.tables, segment.svd, segment.languages)
    tables = [getattr(part, field.name) for part in parts for field in fields(part)]
    return [lines.tokens, lines.starts, lines.about, *tables]


def _narrowed(segment: Segment) -> Segment:
    """With two bytes for each token and posting where that is enough, as it is in most brains."""

    def narrow(values: Array) -> Array:
        return values.astype(np.uint16) if values.max(initial=0) < 1 << 16 else values

    lines = replace(segment.lines, tokens=narrow(segment.lines.tokens))
    return replace(segment, lines=lines, tables=replace(segment.tables, postings=narrow(segment.tables.postings)))


def write_segment(folder: Path, segment: Segment, stemmer: str) -> Cached:
    arrays = arrays_of(_narrowed(segment))
    layout = [["about" if array.dtype == ABOUT else array.dtype.str, len(array)] for array in arrays]
    header = json.dumps([_VERSION, stemmer, layout]).encode().ljust(_HEADER)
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
    version, its_stemmer, layout = json.loads(content[:_HEADER])
    if (version, its_stemmer) != (_VERSION, stemmer):
        return None
    arrays, at = [], _HEADER
    for dtype, length in layout:
        arrays.append(np.frombuffer(content, ABOUT if dtype == "about" else dtype, length, at))
        at += arrays[-1].nbytes + -arrays[-1].nbytes % 8
    tokens, starts, about, *rest = arrays
    remaining = iter(rest)
    parts: list[Any] = [Forms, Trigrams, Tables, AnswerSvd, Languages]
    forms, trigrams, tables, svd, languages = (part(*islice(remaining, len(fields(part)))) for part in parts)
    return Segment(Lines(forms, tokens, starts, about), trigrams, tables, svd, languages, cached.first, cached.last)
