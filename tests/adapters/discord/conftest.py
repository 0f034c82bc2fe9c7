import discord
import pytest
import yarl

from tests.discord_mock import mock_discord


@pytest.fixture
async def mock(monkeypatch):
    """A Discord on loopback, with this process's discord.py pointed at it."""
    async with mock_discord() as mock:
        monkeypatch.setattr(discord.http.Route, "BASE", f"http://{mock.address}/api")
        gateway = yarl.URL(f"ws://{mock.address}/gateway")
        monkeypatch.setattr(discord.gateway.DiscordWebSocket, "DEFAULT_GATEWAY", gateway)
        yield mock
