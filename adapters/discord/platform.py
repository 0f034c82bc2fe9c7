"""What Discord can do, for the bot to ask without loading discord.py."""

from adapters.contract import Platform

DISCORD = Platform(
    "discord",
    prefix="/mynah ",
    moderators="moderators (Manage Messages)",
    admins="admins (Manage Server)",
    history=True,
    edits=True,
    files=True,
    reactions=True,
    stable_ids=True,
    server_pattern=r"\d+",
)
