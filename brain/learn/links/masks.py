"""Sets of recent messages as 64-bit masks: bit 0 is the message before, bit 1 the one before that.

A lone message costs as many numpy calls as a batch, so this package avoids the slow ones: numpy's Python wrappers, and
operations with a scalar, which take three times as long as with an array of no dimensions.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

WINDOW = 64
"""How many messages back a link can reach: one for each bit of a mask."""

Array = NDArray[Any]
Masks = NDArray[np.uint64]

ONE = np.array(1, np.uint64)
_PLACES = np.append(np.arange(WINDOW)[::-1], WINDOW)  # in the columns, by the first new message's `since`


def windows(column: Array) -> Array:
    """View a column of WINDOW old and n new values as (n, WINDOW): what came before each new one."""
    # sliding_window_view does the same, but its checks cost too much for a batch of one.
    return np.ndarray((len(column) - WINDOW, WINDOW), column.dtype, column, 0, column.strides * 2)


def pack(hits: Array) -> Masks:
    """Turn (n, WINDOW) booleans, oldest first, into n masks."""
    return np.packbits(hits).view(">u8").astype(np.uint64)


def matches(column: Array, values: Array) -> Masks:
    """For each new message, those before it whose value in the column equals its own in `values`."""
    return pack(windows(column) == values[:, None])


def only(masks: Array, condition: Array) -> Array:
    """Zero wherever the condition is zero."""
    return masks * condition.astype(bool)


def first_of(masks: Masks, *fallbacks: Masks) -> Masks:
    """For each new message, the first of these masks that is not empty."""
    for fallback in fallbacks:
        masks = np.where(masks, masks, fallback)
    return masks


def members(masks: Masks) -> tuple[Array, Array]:
    """List every set bit as the index of its mask and its place, in rising order."""
    bits = np.unpackbits(masks.astype("<u8").view(np.uint8), bitorder="little").view(bool).nonzero()[0]
    return bits >> 6, bits & (WINDOW - 1)


def since(masks: Masks) -> NDArray[np.uint8]:
    """Count the messages that came after the latest member: WINDOW if there is none."""
    return np.bitwise_count((masks - ONE) & ~masks)


def latest(masks: Sequence[Masks], counts: Sequence[int]) -> list[Masks]:
    """Keep so many of the latest members of each."""
    rests = [np.array(masks)]
    for _ in range(max(counts)):
        rests.append(rests[-1] & (rests[-1] - ONE))
    return [masks[row] ^ rests[count][row] for row, count in enumerate(counts)]


def locate(masks: Masks) -> Array:
    """Find each new message's latest member in the columns, or the message itself if there is none."""
    return _PLACES.take(since(masks)) + np.arange(len(masks))
