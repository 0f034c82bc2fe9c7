import random
from collections import Counter
from itertools import combinations, pairwise

import numpy as np
import pytest

from brain.index.encoder import word_hash
from brain.reply.styles.fractal import Filler
from tests.brain.reply.styles.scenes import prose, shares, whole

CORPUS = ["a b c g", "a b d g e g", "x a b c e", "b a g", "a c a b g g", "g a b e", "a d"]


@pytest.mark.parametrize(("left", "right", "room"), [("a", "g", 9), ("b", "e", 9), ("a", "g", 3), ("g", "g", 9)])
async def test_fills_a_gap_as_often_as_equation_9_counts(brain, left, right, room):
    await brain.learn_all(prose(*CORPUS))
    counted = Counter(
        word_hash(words[j])
        for words in map(str.split, CORPUS)
        for i, j, k in combinations(range(len(words)), 3)
        if (words[i], words[k]) == (left, right) and k - i <= room
    )
    filler = Filler(whole(brain), np.random.default_rng(1))
    sampled = Counter(filler.between(word_hash(left), word_hash(right), room)[0] for _ in range(6000))
    assert shares(sampled) == pytest.approx(shares(counted), abs=0.025)


async def test_the_recursion_of_footnote_5_ends_with_every_pair_seen(brain):
    """Nearly all that comes between "the" and "the" is another "the", and the two are never neighbours."""
    rng = random.Random(1)
    corpus = [" ".join(f"the w{rng.randrange(12)}" for _ in range(rng.randint(2, 9))) for _ in range(60)]
    await brain.learn_all(prose(*corpus))
    seen = {pair for line in corpus for pair in pairwise(["", *line.split(), ""])}
    near = whole(brain)
    filler = Filler(near, np.random.default_rng(1))
    for _ in range(300):
        words = near.lines.spell(filler.sentence((word_hash("the"), word_hash("the")))).split()
        assert 4 <= len(words) <= 3 * 9
        assert set(pairwise(["", *words, ""])) <= seen
