"""The first-order Markov model that each level of the UpWrite predictor has, with Kneser-Ney smoothing."""

import numpy as np

from brain.index.arrays import firsts, look_up
from brain.upwrite.agglutination import Flags, Floats, Ints, pack

DISCOUNT = 0.75
STRENGTH = 1.0
PRIOR = 0.5


def _bits(pair: Ints, context: Ints, followers: Ints, leaders: Ints, pairs: Ints | int, alphabet: int) -> Floats:
    """The cost of a step from one symbol to the next.

    The step was seen `pair` times and the first symbol `context` times, with `followers` different symbols after
    it. The second was seen with `leaders` different symbols before it. `pairs` different steps were seen in all.
    """
    novel = (leaders + PRIOR) / (pairs + PRIOR * alphabet)
    known = np.maximum(pair - DISCOUNT, 0)
    return np.asarray(-np.log2((known + (STRENGTH + DISCOUNT * followers) * novel) / (context + STRENGTH)))


def earlier(keys: Ints, counted: Flags | None = None) -> Ints:
    """For each place, how many earlier places have the same key (and are `counted`)."""
    order = np.argsort(keys, kind="stable")
    weights = np.ones(len(keys), bool) if counted is None else counted[order]
    before = np.cumsum(weights, dtype=np.int32) - weights
    result = np.empty(len(keys), np.int32)
    result[order] = before - np.maximum.accumulate(np.where(firsts(keys[order]), before, 0))
    return result


def learning_bits(text: Ints) -> Floats:
    """The cost of each symbol to a model that has seen only what comes before it. The first is free.

    This is a real code length, so a larger alphabet pays for what it takes to learn.
    """
    first, second = text[:-1], text[1:]
    if text.max() < 2**16:  # numpy sorts these by radix, several times as fast
        first, second = first.astype(np.uint16), second.astype(np.uint16)
    pair = earlier(pack(first, second))
    new = pair == 0
    alphabet = int(np.count_nonzero(np.bincount(text)))
    bits = _bits(pair, earlier(first), earlier(first, new), earlier(second, new), np.cumsum(new) - new, alphabet)
    return np.append(0, bits)


def held_out_bits(learned: Ints, text: Ints, alphabet: int) -> float:
    """The cost of a text to the model of another. Symbols are below `alphabet`."""
    keys, counts = np.unique(pack(learned[:-1], learned[1:]), return_counts=True)
    first, second = text[:-1], text[1:]
    pair = look_up(keys, counts, pack(first, second))
    context = np.bincount(learned[:-1], minlength=alphabet)[first]
    followers = np.bincount(keys >> 32, minlength=alphabet)[first]
    leaders = np.bincount(keys & 0xFFFFFFFF, minlength=alphabet)[second]
    return float(_bits(pair, context, followers, leaders, len(keys), alphabet).sum())
