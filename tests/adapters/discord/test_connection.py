"""Connecting, staying connected and giving up, through discord.py's real network code."""

import asyncio
import logging
from contextlib import asynccontextmanager

import discord
import pytest
from discord.backoff import ExponentialBackoff
from simcord.backend.models import Overwrite
from simcord.enums import OverwriteType

from adapters.contract import Heard, Joined, Surveyed
from adapters.discord.adapter import DiscordAdapter
from adapters.discord.settings import DiscordSettings
from adapters.shards import Shards
from brain.message import MynahError
from tests.discord_mock import IDENTIFY, RESUME, TOKEN, until
from tests.discord_world import Recorder


class QuickAdapter(DiscordAdapter):
    def attach(self, listener):
        client = super().attach(listener)
        client._connection.guild_ready_timeout = 0.1
        return client


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr(ExponentialBackoff, "delay", lambda self: 0.01)
    monkeypatch.setattr(discord.Client, "before_identify_hook", lambda *_, **__: asyncio.sleep(0))


@asynccontextmanager
async def running(token=TOKEN, *sharding):
    adapter, listener = QuickAdapter(DiscordSettings(), token, *sharding), Recorder()
    listener.adapter = adapter
    listener.running = asyncio.create_task(adapter.run(listener))
    try:
        yield listener
    finally:
        await adapter.close()
        await listener.running


async def test_it_logs_an_invite_link_with_four_permissions_and_no_text_or_token(mock, caplog):
    caplog.set_level(logging.DEBUG)
    caplog.set_level(logging.NOTSET, "discord")
    async with running(f' "Bot {TOKEN}"\n') as listener:
        await until(lambda: listener.all(Joined))
        mock.say("the velvet walrus")
        await until(lambda: listener.all(Heard))
    least = discord.Permissions(
        view_channel=True, send_messages=True, send_messages_in_threads=True, read_message_history=True
    )
    assert f"{mock.backend.application_id}&scope=bot+applications.commands&permissions={least.value}" in caplog.text
    assert "walrus" not in caplog.text and TOKEN not in caplog.text


async def test_a_click_that_a_busy_bot_acknowledges_too_late_still_counts_and_is_answered(mock):
    async with running() as listener:
        listener.on_call = lambda call: call.responder.confirm("Really?", lambda responder: responder.answer("Done."))
        await until(lambda: listener.all(Joined))
        said, asked = mock.backend.messages[mock.general.id], mock.slash("reset")
        await until(lambda: listener.adapter._client._connection._view_store._views)
        mock.agree(said[asked.message_id])
        mock.backend.advance_clock(4)
        await until(lambda: asked.followup_ids, 20)
        assert said[asked.followup_ids[0]].content == "Done." and not said[asked.message_id].components


@pytest.mark.parametrize("token", ["wrong", "", "two\nlines"])
async def test_a_bad_token_ends_it_before_any_session(mock, token):
    with pytest.raises(MynahError, match="Reset Token"):
        await DiscordAdapter(DiscordSettings(), token).run(Recorder())
    assert not mock.handshakes


async def test_a_token_that_is_reset_while_it_runs_ends_it(mock):
    with pytest.raises(MynahError, match="Reset Token"):
        async with running() as listener:
            await until(lambda: listener.all(Joined))
            await mock.socket.close(code=4004)
            await asyncio.wait([listener.running])
    assert mock.handshakes == [IDENTIFY]


async def test_a_missing_intent_ends_it_after_one_try(mock):
    mock.application["flags"] = 0
    with pytest.raises(MynahError, match="Message Content Intent"):
        await DiscordAdapter(DiscordSettings(), TOKEN).run(Recorder())
    assert mock.handshakes == [IDENTIFY]


async def test_trouble_at_the_start_is_outlasted(mock):
    mock.failures = [("GET", "/users/@me", 503), ("GET", "/gateway/bot", 503), ("PUT", "/commands", 400)]
    async with running() as listener:
        await until(lambda: listener.all(Joined))
    assert not mock.failures and mock.handshakes == [IDENTIFY]


