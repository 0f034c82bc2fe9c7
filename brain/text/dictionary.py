"""Tells an English word from one that somebody made up, as for a password."""

import re
import tomllib
from bisect import bisect
from functools import cache
from pathlib import Path

import Stemmer

FILE = Path(__file__).with_name("english.toml")
SHORTEST = 6  # letters
_RUN = re.compile(rf"[^\W\d_]{{{SHORTEST},}}")


def is_made_up(token: str) -> bool:
    """Whether it has a long run of plain letters that the dictionary lacks."""
    stem = Stemmer.Stemmer("english", 0).stemWord
    return any(run.isascii() and not _is_listed(stem(run)) for run in _RUN.findall(token.lower()))


def _is_listed(stem: str) -> bool:
    pages = _pages()
    return f" {stem} " in pages[bisect(pages, f" {stem} ~") - 1]


@cache
def _pages() -> list[str]:
    """The sorted stems in a few long strings, which take a tenth of a set's memory."""
    stems: str = tomllib.loads(FILE.read_text("utf-8"))["stems"]
    return [f" {page} " for page in stems.splitlines()]
