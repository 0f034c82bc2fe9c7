"""Keep the configured nick, without fighting services for it. No I/O."""

import re

from adapters.irc.line import Line
from adapters.irc.roster import Roster
from adapters.irc.settings import IrcSettings

_CLAIMED = re.compile(r"nick(name)? is (registered|owned)|is a registered nick", re.IGNORECASE)
_KILLED = re.compile(r"kill.*(nickserv|enforce)", re.IGNORECASE)


class Nick:
    """Follows what happens to the configured nick, and says when to ask for it."""

    def __init__(self, settings: IrcSettings, roster: Roster, *, enforced: bool) -> None:
        self.enforced = enforced
        """Services took it from the bot, and would do so again."""
        self.claimed = False
        """NickServ said that it is registered."""
        self._settings, self._roster = settings, roster

    @property
    def first_choice(self) -> str:
        return self._settings.nick + "_" * self.enforced

    @property
    def remedy(self) -> str:
        if account := self._settings.account:
            return f"Add the nick to the account {account} with NickServ's GROUP, or change `nick`."
        return "If the nick is yours, set `account` and `password_env`; if not, change `nick`."

    def receive(self, line: Line) -> bool:
        """Take in a line before the roster does. True if somebody else has just let go of the nick."""
        fold, nick = self._roster.fold, self._settings.nick
        held = self._roster.find(nick) is self._roster.me
        match line.command, line.params:
            case "nick", [new] if held and fold(line.nick) == fold(nick) != fold(new):
                # The bot never gives it up. After a collision, though, servers rename both sides to their numeric ids.
                self.enforced = not new[:1].isdigit()
            case "nick", [new] if fold(new) == fold(nick) and self._roster.find(line.nick) is self._roster.me:
                self.enforced = False
            case "nick" | "quit", _:
                return not held and fold(line.nick) == fold(nick)
            case "kill" | "error", [*_, reason] if held:
                self.enforced |= bool(_KILLED.search(f"{line.command} {line.nick} {reason}"))
            case "notice", [_, text] if held and fold(line.nick) == fold(self._settings.nickserv_nick):
                self.claimed |= bool(_CLAIMED.search(text))
        return False

    def regain(self) -> list[str]:
        """The line that asks for it, if that is worth sending."""
        return [] if self.enforced or self._roster.find(self._settings.nick) else [f"NICK {self._settings.nick}"]
