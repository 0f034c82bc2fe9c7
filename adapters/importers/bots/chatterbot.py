"""ChatterBot's corpus files: YAML with a list of dialogues under `conversations`."""

import re
from collections.abc import Iterator

from adapters.importers.document import Document
from brain.message import Message, MynahError

START = re.compile(r"^conversations:\s*\n\s*- ", re.MULTILINE)
_MAX_SIZE = 20_000_000
_MAX_DEPTH = 8


def read_chatterbot(document: Document) -> Iterator[Message]:
    """Only the parser's events are used, so no tag or alias in the file has any effect."""
    import yaml

    name, text = document.file.name, ""
    for block in document.blocks():
        if len(text := text + block) > _MAX_SIZE:
            raise MynahError(f"{name} is longer than {_MAX_SIZE:,} characters. Split it.")
    depth, key, count, follows = 0, "", 0, False
    try:
        for event in yaml.parse(text, yaml.SafeLoader):
            if isinstance(event, yaml.CollectionStartEvent):
                depth, follows = depth + 1, False
                if depth > _MAX_DEPTH:
                    raise MynahError(f"{name} is nested more than {_MAX_DEPTH} deep. No ChatterBot corpus is.")
            elif isinstance(event, yaml.CollectionEndEvent):
                depth -= 1
            elif isinstance(event, yaml.ScalarEvent) and depth == 1:
                key = event.value
            elif isinstance(event, yaml.ScalarEvent) and key == "conversations" and event.value.strip():
                count += 1
                if event.start_mark and event.end_mark:
                    document.span = event.start_mark.line + 1, event.end_mark.line + bool(event.end_mark.column)
                yield Message(event.value.strip(), str(count), answers=str(count - 1) if follows else None)
                follows = depth > 2
    except (yaml.YAMLError, ValueError, OverflowError) as error:
        raise MynahError(f"{name} is cut short or is not valid YAML: {' '.join(str(error).split())[:160]!r}.") from None
    if not count:
        raise document.misfit(1, document.head_lines[0], "a ChatterBot corpus, with dialogues under `conversations:`")
