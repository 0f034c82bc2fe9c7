import numpy as np
import pytest

from brain.learn.links.history import relate
from brain.learn.links.network import UNIT, Cues, Model, Weights, packaged
from brain.learn.links.pairs import candidates, describe, traits
from brain.learn.links.words import split
from tests.brain.learn.links.plain import plain_pairs, words_of
from tests.brain.learn.links.talk import random_talk


def test_words_agree_with_a_regular_expression():
    texts = [message.text for message in random_talk(0, 300)]
    words = split(texts)
    found = [
        (text, key.to_bytes(8, "little").rstrip(b"\0"), long)
        for text, key, long in zip(words.text.tolist(), words.key.tolist(), words.long.tolist(), strict=True)
    ]
    assert found == [(place, key, long) for place, text in enumerate(texts) for key, long in words_of(text)]


@pytest.mark.parametrize("seed", range(2))
def test_features_agree_with_the_plain_version(seed):
    messages = random_talk(seed, 300)
    batch = relate(None, [], messages)
    pairs = describe(batch, traits(None, batch, np.empty((0, len(messages)))), candidates(batch))
    message, back, features = zip(*plain_pairs(messages), strict=True)
    assert (pairs.message.tolist(), pairs.back.tolist()) == (list(message), list(back))
    np.testing.assert_array_equal(pairs.features.T, features)


def test_cues_add_up_over_known_words_and_the_first_word():
    cues = Cues({"thanks": [UNIT, 2 * UNIT], "anyone": [-UNIT, 0]})
    odds = cues.read(split(["Thanks!", "ok thanks", "anyone? anyone?", "danke", ""]))
    assert odds.tolist() == [[8, 2, 0.25, 1, 1]]


def test_the_network_agrees_with_a_sum_by_hand():
    hidden, cues = [[64, 0], [-64, 128]], {"unused": [0, 0]}
    model = Model(Weights("", hidden, bias=[-32, 64], output=[128, -64], offset=16, cues=cues))
    # relu(1 - 0.5) * 2 - relu(-1 + 4 + 1) + 0.25, and relu(3 - 0.5) * 2 - relu(-3 + 1) + 0.25
    assert model.score(np.array([[1, 3], [2, 0]], np.float32)).tolist() == [-2.75, 5.25]


def test_scores_are_exact_so_that_batch_size_cannot_change_them():
    messages, model = random_talk(0, 500), packaged()
    batch = relate(None, [], messages)
    features = describe(batch, traits(None, batch, model.cues.read(batch.words)), candidates(batch)).features
    np.testing.assert_array_equal(model.score(features), model.score(features.astype(np.float64)))
