"""A moderator's commands reach no further than the channels where they hold that power."""

from contextlib import asynccontextmanager

import discord
from simcord.backend.models import Overwrite
from simcord.enums import OverwriteType

from adapters.discord.settings import DiscordSettings
from brain.brain import Brain
from brain.message import Message
from tests.discord_world import discord_world, told


@asynccontextmanager
async def with_side_channel(tmp_path):
    """`sid` has Manage Messages in `side` alone."""
    async with discord_world(tmp_path) as world:
        world.side, world.sid = world.guild.create_text_channel("side"), world.member("sid")
        world.set_overwrites(world.side, {world.sid: True}, "manage_messages")
        await world.listen()
        await world.listen(world.side)
        yield world


async def test_forget_touches_only_the_channels_that_the_caller_moderates(tmp_path):
    async with with_side_channel(tmp_path) as world:
        await world.ana.send(world.general, "toast in general")
        await world.command(world.admin, "save")
        await world.ana.send(world.side, "toast on the side")
        await world.ana.send(world.thread(world.side), "toast in a thread")
        for what in ("general", f"channel:{world.general.id}"):
            assert "that you moderate" in told(await world.command(world.sid, "forget", world.side, what=what))
        asked = await world.command(world.sid, "forget", world.side, what="author:ana")
        assert "2 messages" in told(asked) and "ana: toast on the side" in told(asked) and "general" not in told(asked)
        await world.confirm(world.sid, asked)
        assert await world.texts() == ["toast in general"]


async def test_a_moderator_of_the_server_reaches_imported_logs_but_no_channel_that_denies_them(tmp_path):
    async with with_side_channel(tmp_path) as world:
        world.set_overwrites(world.side, {world.mods: False}, "manage_messages")
        async with world.downtime(), await Brain.open(world.data, f"discord-{world.guild.id}") as brain:
            await brain.learn_all([Message("toast in a log", channel="#old", author="cy")])
        for channel in (world.general, world.side):
            await world.ana.send(channel, f"toast in {channel.name}")
        await world.confirm(world.mod, await world.command(world.mod, "forget", what="toast"))
        assert await world.texts() == ["toast in side"]


async def test_losing_one_channel_before_confirming_erases_nothing(tmp_path):
    async with with_side_channel(tmp_path) as world:
        await world.ana.send(world.side, "toast")
        asked = await world.command(world.mod, "forget", what="toast")
        world.set_overwrites(world.side, {world.mods: False}, "manage_messages")
        await world.env.settle()
        assert "no longer" in told(await world.confirm(world.mod, asked))
        assert await world.texts() == ["toast"]


async def test_why_shows_and_erases_no_source_from_another_channel(tmp_path):
    async with with_side_channel(tmp_path) as world:
        await world.ana.send(world.general, "a quokka smiles")
        assert "smiles" in await world.ask("tell me about the quokka", world.side)
        why = await world.command(world.sid, "why", world.side)
        assert "ana" not in told(why) and "Not shown" in told(why) and "Erase" not in told(why)
        assert "ana: a quokka smiles" in told(await world.command(world.mod, "why", world.side))


async def test_the_confirmation_shows_an_admin_nothing_that_they_may_not_read(tmp_path):
    async with with_side_channel(tmp_path) as world:
        staff = world.restricted("staff", world.mods, world.admins)
        await world.listen(staff)
        await world.mod.send(staff, "toast for staff")
        await world.ana.send(world.side, "toast on the side")
        await world.ana.send(world.general, "toast in general")
        world.restrict(staff, world.mods)
        world.set_overwrites(world.side, {world.admin: False})
        await world.env.settle()
        asked = told(await world.command(world.admin, "forget", what="toast"))
        assert "3 messages" in asked and "ana: toast in general" in asked and asked.count("toast") == 1


async def test_an_admin_sees_imported_sources_in_a_configured_brain_unless_other_servers_have_the_bot(tmp_path):
    async with await Brain.open(tmp_path, "logs") as brain:
        await brain.learn_all([Message("a quokka smiles", channel="#old", author="cy")])
    async with discord_world(tmp_path, DiscordSettings(brain="logs")) as world:

        async def why(who):
            assert "smiles" in await world.ask("tell me about the quokka")
            return told(await world.command(who, "why"))

        await world.command(world.admin, "speak", state="on")
        await world.restart()
        assert "cy: a quokka smiles" in await why(world.admin)
        assert "cy:" not in told(await world.command(world.mod, "why"))
        world.env.create_guild("Strangers")
        await world.restart()
        assert "cy:" not in await why(world.admin)
        world.settings = DiscordSettings(brain="logs", admins=(world.admin.id,))
        await world.restart()
        assert "cy: a quokka smiles" in await why(world.admin)


