"""Slash commands, menus, buttons, and who sees each answer."""

import asyncio

import discord
import pytest

from adapters.contract import Called, Person, Role
from adapters.discord import responder
from adapters.discord.settings import DiscordSettings
from brain.message import MynahError
from tests.discord_world import discord_world, messages, told


def seen_by(world, who):
    return [message.content for message in world.general.history(viewer=who)]


@pytest.fixture
def slow(monkeypatch):
    """Wait until the command has been deferred."""
    monkeypatch.setattr(responder, "DEFER_SECONDS", 0.01)
    return lambda: asyncio.sleep(0.05)


async def test_a_command_arrives_with_its_arguments():
    async with discord_world() as world:
        await world.command(world.ana, "say")
        await world.command(world.ana, "say", topic="green tea")
        await world.command(world.mod, "learn", state="off")
        await world.command(world.mod, "ignore", who=world.bo)
        assert [(call.name, call.arguments) for call in world.listener.all(Called)] == [
            ("say", {}),
            ("say", {"topic": "green tea"}),
            ("learn", {"state": "off"}),
            ("ignore", {"who": Person(str(world.bo.id), "bo")}),
        ]


async def test_a_command_knows_who_spoke_lately_so_that_say_names_nobody():
    async with discord_world() as world:
        await world.bo.send(world.general, "hello")
        await world.command(world.ana, "say")
        assert world.listener.last(Called).present == {"bo"}


async def test_the_callers_role_comes_from_their_permissions():
    async with discord_world() as world:
        world.settings = DiscordSettings(admins=(world.admin.id,))
        await world.restart()
        for who in (world.ana, world.mod, world.admin):
            await world.command(who, "status")
        assert [(call.person.role, call.person.configured_admin) for call in world.listener.all(Called)] == [
            (Role.ANYONE, False),
            (Role.MODERATOR, False),
            (Role.ADMIN, True),
        ]


async def test_a_command_in_a_direct_message_comes_from_a_private_room_with_no_role():
    async with discord_world() as world:
        assert told(await world.admin.user.slash("mynah status")) == "ok"
        call = world.listener.last(Called)
        assert (call.room.private, call.room.server, call.person.role) == (True, "", Role.ANYONE)


async def test_an_attached_file_is_read_on_request():
    async with discord_world() as world:
        await world.command(world.admin, "import", file=("log.txt", b"hello\n"))
        upload = world.listener.last(Called).arguments["file"]
        assert (upload.name, upload.size, await upload.read()) == ("log.txt", 6, b"hello\n")


async def test_the_menus_name_their_message():
    async with discord_world() as world:
        target = await world.ana.send(world.general, "hello")
        for menu in ("Why?", "Forget this"):
            assert (await world.mod.context_menu(world.general, menu, target)).ephemeral
        calls = world.listener.all(Called)
        assert [(call.name, call.target_id) for call in calls] == [("why", str(target.id)), ("forget", str(target.id))]


async def test_the_bots_hints_name_the_group_in_which_the_caller_finds_a_command():
    async with discord_world() as world:
        world.listener.on_call = lambda call: call.responder.answer("/mynah say, /mynah why, /mynah reset")
        assert told(await world.command(world.mod, "status")) == "/mynah say, /mynah-mod why, /mynah-admin reset"
        assert told(await world.command(world.admin, "status")) == "/mynah say, /mynah-admin why, /mynah-admin reset"


@pytest.mark.parametrize("late", [False, True])
@pytest.mark.parametrize(
    ("name", "method", "public"), [("say", "answer", True), ("say", "whisper", False), ("status", "answer", False)]
)
async def test_an_answer_is_seen_by_those_it_is_for_however_long_it_took(slow, late, name, method, public):
    async def on_call(call):
        if late:
            await slow()
        await getattr(call.responder, method)(f"hello @everyone and {world.bo.mention}")

    async with discord_world() as world:
        world.listener.on_call = on_call
        await world.command(world.ana, name)
        [first] = [call.json["type"] for call in world.env.http_requests if call.path.endswith("/callback")]
        assert (first == discord.InteractionResponseType.deferred_channel_message.value) == late
        assert seen_by(world, world.ana) == ["hello @\u200beveryone and @someone"]
        assert seen_by(world, world.bo) == seen_by(world, world.ana) * public
        bodies = [call.json.get("data", call.json) for call in world.env.http_requests if isinstance(call.json, dict)]
        assert [body["allowed_mentions"] for body in bodies if "hello" in body.get("content", "")] == [{"parse": []}]


async def test_a_public_answer_returns_its_id():
    async def on_call(call):
        ids.append(await call.responder.answer("hello"))

    async with discord_world() as world:
        ids, world.listener.on_call = [], on_call
        await world.command(world.ana, "say")
        assert ids == [str(world.general.last_message.id)]


