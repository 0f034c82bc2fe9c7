"""Sets of recent messages as 64-bit masks: bit 0 is the message before, bit 1 the one before that."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

WINDOW = 64
"""How many messages back a link can reach: one for each bit of a mask."""

Array = NDArray[Any]
Masks = NDArray[np.uint64]

ONE = np.uint64(1)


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


def first_of(masks: Masks, *fallbacks: Masks) -> Masks:
    """For each new message, the first of these masks that is not empty."""
    for fallback in fallbacks:
        masks = np.where(masks, masks, fallback)
    return masks


def members(masks: Masks) -> tuple[Array, Array]:
    """List every set bit as the index of its mask and its place, in rising order."""
    bits = np.flatnonzero(np.unpackbits(masks.astype("<u8").view(np.uint8), bitorder="little").view(bool))
    return bits >> 6, bits & (WINDOW - 1)


def since(masks: Masks) -> NDArray[np.uint8]:
    """Count the messages that came after the latest member: WINDOW if there is none."""
    return np.bitwise_count((masks - ONE) & ~masks)


def latest(masks: Masks, count: int) -> Masks:
    """Keep the latest `count` members."""
    rest = masks
    for _ in range(count):
        rest = rest & (rest - ONE)
    return masks ^ rest


def locate(masks: Masks) -> Array:
    """Find each new message's latest member in the columns, or the message itself if there is none."""
    back = (since(masks) + 1) % (WINDOW + 1)
    return np.arange(WINDOW, WINDOW + len(masks)) - back
