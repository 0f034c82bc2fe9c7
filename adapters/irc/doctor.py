"""Find what is wrong with a network's settings by trying them."""

import asyncio
import random
import time
from collections.abc import Mapping
from contextlib import suppress

from adapters.irc.connection import Connection
from adapters.irc.login import Passwords
from adapters.irc.session import Session
from adapters.irc.settings import IrcSettings
from brain.message import MynahError

JOIN_PATIENCE = 20.0


def problems(session: Session) -> list[str]:
    """What keeps a connected bot from doing as it was told, each with its remedy."""
    found = list(session.problems.values())
    if not session.wanted:
        found.append('there is no channel to join. List some, as in channels = ["#lab"].')
    accounts = session.settings.admin_accounts
    if accounts and not (session.tags_accounts or session.has_whox):
        found.append(
            f"the server shows no accounts and a nick proves nothing, so {accounts[0]} is no admin. "
            f'In `admins`, give a full mask, such as "{accounts[0]}!user@host".'
        )
    return found


async def diagnose(settings: IrcSettings, secrets: Mapping[str, str]) -> list[str]:
    """Connect, log in, join every channel and leave. Returns the problems, each with its remedy."""
    try:
        passwords = Passwords.read(settings, secrets)
    except MynahError as error:
        return [str(error)]
    connection = Connection(Session(settings, passwords, random.Random(), set(), time.monotonic()), time.time)
    try:
        return await _visit(connection)
    except MynahError as error:
        return [str(error)]
    finally:
        connection.link.abort()


async def _visit(connection: Connection) -> list[str]:
    session = connection.session

    def unanswered() -> list[str]:
        return [
            name for key, name in session.wanted.items() if key not in {*session.roster.channels, *session.problems}
        ]

    await connection.link.open(session.settings)
    while not session.ready:
        await connection.turn(lambda *_: None)
    with suppress(TimeoutError):
        async with asyncio.timeout(JOIN_PATIENCE):
            while unanswered():
                await connection.turn(lambda *_: None)
    await connection.link.leave()
    return problems(session) + [f"got no answer on joining {name}. Try it with an IRC client." for name in unanswered()]
