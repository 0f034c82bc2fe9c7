"""Restricting a channel loses nothing that was said in public, and what is said meanwhile never leaks."""

import random
from contextlib import asynccontextmanager, nullcontext

import pytest
from msgspec.structs import replace

from adapters.discord.settings import DiscordSettings
from bot.state.control import Control
from brain.storage.folder import brain_names
from tests.adapters.importers.samples import export, exported
from tests.discord_world import discord_world, small_talk, told

SECRET = "the velvet walrus arrives tonight"
LINES = small_talk(40)


@asynccontextmanager
async def two_channels(tmp_path):
    async with discord_world(tmp_path) as world:
        world.lobby = world.guild.create_text_channel("lobby")
        await world.listen()
        await world.listen(world.lobby)
        world.ids = await world.chat(world.general, LINES)
        yield world


async def brains_with(world, text):
    await world.env.settle()
    return [name for name in brain_names(world.data) if text in await world.texts(name)]


async def status(world, channel):
    return told(await world.command(world.ana, "status", channel))


@pytest.mark.parametrize("restart", [False, True])
async def test_a_locked_channel_gives_back_what_was_public_and_nothing_else(tmp_path, restart):
    async with two_channels(tmp_path) as world:
        links = {each.id: each.answers for each in await world.stored()}
        world.restrict(world.general, world.mods)
        assert await world.texts() == []
        assert "40 messages moved out of this brain, because 1 channel became closed" in await status(
            world, world.lobby
        )
        await world.mod.send(world.general, SECRET)
        if restart:
            await world.restart()
        world.set_overwrites(world.general, {})
        assert await world.texts() == LINES
        assert {each.id: each.answers for each in await world.stored()} == links
        assert "moved" not in await status(world, world.lobby)
        assert "40 messages came back" in await status(world, world.general)
        assert "backfill all" in await status(world, world.general)
        assert (await world.everything()).count(SECRET) == 1


async def test_an_edit_or_a_deletion_while_locked_does_not_go_back(tmp_path):
    async with two_channels(tmp_path) as world:
        edited, deleted = (
            await world.mod.send(world.general, "see you all"),
            await world.mod.send(world.general, "oops"),
        )
        world.restrict(world.general, world.mods)
        await world.mod.edit(edited, SECRET)
        await world.mod.delete(deleted)
        world.set_overwrites(world.general, {})
        assert await world.texts() == LINES


async def test_hiding_a_channel_from_one_member_takes_nothing_out_and_keeps_the_rest_from_them(tmp_path):
    async with two_channels(tmp_path) as world:
        world.set_overwrites(world.general, {world.bo: False})
        await world.ana.send(world.general, SECRET)
        assert await world.texts() == LINES
        await world.command(world.admin, "backfill")
        assert len(await world.everything()) == 41
        world.set_overwrites(world.general, {})
        assert await world.texts() == LINES


async def test_hiding_a_channel_from_the_bot_takes_nothing_out_and_deletions_meanwhile_are_found(tmp_path):
    async with two_channels(tmp_path) as world:
        await world.mask(world.general)
        assert await world.texts() == LINES
        async with world.unreported():
            world.backend.bulk_delete_messages(world.general.id, world.ids[:2])
        await world.env.advance_time(30 * 86400)
        await world.ana.send(world.lobby, "a month on")
        world.set_overwrites(world.general, {})
        assert await world.texts() == [*LINES[2:], "a month on"]


async def test_a_deletion_is_found_when_the_bot_alone_is_let_back_in(tmp_path):
    async with two_channels(tmp_path) as world:
        world.set_overwrites(world.general, {world.me: False})
        async with world.unreported():
            world.backend.bulk_delete_messages(world.general.id, world.ids[:2])
        assert await world.texts() == LINES
        world.set_overwrites(world.general, {})
        assert await world.texts() == LINES[2:]


async def test_a_staff_channel_that_is_hidden_from_the_bot_for_a_while_gets_its_messages_back(tmp_path):
    async with two_channels(tmp_path) as world:
        staff = world.restricted("staff", world.mods, world.admins)
        await world.listen(staff)
        await world.mod.send(staff, SECRET)
        before = await brains_with(world, SECRET)
        await world.mask(staff)
        assert "parked" in (await brains_with(world, SECRET))[0]
        world.restrict(staff, world.mods, world.admins)
        assert await brains_with(world, SECRET) == before


