"""Tells an English word from one that somebody made up, as for a password."""

import re
import tomllib
from functools import cache, lru_cache
from pathlib import Path

import Stemmer

FILE = Path(__file__).with_name("english.toml")
SHORTEST = 6  # letters
_RUN = re.compile(rf"[^\W\d_]{{{SHORTEST},}}")


@lru_cache(maxsize=4096)
def is_made_up(token: str) -> bool:
    """Whether it has a long run of plain letters that the dictionary lacks."""
    stem = Stemmer.Stemmer("english", 0).stemWord
    return any(run.isascii() and f" {stem(run)} " not in _stems() for run in _RUN.findall(token.lower()))


@cache
def _stems() -> str:
    """As one string, which takes a tenth of a set's memory."""
    stems: str = tomllib.loads(FILE.read_text("utf-8"))["stems"]
    return " " + stems.replace("\n", " ")
