"""Find what is wrong with a network's settings by trying them."""

import asyncio
import random
import time
from collections.abc import Mapping
from contextlib import suppress

from adapters.irc.channel_list import ChannelList, Unsaved
from adapters.irc.connection import Connection
from adapters.irc.login import Passwords
from adapters.irc.session import Session
from adapters.irc.settings import IrcSettings
from adapters.membership import Membership
from brain.message import MynahError

JOIN_PATIENCE = 20.0
_SERVICES_LAG = 0.3


def problems(session: Session) -> list[str]:
    """What keeps a connected bot from doing as it was told, each with its remedy."""
    found = list(session.joins.problems.values())
    for name in session.channels.kicked:
        found.append(
            f"was kicked from {name}, and stays out. An admin can invite it back, or send it `join {name}` or "
            f"`part {name}`. With no admin, take the channel out of `channels`, reload, and list it again."
        )
    if session.nick.enforced:
        found.append(
            f"services took the nick {session.settings.nick} away, so the bot goes by {session.roster.me.nick}. "
            + session.nick.remedy
        )
    if not session.channels.known:
        found.append('there is no channel to join. List some, as in channels = ["#lab"].')
    accounts = session.settings.admin_accounts
    if accounts and not (session.tags_accounts or session.has_whox):
        found.append(
            f"the server shows no accounts and a nick proves nothing, so {accounts[0]} is no admin. "
            f'In `admins`, give a full mask, such as "{accounts[0]}!user@host".'
        )
    return found


async def diagnose(
    settings: IrcSettings, secrets: Mapping[str, str], memberships: Mapping[str, Membership] | None = None
) -> list[str]:
    """Connect, log in, join every wanted channel and leave. Returns the problems, each with its remedy."""
    try:
        passwords = Passwords.read(settings, secrets)
    except MynahError as error:
        return [str(error)]
    channels = ChannelList(settings.channels, Unsaved(memberships))
    connection = Connection(Session(settings, passwords, channels, random.Random(), time.monotonic()), time.time)
    try:
        return await _visit(connection)
    except MynahError as error:
        return [str(error)]
    finally:
        connection.link.abort()


async def _visit(connection: Connection) -> list[str]:
    session = connection.session

    def unanswered() -> list[str]:
        answered = {*session.roster.channels, *session.joins.problems}
        return [name for key, name in session.joins.wanted.items() if key not in answered]

    await connection.open()
    while not session.ready:
        await connection.turn(lambda *_: None)
    with suppress(TimeoutError):
        async with asyncio.timeout(JOIN_PATIENCE):
            while unanswered():
                await connection.turn(lambda *_: None)
    with suppress(TimeoutError):
        async with asyncio.timeout(_SERVICES_LAG):
            while not session.nick.claimed:
                await connection.turn(lambda *_: None)
    await connection.link.leave()
    found = problems(session) + [
        f"got no answer on joining {name}. Try it with an IRC client." for name in unanswered()
    ]
    if session.nick.claimed and not (session.settings.account or session.settings.cert_file or session.login.logged_in):
        found.append(
            f"the nick {session.settings.nick} is registered, so services may take it away. {session.nick.remedy}"
        )
    return found
