"""Discord, through discord.py."""

from adapters.discord.adapter import DiscordAdapter
from adapters.discord.doctor import diagnose

__all__ = ["DiscordAdapter", "diagnose"]