async def test_a_long_answer_is_split_and_a_very_long_one_is_attached():
    async with discord_world() as world:
        lines = [f"line {number} of the answer" for number in range(2000)]
        world.listener.on_call = lambda call: call.responder.answer("\n".join(lines))
        [whole] = (await world.command(world.ana, "status")).response.attachments
        assert (await whole.read()).decode().splitlines() == lines
        del lines[200:]
        result = await world.command(world.ana, "status")
        assert told(result).splitlines() == lines
        assert [message.ephemeral for message in messages(result)] == [True] * 3


async def test_a_file_over_the_upload_limit_is_given_privately_in_parts():
    content = (b"x" * 999_999 + b"\n") * 30
    async with discord_world() as world:
        world.listener.on_call = lambda call: call.responder.give("../my data.jsonl", content)
        given = messages(await world.command(world.ana, "say"))
        parts = [await message.attachments[0].read() for message in given]
        assert [len(part) for part in parts] == [26_000_000, 4_000_000]
        assert [message.attachments[0].filename for message in given] == ["1-.._my_data.jsonl", "2-.._my_data.jsonl"]
        assert seen_by(world, world.bo) == []


async def test_progress_is_one_message_and_outlives_the_token():
    async with discord_world() as world:
        world.listener.on_call = lambda call: call.responder.progress("100 read")
        await world.command(world.admin, "reset")
        job = world.listener.last(Called).responder
        await job.progress("200 read")
        assert seen_by(world, world.admin) == ["200 read"]

        await world.env.advance_time(20 * 60)
        await job.progress("300 read")
        await job.progress("400 read")
        await job.answer("Done")
        assert [message.content for message in world.admin.user.dm_channel.history()] == ["400 read", "Done"]
        assert seen_by(world, world.bo) == []


async def test_with_direct_messages_closed_a_late_report_goes_to_the_channel_but_no_secret_does():
    async with discord_world() as world:
        await world.command(world.admin, "reset")
        job = world.listener.last(Called).responder
        await world.env.advance_time(20 * 60)
        world.env.inject_error("POST", f"/channels/{world.admin.user.dm_channel.id}/*", status=403, times=None)
        await job.progress("300 read")
        await job.progress("400 read")
        await job.whisper("a secret")
        await job.give("mine.jsonl", b"{}")
        await job.answer("Done")
        assert seen_by(world, world.bo) == ["400 read", "Done"]


async def asked_to_reset(world):
    async def action(responder):
        done.append(True)
        await responder.answer("Reset")

    done = []
    world.listener.on_call = lambda call: call.responder.confirm("Really?", action)
    return await world.command(world.admin, "reset"), done


async def test_a_confirmation_is_private_and_acts_once():
    async with discord_world() as world:
        asked, done = await asked_to_reset(world)
        assert asked.ephemeral and not done
        clicks = []
        world.backend.subscribers.append(lambda event, payload: clicks.append((event, payload)))
        assert "Reset" in told(await world.confirm(world.admin, asked))
        world.backend.emit(*next(click for click in clicks if click[0] == "INTERACTION_CREATE"))
        await world.env.settle()
        assert done == [True] and not asked.response.components


async def test_cancelling_waiting_or_losing_the_role_does_nothing():
    async with discord_world() as world:
        asked, cancelled = await asked_to_reset(world)
        await world.admin.click(asked.response, label="Cancel")
        assert "Cancelled" in told(asked)

        asked, ignored = await asked_to_reset(world)
        await world.env.advance_time(responder.CONFIRM_SECONDS + 1)
        assert "in time" in told(asked) and not asked.response.components

        asked, demoted = await asked_to_reset(world)
        world.backend.remove_member_role(world.guild.id, world.admin.id, world.admins.id)
        assert "no longer" in told(await world.confirm(world.admin, asked))
        assert not (cancelled or ignored or demoted)


async def test_status_names_the_permissions_that_the_bot_lacks_here():
    async with discord_world() as world:
        world.set_overwrites(world.general, {world.me: False}, "read_message_history")
        assert "here: Read Message History." in told(await world.command(world.ana, "status"))


async def test_a_file_that_discord_no_longer_has_is_a_clear_error():
    async with discord_world() as world:
        await world.command(world.admin, "import", file=("log.txt", b"hello\n"))
        upload = world.listener.last(Called).arguments["file"]
        world.backend.cdn = type(world.backend.cdn)()
        with pytest.raises(MynahError, match="Attach it again"):
            await upload.read()


async def test_a_command_that_the_bot_passes_over_is_still_acknowledged():
    async with discord_world() as world:
        world.listener.on_call = lambda call: asyncio.sleep(0)
        result = await world.command(world.ana, "say")
        assert result.ephemeral and "just now" in told(result)
