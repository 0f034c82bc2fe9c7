"""The refresh, through a real brain and its real worker process."""

import asyncio
import sys
from types import SimpleNamespace

import pytest

from brain.brain import Brain
from brain.index.encoder import word_hash
from brain.message import Message, MynahError
from brain.request import Prompt, Selection
from brain.upwrite.refresh import REST, Refresher
from tests.brain.talk import START, chat, traces
from tests.brain.upwrite.texts import sentences

SECRET = Message("the velvet walrus arrives tonight", "secret", "#lab", "cy", START - 1000)


def knows(structure, word):
    return word_hash(word) in structure.vocabulary.words


@pytest.fixture
async def taught(brain):
    await brain.learn_all([SECRET, *chat(*sentences(100))])
    return brain


@pytest.fixture
async def kept(taught, tmp_path):
    time = SimpleNamespace(now=0.0)
    keepers = [Refresher(lambda: taught.index, tmp_path / "turns", lambda: time.now) for _ in range(2)]
    yield *keepers, time
    for keeper in keepers:
        await keeper.close()


async def settle():
    if others := asyncio.all_tasks() - {asyncio.current_task()}:
        await asyncio.wait(others)


async def test_it_refreshes_in_the_background_once_the_brain_has_grown_and_it_has_rested(taught, kept):
    keeper, _, time = kept
    assert keeper.current() is None
    await settle()
    first = keeper.current()
    assert knows(first, "piano")

    await taught.learn_all(chat(*(f"{line} with a zebra" for line in sentences(50, seed=1)), channel="#zoo"))
    keeper.current()
    await settle()
    time.now += REST
    assert keeper.current() is first
    await settle()
    second = keeper.current()
    assert knows(second, "zebra")

    time.now += REST
    keeper.current()
    await settle()
    assert keeper.current() is second


async def test_brains_take_turns(kept):
    one, other, _ = kept
    one.current(), other.current()
    await settle()
    assert one.current() and not other.current()
    await settle()
    assert other.current()


@pytest.mark.parametrize(
    "lose",
    [
        lambda brain: brain.forget(Selection(text="walrus"), scrub=False),
        lambda brain: brain.edit(
            Message("never mind", SECRET.id, SECRET.channel, SECRET.author, SECRET.time, key=brain.secret)
        ),
        lambda brain: brain.prune(before=START - 1),
        lambda brain: brain.reset(),
    ],
    ids=["forget", "edit", "prune", "reset"],
)
async def test_it_keeps_no_word_that_the_brain_has_lost(taught, lose):
    taught.secret = (await anext(taught.messages(Selection(text="walrus"))))[0].key
    assert knows(await taught.structure(), "walrus")
    await lose(taught)
    assert not knows(await taught.structure(), "walrus")


async def test_a_refresh_under_way_does_not_bring_a_forgotten_word_back(taught, tmp_path):
    waiting = asyncio.create_task(taught.structure())
    await asyncio.sleep(0)
    await asyncio.sleep(0)
    assert await taught.forget(Selection(text="walrus")) == 1
    assert not knows(await taught.structure(), "walrus")
    await waiting
    assert not traces(tmp_path, "walrus")


async def test_closing_stops_a_refresh(tmp_path):
    async with await Brain.open(tmp_path) as brain:
        await brain.learn_all(chat(*sentences(100)))
        waiting = asyncio.create_task(brain.structure())
        await asyncio.sleep(0)
    with pytest.raises(MynahError, match="closed"):
        await waiting
    assert asyncio.all_tasks() == {asyncio.current_task()}


async def test_without_its_worker_the_style_still_answers_and_asking_names_the_cause(taught, monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "executable", str(tmp_path / "missing"))
    with pytest.raises(MynahError, match="could not start"):
        await taught.structure()
    assert await taught.reply(Prompt("piano", style="upwrite"))
