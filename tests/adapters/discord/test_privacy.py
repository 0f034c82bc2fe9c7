"""The real bot and brain on a simulated server: nothing leaks, and what is deleted is unlearned."""

import pytest

from brain.brain import Brain
from brain.message import Kind
from brain.request import Reply
from tests.discord_world import discord_world, small_talk, told

SECRET = "the velvet walrus arrives tonight"


async def public_trace(world, channel):
    """All that a public channel can get out of the bot about walruses, without saying the secret's other words."""
    said = [await world.ask("walrus?", channel) for _ in range(3)]
    assert all(said)
    said.append(told(await world.command(world.mod, "why", channel)))
    said.append(told(await world.command(world.mod, "assoc", channel, word="walrus")))
    return " ".join(said).lower()


async def test_a_restricted_or_age_gated_channel_leaves_no_trace_in_a_public_one(tmp_path):
    async with discord_world(tmp_path) as world:
        staff, adult = world.restricted("staff", world.mods, world.admins), world.guild.create_text_channel("adult")
        world.age_gate(adult)
        for channel in (world.general, staff, adult):
            await world.listen(channel)
        await world.chat(world.general, small_talk(300))
        for channel in (staff, adult):
            await world.chat(channel, ["which walrus?", SECRET], speakers=(world.mod, world.admin))
        assert "velvet" not in await public_trace(world, world.general)
        assert SECRET not in await world.texts() and (await world.everything()).count(SECRET) == 2


async def test_a_channel_that_the_bot_can_merely_see_a_private_thread_and_a_direct_message_teach_nothing(tmp_path):
    async with discord_world(tmp_path) as world:
        await world.listen()
        staff = world.guild.create_text_channel("staff")
        world.set_overwrites(staff, {world.guild.default_role: False, world.mods: True})
        world.backend.add_member_role(world.guild.id, world.me.id, world.mods.id)
        await world.mod.send(staff, SECRET)
        await world.ana.send(world.thread(world.general, private=True), SECRET)
        await world.ana.send_dm(SECRET)
        await world.ana.send(world.thread(world.general), "a public thread")
        assert await world.everything() == ["a public thread"]


async def test_a_channel_that_turns_private_takes_its_messages_along_and_no_restore_brings_them_back(tmp_path):
    async with discord_world(tmp_path) as world:
        plans = world.guild.create_text_channel("plans")
        await world.listen()
        await world.listen(plans)
        await world.chat(world.general, small_talk(300))
        await world.chat(plans, ["which walrus?", SECRET])
        await world.ana.send(world.thread(plans), "more velvet in a thread")
        await world.command(world.admin, "save", name="before")

        world.restrict(plans, world.mods)
        assert "velvet" not in await public_trace(world, world.general)
        await world.confirm(world.admin, await world.command(world.admin, "restore", name="before"))
        assert "velvet" not in " ".join(await world.texts())
        assert {SECRET, "more velvet in a thread"} <= set(await world.everything())


async def test_a_channel_that_turned_private_during_downtime_is_moved_at_the_start(tmp_path):
    async with discord_world(tmp_path) as world:
        await world.listen()
        await world.ana.send(world.general, SECRET)
        async with world.downtime():
            world.set_overwrites(world.general, {world.guild.default_role: False, world.mods: True})
        assert await world.texts() == [] and await world.everything() == [SECRET]


async def test_a_flood_never_dominates_and_a_bulk_delete_takes_it_all_away(tmp_path):
    async with discord_world(tmp_path) as world:
        await world.listen()
        await world.chat(world.general, small_talk(300))
        accounts = [world.member(f"account{number}") for number in range(40)]
        flood = await world.chat(world.general, ["claim free gems today"] * 800, speakers=accounts)
        replies = [await world.ask(prompt) for prompt in ("hey", "bread?", "what now", "kites", "our cat", "hm")]
        assert sum("gems" in reply for reply in replies) <= 1
        assert "gems" in " ".join(await world.texts())
        for start in range(0, len(flood), 100):
            world.backend.bulk_delete_messages(world.general.id, flood[start : start + 100])
        assert "gems" not in " ".join(await world.texts())


async def test_an_edit_a_restart_and_a_delete_leave_neither_version(tmp_path):
    async with discord_world(tmp_path) as world:
        await world.listen()
        sent = await world.ana.send(world.general, "the first quokka")
        await world.ana.edit(sent, "the second quokka")
        await world.restart()
        assert await world.texts() == ["the second quokka"]
        await world.ana.delete(sent)
        assert await world.texts() == []


