"""A Selection as a condition on the table of messages: SQL narrows it down, and Python judges names and words."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from brain.keys import discord_key
from brain.message import MynahError
from brain.request import Selection
from brain.storage.sql import LISTED
from brain.text.cleaning import cut_spans, tidy
from brain.text.matching import Phrase
from brain.text.tokens import HOLE, fold

_ADDRESS = re.compile(r"@([^\s:,]{1,32})[:,]?\s+|([^\s:,]{1,32}) ?[:,]\s*(?=\S)")
_MOST_ADDRESSEES = 8
_TELLING_WORDS = 3


class _Tested(NamedTuple):
    author: str
    name: str
    channel: str
    parent: str
    text: str
    addressee: str


TESTED = ", ".join(_Tested._fields)


@dataclass
class Condition:
    """A message is selected if it meets the SQL, and then passes every test."""

    sql: str
    parameters: list[Any] = field(default_factory=list)
    tests: list[Callable[[_Tested], bool]] = field(default_factory=list)
    sure: "Condition | None" = None
    """Messages that would pass the tests, and so are spared them."""

    def passing(self, rows: Iterable[Any]) -> list[int]:
        """Each row is a key, and then the TESTED columns."""
        return [key for key, *row in rows if all(test(_Tested(*row)) for test in self.tests)]


def condition(selection: Selection) -> Condition:
    found = Condition("row > 0" if selection.keys is None and selection.discord_ids is None else "TRUE")

    def need(sql: str, value: Any) -> None:
        if value is not None:
            found.sql += f" AND ({sql})"
            found.parameters += [value] * sql.count("?")

    listed = f"key IN {LISTED}"
    if selection.keys is not None:
        need(listed, list(selection.keys))
    if selection.discord_ids is not None:
        need(listed, [discord_key(each) for each in selection.discord_ids])
    if selection.id is not None and re.fullmatch(r"[0-7][0-9a-f]{15}", selection.id):
        need(f"id = ? OR key = {int(selection.id, 16)}", selection.id)
    else:
        need("row = (SELECT min(row) FROM messages WHERE row > 0 AND id = ?)", selection.id)
    need("author = ?", selection.author)
    need("addressee = ?", selection.to and str(selection.to))
    need("server = ?", selection.server)
    need("time >= ?", selection.since)
    need("time < ?", selection.until)
    if selection.speaker is not None:
        need(f"{_same('author')} OR {_same('name')}", speaker := fold(selection.speaker))
        found.tests.append(lambda row: speaker in (fold(row.author), fold(row.name)))
    if selection.channel is not None:
        need(f"{_same('channel')} OR parent = ?", channel := fold(selection.channel))
        found.tests.append(lambda row: channel in (fold(row.channel), row.parent))
    for channels, test in ((selection.within, "IN"), (selection.outside, "NOT IN")):
        if channels is not None:
            need(f"coalesce(nullif(parent, ''), channel) {test} {LISTED}", list(channels))
    if selection.text is not None:
        phrase = tidy(selection.text)
        if not phrase:
            raise MynahError("The text to look for is empty. Give a word or a phrase.")
        search = _Search(phrase)
        # LIKE is quick but folds ASCII alone, so it rules out only lines that are all ASCII.
        need(
            f"text LIKE ? OR addressee LIKE ? OR {_beyond_ascii('text')} OR {_beyond_ascii('addressee')}",
            f"%{search.clue}%",
        )
        found.tests.append(lambda row: search.finds(row.text, row.addressee))
    if selection.channel is not None and len(found.tests) == 1:  # most of a channel's rows spell it just as given
        found.sure = Condition(f"{found.sql} AND channel = ?", [*found.parameters, selection.channel])
    return found


def _beyond_ascii(column: str) -> str:
    return f"length({column}) != length(CAST({column} AS BLOB))"


def _same(column: str) -> str:
    return f"{column} = ? COLLATE NOCASE OR {_beyond_ascii(column)}"


class _Search:
    """A phrase as it was typed, and as it would be stored: with its links cut out, and `bo:` kept apart."""

    def __init__(self, typed: str) -> None:
        self._typed = Phrase(typed)
        self._forms: list[tuple[list[Phrase], Phrase, bool]] = []
        rest = cut_spans(typed.removeprefix("/me "))
        names: list[str] = []
        if rest != typed and Phrase(rest).words:
            self._forms.append(([], Phrase(rest), HOLE in rest))
        while len(names) < _MOST_ADDRESSEES and (address := _ADDRESS.match(rest)):
            rest, names = rest[address.end() :], [*names, address[1] or address[2]]
            self._forms.append(([Phrase(name) for name in names if name != "someone"], Phrase(rest), True))
        shared = set(self._typed.words).intersection(*(phrase.words for _, phrase, _ in self._forms))
        self.clue = max(shared, key=len, default="").replace("ı", "i")
        """A word of every match."""

    def finds(self, text: str, addressee: str) -> bool:
        if self._typed.within(text) or self._typed.within(addressee):
            return True
        for names, phrase, partial in self._forms:
            if names and not any(name.equals(addressee) for name in names):
                continue
            # One link is stored like any other, so what is left of `see LINK` must be all of the message.
            if phrase.equals(text) if partial and len(phrase.words) < _TELLING_WORDS else phrase.within(text):
                return True
        return False
