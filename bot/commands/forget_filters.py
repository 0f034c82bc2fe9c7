"""The shell's filters for `forget`, typed as one line: `author:ana since:30m some phrase`."""

import re
from difflib import get_close_matches

from bot.times import parse_time
from brain.message import MynahError
from brain.request import Selection

_NAMES = ("id", "author", "text", "channel", "since", "until")
_QUOTED = r'["“„]([^"“”]*)["”“]'
_FILTER = re.compile(
    rf"{_QUOTED}|(?<!\S)(?:({'|'.join(_NAMES)}):\s*|--({'|'.join(_NAMES)})[=\s]+)(?:{_QUOTED}|(\S+))", re.I
)
_MENTION = re.compile(r"<(?:@!?|#)(\d+)>")
_HOW = "Give a phrase, or filters such as author:NAME since:30m until:2024-03-09 channel:here id:ID."


def parse_filters(line: str, *, here: str, now: float) -> Selection:
    """Whatever is not a filter is the phrase. Quotes keep a value with spaces together, and a phrase literal."""
    found: dict[str, str] = {}

    def take(match: re.Match[str]) -> str:
        literal, name, option, quoted, bare = match.groups()
        name = (name or option or "text").lower()
        value = literal or quoted or bare or ""
        if name == "text":
            return value
        if name in found or not value.strip():
            raise MynahError(f"Give {name}: once, with a value.")
        found[name] = _MENTION.sub(r"\1", value)
        return ""

    for word in re.findall(r"(?<!\S)(\w+):", _FILTER.sub("", line)):
        if likely := get_close_matches(word.lower(), _NAMES, n=1, cutoff=0.75):
            raise MynahError(f"Did you mean {likely[0]}:VALUE? To forget those very words, put them in quotes.")
    phrase = " ".join(_FILTER.sub(take, line).split())
    if not found and not phrase:
        raise MynahError(f"Forget what? {_HOW}")
    return Selection(
        id=found.get("id"),
        speaker=found["author"].removeprefix("@") if "author" in found else None,
        text=phrase or None,
        channel=here if found.get("channel", "").lower() in ("here", here.lower()) else found.get("channel"),
        since=parse_time(found["since"], now) if "since" in found else None,
        until=parse_time(found["until"], now) if "until" in found else None,
    )
