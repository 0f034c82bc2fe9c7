"""How a bridge writes what it relays. Live chat and logs are read by the same rule."""

import re

# Tags such as [discord], then the name, which Discord shows in bold or as code. Discord's own <@id>, <#id>,
# <:emoji:id>, <t:time>, </command:id> and <https://link> are no names.
_RELAYED = re.compile(
    r"(?:\[[^\]\n]{1,64}\] ?){0,2}(?:\*\*|`)?<(?!(?:@[!&]?|#)\d+>|a?:\w+:\d|t:-?\d|/|id:|\w+://)"
    r"[@+%~&]?([^<>\n]{1,64})>(?:\*\*|`)?:? +(.+)",
    re.DOTALL,
)
# Bridges escape a name's markdown, and put an invisible character in it so that it pings nobody.
_DISGUISE = re.compile(r"\\(?=[_*~|`])|[\u200b\u200c\u2060\ufeff]")


def relayed(text: str) -> tuple[str, str] | None:
    """The name and the words in `<ana> hello` or `[discord] <Ana Silva> hello`, once colour codes are taken out."""
    match = _RELAYED.fullmatch(text)
    name = _DISGUISE.sub("", match[1]).strip() if match else ""
    return (name, match[2]) if match and name else None
