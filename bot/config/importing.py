"""What the configuration says about the authors in a log."""

from collections.abc import Iterable

from adapters.importers import Authors
from bot.config.load import Config


def configured_authors(config: Config, excluded: Iterable[str] = ()) -> Authors:
    """For one import: it knows the bridges, and the bot's own nicks."""
    bridges = [str(bridge) for platform in config.platforms for bridge in platform.bridges]
    return Authors(bridges, [network.nick for network in config.irc], excluded)
