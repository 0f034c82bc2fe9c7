"""Turns bytes into text, whatever saved them. chardet names the encoding."""

import codecs
import io
import re
from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path

from brain.message import MynahError

BLOCK = 1 << 18

# What editors and chat clients write. Left to choose among all it knows, chardet picks Mac code pages for short files.
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "gb18030", "koi8-r", "iso8859-2", "euc-jp"),
    *(f"cp{page}" for page in (932, 949, 950, *range(1250, 1258))),
)


class Decoder:
    """Iterates over a byte stream's text in blocks, with every line ending turned into a line feed."""

    def __init__(self, read: Callable[[int], bytes], encoding: str | None = None) -> None:
        self._read = read
        self._encoding = encoding and _checked(encoding)

    @property
    def encoding(self) -> str:
        return self._encoding or "utf-8"

    def __iter__(self) -> Iterator[str]:
        newlines = io.IncrementalNewlineDecoder(None, translate=True)
        for text in self._texts():
            # Files joined with `cat` have byte-order marks in the middle too.
            yield newlines.decode(text.replace("\ufeff", ""))
        yield newlines.decode("", final=True)

    def _texts(self) -> Iterator[str]:
        blocks = iter(lambda: self._read(BLOCK), b"")
        for block in blocks:
            if not self._encoding and block.isascii() and b"\0" not in block:
                yield block.decode()  # the same in all of them, so it says nothing about which one this is
                continue
            block += next(blocks, b"")  # so that the first telling byte has text after it
            self._encoding = self._encoding or _detect(block)
            yield from codecs.iterdecode(chain([block], blocks), self._encoding, "replace")


def read_text(path: Path) -> str:
    """A small file's text, such as a configuration saved by Notepad."""
    with path.open("rb") as file:
        return "".join(Decoder(file.read))


def _detect(sample: bytes) -> str:
    import chardet  # slow to import

    if b"\0" not in sample:  # in a log, the few lines that tell would drown among time stamps and colour codes
        sample = b"\n".join(run for run in re.split(rb"[\x01-\x1f]", sample) if not run.isascii())
    found = chardet.detect(sample, max_bytes=len(sample), include_encodings=_ENCODINGS, compat_names=False)
    return codecs.lookup(found["encoding"] or "utf-8").name  # None: binary, which the readers refuse


def _checked(encoding: str) -> str:
    try:
        b"a".decode(encoding, "replace")
    except (LookupError, ValueError):
        raise MynahError(f"There is no encoding {encoding!r}. Try utf-8, utf-16 or a code page like cp1252.") from None
    return codecs.lookup(encoding).name
