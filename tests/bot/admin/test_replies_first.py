"""What keeps a running bot's replies from waiting."""

import asyncio

from bot.admin import live
from brain.message import Message
from brain.reply.starter import starter_index


async def test_warming_up_loads_what_a_first_reply_needs_and_stores_nothing(stage):
    starter_index.cache_clear()
    await stage.bot.warm_up()
    assert starter_index.cache_info().currsize == 1
    assert not (stage.data / "brains").exists()


async def test_an_import_gives_way_to_the_events_in_hand(stage, monkeypatch):
    monkeypatch.setattr(live, "_GIVE_WAY_SECONDS", None)

    async def pages():
        yield [Message("the kettle is on", author="bo")]

    async with stage.bot._state.turns.turn("server", "channel"):
        learning = asyncio.create_task(stage.bot.operations.learn("lab", None, pages()))
        assert not (await asyncio.wait([learning], timeout=0.5))[0]
    assert (await learning).learned == 1
