"""Stored messages as they are quoted to a moderator who cannot read the channel's past."""

from collections.abc import Sequence

from msgspec.structs import replace

from brain.index.encoder import encode
from brain.index.index import Index
from brain.message import Mark, Message
from brain.reply.guards.codes import private_codes, private_words
from brain.reply.told.secrecy import gives_away, is_near_label
from brain.text.numerals import with_codes_as
from brain.text.sensitivity import is_sensitive
from brain.text.tokens import fold, tokenize
from brain.text.utterances import is_personal

_PERSONAL = "(for its author alone)"
_HIDDEN = "•••"


def veil(index: Index, messages: Sequence[Message], known: str) -> list[Message]:
    typed = set(map(fold, tokenize(known)))
    texts = (_PERSONAL if _is_withheld(index, each) else _masked(index, each.text, typed) for each in messages)
    return [replace(each, text=text) for each, text in zip(messages, texts, strict=True)]


def _is_withheld(index: Index, message: Message) -> bool:
    text, lines = message.text, index.where("key", message.key or 0).tolist()
    if message.to == Mark.PERSONAL or any(is_near_label(index, text, line, own=False) for line in lines):
        return True
    return gives_away(index, text) or is_personal(index.read(text)) if message.to == Mark.TOLD else is_sensitive(text)


def _masked(index: Index, text: str, typed: set[str]) -> str:
    """A snapshot may hold a code that the index has never heard."""
    text = with_codes_as(text, _HIDDEN)
    lines = encode([text], index.language)
    private = private_words(index, lines) | private_codes(index, lines, unheard=True)
    shown, start = [], 1
    for at in private.nonzero()[0].tolist():
        if fold(lines.spell([at])) not in typed:
            shown += [lines.spell(range(start, at)), _HIDDEN]
            start = at + 1
    return " ".join(filter(None, [*shown, lines.spell(range(start, lines.starts[1]))])) if shown else text
