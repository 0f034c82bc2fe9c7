"""A Selection as an SQL condition on the table of messages."""

import re
from functools import lru_cache
from typing import Any

from brain.keys import discord_key
from brain.message import MynahError
from brain.request import Selection
from brain.storage.sqlite import LISTED, as_list
from brain.text.cleaning import tidy
from brain.text.tokens import fold, plain_words


def condition(selection: Selection) -> tuple[str, list[Any]]:
    parts: list[str] = ["1"]
    parameters: list[Any] = []

    def need(sql: str, value: Any) -> None:
        if value is not None:
            parts.append(f"({sql})")
            parameters.extend([value] * sql.count("?"))

    listed = f"key IN {LISTED}"
    if selection.keys is not None:
        need(listed, as_list(selection.keys))
    if selection.discord_ids is not None:
        need(listed, as_list([discord_key(each) for each in selection.discord_ids]))
    if selection.id is not None and re.fullmatch(r"[0-7][0-9a-f]{15}", selection.id):
        need(f"id = ? OR key = {int(selection.id, 16)}", selection.id)
    else:
        need("row = (SELECT min(row) FROM messages WHERE id = ?)", selection.id)
    need("author = ?", selection.author)
    need("server = ?", selection.server)
    need("time >= ?", selection.since)
    need("time < ?", selection.until)
    if selection.speaker is not None:
        need(f"{_same('author')} OR {_same('name')}", fold(selection.speaker))
    if selection.channel is not None:
        need(f"{_same('channel')} OR parent = ?", fold(selection.channel))
    if selection.text is not None:
        phrase = tidy(selection.text)
        if not phrase:
            raise MynahError("The text to look for is empty. Give a word or a phrase.")
        # LIKE is quick but folds ASCII alone, so it rules out only lines that are all ASCII.
        longest = max(plain_words(phrase), key=len, default="")
        need(
            f"text LIKE ? OR addressee LIKE ? OR {_beyond_ascii('text')} OR {_beyond_ascii('addressee')}",
            f"%{longest}%",
        )
        need("holds(text, ?) OR holds(addressee, ?)", phrase)
    return " AND ".join(parts), parameters


def _beyond_ascii(column: str) -> str:
    return f"length({column}) != length(CAST({column} AS BLOB))"


def _same(column: str) -> str:
    return f"{column} = ? COLLATE NOCASE OR ({_beyond_ascii(column)} AND fold({column}) = ?)"


@lru_cache(maxsize=1)
def _spaced(phrase: str) -> str:
    return " ".join(plain_words(phrase))


def _holds(text: str, phrase: str) -> bool:
    """Whole words in any case; a phrase with no letters, such as an emoji, as it stands."""
    words = _spaced(phrase)
    return f" {words} " in f" {' '.join(plain_words(text))} " if words else phrase in text


FUNCTIONS = {"fold": fold, "holds": _holds}