async def test_deleting_a_thread_or_a_channel_and_removing_the_bot_all_unlearn(tmp_path):
    async with discord_world(tmp_path) as world:
        forum, staff = world.guild.create_forum_channel("forum"), world.restricted("staff", world.admins)
        first, second = world.thread(forum), world.thread(forum)
        for channel in (world.general, first, staff):
            await world.listen(channel)
        for channel, text in ((world.general, "general"), (first, "first"), (second, "second"), (staff, "staff")):
            await world.admin.send(channel, f"said in {text}")
        world.archive(second)

        world.backend.delete_channel(first.id)
        assert await world.everything() == ["said in general", "said in second", "said in staff"]
        world.backend.delete_channel(forum.id)
        assert await world.everything() == ["said in general", "said in staff"]
        world.backend.remove_guild(world.guild.id)
        assert await world.everything() == []


async def test_what_was_deleted_or_edited_during_downtime_is_reconciled(tmp_path):
    async with discord_world(tmp_path) as world:
        other = world.guild.create_text_channel("other")
        doomed, archived = world.thread(world.general), world.thread(world.general)
        await world.listen()
        await world.listen(other)
        lines = small_talk(150)
        ids = await world.chat(world.general, lines)
        for channel, text in ((other, "in a channel"), (doomed, "in a thread"), (archived, "in an old thread")):
            await world.ana.send(channel, text)
        async with world.downtime():
            world.backend.bulk_delete_messages(world.general.id, [ids[0], ids[-1]])
            world.backend.edit_message(world.general.id, ids[1], {"content": "second thoughts"})
            world.backend.delete_channel(other.id)
            world.backend.delete_channel(doomed.id)
            world.archive(archived)
        assert sorted(await world.texts()) == sorted([*lines[2:-1], "second thoughts", "in an old thread"])

        async with world.downtime():
            world.backend.remove_guild(world.guild.id)
        assert await world.everything() == []


async def test_losing_the_right_to_read_history_is_no_deletion(tmp_path):
    async with discord_world(tmp_path) as world:
        await world.listen()
        await world.ana.send(world.general, "still here")
        await world.ana.send(world.thread(world.general), "and here")
        async with world.downtime():
            world.set_overwrites(world.general, {world.me: False}, "read_message_history")
        assert await world.texts() == ["still here", "and here"]


async def test_unlisten_and_a_restart_keep_what_was_learned(tmp_path):
    async with discord_world(tmp_path) as world:
        await world.listen()
        await world.chat(world.general, ["which editor?", "ana: try vim", "see https://example.org for more"])
        before = await world.texts()
        assert len(before) == 3
        await world.command(world.admin, "unlisten")
        await world.restart()
        assert await world.texts() == before


async def test_a_restore_undoes_no_forgetme(tmp_path):
    async with discord_world(tmp_path) as world:
        await world.listen()
        await world.chat(world.general, [SECRET, "bo was here"])
        undo = told(await world.confirm(world.admin, await world.command(world.admin, "reset"))).split()[-1]
        await world.confirm(world.ana, await world.command(world.ana, "forgetme"))
        await world.confirm(world.admin, await world.command(world.admin, "restore", name=undo))
        await world.ana.send(world.general, "ana is back")
        assert await world.texts() == ["bo was here"]


@pytest.mark.parametrize("days", [0, 9])
async def test_the_bots_replies_that_were_deleted_during_downtime_lose_their_copies(tmp_path, monkeypatch, days):
    async def reply(brain, prompt):
        keys = [each.key async for page in brain.messages() for each in page]
        return Reply(f"a quokka likes {prompt.text}", "markov", sources=tuple(keys[:2]))

    async def own_lines():
        await world.env.settle()
        async with await Brain.open(world.data, f"discord-{world.guild.id}", write=False) as brain:
            held = [each async for page in brain.messages() for each in page if each.kind is not Kind.MEMBER]
        return sorted((each.text.split()[-1], each.kind.name) for each in held)

    async with discord_world(tmp_path) as world:
        await world.listen()
        await world.chat(world.general, ["a quokka smiles", "my quokka naps"])
        monkeypatch.setattr(Brain, "reply", reply)
        sent = {}
        for food in ("figs", "hay", "kale"):
            assert await world.ask(food)
            sent[food] = world.general.last_message
            await world.command(world.ana, "good")
        await world.ana.send(world.general, "not kale surely", reply_to=sent["kale"])
        await world.env.advance_time(days * 86_400)
        await world.bo.send(world.general, "still here")
        await world.restart()
        assert {("figs", "LIKED"), ("hay", "LIKED"), ("kale", "LIKED"), ("kale", "BOT")} <= set(await own_lines())
        async with world.downtime():
            world.backend.bulk_delete_messages(world.general.id, [sent["figs"].id, sent["kale"].id])
            await world.chat(world.general, small_talk(150), heard=False)
        while days and await world.listener._downtime.sweep():
            pass
        left = await own_lines()
        assert ("hay", "LIKED") in left and not {"figs", "kale"} & {food for food, _ in left}
