import asyncio
import random

from bot.state.turns import Turns


async def test_turns_that_overlap_in_channel_never_overtake_each_other_and_leave_nothing_behind():
    rng, order, ended = random.Random(3), Turns(), set()
    channels = [rng.choice(["a", "b", "c", "a", "b", None]) for _ in range(300)]

    async def take(number, channel):
        for _ in range(number // 3):  # they arrive in order, while earlier ones are ending
            await asyncio.sleep(0)
        async with order.turn("server", channel):
            earlier = {each for each in range(number) if None in (channel, channels[each]) or channels[each] == channel}
            assert earlier <= ended
            for _ in range(rng.randrange(4)):
                await asyncio.sleep(0)
            ended.add(number)

    await asyncio.gather(*(take(*each) for each in enumerate(channels)))
    assert order.total == 0


async def test_a_busy_channel_holds_up_no_other():
    order = Turns()
    async with order.turn("server", "busy"), order.turn("server", "other"), order.turn("another server"):
        assert order.total == 3


async def test_only_a_turn_that_overtakes_passes_a_slow_one_and_slow_ones_keep_their_order():
    turns, go_on, ended = Turns(), asyncio.Event(), []

    async def take(name, channel="a", **kind):
        async with turns.turn("server", channel, **kind):
            if name == "edit":
                await go_on.wait()
            ended.append(name)

    edit, deletion, chat, command, later, move = (
        asyncio.create_task(each)
        for each in (
            *(take("edit", slow=True), take("deletion", slow=True), take("chat", overtakes=True)),
            *(take("command"), take("later", overtakes=True), take("move", None)),
        )
    )
    await asyncio.wait_for(chat, 20)
    assert ended == ["chat"]
    go_on.set()
    await asyncio.gather(edit, deletion, command, later, move)
    assert (ended, turns.total) == (["chat", "edit", "deletion", "command", "later", "move"], 0)
