"""The one exit for text: whatever it holds, Discord shows it as it is and pings nobody."""

import re
from collections.abc import Iterator

LIMIT = 2000

_RAW_ID = re.compile(r"<(@[!&]?|#)\d+>")
_UNSENDABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff]")
# Custom emoji and links hold underscores that must stay as they are.
_MARKDOWN = re.compile(
    r"(?P<kept><a?:\w+:\d+>|https?://[^\s<>\[\]]+)|[\\*_~|`\[]|<(?=[/t:]|id:)|^(?P<indent> *)(?P<block>[#>]|-(?=[# ]))",
    re.MULTILINE,
)
_EVERYONE = re.compile(r"@(?=everyone|here)")


def pieces(text: str) -> Iterator[str]:
    """Escaped messages that fit Discord's limit, cut between lines or words. Blank text gives none."""
    text = _RAW_ID.sub(lambda tag: "#channel" if tag[1] == "#" else "@someone", _UNSENDABLE.sub("", text))
    start = 0
    while start < len(text):
        size = LIMIT
        while len(shown := _escape(head := _head(text[start : start + size + 1], size))) > LIMIT:
            size = len(head) * LIMIT // len(shown)
        start += len(head)
        if shown:
            yield shown


def _head(text: str, size: int) -> str:
    if len(text) <= size:
        return text
    cuts = (text.rfind(gap, size // 2, size) + 1 for gap in "\n ")
    return text[: next(filter(None, cuts), size)]


def _escape(text: str) -> str:
    def escaped(found: re.Match[str]) -> str:
        return found["kept"] or f"{found['indent'] or ''}\\{found['block'] or found[0]}"

    return _EVERYONE.sub("@\u200b", _MARKDOWN.sub(escaped, text.strip()))
