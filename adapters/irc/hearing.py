"""Turn a PRIVMSG or an INVITE into talk or a typed command. No I/O."""

import re
from dataclasses import dataclass

from adapters.bridges import relayed
from adapters.contract import Heard, Person, Room
from adapters.irc.line import Line
from adapters.irc.login import own_nicks
from adapters.irc.people import People
from adapters.irc.platform import IRC
from adapters.irc.roster import User
from adapters.irc.session import Session
from adapters.irc.text import plain, unaddress
from adapters.spoilers import with_spoilers
from brain.message import Mark, Message

_PREFIXED = re.compile(r"!mynah(?: (.*))?", re.IGNORECASE)
_CONFIRMATION = re.compile(r"confirm \d{4}", re.IGNORECASE)
_ACTION = re.compile(r"\x01ACTION (.*)", re.IGNORECASE | re.DOTALL)
_BOT_TAGS = ("bot", "draft/bot", "inspircd.org/bot")


@dataclass(frozen=True)
class Typed:
    """A command as it was typed, less the prefix."""

    room: Room
    user: User
    text: str
    present: frozenset[str]
    relayed: Person | None
    """Who typed it, if `user` is only their bridge."""
    invitation: bool = False
    """It stands for an INVITE. Anyone can send one, and only an admin's is heeded."""
    muted: bool = False
    """Another process of this bot answers it. This one carries it out in silence, so that an opt-out holds in both."""


def hear(
    line: Line, user: User, session: Session, people: People, made_up_id: str, time: float, *, cut_off: bool = False
) -> Heard | Typed | None:
    """`cut_off` says that another process may have taken over this network without this one being told."""
    room = _room(line.params[0], user, session)
    if line.command == "invite":
        if room is None or not room.private:
            return None
        return Typed(room, user, f"join {line.params[1]}", frozenset(), None, invitation=True)
    action = _ACTION.match(line.params[1])
    if room is None or user is session.roster.me or (line.params[1].startswith("\x01") and not action):
        return None
    text = plain(with_spoilers(action[1] if action else line.params[1]))
    from_bot = user.bot or any(tag in line.tags for tag in _BOT_TAGS)
    name = ""
    if people.is_bridge(user):
        name, text = relayed(text) or ("", text)
        # Its own notices are a bot's, and so is this bot's voice on the far side.
        from_bot = name.casefold() in ("", session.settings.nick.casefold())
    speaker = people.speaker(user, name)

    present = frozenset() if room.private else session.roster.channels[room.channel].present
    # A command's arguments are left as typed, even where they hold the bot's name.
    rest, to, addressed = (text, "", False) if _PREFIXED.fullmatch(text) else _addressing(text, session, present)
    prefixed = _PREFIXED.fullmatch(rest)
    twins = () if addressed else (own_nicks(session.settings.nick) & present) - {session.roster.me.nick.casefold()}
    replaced = cut_off and bool(twins)
    if not from_bot and (room.private or (not action and (prefixed or _CONFIRMATION.fullmatch(rest)))):
        command = (prefixed[1] or "") if prefixed else rest
        return Typed(room, user, command, present, speaker if name else None, muted=replaced)
    if room.private or not text:
        return None
    message = Message(
        rest,
        id=line.tags.get("msgid") or made_up_id,
        channel=room.channel,
        author=speaker.author,
        time=time,
        name=speaker.name,
        to=Mark.ACTION if action else to,
        server=room.server,
        from_bot=from_bot,
    )
    muted = replaced or any(unaddress(text, twin) for twin in twins)
    return Heard(room, message, addressed, present, people.was(user), muted)


def _room(target: str, user: User, session: Session) -> Room | None:
    """None for a channel that is not wanted, and for `@#lab`, which only its operators may read."""
    roster, server = session.roster, session.settings.host.lower()
    key = roster.fold(target)
    if session.joins.is_in(key):
        return Room(IRC, server, key)
    if roster.find(target) is roster.me:
        return Room(IRC, server, roster.fold(user.nick), private=True)
    return None


def _addressing(text: str, session: Session, present: frozenset[str]) -> tuple[str, str, bool]:
    """The text without the bot's nick, that nick if it stood first, and whether it was there at all."""
    nicks = [session.roster.me.nick]
    if session.settings.nick.casefold() not in present:
        nicks.append(session.settings.nick)  # people go on calling `mynah_` by its usual name
    for nick in nicks:
        if found := unaddress(text, nick):
            rest, first = found
            return rest, nick if first else "", True
    return text, "", False
