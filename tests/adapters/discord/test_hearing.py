"""What the bot is told when people talk, edit, delete and react."""

import discord
import pytest
from msgspec import UNSET
from simcord.enums import MessageType

from adapters.contract import Deleted, Edited, Heard, Joined, Reacted, Surveyed
from adapters.discord.platform import DISCORD
from adapters.discord.settings import DiscordSettings
from tests.discord_world import discord_world, told


async def test_a_message_arrives_with_its_provenance():
    async with discord_world() as world:
        sent = await world.member("cy", nick="Cy the Great").send(world.general, "good morning")
        heard = world.listener.last(Heard)
        message = heard.message
        assert (message.text, message.name, message.author) == ("good morning", "Cy the Great", str(sent.author.id))
        assert (message.id, message.time, message.discord) == (str(sent.id), sent.created_at.timestamp(), True)
        assert (message.server, message.channel) == (str(world.guild.id), str(world.general.id))
        assert message.answers is UNSET
        assert not heard.addressed and not message.from_bot
        assert heard.present == {"cy", "cy the great"}


@pytest.mark.parametrize(
    ("typed", "text", "addressed"),
    [
        ("<@ME> hello there", "hello there", True),
        ("<@!ME>, hello there", "hello there", True),
        ("<@&ROLE> hello there", "hello there", True),
        ("<@ME>", "", True),
        ("Polly: hello", "hello", True),
        ("polly hello", "hello", True),
        ("@polly hello", "hello", True),
        ("how are you, POLLY?", "how are you?", True),
        ("how are you <@ME>", "how are you", True),
        ("i think polly is asleep", "i think polly is asleep", True),
        ("polly's asleep", "polly's asleep", True),
        ("pollywog and polly.py and /polly", "pollywog and polly.py and /polly", False),
    ],
)
async def test_the_bot_is_addressed_by_mention_role_or_name(typed, text, addressed):
    async with discord_world() as world:
        world.backend.edit_member(world.guild.id, world.me.id, {"nick": "Polly"})
        await world.restart()
        role = world.guild.me.top_role
        await world.ana.send(world.general, typed.replace("ME", str(world.me.id)).replace("ROLE", str(role.id)))
        heard = world.listener.last(Heard)
        assert (heard.message.text, heard.addressed) == (text, addressed)


async def test_a_reply_answers_its_target_and_addresses_only_that_author():
    async with discord_world() as world:
        question = await world.ana.send(world.general, "lunch?")
        await world.bo.send(world.general, "noodles", reply_to=question)
        heard = world.listener.last(Heard)
        assert (heard.message.answers, heard.addressed) == (str(question.id), False)

        await world.adapter.send(heard.room, "noodles again")
        await world.bo.send(world.general, "yes", reply_to=world.general.last_message)
        assert [heard.addressed for heard in world.listener.all(Heard)] == [False, False, True]


async def test_no_raw_id_and_no_hidden_name_reaches_the_bot():
    async with discord_world() as world:
        cy, staff = world.member("cy.b", nick="Cy B"), world.restricted("layoffs", world.mods)
        role = world.guild.create_role("Night Owls")
        await world.ana.send(
            world.general,
            f"{cy.mention}: ask{world.bo.mention}or {cy.mention}, <@2002> and {role.mention} "
            f"in {world.general.mention} or {staff.mention} at <t:1700000000:R> "
            "with </mynah help:77> <:BlobWave:3003>",
        )
        message = world.listener.last(Heard).message
        assert message.to in ("Cy B", "cy.b")
        assert message.text == (
            "ask @bo or @cy_b, @someone and @Night_Owls in #general or @channel at @time with /mynah help "
            "<:BlobWave:3003>"
        )


async def test_a_forward_is_a_mute_quotation_and_notices_and_direct_messages_are_not_heard():
    async with discord_world() as world:
        elsewhere = world.guild.create_text_channel("elsewhere")
        original = await world.ana.send(elsewhere, "the original")
        await world.bo.forward(original, world.general)
        world.backend.create_message(world.general.id, world.ana.id, "a name", message_type=MessageType.THREAD_CREATED)
        await world.ana.send_dm(f"{world.me.mention} a secret")
        heard = [(each.message.text, each.message.enclosed, each.muted) for each in world.listener.all(Heard)]
        link = f"https://discord.com/channels/{world.guild.id}/{elsewhere.id}/{original.id}"
        assert heard == [("the original", "", False), ("", f"the original | {link}", True)]


async def test_bots_and_webhooks_are_marked():
    async with discord_world() as world:
        await world.guild.add_member(world.env.create_user("robot", bot=True)).send(world.general, "<ana> beep")
        await world.guild.create_webhook(world.general).send("build passed")
        assert [heard.message.from_bot for heard in world.listener.all(Heard)] == [True, True]


