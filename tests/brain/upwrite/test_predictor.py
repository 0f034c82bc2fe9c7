from collections import Counter
from itertools import pairwise
from math import log2

import numpy as np
import pytest

from brain.upwrite.agglomeration import alike_pairs
from brain.upwrite.agglutination import to_text
from brain.upwrite.characters import number_characters
from brain.upwrite.kneser_ney import DISCOUNT, PRIOR, STRENGTH, held_out_bits, learning_bits
from brain.upwrite.predictor import train
from tests.brain.upwrite.texts import ENGLISH, sentences


def plain_bits(seen, first, second, alphabet):
    after = [count for (a, _), count in seen.items() if a == first]
    novel = (sum(b == second for _, b in seen) + PRIOR) / (len(seen) + PRIOR * alphabet)
    chance = max(seen[first, second] - DISCOUNT, 0) + (STRENGTH + DISCOUNT * len(after)) * novel
    return -log2(chance / (sum(after) + STRENGTH))


@pytest.mark.parametrize(("seed", "spread"), [(0, 1), (1, 1), (2, 2**16)])
def test_the_costs_agree_with_a_plain_model(seed, spread):
    text, other = np.random.default_rng(seed).integers(6, size=(2, 150))
    steps = list(pairwise(text.tolist()))
    learning = [plain_bits(Counter(steps[:at]), *step, 6) for at, step in enumerate(steps)]
    assert learning_bits(text * spread) == pytest.approx([0, *learning])
    held_out = sum(plain_bits(Counter(steps), *step, 6) for step in pairwise(other.tolist()))
    assert held_out_bits(text, other, 6) == pytest.approx(held_out)


@pytest.mark.parametrize("context", range(5))
def test_the_chances_of_what_comes_next_add_up_to_one(context):
    learned = to_text([[1, 2, 1, 3], [2, 2]])
    assert sum(2 ** -held_out_bits(learned, np.array([context, each]), 5) for each in range(5)) == pytest.approx(1)


@pytest.fixture(scope="module")
def letters():
    text, alphabet = number_characters(sentences(1100))
    cut = np.flatnonzero(text == 0)[1000]
    return train(text[: cut + 1], len(alphabet)), text[: cut + 1], text[cut:], alphabet


def test_predicts_unseen_text_far_better_than_a_first_order_model_but_no_better_than_is_possible(letters):
    predictor, learned, held_out, alphabet = letters
    entropy = 100 * sum(log2(len(slot)) for slot in ENGLISH)
    assert entropy < predictor.bits(held_out) < 0.5 * held_out_bits(learned, held_out, len(alphabet))


def test_generates_mostly_real_words_from_characters(letters):
    predictor, _, _, alphabet = letters
    rng = np.random.default_rng(0)
    lines = ["".join(alphabet[symbol] for symbol in predictor.generate(rng, 200)) for _ in range(30)]
    known = set(" ".join(sentences(200)).split())
    assert np.mean([word in known for word in " ".join(lines).split()]) > 0.9
    assert len(set(lines)) > 25


def test_a_class_stays_if_it_helps_prediction_and_is_undone_if_it_hurts():
    """1 and 2 lead to the same things. 3 and 4 are alike too, but each has favourites that a class would hide."""
    rng = np.random.default_rng(0)
    followers = {1: range(5, 25), 2: range(5, 25), 3: [*range(25, 45), *[45] * 10], 4: [*range(25, 45), *[46] * 10]}
    text = to_text([first, rng.choice(followers[first])] for first in rng.integers(1, 5, 3000))
    assert {(1, 2), (3, 4)} <= {tuple(sorted(pair)) for pair in alike_pairs(text, 100).tolist()}
    predictor = train(text, 47)
    one, two, three, four = predictor.upwrite(to_text([[1], [2], [3], [4]]))[0][1::2]
    assert one == two and three != four


def test_every_level_makes_the_text_cheaper_to_learn(letters):
    predictor, text, _, _ = letters
    assert predictor.undone and len(predictor.levels) > 3
    for level in predictor.levels:
        higher = level.upwrite(text)[0]
        assert learning_bits(higher).sum() < learning_bits(text).sum()
        text = higher
    assert np.array_equal(text, predictor.learned)
