"""A request for secrecy in a log guards its author's lines around it, though it was not said to the bot."""

import random

import numpy as np
import pytest
from msgspec.structs import replace

from brain.message import Mark, Message
from brain.reply.guards.requested import beside_requests
from brain.request import Selection
from tests.brain.reply.told.test_recollection import fact
from tests.brain.talk import START, chat, replies, small_talk

pytestmark = pytest.mark.usefixtures("nothing_seems_sensitive")

PLEAS = ["please don't repeat that", "I like that"]


@pytest.mark.parametrize("plea", PLEAS)
async def test_no_reply_draws_on_the_line_before_it(brain, plea):
    await brain.learn_all(
        [*small_talk(300), *chat("where is the party?", "the boathouse", "nice", plea, start=2 * START)]
    )
    said = await replies(brain, "where is the party?", style="recall")
    assert any("boathouse" in each for each in said) == (plea == PLEAS[1])


@pytest.mark.parametrize("plea", PLEAS)
async def test_it_covers_a_line_that_was_told(brain, plea):
    told, *rest = chat("The party is at the boathouse.", "nice", plea)
    await brain.learn_all([replace(told, told=Mark.TOLD), *rest])
    assert bool(await fact(brain, "where is the party?", "bo")) == (plea == PLEAS[1])


@pytest.mark.parametrize("seed", range(5))
async def test_it_agrees_with_a_plain_search(brain, seed):
    rng = random.Random(seed)
    texts = [f"{PLEAS[rng.random() > 0.1]}, number {n}" for n in range(80)]
    said = [Message(text, str(n), rng.choice("xy"), rng.choice("ab"), START + n) for n, text in enumerate(texts)]
    await brain.learn_all(said)

    def is_beside(at):
        near = range(max(0, at - 10), min(len(said), at + 11))
        own = [n for n in near if (said[n].author, said[n].channel) == (said[at].author, said[at].channel)]
        return any(PLEAS[0] in texts[n] for n in own if abs(own.index(n) - own.index(at)) <= 3)

    found = beside_requests(brain.index, np.arange(len(said))).tolist()
    assert found == [is_beside(at) for at in range(len(said))]
    assert {*found} == {True, False}
    await brain.forget(Selection(text="repeat"), scrub=False)
    assert not beside_requests(brain.index, brain.index.spread(len(said))).any()
