from itertools import combinations, pairwise

import numpy as np
import pytest

from benchmarks.upwrite import f_score
from brain.upwrite import segmentation
from brain.upwrite.segmentation import cheapest_parse, segment
from tests.brain.upwrite.texts import CHINESE, ENGLISH, sentences


def jumbled(count, grammar=ENGLISH):
    return sentences(count, [[word for slot in grammar for word in slot if " " not in word]] * 6)


def score(truth):
    found = segment([line.replace(" ", "") for line in truth])
    return f_score([line.split() for line in truth], [line.split() for line in found])


@pytest.mark.parametrize("grammar", [ENGLISH, CHINESE])
def test_finds_words_from_characters_alone(grammar):
    assert score(jumbled(600, grammar)) > 95


def test_words_that_always_come_in_the_same_order_are_not_left_in_lumps():
    assert score(sentences(600, CHINESE)) > 95


def test_one_long_line_does_as_well():
    assert score([" ".join(jumbled(600))]) > 95


def test_a_long_text_goes_in_parts_and_loses_nothing(monkeypatch):
    monkeypatch.setattr(segmentation, "BLOCK", 10_000)
    lines = [line.replace(" ", "") for line in jumbled(900)]
    assert [line.replace(" ", "") for line in segment(lines)] == lines
    assert score(jumbled(900)) > 90


def test_case_spaces_punctuation_and_empty_lines_are_kept():
    lines = [*(line.replace(" ", "") for line in jumbled(600)), "", "ShePaintedMyKITE,on  friday!", "e\u0301"]
    assert segment(lines)[-3:] == ["", "She Painted My KITE , on friday !", "e\u0301"]


@pytest.mark.parametrize("lines", [[], [""], ["", ""], ["a"], ["..."]])
def test_next_to_nothing_comes_back(lines):
    assert [line.replace(" ", "") for line in segment(lines)] == lines


@pytest.mark.parametrize("seed", range(10))
def test_the_parse_is_the_cheapest_of_all(seed):
    lattice, fences = np.arange(30).reshape(3, 10), np.array([0, 4, 5])
    costs = np.random.default_rng(seed).uniform(-1, 3, 30)

    def cost(starts):
        return sum(costs[lattice[b - a - 1, a]] if b - a <= 3 else np.inf for a, b in pairwise([*starts, 10]))

    parses = [each for size in range(11) for each in combinations(range(10), size) if set(fences) <= set(each)]
    assert tuple(cheapest_parse(lattice, costs, fences)) == min(parses, key=cost)
