"""The periods in which a channel or a person was not to be learned from, which a reading of history leaves out."""

from bisect import bisect_right

Pauses = tuple[float, ...]
"""The times at which each began and ended, in order. The last may not have ended."""


def switched(pauses: Pauses, *, paused: bool, now: float) -> Pauses:
    return pauses if len(pauses) % 2 == paused else (*pauses, max((now, *pauses[-1:])))


def in_pause(pauses: Pauses, time: float | None) -> bool:
    """Whether a time is in one that has ended."""
    return time is not None and (place := bisect_right(pauses, time)) % 2 == 1 and place < len(pauses)
