import asyncio
from contextlib import AsyncExitStack

import pytest

from adapters.irc.adapter import IrcAdapter
from tests.adapters.irc.doubles import Recorder
from tests.irc_client import visit  # noqa: F401
from tests.irc_servers import inspircd, miniircd, ngircd  # noqa: F401


@pytest.fixture
def eager(monkeypatch):
    monkeypatch.setattr("adapters.irc.adapter.backoff", lambda *_: 0.05)


@pytest.fixture
async def start():
    """Run an adapter with a Recorder for its bot, until the test ends."""
    async with AsyncExitStack() as stack:

        def start(settings, secrets=None, **options):
            bot = Recorder()
            bot.adapter = IrcAdapter(settings, secrets or {}, **options)
            bot.running = asyncio.create_task(bot.adapter.run(bot))
            stack.push_async_callback(asyncio.wait, [bot.running])
            stack.push_async_callback(bot.adapter.close)
            return bot

        yield start


@pytest.fixture
def lab(start, visit):  # noqa: F811
    """Ana opens #lab, which makes her its operator, and the bot joins her."""

    async def lab(server, **settings):
        ana = await visit(server, "ana", "#lab")
        bot = start(server.settings(**settings))
        await ana.sees_join()
        return ana, bot

    return lab
