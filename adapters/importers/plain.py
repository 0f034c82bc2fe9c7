"""The formats that are a plain list of messages."""

import re
from collections.abc import Iterator

from adapters.importers.document import Document
from brain.message import Kind, Message

# A clock time, a date or a Unix time at the start of a line.
STAMP = (
    r"\W{0,3}(?:(?:\w{2,4}\.?,? ){1,2}\d\d?,? (?:\d{4},? )?)?"
    r"(?:\d\d?:\d\d|\d\d\.\d\d\.\d\d|\d{1,4}[-/]\d\d?[-/]\d\d|\d\d?\.\d\d?\.\d{4}|\d{4}\.\d\d\.\d\d|\d{8}T|1\d{9})"
)
STAMPED = re.compile(rf"{STAMP}|<[ @+]?[^\s<>@:#][^\s<>]*>\s")  # or an IRC nick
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
        document.span = number, number
        yield Message(text)


def read_megahal(document: Document) -> Iterator[Message]:
    for number, line in enumerate(document.lines(), 1):
        document.span = number, number
        if (text := line.strip()).startswith("#"):
            document.skipped["comment"] += 1
        elif text:
            yield Message(text, kind=Kind.SCRIPT, answers=None)
