import pickle
import random

import numpy as np
import pytest

from brain.index.encoder import word_hash
from brain.text.blocklist import Blocklist
from brain.upwrite.downwrite import WAYS, downwrite
from brain.upwrite.structure import unstemmed
from tests.brain.upwrite.texts import CHINESE, COLOURS, DAYS, ENGLISH, sentences, structure_of


@pytest.fixture(scope="module")
def structure():
    return structure_of(sentences(600))


def nearest(structure, word, limit):
    return {structure.classes.names[entry] for entry in structure.classes.nearest(word_hash(word), limit)[0]}


def phrases(structure):
    return list(map(structure.spell_phrase, structure.phrases))


def test_words_that_belong_together_are_the_best_phrase(structure):
    assert phrases(structure)[0] == "ice cream"
    assert structure.phrases_in(unstemmed("cream or Ice Cream or ice").words) == [(3, 5)]


def test_words_used_alike_are_nearest_and_share_a_class(structure):
    assert nearest(structure, "Red", 4) == set(COLOURS) - {"red"}
    assert nearest(structure, "friday", 4) == set(DAYS) - {"friday"}
    labels = dict(zip(structure.classes.names, structure.classes.labels.tolist(), strict=True))
    red, blue, friday, unknown = (labels.get(word, -1) for word in ("red", "blue", "friday", "zebra"))
    assert red == blue != friday and unknown == -1
    assert not nearest(structure, "zebra", 4)


def test_in_a_script_without_spaces_phrases_are_words_and_those_have_classes():
    rng = random.Random(0)
    structure = structure_of(
        [f"{line.replace(' ', '')}{rng.choice('。！')} {n}" for n, line in enumerate(sentences(600, CHINESE))]
    )
    assert {"老师", "自行车", "喜欢"} <= set(phrases(structure)[:25])
    assert nearest(structure, "老师", 4) == set(CHINESE[1]) - {"老师"}


def test_a_long_line_that_is_repeated_makes_no_phrase():
    structure = structure_of([*sentences(200), *["claim your free gems today only here"] * 100])
    assert not [phrase for phrase in phrases(structure) if "gems" in phrase]


def test_no_phrase_crosses_punctuation():
    found = phrases(structure_of([f"{line} salt, pepper" for line in sentences(200)]))
    assert found and not [phrase for phrase in found if "pepper" in phrase]


def test_the_same_sample_gives_the_same_structure():
    assert pickle.dumps(structure_of(sentences(200))) == pickle.dumps(structure_of(sentences(200)))


@pytest.mark.parametrize("texts", [[], ["a"], ["?"], ["猫"], ["a a a a a"] * 5, ["a b"] * 9])
def test_a_brain_with_next_to_nothing_has_a_structure_too(texts):
    ways = downwrite(structure_of(texts), "Hello, you.", np.random.default_rng(0))
    assert ways == dict.fromkeys(WAYS, "Hello, you.")


@pytest.mark.parametrize("seed", range(25))
def test_every_downwrite_upwrites_to_the_same_sequence(structure, seed):
    rng = np.random.default_rng(seed)
    words = [word for slot in ENGLISH for word in slot] + ["ice", "cream", "Zebra", ",", ".", "(my", "red)", "猫"]
    for text in (sentences(1, seed=seed)[0], " ".join(rng.choice(words, 15))):
        for spelled in downwrite(structure, text, rng).values():
            assert structure.upwrite(spelled).tolist() == structure.upwrite(text).tolist()


def test_each_way_lives_up_to_its_name():
    colours = ["green"] * 6 + ["red", "red", "turquoise", "turquoise", "blue"]
    structure = structure_of(sentences(400, (*ENGLISH[:3], colours, *ENGLISH[4:])))
    ways = [downwrite(structure, "Zebra green zebra!", np.random.default_rng(seed)) for seed in range(20)]
    chosen = [ways[0][way] for way in WAYS[:4]]
    assert chosen == [f"Zebra {colour} zebra!" for colour in ("green", "blue", "turquoise", "red")]
    assert len({each["random"] for each in ways}) > 2


def test_a_downwrite_brings_in_no_blocked_word(structure):
    def words(*blocked):
        refuses, rng = Blocklist(blocked).matches, np.random.default_rng(0)
        return " ".join(downwrite(structure, "he sold my blue kite", rng, lambda text: not refuses(text)).values())

    assert "red" in words().split()
    assert "red" not in words("red").split()
    assert "red" not in words("red", "sold").split()
