"""What the bot needs from Discord, and what to tell an operator when it lacks something."""

import logging
import re

import aiohttp
import discord

from brain.message import MynahError

FAILURES = (discord.HTTPException, aiohttp.ClientError, OSError)
"""What a request to Discord may raise."""

PORTAL = "https://discord.com/developers/applications"
BAD_TOKEN = (
    f"The Discord token is wrong, or has been reset. Open your application at {PORTAL}, choose Bot, then Reset Token, "
    "and put the new one in .env as DISCORD_TOKEN."
)
MISSING_INTENT = (
    f"This bot may not read messages yet. Open your application at {PORTAL}, choose Bot, "
    "and turn on Message Content Intent."
)

_NEEDED = {
    "view_channel": "View Channel",
    "send_messages": "Send Messages",
    "send_messages_in_threads": "Send Messages in Threads",
    "read_message_history": "Read Message History",
}


def bare_token(token: str) -> str:
    """The token without the quotes or the `Bot ` that people paste with it."""
    token = token.strip().strip("\"'").removeprefix("Bot ").strip()
    if not re.fullmatch(r"[!-~]+", token):
        raise MynahError(BAD_TOKEN)
    return token


def invite_link(application_id: int) -> str:
    permissions = discord.Permissions(**dict.fromkeys(_NEEDED, True))
    return discord.utils.oauth_url(application_id, permissions=permissions)


def missing(granted: discord.Permissions) -> str:
    """The needed permissions that are not granted, as Discord's settings name them. Empty if there are none."""
    return ", ".join(label for name, label in _NEEDED.items() if not getattr(granted, name))


def quieten_library() -> None:
    """At DEBUG discord.py logs messages and tokens whole. It also warns of voice, which Mynah does not use."""
    logger = logging.getLogger("discord")
    logger.setLevel(max(logger.getEffectiveLevel(), logging.INFO))
    discord.VoiceClient.warn_nacl = discord.VoiceClient.warn_dave = False
