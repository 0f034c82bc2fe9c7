"""What the Discord formats share."""

import re
from collections.abc import Iterable, Mapping

MENTION = re.compile(r"<@[!&]?(\d+)>")
# As DiscordChatExporter spells them out. It does not say where a name ends, or who may read a channel.
LONG_NAME = re.compile(r"(?<!\w)@(\w[\w.-]*)((?: (?!I\b)[^\W\d_a-z][^\W_]+){1,2})")
CHANNEL = re.compile(r"(?<![^\s(])#(?!\d+\b|[0-9a-fA-F]{6}\b)([^\s#.,!?;:()]+)")


def unnamed(text: str, names: Iterable[str], channel: str = "") -> str:
    """Makes one @word of each mention, and of each channel but this one. The brain repeats no such word."""
    if "@" in text:
        known = {name for name in names if f"@{name}" in text}
        for name in sorted(known, key=len, reverse=True):
            if word := "_".join(re.findall(r"\w+", name)) if re.search(r"[^\w.-]", name) else name:
                text = text.replace(f"@{name}", f"@{word}")
                known.add(word)

        def joined(found: re.Match[str]) -> str:
            whole = found[1] in known or not (found[1][0].isupper() and found[2].istitle())
            return found[0] if whole else found[0].replace(" ", "_")

        text = LONG_NAME.sub(joined, text)
    return CHANNEL.sub(lambda found: found[0] if found[1] == channel else "@channel", text) if "#" in text else text


def readable(text: str, names: Mapping[str, str]) -> str:
    """Replaces raw mentions with the names, by id, of the people who are known."""
    if "<@" in text:
        text = MENTION.sub(lambda mention: f"@{names.get(mention[1], 'someone')}", text)
    return text.strip()
