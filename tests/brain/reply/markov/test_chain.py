from collections import Counter

import numpy as np
import pytest

from brain.reply.markov.chain import BACKWARD, FORWARD, Chain, Contexts

WORDS, WEIGHTS = np.array([1, 2, 9, 1, 2, 8, 1, 3, 1, 2, 7]), np.arange(1.0, 12)


@pytest.mark.parametrize(
    ("direction", "start", "jumps", "expected"),
    [
        (FORWARD, 4, False, {1: 2, 4: 5, 9: 10}),
        (FORWARD, 4, True, {1: 2, 9: 10}),
        (BACKWARD, 3, True, {0: 1, 8: 9}),
        (BACKWARD, 6, True, {0: 1, 3: 4, 8: 9}),  # "1 3" occurs nowhere else, so it backs off to "1"
    ],
)
def test_an_occurrence_is_drawn_by_weight_from_the_longest_context_that_has_one(direction, start, jumps, expected):
    chain = Chain([Contexts(WORDS, order) for order in (1, 2)], WEIGHTS, direction, jumps=jumps)
    drawn, _ = chain.draw(np.full(20_000, start), np.random.default_rng(0))
    shares = {place: count / len(drawn) for place, count in Counter(drawn.tolist()).items()}
    assert shares == pytest.approx({place: w / sum(expected.values()) for place, w in expected.items()}, abs=0.01)
