"""What the Discord formats share."""

import re
from collections.abc import Container, Mapping

MENTION = re.compile(r"<@[!&]?(\d+)>")
# As DiscordChatExporter spells them out. It does not say where a name ends, or who may read a channel.
LONG_NAME = re.compile(r"\w[\w.-]*(?: [^\W\d_a-z][^\W_]+){1,2}")
MAX_NAME = 32
CHANNEL = re.compile(r"(?<![^\s(])#(?!\d+\b|[0-9a-fA-F]{6}\b)([^\s#.,!?;:()]+)")


def unnamed(text: str, names: Container[str], channel: str = "") -> str:
    """Makes one @word of each mention, and of each channel but this one. The brain repeats no such word."""
    if "@" in text:
        before, *parts = re.split(r"(?<!\w)@", text)
        text = "@".join([before, *(_name_as_word(part, names) for part in parts)])
    return CHANNEL.sub(lambda found: found[0] if found[1] == channel else "@channel", text) if "#" in text else text


def _name_as_word(text: str, names: Container[str]) -> str:
    """The name at the start is the longest that is known, or else a run of capitalised words."""
    starts = (text[:end] for end in range(min(len(text), MAX_NAME), 0, -1) if not text[end : end + 1].isalnum())
    name = next((start for start in starts if start in names), "")
    if not name and (found := LONG_NAME.match(text)) and found[0].istitle():
        name = found[0]
    word = "_".join(re.findall(r"\w+", name)) if re.search(r"[^\w.-]", name) else name
    return (word or "someone") + text[len(name) :] if name else text


def readable(text: str, names: Mapping[str, str]) -> str:
    """Replaces raw mentions with the names, by id, of the people who are known."""
    if "<@" in text:
        text = MENTION.sub(lambda mention: f"@{names.get(mention[1], 'someone')}", text)
    return text.strip()
