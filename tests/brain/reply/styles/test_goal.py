from collections import Counter

import numpy as np
import pytest

from brain.index.encoder import word_hash
from brain.reply.markov.stepping import NOWHERE, Stepper
from brain.reply.styles import goal
from tests.brain.reply.styles.scenes import prose, scene, shares, whole
from tests.brain.talk import exchanges, replies

CORPUS = ["a b c g", "a b d g e g", "x a b c e", "b a g", "a c a b g g", "g a b e", "a d"]


@pytest.mark.parametrize("context", [("a",), ("b",), ("a", "b"), ("c", "a", "b")])
async def test_steps_as_often_as_equation_10_counts(brain, context):
    await brain.learn_all(prose(*CORPUS))
    counted = Counter(
        words[j]
        for words in map(str.split, CORPUS)
        for j in range(len(context), len(words))
        for k in range(j, len(words))
        if tuple(words[j - len(context) : j]) == context and words[k] == "g"
    )
    paths, rng = whole(brain), np.random.default_rng(1)
    model = Stepper(paths, rng).model([len(context)], goal.goals_ahead(paths.lines, word_hash("g")))
    hashes = [word_hash(word) for word in context]
    at = next(at for at in range(len(paths.words)) if paths.words[at + 1 - len(context) : at + 1] == hashes)
    sampled = Counter(paths.lines.spell([each]) for each in model.step(np.full(6000, at), rng))
    assert shares(sampled) == pytest.approx(shares(counted), abs=0.025)


async def test_no_step_leads_on_where_the_goal_never_follows(brain):
    await brain.learn_all(prose(*CORPUS))
    paths, rng = whole(brain), np.random.default_rng(1)
    model = Stepper(paths, rng).model([1], goal.goals_ahead(paths.lines, word_hash("g")))
    assert model.step(np.array([paths.words.index(word_hash("x"))]), rng).tolist() == [NOWHERE]


async def test_finishes_the_sentence_at_both_ends_through_other_messages(brain):
    await brain.learn_all(
        prose(
            "We saw that the old walrus ate a kipper on the pier.",
            "They say that the old bridge fell.",
            "She left a kipper on the stove.",
        )
    )
    made = {candidate.text for candidate in goal.propose(scene(brain, required=("walrus", "kipper")))}
    assert "They say that the old walrus ate a kipper on the stove." in made


async def test_joins_a_prompt_word_to_its_associated_word(brain):
    await brain.learn_all(
        exchanges(
            *((f"any blick for {n}?", f"{word} blick needs zorp") for n, word in enumerate(["my", "our", "a", "no"]))
        )
    )
    found = await replies(brain, "blick?", style="goal")
    assert all("blick" in text and "zorp" in text for text in found)


async def test_a_quotation_mark_whose_other_half_stayed_behind_is_dropped(brain):
    await brain.learn_all(prose('"Stop. The walrus is here," said he.'))
    assert set(await replies(brain, "", 3, style="goal", required=("walrus",))) == {"The walrus is here, said he."}
