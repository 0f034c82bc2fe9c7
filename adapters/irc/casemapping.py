"""When two IRC names are the same name."""

import re
import string
from collections.abc import Iterable

_ASCII = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)
_STRICT = _ASCII | str.maketrans("[]\\", "{}|")
_RFC1459 = _STRICT | str.maketrans("^", "~")
_TABLES = {"rfc1459": _RFC1459, "strict-rfc1459": _STRICT, "rfc1459-strict": _STRICT}
_UNICODE = ("rfc7613", "rfc8265")


def fold_by(mapping: str, name: str) -> str:
    """Fold by a server's CASEMAPPING. An unknown one folds ASCII letters alone, which never merges two people."""
    return name.lower() if mapping in _UNICODE else name.translate(_TABLES.get(mapping, _ASCII))


def fold(channel: str) -> str:
    """Fold as much as any network does, for comparing a configured channel with `Room.channel`. Fold both."""
    return channel.lower().translate(_RFC1459)


def is_listed(entries: Iterable[str], mask: str, name: str | None) -> bool:
    """Whether an entry is a mask that fits `mask`, or else equals `name`. All three must be folded already."""
    return any(
        re.fullmatch(re.escape(entry).replace(r"\*", ".*").replace(r"\?", "."), mask) if "!" in entry else entry == name
        for entry in entries
    )
