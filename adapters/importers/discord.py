"""What the Discord formats share."""

import re
from collections.abc import Mapping

MENTION = re.compile(r"<@[!&]?(\d+)>")


def readable(text: str, names: Mapping[str, str]) -> str:
    """Replaces raw mentions with the names, by id, of the people who are known."""
    if "<@" in text:
        text = MENTION.sub(lambda mention: f"@{names.get(mention[1], 'someone')}", text)
    return text.strip()
