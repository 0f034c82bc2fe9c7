"""Which process may serve what, on one database."""

import asyncio
from contextlib import AsyncExitStack

import pytest

from adapters.discord.settings import DiscordSettings
from adapters.irc.settings import IrcSettings
from adapters.shards import Shards
from bot.config.load import Config
from bot.runtime.claims import Claims, no_bots
from bot.wiring import claim_of
from brain.message import MynahError
from brain.storage.opening import open_storage
from tests.discord_mock import until


def discord(shards=None, brain=None):
    return claim_of(Config(discord=DiscordSettings(brain=brain)), shards and Shards.parse(shards))


def irc(*hosts, brain=None):
    return claim_of(Config(irc=tuple(IrcSettings(host, brain=brain) for host in hosts)), None)


@pytest.fixture
async def connect(postgres_url, tmp_path, monkeypatch):
    """Each call stands for another process."""
    monkeypatch.setattr("bot.runtime.claims.POLL_SECONDS", 0.02)
    async with AsyncExitStack() as opened:

        async def connect():
            return await opened.enter_async_context(await open_storage(tmp_path, postgres_url))

        yield connect


async def claimed(connect, claim):
    storage = await connect()
    await (claims := Claims(storage.peers, claim)).take()
    return storage, claims


async def test_processes_with_different_shards_and_networks_run_together(connect):
    for claim in (discord("0-3/8"), discord("4-7/8"), irc("a.test"), irc("b.test", brain="lab")):
        await claimed(connect, claim)
    with pytest.raises(MynahError, match="running"):
        async with no_bots((await connect()).peers, "A bot is running."):
            pass


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (discord("0-3/8"), discord("3-4/8")),
        (discord("0-3/8"), discord("8-15/16")),
        (discord(), discord("1/2")),
        (discord(brain="lab"), discord(brain="lab")),
        (discord(), irc("a.test", brain="discord-1")),
        (irc("a.test", "b.test"), irc("B.test")),
    ],
)
async def test_a_process_waits_for_one_that_has_any_of_its_servers(connect, caplog, old, new):
    storage, _ = await claimed(connect, old)
    waiting = asyncio.create_task(claimed(connect, new))
    await until(lambda: "Waiting for the process" in caplog.text)
    assert not (await asyncio.wait([waiting], timeout=0.4))[0]
    await storage.close()
    await waiting


async def test_a_brain_that_another_configuration_uses_is_refused(connect):
    await claimed(connect, discord(brain="lab"))
    with pytest.raises(MynahError, match="uses the brain `lab`"):
        await claimed(connect, irc("a.test", brain="lab"))
    await claimed(connect, irc("a.test"))  # the refused one has kept nothing


async def test_a_reload_takes_a_free_network_and_gives_up_a_dropped_one(connect):
    await claimed(connect, irc("a.test"))
    _, claims = await claimed(connect, irc("b.test"))
    with pytest.raises(MynahError, match=r"has IRC a\.test"):
        await claims.widen(irc("a.test", "b.test"))
    await claims.widen(irc("c.test"))
    await claims.narrow(irc("c.test"))
    _, third = await claimed(connect, irc("b.test"))
    with pytest.raises(MynahError, match=r"has IRC c\.test"):
        await third.widen(irc("c.test"))


async def test_after_a_restart_of_the_database_the_running_process_keeps_its_place(
    connect, postgres, caplog, monkeypatch
):
    monkeypatch.setattr("bot.runtime.claims.POLL_SECONDS", 0.2)
    storage, claims = await claimed(connect, discord())
    keeping, waiting = asyncio.create_task(claims.keep()), asyncio.create_task(claimed(connect, discord()))
    await until(lambda: "Waiting for the process" in caplog.text)
    await asyncio.to_thread(postgres.stop)
    await asyncio.sleep(0.5)
    await asyncio.to_thread(postgres.start)
    assert not (await asyncio.wait([keeping, waiting], timeout=4))[0]
    keeping.cancel()
    await storage.close()
    await waiting


async def test_a_process_that_was_replaced_while_cut_off_stops(connect, postgres):
    storage, claims = await claimed(connect, discord())
    postgres.sql(f"SELECT pg_terminate_backend({await storage.server.session_value('SELECT pg_backend_pid()')})")
    await claimed(connect, discord())
    with pytest.raises(MynahError, match="took over shard 0/1"):
        await claims.keep()
