"""Where each command goes: there are more than the 25 that Discord allows under one name."""

import re
from collections.abc import Sequence

from adapters.contract import Role, Signature

MAIN = "mynah"
MORE = "mynah-more"
_ROOM = 25

# After every member's commands, these have first claim on /mynah.
_MOST_USED = (
    *("listen", "unlisten", "forget", "why", "save", "restore", "reset", "backfill", "import", "learn", "quiet"),
    *("chance", "speak", "block", "unblock", "snapshots"),
)


class Layout:
    def __init__(self, signatures: Sequence[Signature]) -> None:
        def claim(signature: Signature) -> int:
            if signature.role is Role.ANYONE:
                return -1
            return _MOST_USED.index(signature.name) if signature.name in _MOST_USED else len(_MOST_USED)

        self.moved = sorted(signature.name for signature in sorted(signatures, key=claim)[_ROOM:])

    def group(self, name: str) -> str:
        return MORE if name in self.moved else MAIN

    def respell(self, text: str) -> str:
        """Make every `/mynah NAME` in the bot's help and hints name the command as Discord offers it."""
        return re.sub(rf"/{MAIN} (\w+)", lambda found: f"/{self.group(found[1])} {found[1]}", text)
