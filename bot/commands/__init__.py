"""The one table of chat commands. Slash commands, typed parsing, help and docs/commands.md all come from it."""

from bot.commands import admin, channel, chat, forgetting, joining, privacy, rules, setup, status
from bot.commands.call import Command

COMMANDS: dict[str, Command] = {
    value.signature.name: value
    for topic in (status, chat, privacy, channel, rules, forgetting, setup, admin, joining)
    for value in vars(topic).values()
    if isinstance(value, Command)
}