async def test_block_and_ignore_hold_only_where_the_caller_moderates(tmp_path):
    async with with_side_channel(tmp_path) as world:
        assert "that you moderate" in told(await world.command(world.sid, "block", world.side, text="smiles"))
        await world.command(world.sid, "ignore", world.side, who=world.bo)
        await world.restart()
        for channel in (world.general, world.side, world.thread(world.side)):
            await world.ana.send(channel, f"a quokka smiles in {channel.name}")
            await world.bo.send(channel, f"bo in {channel.name}")
        assert await world.texts() == ["a quokka smiles in general", "bo in general"]
        assert "smiles" in await world.ask("tell me about the quokka")
        assert await world.ask("hello", world.side) is None
        assert "smiles" not in await world.ask("tell me about the quokka", world.side, world.ana)
        assert "ignore you" in told(await world.command(world.bo, "say", world.side))

        await world.command(world.admin, "unignore", who=world.bo)
        assert await world.ask("hello again", world.side)
        await world.command(world.sid, "unblock", world.side, text="smiles")
        assert "nothing" in told(await world.command(world.sid, "block", world.side))


async def test_a_moderator_lifts_no_rule_where_they_have_no_power(tmp_path):
    async with with_side_channel(tmp_path) as world:
        await world.command(world.admin, "block", text="gems")
        await world.command(world.admin, "ignore", who=world.bo)
        assert "whole server" in told(await world.command(world.sid, "unblock", world.side, text="gems"))
        assert "whole server" in told(await world.command(world.sid, "unignore", world.side, who=world.bo))

        world.set_overwrites(world.side, {world.mods: False}, "manage_messages")
        await world.env.settle()
        await world.command(world.mod, "block", text="toast")
        await world.command(world.mod, "unblock", text="gems")
        await world.command(world.mod, "unignore", who=world.bo)
        later = world.guild.create_text_channel("later")
        await world.listen(later)
        lists = [told(await world.command(world.admin, "block", each)) for each in (world.general, world.side, later)]
        assert lists == ["Blocked here: toast", "Blocked here: gems", "Blocked here: toast"]
        assert await world.ask("hello") and await world.ask("hello", world.side) is None


async def test_forget_follows_a_locked_channel_that_the_caller_moderates_and_no_other(tmp_path):
    async with with_side_channel(tmp_path) as world:
        office = world.restricted("office", world.admins)
        await world.listen(office)
        await world.admin.send(office, "toast in the office")
        await world.ana.send(world.side, "toast in a raid")
        world.restrict(world.side, world.mods)
        await world.env.settle()
        assert "Erased 1 " in told(
            await world.confirm(world.mod, await world.command(world.mod, "forget", what="toast"))
        )
        world.set_overwrites(world.side, {})
        assert await world.everything() == ["toast in the office"]


async def test_why_in_a_restricted_channel_forgets_a_reply_whose_public_source_was_erased(tmp_path):
    async with with_side_channel(tmp_path) as world:
        staff = world.restricted("staff", world.mods, world.admins)
        await world.listen(staff)
        await world.ana.send(world.general, "a quokka smiles")
        assert "smiles" in await world.ask("tell me about the quokka", staff, world.mod)
        await world.confirm(world.mod, await world.command(world.mod, "why", staff))
        assert await world.texts() == []
        assert "nothing here lately" in told(await world.command(world.mod, "why", staff))


async def test_a_moderator_of_one_channel_learns_nothing_of_the_servers_blocks(tmp_path):
    async with with_side_channel(tmp_path) as world:
        await world.command(world.admin, "block", text="falcon")

        async def answers(guess):
            steps = [("block", ""), ("unblock", guess), ("block", guess), ("block", ""), ("unblock", guess)]
            asked = [(name, {"text": text} if text else {}) for name, text in steps]
            return [told(await world.command(world.sid, name, world.side, **options)) for name, options in asked]

        right, wrong = await answers("falcon"), await answers("eagle")
        assert right == [each.replace("eagle", "falcon") for each in wrong]
        assert "nothing" in right[0] and "1 phrase" in right[2] and "falcon" in right[3]
        assert told(await world.command(world.mod, "block", world.side)) == "Blocked here: falcon"


