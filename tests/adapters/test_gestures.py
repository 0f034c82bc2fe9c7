"""Actions, reactions and direct messages, with the real bot on an IRC server and on simcord."""

from adapters.contract import Heard
from tests.adapters.platforms import Irc
from tests.discord_world import discord_world


async def test_a_learned_action_goes_out_as_one_on_irc(tmp_path):
    async with Irc.open(tmp_path) as here:
        here._client.say("\x01ACTION feeds the walrus\x01")
        await here.tap.next(Heard)
        await here.address("walrus")
        assert await here.sees() == "\x01ACTION feeds the walrus\x01"


async def test_a_learned_action_goes_out_in_italics_on_discord(tmp_path):
    async with discord_world(tmp_path) as world:
        await world.listen()
        await world.ana.send(world.general, "*feeds the walrus*")
        assert await world.ask("walrus") == "*feeds the walrus*"


async def cheered(world):
    await world.listen()
    message = await world.ana.send(world.general, "the release is finally out")
    for who in (world.bo, world.mod):
        await who.react(message, "🎉")
    return message


async def reactions(world):
    """The bot's own reactions to a dozen messages like the one that was cheered."""
    found = []
    for end in ("!", "!!", " now", " today", " yay", " wow", ".", "...", " lol", " ok", " hey", " oh"):
        await world.env.advance_time(5)
        sent = await world.admin.send(world.general, f"{world.me.mention} the release is finally out{end}")
        fetched = await sent.channel.fetch_message(sent.id)
        found += [str(each.emoji) for each in fetched.reactions if each.me]
    return found


async def test_it_reacts_as_people_did_to_a_similar_message_until_one_of_them_is_forgotten(tmp_path):
    async with discord_world(tmp_path) as world:
        await cheered(world)
        assert set(await reactions(world)) == {"🎉"}
        await world.confirm(world.bo, await world.command(world.bo, "forgetme"))
        assert await reactions(world) == []


async def test_a_reaction_goes_when_it_is_taken_back_or_its_message_is_deleted(tmp_path):
    async with discord_world(tmp_path) as world:
        message = await cheered(world)
        await world.command(world.admin, "optout")
        await world.admin.react(message, "🎉")
        await world.ask("hello")
        assert (await world.texts()).count("🎉") == 2
        await world.bo.unreact(message, "🎉")
        assert (await world.texts()).count("🎉") == 1
        await world.ana.delete(message)
        assert "🎉" not in await world.texts()


async def test_a_direct_message_gets_one_pointer_to_help_and_is_not_learned(tmp_path):
    async with discord_world(tmp_path) as world:
        await world.listen()
        await world.ana.send_dm("my cat is called Pickles")
        sent = await world.ana.send_dm("hello?")
        answers = [each.content async for each in sent.channel.history() if each.author.id == world.me.id]
        assert len(answers) == 1
        assert "/mynah help" in answers[0]
        assert await world.everything() == []
