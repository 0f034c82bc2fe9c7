"""Who is in which channel, and with what rank. No I/O."""

from dataclasses import dataclass, field

from adapters.contract import Person
from adapters.irc.casemapping import fold_by
from adapters.irc.line import Line

WHOX_FIELDS = "%tuhnfa,42"


@dataclass(eq=False, slots=True)
class User:
    """One connection to the network. It follows nick changes; whoever takes the nick afterwards is another User."""

    nick: str
    address: str = ""
    account: str | None = None
    bot: bool = False
    channels: set[str] = field(default_factory=set)
    """While they share a channel with the bot, the server reports it when they rename or quit."""
    gone: bool = False
    seen: float = float("-inf")
    """When the server last showed that the nick is theirs."""
    heard_as: Person | None = None
    """Who they were when the bot last heard from them."""


@dataclass
class Channel:
    members: dict[User, set[str]] = field(default_factory=dict)
    """Each with their mode letters, such as `o`."""
    _present: frozenset[str] | None = None

    @property
    def present(self) -> frozenset[str]:
        if self._present is None:
            self._present = frozenset(user.nick.casefold() for user in self.members)
        return self._present

    def changed(self) -> None:
        self._present = None


class Roster:
    """The server's features, the channels joined and their members, kept up to date from its lines."""

    def __init__(self, nick: str) -> None:
        self.me = User(nick)
        self.features = {"CASEMAPPING": "rfc1459", "PREFIX": "(ov)@+", "CHANMODES": "beI,k,l,"}
        self.channels: dict[str, Channel] = {}
        self._users: dict[str, User] = {}

    def fold(self, name: str) -> str:
        return fold_by(self.features["CASEMAPPING"], name)

    def find(self, nick: str) -> User | None:
        key = self.fold(nick)
        return self.me if key == self.fold(self.me.nick) else self._users.get(key)

    def is_operator(self, user: User, channel: str) -> bool:
        ranks, _ = self._ranks()
        held = self.channels[channel].members.get(user, ()) if channel in self.channels else ()
        return any(rank in held for rank in ranks[: ranks.find("o") + 1])  # owners and admins come before `o`

    def receive(self, line: Line) -> None:
        user = self.find(line.nick)
        match line.command, line.params:
            case "welcome", [nick, *_]:
                self.me.nick = nick
            case "featurelist", [_, *tokens, _]:
                self.features.update(token.partition("=")[::2] for token in tokens)
            case "join", [name, *extended]:
                if user is self.me:
                    self.channels.setdefault(self.fold(name), Channel())
                if user := self._add(line.nick, name, set()):
                    user.address = line.address
                    if extended:
                        user.account = None if extended[0] == "*" else extended[0]
            case "namreply", [*_, name, entries]:
                self._add_names(name, entries)
            case "part", [name, *_] if user:
                self._remove(user, self.fold(name))
            case "kick", [name, nick, *_] if kicked := self.find(nick):
                self._remove(kicked, self.fold(name))
            case "quit", _ if user:
                user.gone = True
                for name in list(user.channels):
                    self._remove(user, name)
            case "nick", [nick] if user:
                self._rename(user, nick)
            case "account", [account] if user:
                user.account = None if account == "*" else account
            case "chghost", [name, host] if user:
                user.address = f"{name}@{host}"
            case "mode", [name, letters, *arguments] if channel := self.channels.get(self.fold(name)):
                self._change_modes(channel, letters, arguments)

    def described(self, line: Line) -> User | None:
        """Take in one answer to WHO, and return the person as it describes them."""
        match line.command, line.params:
            case "whoreply", [_, _, name, host, _, nick, flags, *_]:
                account = None
            case "whospcrpl", [_, _, name, host, nick, flags, account]:
                pass
            case _:
                return None
        user = self.find(nick) or User(nick)
        user.address = f"{name}@{host}"
        if account:
            user.account = None if account == "0" else account
        user.bot = self.features.get("BOT", " ") in set(flags)
        return user

    def _ranks(self) -> tuple[str, str]:
        """Mode letters and the symbols that stand for them, highest first."""
        letters, _, symbols = self.features["PREFIX"].lstrip("(").partition(")")
        return letters, symbols

    def _add(self, nick: str, name: str, modes: set[str]) -> User | None:
        channel = self.channels.get(self.fold(name))
        if channel is None:
            return None
        user = self.find(nick) or self._users.setdefault(self.fold(nick), User(nick))
        user.channels.add(self.fold(name))
        channel.members[user] = modes
        channel.changed()
        return user

    def _add_names(self, name: str, entries: str) -> None:
        letters, symbols = self._ranks()
        for entry in entries.split():
            nick = entry.lstrip(symbols)
            self._add(nick, name, {letters[symbols.index(symbol)] for symbol in entry.removesuffix(nick)})

    def _remove(self, user: User, name: str) -> None:
        if name not in user.channels:
            return
        channel = self.channels.pop(name) if user is self.me else self.channels[name]
        for leaver in list(channel.members) if user is self.me else [user]:
            del channel.members[leaver]
            leaver.channels.remove(name)
            if not leaver.channels:
                self._users.pop(self.fold(leaver.nick), None)
        channel.changed()

    def _rename(self, user: User, nick: str) -> None:
        if self._users.pop(self.fold(user.nick), None):
            self._users[self.fold(nick)] = user
        user.nick = nick
        for name in user.channels:
            self.channels[name].changed()

    def _change_modes(self, channel: Channel, letters: str, arguments: list[str]) -> None:
        ranks, _ = self._ranks()
        lists, always, when_set, *_ = [*self.features["CHANMODES"].split(","), "", ""]
        remaining = iter(arguments)
        adding = True
        for letter in letters:
            if letter in "+-":
                adding = letter == "+"
            elif letter in ranks:
                if (user := self.find(next(remaining, ""))) and user in channel.members:
                    (channel.members[user].add if adding else channel.members[user].discard)(letter)
            elif letter in lists + always or (adding and letter in when_set):
                next(remaining, "")  # skipping the wrong number of these would make the wrong person an operator