async def test_forget_confirms_no_guess_at_a_deleted_message_that_a_snapshot_still_holds(tmp_path):
    async with with_side_channel(tmp_path) as world:
        message = await world.ana.send(world.side, "for the locker try 4821")
        await world.command(world.admin, "save")
        assert "1 message" in told(await world.command(world.sid, "forget", world.side, what="4821"))
        await world.ana.delete(message)
        assert "No message" in told(await world.command(world.sid, "forget", world.side, what="4821"))


@asynccontextmanager
async def with_reports(tmp_path):
    """Everyone sees and posts in `reports`, but only the moderators' role has its history. `sid` moderates it."""
    async with discord_world(tmp_path) as world:
        world.reports, world.sid = world.guild.create_text_channel("reports"), world.member("sid")
        history = discord.Permissions.read_message_history.flag
        overwrites = [
            Overwrite(world.guild.default_role.id, OverwriteType.ROLE, allow=0, deny=history),
            Overwrite(world.mods.id, OverwriteType.ROLE, allow=history, deny=0),
            Overwrite(world.me.id, OverwriteType.MEMBER, allow=history, deny=0),
            Overwrite(world.sid.id, OverwriteType.MEMBER, allow=discord.Permissions.manage_messages.flag, deny=0),
        ]
        world.backend.edit_channel(world.reports.id, {}, overwrites=overwrites)
        await world.env.settle()
        await world.listen(world.reports)
        yield world


async def test_forget_searches_no_history_that_the_caller_may_not_read(tmp_path):
    async with with_reports(tmp_path) as world:
        message = await world.ana.send(world.reports, "for the locker try 4821")
        assert "try 4821" in told(await world.command(world.mod, "forget", world.reports, what="4821"))
        assert "No message" in told(await world.command(world.sid, "forget", world.reports, what="4821"))
        assert "1 message" in told(await world.sid.context_menu(world.reports, "Forget this", message))


async def test_no_reply_repeats_a_history_that_some_who_see_the_reply_may_not_read(tmp_path):
    async with with_reports(tmp_path) as world:
        await world.ask("The finale is at the old mill.", world.reports, world.mod)
        assert "The finale is at the old mill." in await world.everything()
        for who in (world.ana, world.mod):
            await world.env.advance_time(200)
            assert "mill" not in await world.ask("where is the finale?", world.reports, who)
        await world.listen()
        await world.ask("The picnic is at the quarry.", world.general, world.bo)
        assert "quarry" in await world.ask("where is the picnic?", world.reports, world.ana)


async def test_a_channel_that_has_only_the_public_brain_says_so_and_is_answered_even_with_a_repeat(tmp_path):
    async with with_reports(tmp_path) as world:
        assert "Replies come only from" in told(await world.command(world.ana, "status", world.reports))
        for _ in range(8):
            await world.env.advance_time(200)
            assert await world.ask("hello", world.reports, world.ana)


async def test_a_phrase_that_was_blocked_from_a_restricted_channel_is_listed_to_its_readers_alone(tmp_path):
    async with with_side_channel(tmp_path) as world:
        office = world.restricted("office", world.admins)
        await world.listen(office)
        await world.command(world.admin, "block", office, text="falcon, heron")
        await world.command(world.admin, "block", text="gems")
        await world.restart()
        assert told(await world.command(world.mod, "block")) == "Blocked here: gems"
        assert "not on the list" in told(await world.command(world.mod, "unblock", text="falcon"))
        await world.command(world.mod, "block", text="heron")
        assert told(await world.command(world.mod, "block")) == "Blocked here: gems, heron"
        assert told(await world.command(world.admin, "block")) == "Blocked here: falcon, gems, heron"


async def test_a_phrase_from_a_private_thread_is_hidden_from_an_admin_who_cannot_read_its_channel(tmp_path):
    async with with_side_channel(tmp_path) as world:
        office, other = world.restricted("office", world.admin), world.member("al", world.admins)
        await world.listen(office)
        thread = world.thread(office, private=True)
        world.backend.add_thread_member(thread.id, world.admin.id)
        await world.command(world.admin, "block", thread, text="falcon")
        assert told(await world.command(other, "block")) == "Blocked here: nothing"
        assert told(await world.command(world.admin, "block")) == "Blocked here: falcon"


async def test_a_public_phrase_stays_listed_when_it_is_blocked_again_from_a_restricted_channel(tmp_path):
    async with with_side_channel(tmp_path) as world:
        office = world.restricted("office", world.admins)
        await world.listen(office)
        await world.command(world.mod, "block", text="gems")
        await world.command(world.admin, "block", office, text="gems")
        assert told(await world.command(world.mod, "block")) == "Blocked here: gems"
