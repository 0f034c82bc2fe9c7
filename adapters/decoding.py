"""Turns bytes into text, whatever saved them.

Text is UTF-8 wherever it can be. charset-normalizer names the encoding of the rest. The choice is made line by
line because an IRC log holds each speaker's bytes as their client sent them.
"""

import codecs
import io
from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path

from brain.message import MynahError

BLOCK = 1 << 16

# What editors and chat clients write. Left to choose among all it knows, the library picks DOS and Mac code pages
# for short samples.
CODE_PAGES = [
    *(f"cp{page}" for page in (1252, 1250, 1251, 1253, 1254, 1255, 1256, 1257, 874, 932, 949, 950)),
    *("gb18030", "koi8_r", "iso8859_2", "euc_jp"),
]
MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}


class Decoder:
    """Iterates over a byte stream's text in blocks, with every line ending turned into a line feed."""

    def __init__(self, read: Callable[[int], bytes], encoding: str | None = None) -> None:
        self._read = read
        self._whole = encoding and _checked(encoding)
        self._code_page: str | None = None
        self._saw_utf8 = False

    @property
    def encoding(self) -> str:
        """The encodings met so far."""
        if self._code_page and self._saw_utf8:
            return f"utf-8 and {self._code_page}"
        return self._whole or self._code_page or "utf-8"

    def __iter__(self) -> Iterator[str]:
        first = self._read(BLOCK)
        self._whole = self._whole or _wide(first)
        blocks = chain([first], iter(lambda: self._read(BLOCK), b""))
        texts = codecs.iterdecode(blocks, self._whole, "replace") if self._whole else map(self._mixed, _cut(blocks))
        newlines = io.IncrementalNewlineDecoder(None, translate=True)
        for text in texts:
            # Files joined with `cat` have byte-order marks in the middle too.
            yield newlines.decode(text.replace("\ufeff", ""))
        yield newlines.decode("", final=True)

    def _mixed(self, block: bytes) -> str:
        try:
            text = block.decode()
        except UnicodeDecodeError:
            lines = [(line, _as_utf8(line)) for line in block.splitlines(keepends=True)]
        else:
            self._saw_utf8 |= not text.isascii()
            return text
        self._saw_utf8 |= any(text and not text.isascii() for _, text in lines)
        if not self._code_page and (others := b"".join(line for line, text in lines if text is None)):
            self._code_page = _guess(others, CODE_PAGES) or CODE_PAGES[0]
        return "".join(text or line.decode(self._code_page or "utf-8", "replace") for line, text in lines)


def read_text(path: Path) -> str:
    """A small file's text, such as a configuration saved by Notepad."""
    with path.open("rb") as file:
        return "".join(Decoder(file.read))


def _guess(sample: bytes, candidates: list[str]) -> str | None:
    from charset_normalizer import from_bytes  # slow to import, and most files are UTF-8

    matches = from_bytes(sample, cp_isolation=candidates, preemptive_behaviour=False)
    if not (best := matches.best()):
        return None
    # The Latin code pages differ in a few letters, so they often tie. Then the commonest is the likeliest.
    for match in matches:
        tied = match.chaos <= best.chaos + 0.02 and match.coherence >= best.coherence - 0.05
        if tied and candidates[0] in match.could_be_from_charset:
            return codecs.lookup(candidates[0]).name
    return codecs.lookup(best.encoding).name


def _checked(encoding: str) -> str:
    try:
        b"a".decode(encoding, "replace")
    except (LookupError, ValueError):
        raise MynahError(f"There is no encoding {encoding!r}. Try utf-8, utf-16 or a code page like cp1252.") from None
    return codecs.lookup(encoding).name


def _wide(sample: bytes) -> str | None:
    """The encoding, if it is one whose lines cannot be told apart before decoding."""
    for mark, encoding in MARKS.items():
        if sample.startswith(mark):
            return encoding
    # UTF-16 has its zeros in every other byte, unlike binary data or the hole that a crash leaves in a log.
    few, many = sorted((sample[::2].count(0), sample[1::2].count(0)))
    return _guess(sample, ["utf_16_le", "utf_16_be"]) if many > max(few * 10, len(sample) // 20) else None


def _as_utf8(line: bytes) -> str | None:
    """The line, if it is UTF-8 but for a stray byte, as when a server cuts it in the middle of a letter."""
    text = line.decode(errors="replace")
    broken = text.count("\ufffd")
    whole = len(text) - len(text.encode("ascii", "ignore")) - broken
    return text if whole >= (1 if broken == 1 else 4 * broken) else None


def _cut(blocks: Iterator[bytes]) -> Iterator[bytes]:
    """Cuts blocks again at line ends, or in a very long line between characters."""
    rest = b""
    for block in blocks:
        rest += block
        end = rest.rfind(b"\n") + 1
        if not end and len(rest) > BLOCK:
            # No encoding has a space inside a character. Failing that, stop before a UTF-8 character's first byte.
            end = rest.rfind(b" ") + 1 or len(rest[:-4] + rest[-4:].rstrip(bytes(range(0x80, 0xC0)))) - 1
        yield rest[:end]
        rest = rest[end:]
    yield rest
