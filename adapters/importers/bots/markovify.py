"""What markovify's `Text.to_json` and `Chain.to_json` write. From markovify/text.py and chain.py."""

import re
from collections.abc import Iterator

import msgspec
from msgspec import Struct

from adapters.importers.bots.counts import EDGE, MAX_TOKENS, Transition, unowned, walk
from adapters.importers.document import Document
from adapters.importers.files import MAX_WHOLE, too_large
from brain.message import Message, MynahError

BEGIN, END = "___BEGIN__", "___END__"
START = re.compile(
    rf'\s*(?:\{{\s*"(?:state_size"\s*:\s*\d|chain"\s*:\s*"\[|parsed_sentences")|\[\s*\[\s*\[\s*"{BEGIN}")'
)
TAG = re.compile(r"::[A-Z$.,:`'()#_-]+(?= |$)")  # markovify's README has subclasses add `::NOUN` to each word

# What follows a state: counts by word or, once compiled, the words and their running totals.
_Chain = list[tuple[tuple[str, ...], dict[str, float] | tuple[list[str], list[float]]]]


class _Text(Struct):
    chain: str
    parsed_sentences: list[list[str]] | None = None


def read_markovify(document: Document) -> Iterator[Message]:
    name, blocks, size = document.file.name, [], 0
    for block in document.blocks():
        blocks.append(block)
        if (size := size + len(block)) > MAX_WHOLE:
            raise too_large(name)
    text = "".join(blocks)
    blocks.clear()
    try:
        model = msgspec.json.decode(text, type=_Text) if text.lstrip().startswith("{") else _Text(text)
        if model.parsed_sentences:
            lines: Iterator[str] = map(" ".join, model.parsed_sentences)
        else:
            lines = walk(name, _transitions(msgspec.json.decode(model.chain, type=_Chain)))
    except (msgspec.DecodeError, RecursionError, UnicodeError) as error:
        raise MynahError(f"{name} is cut short, or is not a markovify model ({error}). Save it again.") from None
    yield from unowned(TAG.sub("", line) if "::" in line else line for line in lines)


def _transitions(chain: _Chain) -> Iterator[Transition]:
    for state, follows in chain:
        if not isinstance(follows, dict):
            words, totals = follows
            follows = {word: b - a for word, a, b in zip(words, [0, *totals], totals, strict=False)}
        source = EDGE if state[-1:] == (BEGIN,) else state
        for word, weight in follows.items():
            count = max(round(min(weight, MAX_TOKENS + 1)), 1) if weight > 0 else 0  # combined models have fractions
            yield (source, EDGE, "", count) if word == END else (source, (*state[1:], word), f" {word}", count)
