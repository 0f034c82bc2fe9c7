from collections import Counter
from itertools import pairwise

import numpy as np
import pytest

from brain.reply.context.memory import Memory
from brain.reply.context.scene import Scene
from brain.reply.markov.chain import Occurrences
from brain.reply.styles import markov
from brain.request import Prompt
from brain.text.tokens import plain_words
from tests.brain.talk import chat, small_talk, stored


def scene(brain, text):
    return Scene(brain.index, Prompt(text), Memory(), np.random.default_rng(1))


async def test_grows_both_ways_from_the_keyword_through_other_messages(brain):
    lines = ("we saw a walrus near the pier", "yesterday they saw a ship", "it swam near the old harbour")
    for number, line in enumerate(lines):
        await brain.learn_all(chat(line, channel=f"#{number}"))
    made = {candidate.text for candidate in markov.propose(scene(brain, "walrus"))}
    assert "yesterday they saw a walrus near the old harbour" in made
    assert all("walrus" in text for text in made)


@pytest.mark.parametrize("prompt", ["the piano", "who painted a kite?", "rain"])
async def test_every_reply_holds_a_keyword_or_an_associated_word(brain, prompt):
    await brain.learn_all(small_talk(300))
    looking = scene(brain, prompt)
    wanted = {*looking.keywords.words, *looking.associated_words(1000)}
    candidates = markov.propose(looking)
    assert candidates
    assert all(wanted & set(plain_words(candidate.text)) for candidate in candidates)


async def test_inside_a_sentence_every_pair_of_words_was_learned(brain):
    await brain.learn_all(small_talk(300))
    seen = {pair for message in await stored(brain) for pair in pairwise(message.text.split())}
    candidates = markov.propose(scene(brain, "the piano"))
    assert candidates
    for candidate in candidates:
        for clause in candidate.text.split(", "):
            assert set(pairwise(clause.split())) <= seen


def test_a_step_is_drawn_by_weight_among_the_same_context():
    words, weights = np.array([1, 2, 9, 1, 2, 8, 1, 3, 1, 2]), np.arange(1.0, 11)
    chain, start, rng = Occurrences(words, 2, weights), np.full(20_000, 3), np.random.default_rng(0)
    for drawn, expected in ((chain.any(start, rng), {0: 1, 3: 4, 8: 9}), (chain.other(start, rng), {0: 1, 8: 9})):
        shares = {place: count / len(start) for place, count in Counter(drawn.tolist()).items()}
        assert shares == pytest.approx({place: w / sum(expected.values()) for place, w in expected.items()}, abs=0.01)
