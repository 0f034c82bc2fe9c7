"""The bot on platforms that it has never heard of."""

from dataclasses import replace

from adapters.contract import Deleted, Joined, Platform, Room
from adapters.discord.platform import DISCORD
from tests.bot.stage import ANA, GENERAL, MOD

PIGEON = Platform("pigeon", prefix="coo ", moderators="fanciers")
LOFT = Room(PIGEON, "north", "loft")


async def test_a_new_platform_gets_a_brain_for_each_server_and_never_the_terminals(stage):
    south = replace(LOFT, server="south")
    assert await stage.ask("anyone there", room=LOFT) is None
    await stage.listen(LOFT, south)
    await stage.say("seeds at dawn", room=LOFT)
    await stage.say("hawks at noon", room=south)
    assert await stage.ask("seeds", room=LOFT)
    assert await stage.stored() == {"pigeon-north": ["seeds at dawn", "seeds"], "pigeon-south": ["hawks at noon"]}


async def test_commands_follow_what_a_new_platform_says_it_can_do(stage):
    await stage.listen(LOFT)
    await stage.say("seeds at dawn", room=LOFT)
    assert "coo help NAME" in await stage.tells("help", ANA, LOFT)
    assert await stage.tells("forget seeds", ANA, LOFT) == "Only fanciers may use forget.\n"
    assert "history" in await stage.tells("backfill", room=LOFT)
    assert list((await stage.command("mydata", ANA, LOFT)).files) == ["Page 1 of 1"]
    await stage.confirmed("forget seeds", MOD, LOFT)
    assert await stage.stored() == {}


async def test_a_new_platform_with_deletions_is_untouched_by_another_platforms_list_of_servers(stage):
    owl = Platform("owl", prefix="hoot ", edits=True, stable_ids=True, server_pattern=r"owl_\w+")
    barn = Room(owl, "owl_farm", "barn")
    await stage.listen(barn)
    regretted, _ = await stage.say("regretted", room=barn), await stage.say("kept", room=barn)
    await stage.happen(Joined(DISCORD, frozenset({GENERAL.server}), account="500"))
    await stage.happen(Deleted(owl, barn.server, barn.channel, (regretted.id,)))
    assert await stage.stored() == {"owl-owl_farm": ["kept"]}