async def test_a_resumed_session_hears_what_it_missed_and_needs_no_reconciling(mock):
    async with running() as listener:
        await until(lambda: listener.all(Joined))
        mock.drop()
        mock.say("said meanwhile")
        [heard] = await until(lambda: listener.all(Heard))
    assert heard.message.text == "said meanwhile"
    assert mock.handshakes == [IDENTIFY, RESUME] and len(listener.all(Surveyed)) == 1


async def test_a_new_session_finds_what_changed_unseen(mock):
    other = mock.backend.create_guild("Other")
    async with running() as listener:
        [first] = await until(lambda: listener.all(Joined))
        mock.resumable = False
        mock.drop()
        mock.backend.remove_guild(other.id)
        view = discord.Permissions.view_channel.flag
        mock.backend.set_overwrite(mock.general.id, Overwrite(mock.ana.id, OverwriteType.MEMBER, deny=view))
        await until(lambda: len(listener.all(Joined)) == 2)
    assert first.servers == {str(mock.guild.id), str(other.id)}
    assert listener.last(Joined).servers == {str(mock.guild.id)}
    survey = listener.last(Surveyed)
    assert (survey.server, survey.after_downtime) == (str(mock.guild.id), True) and survey.rooms[0].audience


@pytest.mark.parametrize("connected", [False, True])
async def test_it_waits_rather_than_spend_the_days_last_sessions(mock, caplog, connected):
    async with running() as listener:
        if connected:
            await until(lambda: listener.all(Joined))
            mock.resumable = False
            mock.drop()
        mock.limits["remaining"] = 2
        await until(lambda: "Waiting 43200 s" in caplog.text)
        await asyncio.sleep(0.1)
    assert mock.handshakes.count(IDENTIFY) == connected


async def test_it_reports_its_health_and_takes_new_settings_without_reconnecting(mock):
    adapter, listener = QuickAdapter(DiscordSettings(servers=(1,)), TOKEN), Recorder()
    assert not adapter.health().connected
    connection = asyncio.create_task(adapter.run(listener))
    try:
        await until(lambda: listener.all(Joined))
        health = adapter.health()
        assert health.connected and not health.channels and "server 1" in health.problems[0]
        assert not adapter.fits(DiscordSettings(), {"DISCORD_TOKEN": "another"})
        assert adapter.fits(DiscordSettings(), {"DISCORD_TOKEN": TOKEN})
        adapter.reconfigure(DiscordSettings(), {"DISCORD_TOKEN": TOKEN})
        mock.say("hello")
        await until(lambda: listener.all(Heard) and listener.all(Surveyed))
        assert str(mock.guild.id) in adapter.health().channels[0] and len(listener.all(Joined)) == 1
    finally:
        await adapter.close()
        await connection
    assert not adapter.health().connected


async def test_each_process_hears_its_own_shards_and_only_the_first_registers_the_commands(mock):
    mock.backend.remove_guild(mock.guild.id)
    mock.limits["max_concurrency"] = 16
    channels, passed = [mock.add_server(f"Server {shard}", shard, 3) for shard in range(3)], []

    async def gate(shard, concurrency):
        assert shard not in dict(mock.identified)
        passed.append((shard, concurrency))

    async with running(TOKEN, Shards.parse("0/3"), gate) as first, running(TOKEN, Shards.parse("1-2/3"), gate) as rest:
        await until(lambda: first.all(Joined) and rest.all(Joined))
        assert first.adapter.health().connected and rest.adapter.health().connected
        for channel in channels:
            mock.say("hello", channel)
        await until(lambda: len(first.all(Heard) + rest.all(Heard)) == 3)
    servers = [str(channel.guild_id) for channel in channels]
    assert [heard.room.server for heard in first.all(Heard)] == servers[:1]
    assert rest.last(Joined).servers == {heard.room.server for heard in rest.all(Heard)} == set(servers[1:])
    assert sorted(passed) == [(0, 16), (1, 16), (2, 16)] and mock.registrations == 1


async def test_too_few_shards_end_it_after_one_try(mock):
    with pytest.raises(MynahError, match="raise the count"):
        async with running(TOKEN, Shards()) as listener:
            await until(lambda: listener.all(Joined))
            await mock.socket.close(code=4011)
            await asyncio.wait([listener.running])
    assert mock.handshakes == [IDENTIFY]
