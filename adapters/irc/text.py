"""Text on its way in from IRC, and on its way out."""

import re
from collections.abc import Container, Iterable, Iterator
from itertools import islice

import regex

INVISIBLE = "\u200b"
"""A zero-width space. It keeps clients from seeing a nick, and other bots from seeing a command."""

_NICK_CHARACTER = r"[\w\[\]\\`^{|}-]"
_STYLE = re.compile(
    r"\x03(?:\d\d?(?:,\d\d?)?)?|\x04(?:[0-9a-f]{6}(?:,[0-9a-f]{6})?)?|\x1b\[[\d;]*m|[\x02\x0f\x11\x16\x1d-\x1f]",
    re.ASCII | re.IGNORECASE,
)
# \x10 quotes CR, LF and NUL in CTCP. Surrogates cannot be encoded, and direction overrides garble a whole line.
_BLANK = re.compile(r"(?:\x10[0nr]|[\s\x00-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e])+")
_COMMAND = re.compile(r"[!./]|[-+~@$%&?;,=`\\][^\W\d]")
_CHARACTER = regex.compile(r"\X")
_EDGE = re.compile(r"\w+|\W")


def plain(text: str) -> str:
    """One line with no colour, style or control character."""
    return _BLANK.sub(" ", _STYLE.sub("", text)).strip()


def unaddress(text: str, nick: str) -> tuple[str, bool] | None:
    """The text without the nick, and whether the nick stood first. None if the text does not call that nick."""
    if nick.lower() not in text.lower():
        return None
    # `mynah_`, `mynah.py`, `#mynah` and `example.org/mynah` are about something else.
    name = rf"(?<![!@#/.])(?<!{_NICK_CHARACTER})@?(?i:{re.escape(nick)})(?!{_NICK_CHARACTER}|[./@'’]\w)"
    opening = re.match(rf"{name}(?:[:,;]|[.!?]*) ?", text)
    rest, count = re.subn(rf",? ?{name}[,:]?", "", text[opening.end() :] if opening else text)
    return (rest.strip(), bool(opening)) if opening or count else None


def for_channel(text: str, present: Container[str], budget: int, most_lines: int, to: str = "") -> list[str]:
    """Any text as plain lines of `budget` bytes, which command no other bot and highlight nobody but `to`.

    `present` holds the case-folded nicks in the channel.
    """
    to = plain(to)[:32]
    head = _inert(to if to.casefold() in present else _unnamed(to, present)) + ": " if to else ""
    text = _unnamed(plain(text)[: budget * most_lines + 1], present)
    lines = islice(pieces(text, budget - len((head + INVISIBLE).encode())), most_lines)
    return [head + _inert(line) for line in lines]


def _inert(text: str) -> str:
    return INVISIBLE + text if _COMMAND.match(text) else text


def _unnamed(text: str, present: Container[str]) -> str:
    return re.sub(f"{_NICK_CHARACTER}+", lambda run: _defuse(run[0], present), text)


def _defuse(run: str, present: Container[str]) -> str:
    """Break each nick in a run of nick characters. Clients find `bo` in `[bo]` and `bo-bo`, but not in `bob`."""
    parts = _EDGE.findall(run)
    breaks, offset = set(), 0
    for start, part in enumerate(parts):
        names = ("".join(parts[start:end]) for end in range(start + 1, min(start + 16, len(parts)) + 1))
        if any(len(name) > 1 and name.casefold() in present for name in names):
            breaks.add(offset + 1)
        offset += len(part)
    return "".join(INVISIBLE * (at in breaks) + character for at, character in enumerate(run))


def pieces(text: str, budget: int) -> Iterator[str]:
    """Cut text into pieces of at most `budget` bytes: between words if it can, and else between characters."""
    while text:
        head = text[:budget].encode()[:budget].decode(errors="ignore")
        cut = len(head)
        if cut < len(text):
            space = text.rfind(" ", cut // 2, cut + 1)
            # A flag or a family is several code points. The last one found is the first that does not fit.
            cut = space if space > 0 else cut + 1 - len(_CHARACTER.findall(text[: cut + 1])[-1]) or cut
        yield text[:cut]
        text = text[cut:].lstrip()


def packed(parts: Iterable[str], budget: int, glue: str) -> list[str]:
    """Join neighbouring parts for as long as they fit the budget, because every line costs a second."""
    lines: list[str] = []
    for part in parts:
        if lines and len((lines[-1] + glue + part).encode()) <= budget:
            lines[-1] += glue + part
        else:
            lines.append(part)
    return lines