async def test_a_channel_whose_history_some_may_not_read_is_restricted(tmp_path):
    async with two_channels(tmp_path) as world:
        world.set_overwrites(
            world.general, {world.guild.default_role: False, world.mods: True, world.me: True}, "read_message_history"
        )
        await world.mod.send(world.general, SECRET)
        assert await world.texts() == [] and SECRET in await world.everything()


async def test_what_staff_said_does_not_follow_a_channel_that_opens_to_more_people(tmp_path):
    async with two_channels(tmp_path) as world:
        members = world.guild.create_role("Members")
        world.restrict(world.general, world.mods, members)
        await world.mod.send(world.general, "said to members")
        [wide] = await brains_with(world, "said to members")
        world.restrict(world.general, world.mods)
        await world.mod.send(world.general, SECRET)
        assert await world.texts(wide) == []
        world.restrict(world.general, world.mods, members)
        assert sorted(await world.texts(wide)) == sorted([*LINES, "said to members"])
        world.set_overwrites(world.general, {world.bo: False})
        assert await world.texts() == LINES
        assert [await world.texts(name) for name in await brains_with(world, SECRET)] == [[SECRET]]


async def test_backfill_leaves_out_what_was_said_while_locked_until_an_admin_asks_for_all(tmp_path):
    async with two_channels(tmp_path) as world:
        await world.env.advance_time(60)
        world.restrict(world.general, world.mods)
        await world.env.advance_time(60)
        await world.mod.send(world.general, SECRET)
        await world.chat(world.general, ["unheard and private"], speakers=[world.mod], heard=False)
        await world.env.advance_time(60)
        world.set_overwrites(world.general, {})
        await world.env.advance_time(60)
        await world.chat(world.general, ["unheard and public"], heard=False)
        assert "left out 2 messages" in told(await world.command(world.admin, "backfill"))
        assert await world.texts() == [*LINES, "unheard and public"]
        await world.command(world.admin, "backfill", action="all")
        assert sorted(await world.texts()) == sorted([*LINES, "unheard and public", "unheard and private", SECRET])


@pytest.mark.parametrize("brain", [None, "stories"])
async def test_a_restricted_channel_draws_on_the_public_brain_and_leaves_nothing_in_it(tmp_path, brain):
    async with discord_world(tmp_path, DiscordSettings(brain=brain)) as world:
        staff = world.restricted("staff", world.mods, world.admins)
        await world.listen()
        await world.listen(staff)
        await world.chat(world.general, [*small_talk(300), "a quokka smiles"])
        assert "smiles" in await world.ask("Back from zanzibar. Tell me about the quokka", staff, world.mod)
        assert "a quokka smiles" in told(await world.command(world.mod, "why", staff))
        await world.mod.react(staff.last_message, "👍")
        await world.mod.send(staff, "a wombat digs", reply_to=staff.last_message)
        assert "digs" in await world.ask("tell me about the wombat", staff, world.admin)
        await world.restart()
        files = (tmp_path / "brains" / (brain or f"discord-{world.guild.id}")).rglob("*.db*")
        kept = b"".join(path.read_bytes() for path in files)
        assert b"quokka" in kept
        assert not any(word in kept for word in (b"zanzibar", b"wombat", str(staff.id).encode()))


async def test_whatever_the_changes_nobody_new_hears_a_message_and_undoing_them_restores_the_brain(tmp_path):
    async with two_channels(tmp_path) as world:
        rng, everyone = random.Random(7), world.guild.default_role
        reds, blues = world.guild.create_role("Reds"), world.guild.create_role("Blues")
        people = [world.ana, world.member("red", reds), world.member("blue", blues), world.member("both", reds, blues)]
        heard_by, brain_of, listeners = {}, {}, {f"discord-{world.guild.id}": {each.id for each in people}}
        for number in range(25):
            targets = rng.sample([everyone, reds, blues, *people[1:3]], rng.randint(0, 3))
            rule = {target: target is not everyone and rng.random() < 0.6 for target in targets}
            world.set_overwrites(world.general, rule | {world.me: True, world.mod: True})
            line = f"line number {number}"
            await world.mod.send(world.general, line)
            [brain_of[line]] = await brains_with(world, line)
            heard_by[line] = listeners[brain_of[line]] = {
                each.id for each in people if world.permissions(each).view_channel
            }
            held = {name: await world.texts(name) for name in brain_names(world.data)}
            assert sorted(text for texts in held.values() for text in texts) == sorted([*LINES, *heard_by])
            for name, texts in held.items():
                assert all(listeners.get(name, set()) <= heard_by[text] for text in texts if text in heard_by)
        world.set_overwrites(world.general, {})
        assert set(LINES) <= set(await world.texts()) and len(set(brain_of.values())) > 5
        assert {line: await brains_with(world, line) for line in brain_of} == {k: [v] for k, v in brain_of.items()}


