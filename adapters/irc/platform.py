"""What IRC can do, for the bot to ask without loading the irc package."""

from adapters.contract import Platform
from adapters.irc.casemapping import fold

IRC = Platform(
    "irc",
    prefix="!mynah ",
    moderators="channel operators",
    admins="the admins named in my configuration",
    channel_realms=True,
    fold=fold,
    nicks=True,
    joins=True,
)
