"""The names of the bot's own brains."""

import re
from hashlib import blake2b

_UNSAFE = re.compile(r"[^a-z0-9_.#+-]|\.$")
_RESTRICTED = re.compile(r"(discord-\d+)-.+")


def discord_brain(server: str, audience: str = "") -> str:
    return _safe("discord", server, audience) if audience else _safe("discord", server)


def irc_brain(host: str, channel: str) -> str:
    return _safe("irc", host.lower(), channel)


def is_discord_brain(brain: str) -> bool:
    return re.fullmatch(r"discord-\d+", family(brain)) is not None


def family(brain: str) -> str:
    """For the brain of a Discord server's restricted channels, the server's own brain. For any other, itself."""
    found = _RESTRICTED.fullmatch(brain)
    return found[1] if found else brain


def _safe(*parts: str) -> str:
    """The parts as one file name. Where that loses anything, case included, a hash keeps different names apart."""
    name = "-".join(parts)
    plain = _UNSAFE.sub("_", name)
    if plain == name and len(name) <= 100:
        return name
    digest = blake2b(name.encode(errors="surrogatepass"), digest_size=8).hexdigest()
    return f"{plain[:80]}@{digest}"  # no plain name holds an @
