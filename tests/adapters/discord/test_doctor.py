"""`diagnose` names each problem with its remedy."""

import discord
from simcord.backend.models import Overwrite
from simcord.enums import OverwriteType

from adapters.discord.doctor import diagnose
from adapters.discord.settings import DiscordSettings
from tests.discord_mock import TOKEN


async def test_a_sound_setup_has_no_problem_and_costs_no_session(mock):
    assert await diagnose(DiscordSettings(servers=(mock.guild.id,)), TOKEN) == []
    assert not mock.handshakes


async def test_a_bad_token_is_named_and_not_shown(mock):
    [problem] = await diagnose(DiscordSettings(), "wrong.token")
    assert "Reset Token" in problem and "wrong.token" not in problem


async def test_every_wrong_setting_in_the_portal_is_named(mock):
    mock.application = {"flags": 0, "interactions_endpoint_url": "https://example.org", "bot_require_code_grant": True}
    intent, endpoint, grant = await diagnose(DiscordSettings(), TOKEN)
    assert "Message Content Intent" in intent and "Endpoint URL" in endpoint and "Code Grant" in grant


async def test_a_permission_is_missing_only_if_no_channel_grants_them_all(mock):
    history = discord.Permissions.read_message_history.flag
    mock.backend.set_overwrite(mock.general.id, Overwrite(mock.me.id, OverwriteType.MEMBER, deny=history))
    [problem] = await diagnose(DiscordSettings(), TOKEN)
    assert "'Lab'" in problem and "lacks Read Message History." in problem
    mock.backend.create_channel(mock.guild.id, "bots")
    assert await diagnose(DiscordSettings(), TOKEN) == []


async def test_a_server_that_the_bot_is_not_in_comes_with_the_invite_link(mock):
    [listed] = await diagnose(DiscordSettings(servers=(1234,)), TOKEN)
    mock.backend.remove_guild(mock.guild.id)
    [none] = await diagnose(DiscordSettings(), TOKEN)
    assert "1234" in listed and "oauth2/authorize" in listed and "oauth2/authorize" in none


async def test_an_outage_is_not_blamed_on_the_token(mock):
    mock.failures = [("GET", "/users/@me", 503)]
    [problem] = await diagnose(DiscordSettings(), TOKEN)
    assert "Could not reach Discord" in problem
