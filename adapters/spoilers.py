"""IRC's spoilers: text in its background's colour. Live chat and logs are read by the same rule."""

import re
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

_COLOUR = re.compile(
    r"\x03(?:(\d\d?)(?:,(\d\d?))?)?|\x04(?:([0-9a-f]{6})(?:,([0-9a-f]{6}))?)?|\x0f", re.ASCII | re.IGNORECASE
)
_DEFAULT = "99"  # the client's own, which differs between text and background
_VISIBLE = re.compile(r"[^\s\x00-\x1f|]")


def with_spoilers(text: str) -> str:
    """Each gets Discord's bars, which keep it from being learned. A text with none is returned as it is."""
    runs = [(hidden, "".join(part for _, part in run)) for hidden, run in groupby(_parts(text), itemgetter(0))]
    if not any(hidden and _VISIBLE.search(run) for hidden, run in runs):
        return text
    return "".join(_barred(run) if hidden else _paired(run) for hidden, run in runs)


def _parts(text: str) -> Iterator[tuple[bool, str]]:
    """The text between colour codes, and whether it is hidden. A code with one colour keeps the background."""
    start, front, back = 0, _DEFAULT, _DEFAULT
    for code in _COLOUR.finditer(text):
        if code.start() > start:
            yield front == back != _DEFAULT, text[start : code.start()]
        start, colours = code.end(), [each.lower().zfill(2) for each in code.groups() if each]
        front, back = (*colours, back)[:2] if colours else (_DEFAULT, _DEFAULT)
    yield front == back != _DEFAULT, text[start:]


def _barred(hidden: str) -> str:
    return f"||{hidden.replace('|', ' ')}||" if _VISIBLE.search(hidden) else " "


def _paired(shown: str) -> str:
    """Bars that nothing closes, as in `make || exit`, would take a spoiler's first two for their end."""
    return "| |".join(shown.rsplit("||", 1)) if shown.count("||") % 2 else shown
