from itertools import pairwise

import numpy as np
import pytest

from brain.upwrite.agglutination import BREAK, agglutinate, join, to_text, worthwhile_pairs


def plain_join(text, pairs, first):
    """One pair at a time, left to right."""
    for number, pair in enumerate(pairs):
        joined = []
        for symbol in text:
            if joined and [joined[-1], symbol] == pair:
                joined[-1] = first + number
            else:
                joined.append(symbol)
        text = joined
    return text


@pytest.mark.parametrize("seed", range(40))
def test_joining_many_pairs_at_once_is_joining_them_in_turn(seed):
    rng = np.random.default_rng(seed)
    text = to_text(rng.integers(1, 4, (3, 25)))
    pairs = rng.permutation([(a, b) for a in (1, 2, 3) for b in (1, 2, 3)])[: rng.integers(10)]
    joined, starts = join(text, pairs, 4)
    assert joined.tolist() == plain_join(text.tolist(), pairs.tolist(), 4)
    spelled = [[symbol] if symbol < 4 else pairs[symbol - 4].tolist() for symbol in joined]
    assert [text[start:end].tolist() for start, end in pairwise([*starts, len(text)])] == spelled


def test_nothing_is_joined_in_noise():
    assert not list(agglutinate(to_text(np.random.default_rng(0).integers(1, 20, (500, 30))), 20))


def test_the_most_correlated_pair_comes_before_the_commonest():
    rng = np.random.default_rng(0)
    lines = [[*rng.choice([1, 1, 1, 2, 3], 20), 7, 8, *rng.choice([1, 1, 1, 2, 3], 20)] for _ in range(50)]
    assert worthwhile_pairs(to_text(lines))[0].tolist() == [7, 8]


def test_it_stops_by_itself_and_joins_nothing_across_a_break():
    *_, (_, top, _) = agglutinate(to_text([[1, 2, 3, 4]] * 100), 5)
    assert len(top) == 201 and (top[::2] == BREAK).all()
