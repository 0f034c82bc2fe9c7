from collections import Counter

import numpy as np
import pytest

from brain.index.encoder import word_hash
from brain.reply.markov.chain import FORWARD, NOWHERE, Chain, Contexts
from brain.reply.styles import goal
from tests.brain.reply.styles.scenes import proposed, prose, shares, whole
from tests.brain.talk import exchanges, replies

CORPUS = ["a b c g", "a b d g e g", "x a b c e", "b a g", "a c a b g g", "g a b e", "a d"]


def draws_towards_g(lines, context, count):
    chain = Chain([Contexts(lines.words, len(context))], goal.goals_ahead(lines, word_hash("g")), FORWARD)
    words, wanted = lines.words.tolist(), [word_hash(word) for word in context]
    at = next(at for at in range(len(words)) if words[at + 1 - len(context) : at + 1] == wanted)
    return chain.draw(np.full(count, at), np.random.default_rng(1))[0]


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
    lines = whole(brain).lines
    sampled = Counter(lines.spell([drawn + 1]) for drawn in draws_towards_g(lines, context, 6000))
    assert shares(sampled) == pytest.approx(shares(counted), abs=0.025)


async def test_no_step_leads_on_where_the_goal_never_follows(brain):
    await brain.learn_all(prose(*CORPUS))
    assert draws_towards_g(whole(brain).lines, ("x",), 1).tolist() == [NOWHERE]


async def test_finishes_the_sentence_at_both_ends_through_other_messages(brain):
    await brain.learn_all(
        prose(
            "We saw that the old walrus ate a kipper on the pier.",
            "They say that the old bridge fell.",
            "She left a kipper on the stove.",
        )
    )
    made = {text for seed in range(5) for text in proposed(goal, brain, required=("walrus", "kipper"), seed=seed)}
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
