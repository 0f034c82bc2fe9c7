"""Stored messages as they are quoted to a moderator who cannot read the channel's past."""

from collections.abc import Sequence

from msgspec.structs import replace

from brain.index.encoder import encode
from brain.index.index import Index
from brain.message import Mark, Message
from brain.reply.guards.codes import private_codes, private_words
from brain.reply.told.secrecy import gives_away, is_near_label
from brain.request import Selection
from brain.storage.conditions import condition
from brain.text.marks import is_personal
from brain.text.numerals import with_codes_as
from brain.text.sensitivity import is_sensitive

_PERSONAL = "(for its author alone)"
_HIDDEN = "•••"


def veil(index: Index, messages: Sequence[Message], sought: str) -> list[Message]:
    """With a `sought` phrase, only those that still have it once veiled. Any other would confirm a guess."""
    if not sought:
        return [
            replace(each, text=_PERSONAL) if _is_withheld(index, each) else _masked(index, each) for each in messages
        ]
    shown = [_masked(index, each) for each in messages if not _is_withheld(index, each)]
    rows = (
        (at, each.author, each.name, each.channel, each.parent, each.text, each.to) for at, each in enumerate(shown)
    )
    return [shown[at] for at in condition(Selection(text=sought)).passing(rows)]


def _is_withheld(index: Index, message: Message) -> bool:
    text, lines = message.text, index.where("key", message.key or 0).tolist()
    if message.to == Mark.PERSONAL or any(is_near_label(index, text, line, own=False) for line in lines):
        return True
    return gives_away(index, text) or is_personal(index.read(text)) if message.to == Mark.TOLD else is_sensitive(text)


def _masked(index: Index, message: Message) -> Message:
    """A snapshot may hold a code that the index has never heard."""
    text = with_codes_as(message.text, _HIDDEN)
    lines = encode([text], index.language)
    private = private_words(index, lines) | private_codes(index, lines, unheard=True)
    shown, start = [], 1
    for at in private.nonzero()[0].tolist():
        shown += [lines.spell(range(start, at)), _HIDDEN]
        start = at + 1
    if shown:
        text = " ".join(filter(None, [*shown, lines.spell(range(start, lines.starts[1]))]))
    return replace(message, text=text)