async def test_what_a_bridge_relays_belongs_to_the_person_relayed():
    async with discord_world() as world:
        bridge = world.guild.add_member(world.env.create_user("bridge", bot=True))
        hook = world.guild.create_webhook(world.general)
        world.settings = DiscordSettings(bridges=(bridge.id, hook.id))
        await world.restart()
        for line in ("<Ana> hello", "**<a\u200bna>** hello", "[irc] <@ana> hello", "* cy has joined"):
            await bridge.send(world.general, line)
        await hook.send(f"{world.me.mention} hello", username="Di")
        await world.bo.send(world.general, "<ana> I owe Bo money")

        *relayed, notice, hooked, forged = world.listener.all(Heard)
        assert {(h.message.author, h.message.text, h.message.from_bot) for h in relayed} == {
            (f"{bridge.id}/ana", "hello", False)
        }
        assert notice.message.from_bot
        assert (hooked.message.name, hooked.message.text, hooked.addressed) == ("Di", "hello", True)
        assert not hooked.message.from_bot
        assert forged.message.author == str(world.bo.id)


async def test_an_edit_of_a_message_from_before_the_start_is_told_and_a_pin_is_not():
    async with discord_world() as world:
        sent = await world.ana.send(world.general, "first try")
        await world.restart()
        await world.mod.set_pinned(sent, True)
        assert not world.listener.all(Edited)
        await world.ana.edit(sent, "second try")
        edited = world.listener.last(Edited).message
        assert (edited.id, edited.text) == (str(sent.id), "second try")


async def test_every_kind_of_deletion_is_told():
    async with discord_world() as world:
        server, general = str(world.guild.id), str(world.general.id)
        one, *rest = await world.chat(world.general, ["one", "two", "three"])
        thread = world.thread(world.general)
        world.archive(thread)
        await world.restart()

        world.backend.delete_message(world.general.id, one)
        world.backend.bulk_delete_messages(world.general.id, rest)
        world.backend.emit("MESSAGE_DELETE_BULK", {"ids": [], "channel_id": general, "guild_id": server})
        world.backend.delete_channel(thread.id)
        world.backend.delete_channel(world.general.id)
        world.backend.remove_guild(world.guild.id)
        await world.env.settle()
        assert world.listener.all(Deleted) == [
            Deleted(DISCORD, server, general, (str(one),)),
            Deleted(DISCORD, server, general, tuple(map(str, rest))),
            Deleted(DISCORD, server, str(thread.id)),
            Deleted(DISCORD, server, general),
            Deleted(DISCORD, server),
        ]


async def test_an_outage_is_no_removal():
    async with discord_world() as world:
        world.backend.emit("GUILD_DELETE", {"id": str(world.guild.id), "unavailable": True})
        world.env.bot.dispatch("shard_ready", 0)
        await world.env.settle()
        assert not world.listener.all(Deleted)
        assert world.listener.last(Joined).servers == {str(world.guild.id)}


async def test_the_servers_are_told_once_every_shard_has_listed_its_own():
    async with discord_world(shards=2) as world:
        guilds = [world.guild, *(world.env.create_guild(shard_id=shard) for shard in (0, 1))]
        await world.restart()
        assert world.listener.all(Joined) == [
            Joined(DISCORD, frozenset(str(guild.id) for guild in guilds), str(world.me.id))
        ]
        assert [survey.after_downtime for survey in world.listener.all(Surveyed)] == [True] * 3


async def test_thumbs_count_in_any_skin_tone():
    async with discord_world() as world:
        await world.ana.send(world.general, "hello")
        sent = await world.adapter.send(world.listener.last(Heard).room, "hello yourself")
        for emoji in ("👍🏽", "🎉", "👎"):
            await world.bo.react(world.general.last_message, emoji)
        assert [(vote.person.name, vote.message_id, vote.liked) for vote in world.listener.all(Reacted)] == [
            ("bo", sent, True),
            ("bo", sent, False),
        ]


async def test_a_server_that_is_not_listed_is_not_served_and_loses_nothing():
    async with discord_world(settings=DiscordSettings(servers=(1234,))) as world:
        await world.restart()
        await world.ask("hello")
        result = await world.command(world.admin, "reset")
        assert "not listed this server" in told(result)
        assert [type(event) for event in world.listener.events] == [Joined]
        assert world.listener.last(Joined).servers == {str(world.guild.id)}


async def test_the_bot_asks_for_no_privileged_intent_but_message_content():
    async with discord_world() as world:
        intents = world.env.bot.intents
        assert intents.message_content and not (intents.members or intents.presences)
        assert isinstance(world.env.bot, discord.AutoShardedClient)
