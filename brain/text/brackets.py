"""Signs that come in pairs: brackets, quotation marks, and the asterisks of emphasis and actions."""

from collections.abc import Sequence

_CLOSERS = dict(zip("([{“„‘«（「『《【\"`'*", ")]}”“’»）」』》】\"`'*", strict=True))


def unmatched(tokens: Sequence[str]) -> list[int]:
    """The places of those that lack their other half. Each token has the space before it, if it has one."""
    waiting: list[int] = []
    alone = []
    for at, token in enumerate(tokens):
        sign = token.strip()
        touches = token == sign and at > 0  # what goes before it
        opens = at + 1 < len(tokens) and not tokens[at + 1].startswith(" ")
        doubled = touches and tokens[at - 1].strip() == sign and at - 1 in waiting  # as in **bold**
        if sign == "*" and not touches and not opens and 0 < at < len(tokens) - 1:  # 2 * 3
            continue
        if (
            waiting
            and sign == _CLOSERS[tokens[waiting[-1]].strip()]
            and not doubled
            and (touches or not opens or sign not in _CLOSERS)
        ):
            waiting.pop()
        elif sign in _CLOSERS and (sign != _CLOSERS[sign] or not touches or at - 1 in waiting):
            waiting.append(at)
        elif sign in _CLOSERS.values() and not (sign in "'’" and tokens[at - 1][-1:] in "sS"):  # the dogs' dinner
            alone.append(at)
    return alone + waiting
