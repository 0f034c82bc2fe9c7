"""Moves between a channel's brains that are cut short."""

from brain.brain import Brain
from tests.bot.stage import GENERAL, restricted


async def test_public_messages_that_could_not_go_back_do_so_after_a_restart(stage):
    await stage.say("said in public")
    await stage.survey(restricted(GENERAL))
    await stage.say("said in private", room=restricted(GENERAL))
    await stage.restart()
    async with await Brain.open(stage.data, "discord-1"):
        await stage.survey(GENERAL)
        assert await stage.ask("hello")
    await stage.restart()
    await stage.survey(GENERAL, after_downtime=True)
    stored = await stage.stored()
    assert "said in public" in stored["discord-1"] and stored["discord-1-bb"] == ["said in private"]


async def test_what_is_said_while_a_move_fails_never_counts_as_public(stage):
    await stage.say("said in public")
    async with await Brain.open(stage.data, "discord-1-bb"):
        await stage.say("said in private", room=restricted(GENERAL))
    await stage.bot.upkeep()
    await stage.survey(GENERAL)
    assert await stage.stored() == {"discord-1": ["said in public"], "discord-1-bb": ["said in private"]}
