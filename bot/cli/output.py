"""Everything that the shell prints passes through here, so that learned text cannot drive the terminal."""

import re
import sys
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime

import click
import msgspec

from brain.message import MynahError

_LINE_BREAKS = re.compile(r"[\t-\r\x1c-\x1e\x85\u2028\u2029]+")
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
# The same characters in UTF-8, less those that JSON escapes by itself.
_CONTROLS_IN_JSON = re.compile(rb"\x7f|\xc2[\x80-\x9f]|\xe2\x80[\xa8-\xae]|\xe2\x81[\xa6-\xa9]")


def plain(text: str) -> str:
    """The text on one line, without control characters."""
    return _CONTROLS.sub("", _LINE_BREAKS.sub(" ", text))


def show(*lines: str) -> None:
    """Print results on standard output, at once, as a script may be waiting for them."""
    sys.stdout.write("".join(f"{plain(line)}\n" for line in lines))
    sys.stdout.flush()


def note(*lines: str) -> None:
    """Print on standard error, which is for everything but results."""
    sys.stderr.write("".join(f"{plain(line)}\n" for line in lines))


def show_json(value: object) -> None:
    show_json_lines(msgspec.json.encode(value) + b"\n")


def show_json_lines(encoded: bytes) -> None:
    sys.stdout.buffer.write(_CONTROLS_IN_JSON.sub(lambda found: b"\\u%04x" % ord(found[0].decode()), encoded))
    sys.stdout.buffer.flush()


def show_table(rows: Iterable[Sequence[object]]) -> None:
    cells = [[plain(_cell(value)) for value in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    show(*("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells))


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.2f}"
    return f"{value:,}" if isinstance(value, int) else str(value)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def size(number_of_bytes: int) -> str:
    return f"{number_of_bytes / 1e6:,.1f} MB" if number_of_bytes >= 1e6 else f"{number_of_bytes / 1e3:.0f} kB"


def moment(seconds: float) -> str:
    return f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%d %H:%M:%S} UTC"


def confirm(question: str, yes: bool) -> None:
    """Return only if the user agrees, at a prompt or with --yes."""
    if yes:
        return
    if not sys.stdin.isatty():
        raise MynahError(f"{question} Nothing was changed: add --yes to confirm in a script.")
    if not click.confirm(plain(question), err=True):
        raise MynahError("Nothing was changed.")
