"""Turns bytes into text, whatever saved them. chardet names the encoding of the lines that are not UTF-8."""

import codecs
import io
import re
from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path

from brain.message import MynahError

BLOCK = 1 << 19
_ENOUGH = 4000  # bytes, from which the guess is not made again
_BY_CHANCE = 0.05

# What editors and chat clients write. Left to choose among all it knows, chardet picks Mac code pages for short files.
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "gb18030", "koi8-r", "iso8859-2", "euc-jp"),
    *(f"cp{page}" for page in (874, 932, 949, 950, *range(1250, 1258))),
)


class Decoder:
    """Iterates over a byte stream's text in blocks, with every line ending turned into a line feed."""

    def __init__(self, read: Callable[[int], bytes], encoding: str | None = None) -> None:
        self._read = read
        self._named = bool(encoding)
        self._sample = b""
        self.encoding = checked(encoding or "utf-8")

    def __iter__(self) -> Iterator[str]:
        newlines = io.IncrementalNewlineDecoder(None, translate=True)
        for text in self._texts(iter(lambda: self._read(BLOCK), b"")):
            # Files joined with `cat` have byte-order marks in the middle too.
            text = text.replace("\ufeff", "")
            yield newlines.decode(text) if "\r" in text or newlines.getstate()[1] else text  # one emoji makes it slow
        yield newlines.decode("", final=True)

    def _texts(self, blocks: Iterator[bytes]) -> Iterator[str]:
        blocks = chain([first := next(blocks, b"")], blocks)
        wide = b"\0" in first or first.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        if not self._named and wide and (found := detect(first)).startswith(("utf-16", "utf-32")):
            self._named, self.encoding = True, found
        if self._named:
            return codecs.iterdecode(blocks, self.encoding, "replace")
        return map(self._decode, _whole_lines(blocks))

    def _decode(self, block: bytes) -> str:
        """chardet rules out UTF-8 for one bad byte and learns little from one line, so it gets the others together."""
        if (text := _utf8(block)) is not None:
            return text
        lines = block.splitlines(keepends=True)
        others = [line for line in lines if _utf8(line) is None]
        together = b"".join(others)
        if len(self._sample) < _ENOUGH and _is_damaged_utf8(together):
            return block.decode(errors="replace")
        if len(self._sample) < _ENOUGH:
            self._sample += telling_part(together)
            self.encoding = detect(self._sample)
        # A short line in a code page can be valid UTF-8 by chance. Such lines are few, and have the others' letters
        # only when read as they are.
        by_chance = sum(not line.isascii() for line in lines) <= len(others) * (1 + _BY_CHANCE)
        letters = {*together.decode(self.encoding, "replace"), *map(chr, range(128))} if by_chance else set()

        def read(line: bytes) -> str:
            paged, utf8 = line.decode(self.encoding, "replace"), _utf8(line)
            return paged if utf8 is None or (letters.issuperset(paged) and not letters.issuperset(utf8)) else utf8

        return "".join(map(read, lines))


def _is_damaged_utf8(data: bytes) -> bool:
    """Whether as many bytes continue a character as are out of place, as in lines that a server cut short."""
    text = data.decode(errors="replace")
    return len(data) - len(text) >= text.count("\ufffd")


def _utf8(data: bytes) -> str | None:
    try:
        return data.decode()
    except UnicodeDecodeError:
        return None


def _whole_lines(blocks: Iterator[bytes]) -> Iterator[bytes]:
    """Cuts after a line or, in a very long one, between two characters."""
    rest = b""
    for block in blocks:
        block = rest + block
        end = max(map(block.rfind, b"\n\r")) + 1 or codecs.utf_8_decode(block, "replace")[1]
        yield block[:end]
        rest = block[end:]
    yield rest


def read_text(path: Path) -> str:
    """A small file's text, such as a configuration saved by Notepad."""
    with path.open("rb") as file:
        return "".join(Decoder(file.read))


def detect(sample: bytes) -> str:
    import chardet  # slow to import

    found = chardet.detect(sample, max_bytes=len(sample), include_encodings=_ENCODINGS, compat_names=False)
    return codecs.lookup(found["encoding"] or "utf-8").name  # None: binary, which the readers refuse


def telling_part(data: bytes) -> bytes:
    """What is not ASCII, in context. In a log it would drown among time stamps and colour codes."""
    return b"\n".join(run for run in re.split(rb"[\x00-\x1f]", data) if not run.isascii())


def checked(encoding: str) -> str:
    """Python's name for an encoding that a user named."""
    try:
        b"a".decode(encoding, "replace")
    except (LookupError, ValueError):
        raise MynahError(f"There is no encoding {encoding!r}. Try utf-8, utf-16 or a code page like cp1252.") from None
    return codecs.lookup(encoding).name