async def test_what_the_first_release_moved_stays_restricted_until_an_admin_asks(tmp_path):
    async with two_channels(tmp_path) as world:
        world.restrict(world.general, world.mods)
        await world.mod.send(world.general, SECRET)
        async with world.downtime():
            control = await Control.open(tmp_path)
            for realm, channel, record in control.channels:  # it kept the audience and nothing more
                control.channels.put(realm, channel, replace(record, origins={}, audiences=(), move=None))
            await control.save()
            await control.close()
        world.set_overwrites(world.general, {world.bo: False})
        await world.env.settle()
        world.set_overwrites(world.general, {})
        assert "left out 41 messages" in told(await world.command(world.admin, "backfill"))
        assert await world.texts() == [] and "backfill all" in await status(world, world.general)
        await world.command(world.admin, "backfill", action="all")
        assert sorted(await world.texts()) == sorted([*LINES, SECRET])


async def test_a_channel_that_was_locked_can_be_learned_afresh_after_a_reset(tmp_path):
    async with two_channels(tmp_path) as world:
        for rule in ({world.guild.default_role: False, world.me: True}, {}):
            await world.env.advance_time(60)
            world.set_overwrites(world.general, rule)
            await world.env.settle()
        await world.confirm(world.admin, await world.command(world.admin, "reset"))
        assert "40 learned" in told(await world.command(world.admin, "backfill"))


@pytest.mark.parametrize("when", ["live", "while away"])
@pytest.mark.parametrize("was", ["public", "restricted"])
async def test_an_edit_does_not_reach_a_member_from_whom_the_channel_is_hidden(tmp_path, when, was):
    async with discord_world(tmp_path) as world:
        plans, lobby = (world.guild.create_text_channel(name) for name in ("plans", "lobby"))
        staff = {world.guild.default_role: False, world.me: True, world.mods: True, world.admins: True}
        group = {} if was == "public" else staff
        for channel in (plans, lobby):
            world.set_overwrites(channel, group)
            await world.listen(channel)
        news = await world.mod.send(plans, f"{world.me.mention} The picnic is at home.")
        await world.mod.send(plans, f"{world.me.mention} The quiz is on Monday.")
        world.set_overwrites(plans, group | {world.bo: False})
        await world.env.settle()
        async with world.downtime() if when == "while away" else nullcontext():
            world.backend.edit_message(plans.id, news.id, {"content": f"{world.me.mention} The picnic is at the lake."})
        await world.env.settle()
        assert "picnic" not in await world.ask("where is the picnic?", lobby, world.mod)
        assert "Monday" in await world.ask("when is the quiz?", lobby, world.mod)
        assert "lake" in await world.ask("where is the picnic?", plans, world.mod)
        await world.mod.delete(news)
        assert "The picnic is at the lake." not in await world.everything()


async def test_an_export_of_a_restricted_channel_is_imported_only_among_its_readers(tmp_path):
    async with discord_world(tmp_path) as world:
        await world.listen()
        await world.listen(staff := world.restricted("staff", world.admins))
        file = "staff.json", export([exported(1, "ana", SECRET)], id=str(staff.id)).encode()
        assert "restricted channel" in told(await world.command(world.admin, "import", file=file))
        assert await brains_with(world, SECRET) == []
        await world.command(world.admin, "import", staff, file=file)
        assert len(await brains_with(world, SECRET)) == 1


async def test_an_edit_that_was_made_unseen_in_a_closed_channel_does_not_become_public(tmp_path):
    async with discord_world(tmp_path) as world:
        await world.listen()
        await world.ana.send(world.general, "good morning all")
        line = await world.ana.send(world.general, "nothing much to say")
        world.restrict(world.general, world.ana)
        await world.env.advance_time(60)
        async with world.downtime():
            world.backend.edit_message(world.general.id, line.id, {"content": SECRET})
            await world.env.advance_time(60)
            world.set_overwrites(world.general, {})
        await world.env.settle()
        assert await world.texts() == ["good morning all"]
