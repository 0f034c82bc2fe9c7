"""The formats that are a plain list of messages."""

import re
from collections.abc import Iterator

from msgspec import Struct

from adapters.importers.discord import readable
from adapters.importers.document import Document
from adapters.importers.jsonstream import records
from brain.message import Kind, Message

# A clock time, a date or a Unix time at the start of a line, or an IRC nick in angle brackets.
STAMPED = re.compile(
    r"\W{0,3}(?:(?:\w{2,4}\.?,? ){1,2}\d\d?,? (?:\d{4},? )?)?"
    r"(?:\d\d?:\d\d|\d\d\.\d\d\.\d\d|\d{1,4}[-/]\d\d?[-/]\d\d|\d\d?\.\d\d?\.\d{4}|\d{4}\.\d\d\.\d\d|\d{8}T|1\d{9})"
    r"|<[ @+]?[^\s<>@:#][^\s<>]*>\s"
)
MAX_STAMPED_RUN = 20


def read_jsonl(document: Document) -> Iterator[Message]:
    load = document.read_jsonl
    for number, line in enumerate(document.lines(), 1):
        if line and not line.isspace():
            try:
                message = load(line)
            except (ValueError, RecursionError) as error:
                cause = "it is nested too deeply" if isinstance(error, RecursionError) else str(error).rstrip(".")
                remedy = 'Each line must be an object like {"text": "hello"}.'
                raise document.error(number, f"is not a message: {cause}", remedy) from None
            yield message


def read_lines(document: Document) -> Iterator[Message]:
    run: list[tuple[int, str]] = []
    for number, line in enumerate(document.lines(), 1):
        if not (text := line.strip()):
            continue
        # The head looked like plain lines, but a log may follow it.
        if document.guessed and STAMPED.match(text):
            run.append((number, text))
            if len(run) == MAX_STAMPED_RUN:
                raise document.misfit(*run[0], "the plain lines before it")
        elif run:
            run = []
        yield Message(text)


def read_megahal(document: Document) -> Iterator[Message]:
    for line in document.lines():
        if (text := line.strip()).startswith("#"):
            document.skipped["comment"] += 1
        elif text:
            yield Message(text, kind=Kind.SCRIPT, answers=None)


class Training(Struct):
    message: str | None


def read_markov_discord(document: Document) -> Iterator[Message]:
    for record in records(document, "item", Training):
        if text := readable(record.message or "", {}):
            yield Message(text)
        else:
            document.skipped["no text"] += 1
