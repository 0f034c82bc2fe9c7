"""Turns bytes into text, whatever saved them. chardet names the encoding of what is not UTF-8."""

import codecs
import io
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, filterfalse
from pathlib import Path

from brain.message import MynahError

BLOCK = 1 << 18

# What editors and chat clients write. Left to choose among all it knows, chardet picks Mac code pages for short files.
_EAST_ASIAN = ("gb18030", "euc_jp", "cp932", "cp949", "cp950")
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "koi8-r", "iso8859-2", *_EAST_ASIAN),
    *(f"cp{page}" for page in range(1250, 1258)),
)
_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_CONTROLS = bytes(range(10)) + bytes(range(11, 32))
_CONTINUATIONS = bytes(range(0x80, 0xC0))  # in UTF-8
_ENOUGH = 1 << 15  # bytes that settle a code page


class Decoder:
    """Iterates over a byte stream's text in blocks, with every line ending turned into a line feed."""

    def __init__(self, read: Callable[[int], bytes], encoding: str | None = None) -> None:
        self._read = read
        self._encoding = encoding and checked(encoding)

    @property
    def encoding(self) -> str:
        return self._encoding or "utf-8"

    def __iter__(self) -> Iterator[str]:
        newlines = io.IncrementalNewlineDecoder(None, translate=True)
        for text in self._texts(iter(lambda: self._read(BLOCK), b"")):
            # Files joined with `cat` have byte-order marks in the middle too.
            yield newlines.decode(text.replace("\ufeff", ""))
        yield newlines.decode("", final=True)

    def _texts(self, blocks: Iterator[bytes]) -> Iterator[str]:
        first = next(blocks, b"")
        if not self._encoding and (first.startswith(_MARKS) or b"\0" in first):
            found = detect(first[:_ENOUGH])
            self._encoding = found if found.startswith(("utf-8-sig", "utf-16", "utf-32")) else None
        if self._encoding:
            return codecs.iterdecode(chain([first], blocks), self._encoding, "replace")
        return map(self._decode, _whole_lines(chain([first], blocks)))

    def _decode(self, block: bytes) -> str:
        """Keeps UTF-8 lines apart from the others: no detector copes with a mixture, and one line tells it little."""
        if "\ufffd" not in (text := block.decode(errors="replace")):
            return text
        lines = block.splitlines(keepends=True)
        telling = list(filterfalse(bytes.isascii, lines))
        legacy = list(filter(_is_legacy, telling))
        if not legacy or len(legacy) == 1 < len(telling):  # alone among UTF-8 lines, it is a damaged one of those
            return text
        code_page = detect(b"".join(legacy)[:_ENOUGH].translate(None, _CONTROLS))
        if 2 * len(legacy) > len(telling):
            self._encoding = code_page
            if code_page in _EAST_ASIAN and len(legacy) > 0.8 * len(telling):  # short lines pass for UTF-8 by chance
                legacy = telling
        recoded = {line: line.decode(code_page, "replace").encode() for line in legacy}
        return b"".join(map(recoded.get, lines, lines)).decode(errors="replace")


def _is_legacy(line: bytes) -> bool:
    """Whether most of what is not ASCII in it is not UTF-8 either."""
    text = line.decode(errors="ignore")
    kept = len(text.encode())
    return len(line) - kept > kept - len(text)


def read_text(path: Path) -> str:
    """A small file's text, such as a configuration saved by Notepad."""
    with path.open("rb") as file:
        return "".join(Decoder(file.read))


def detect(sample: bytes) -> str:
    import chardet  # slow to import

    found = chardet.detect(sample, max_bytes=len(sample), include_encodings=_ENCODINGS, compat_names=False)
    return codecs.lookup(found["encoding"] or "utf-8").name  # None: binary, which the readers refuse


def _whole_lines(blocks: Iterable[bytes]) -> Iterator[bytes]:
    """Cuts after a line or, in a very long one, between two characters."""
    rest = b""
    for block in blocks:
        block = rest + block
        end = block.rfind(b"\n") + 1 or max(map(block.rfind, b'\r ",')) + 1
        if not end and len(block) > BLOCK:
            end = len(block[-4:].rstrip(_CONTINUATIONS)) + len(block) - 5
        yield block[:end]
        rest = block[end:]
    yield rest


def checked(encoding: str) -> str:
    """Python's name for an encoding that a user named."""
    try:
        b"a".decode(encoding, "replace")
    except (LookupError, ValueError):
        raise MynahError(f"There is no encoding {encoding!r}. Try utf-8, utf-16 or a code page like cp1252.") from None
    return codecs.lookup(encoding).name
