"""Checks for `mynah doctor`. They use Discord's web API alone, so they spend none of the day's connections."""

import asyncio

import discord

from adapters.discord.access import (
    BAD_TOKEN,
    FAILURES,
    MISSING_INTENT,
    PORTAL,
    bare_token,
    invite_link,
    missing,
    quieten_library,
)
from adapters.discord.settings import DiscordSettings
from brain.message import MynahError

_SECONDS = 60
_SERVERS_CHECKED = 20


async def diagnose(settings: DiscordSettings, token: str) -> list[str]:
    """What stands in the bot's way, each problem with its remedy."""
    quieten_library()
    problems: list[str] = []
    try:
        async with asyncio.timeout(_SECONDS), discord.Client(intents=discord.Intents(guilds=True)) as client:
            await client.login(bare_token(token))
            application = client.application or await client.application_info()
            problems += _application_problems(application)
            problems += await _server_problems(client, settings, invite_link(application.id))
    except (discord.LoginFailure, MynahError):
        problems.append(BAD_TOKEN)
    except FAILURES as error:
        problems.append(f"Could not reach Discord ({str(error) or 'no answer'}). Check the network, and try again.")
    return problems


def _application_problems(application: discord.AppInfo) -> list[str]:
    problems = []
    if not (application.flags.gateway_message_content or application.flags.gateway_message_content_limited):
        problems.append(MISSING_INTENT)
    if application.interactions_endpoint_url:
        problems.append(
            f"Slash commands go to a web address, not to this bot. Clear Interactions Endpoint URL at {PORTAL}"
        )
    if application.bot_require_code_grant:
        problems.append(f"The invite link will not work. Under Bot, turn off Requires OAuth2 Code Grant at {PORTAL}")
    return problems


async def _server_problems(client: discord.Client, settings: DiscordSettings, invite: str) -> list[str]:
    joined = [guild.id async for guild in client.fetch_guilds(limit=None, with_counts=False)]
    problems = [
        f"The bot is not in the Discord server {server}, which `servers` lists. Check the id, or invite it: {invite}"
        for server in settings.servers
        if server not in joined
    ]
    if not joined and not problems:
        problems.append(f"The bot is in no Discord server yet. Invite it: {invite}")
    for server in [server for server in joined if settings.serves(server)][:_SERVERS_CHECKED]:
        guild = await client.fetch_guild(server, with_counts=False)
        me = await guild.fetch_member(client.user.id if client.user else 0)
        channels = [channel for channel in await guild.fetch_channels() if isinstance(channel, discord.TextChannel)]
        # Some admins grant the permissions channel by channel, and one such channel is enough.
        lacked = [missing(channel.permissions_for(me)) for channel in channels]
        if all(lacked):
            least = min(lacked, key=len, default="View Channel")
            problems.append(
                f"In the Discord server {guild.name!r} ({server}) the bot lacks {least}. "
                f"Grant that to its role in the channels that it should use, or invite it again: {invite}"
            )
    return problems
