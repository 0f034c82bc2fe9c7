"""Who somebody is, and what they may do. A nick proves nothing. No I/O."""

from cachetools import FIFOCache

from adapters.contract import Person, Role
from adapters.irc.casemapping import is_listed
from adapters.irc.roster import User
from adapters.irc.session import Session
from adapters.irc.settings import IrcSettings


class People:
    """Works out the author and the role behind a nick."""

    def __init__(self, session: Session, speakers: FIFOCache[str, Person]) -> None:
        """`speakers` holds who last spoke under each nick. It outlives the session."""
        self._session, self._roster, self._speakers = session, session.roster, speakers

    @property
    def _settings(self) -> IrcSettings:
        return self._session.settings  # a reload replaces them

    def author(self, user: User) -> str:
        account = self._account(user)
        return f"{self._settings.host.lower()}/{self._roster.fold(account) if account else self._mask(user)}"

    def speaker(self, user: User, relayed_name: str = "") -> Person:
        """The user, or someone whom they relay, with no role."""
        if relayed_name:
            # Under the bridge's own identity, so that whoever takes the bridge's nick speaks for nobody real.
            person = Person(f"{self.author(user)}/{relayed_name.casefold()}", relayed_name)
        else:
            person = Person(self.author(user), user.nick)
        self._speakers[self._roster.fold(person.name)] = person
        return person

    def caller(self, user: User, channel: str, looked_up: str | None = None) -> Person:
        """The user with their role in a channel. `looked_up` is their account, if the server was just asked for it."""
        if self._is_in(self._settings.admins, user, looked_up or self._account(user)):
            return Person(self.author(user), user.nick, Role.ADMIN, configured_admin=True)
        role = Role.MODERATOR if self._roster.is_operator(user, channel) else Role.ANYONE
        return Person(self.author(user), user.nick, role)

    def was(self, user: User) -> Person | None:
        """Note that the bot hears from them, and return who they were the last time if that was another author."""
        before, user.heard_as = user.heard_as, Person(self.author(user), user.nick)
        return before if before and before.author != user.heard_as.author and not self.is_bridge(user) else None

    @property
    def needs_lookup(self) -> bool:
        """Whether only WHOX can show who is an admin."""
        return bool(self._settings.admin_accounts) and self._session.has_whox and not self._session.tags_accounts

    def is_bridge(self, user: User) -> bool:
        return any(self._is_in(self._settings.bridges, user, name) for name in (user.nick, self._account(user)))

    def named(self, name: str) -> Person:
        """Whom a command's argument means: someone here, else who last spoke as that, else an imported log's author."""
        nick = name.lstrip("@").rstrip(":,")
        user = self._roster.find(nick)
        if user and user.address:
            return Person(self.author(user), user.nick)
        return self._speakers.get(self._roster.fold(nick)) or Person(nick, nick)

    def _account(self, user: User) -> str | None:
        # Where logins go unreported, an account seen once may be stale, and would split one person into two authors.
        return user.account if self._session.follows_accounts else None

    def _mask(self, user: User) -> str:
        return self._roster.fold(f"{user.nick}!{user.address}")

    def _is_in(self, entries: tuple[str, ...], user: User, name: str | None) -> bool:
        fold = self._roster.fold
        return is_listed(map(fold, entries), self._mask(user), name and fold(name))
