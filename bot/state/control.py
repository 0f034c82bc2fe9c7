"""The control data: opt-outs, rules and settings. It lies outside every brain, so that no restore can undo it.

A realm is what one team of moderators looks after: a Discord server, an IRC channel, or the terminal's brain.
It goes by the name that its brain has by default.
"""

from collections.abc import Callable
from pathlib import Path

from msgspec import Struct

from adapters.membership import Membership
from bot.state.brain_names import family
from bot.state.channel_record import Channel as Channel
from bot.state.pauses import Pauses, in_pause, switched
from bot.state.tables import FORMAT, Tables
from bot.times import describe_duration
from brain.message import IGNORED, Kind, Message
from brain.request import Selection
from brain.storage.backend import Storage
from brain.storage.opening import as_storage
from brain.storage.peers import Peers
from brain.storage.sql import Database
from brain.storage.sqlite import in_memory
from brain.text.blocklist import from_first_release

ORIGIN = "\n"
"""In a block's key, it parts the phrase from the restricted channel where that was typed. No phrase holds one."""

_FILE = "control.db"


class Place(Struct, frozen=True, omit_defaults=True):
    """Where the messages of a Discord channel or thread went."""

    brains: tuple[str, ...]
    parent: str = ""
    day: int = 0
    """Of its newest message, since the epoch."""

    def including(self, brain: str) -> "Place":
        return self if brain in self.brains else Place((*self.brains, brain), self.parent, self.day)


class Sweep(Struct, frozen=True, omit_defaults=True):
    """How far the search for what was edited or deleted unseen has gone back in a channel or thread."""

    until: float | None = None
    """What is older has yet to be checked. None: all of it."""
    again: bool = False
    """The bot has been away since it began, so another must follow."""
    due: float = 0
    heard: float = 0
    """The bot was still there at this time, before the absence that made the search necessary."""


class OpenRequest(Struct, frozen=True):
    """Where and when someone last asked the bot for secrecy, while that may cover lines that it has yet to learn."""

    channel: str
    parent: str
    time: float


class Ignored(Struct, frozen=True):
    nick: str
    brain: str


class Retention(Struct, frozen=True):
    seconds: float | None = None
    messages: int | None = None

    def __str__(self) -> str:
        age = [] if self.seconds is None else [f"the last {describe_duration(self.seconds)}"]
        count = [] if self.messages is None else [f"the newest {self.messages:,} messages"]
        return " of ".join(count + age)


class Control(Tables):
    """The tables of the control data, and the questions that the bot asks of them."""

    def __init__(self, database: Database, peers: Peers, covers: Callable[[str], bool] | None = None) -> None:
        super().__init__(database, peers, covers)
        self.lasting = True
        """Whether what is saved outlives this process."""
        self.opted_out = self.table("opted out", bool)  # author
        self.pauses = self.table("opt-out times", Pauses)  # author
        self.nicks = self.table("opted-out nick", str)  # nick, the author who asked: their network
        self.leaving = self.table("leaving", float)  # author: when they lately said `forgetme`, for other processes
        self.requests = self.table("request", OpenRequest)  # server, or none for a direct message; author
        self.subjects = self.table("subject", tuple[int, ...])  # author; realm, or none for a direct message
        self.imitable = self.table("imitable", bool)  # author
        self.voted = self.table("voted", bool)  # author, brain: where `forgetme` must look for votes
        self.blocks = self.table("blocked phrase", str)  # realm, a phrase's key: the realm's brain
        self._first_blocks = self.table("block", str)  # the same, as release 0.1.0 stored them
        self.block_origins = self.table("block origin", frozenset[str])  # realm, an older key: where it was typed
        self.ignores = self.table("ignore", Ignored)  # realm, author
        self.channels = self.table("channel", Channel, divided=True)  # realm, channel
        self.retention = self.table("retention", Retention)  # realm or shared brain
        self.places = self.table("place", Place, divided=True)  # Discord server, channel or thread
        self.sweeps = self.table("sweep", Sweep, divided=True)  # the same
        self.accounts = self.table("account", str, divided=True)  # Discord server: the bot account that was in it
        self.imported = self.table("imported", bool, divided=True)  # Discord server, a brain that learned from a file
        self.cursors = self.table("backfill", str)  # channel, it or a thread: the oldest id read, or "done"
        self.memberships = self.table("membership", Membership)  # IRC network, channel: joins, parts and kicks
        self.journal = self.table("debt", Selection, divided=True)  # brain, a label: an erasure that has not finished
        self.last_run = self.table("chore", float, divided=True)  # brain, a scheduled job: when it last ran

    @classmethod
    async def open(
        cls, place: Storage | Path, *, write: bool = True, covers: Callable[[str], bool] | None = None
    ) -> "Control":
        storage = as_storage(place)
        control = cls(await storage.connect(_FILE, FORMAT, write=write), storage.peers, covers)
        try:
            await control.load(follow=write)
        except BaseException:
            await control.close()
            raise
        return control

    @classmethod
    async def unsaved(cls) -> "Control":
        """Empty tables, to stand in for a file that cannot be opened."""
        control = cls(await in_memory(FORMAT), Peers())
        control.lasting = False
        return control

    async def load(self, *, follow: bool = False) -> None:
        """Old blocks are converted here, and not in the file, which may be read-only. The next save stores them."""
        await super().load(follow=follow)
        for realm, phrase, home in self._first_blocks:
            self._first_blocks.drop(realm, phrase)
            for each in from_first_release(phrase):
                self.blocks.put(realm, each, home)

    async def blocked(self, brain: str) -> tuple[str, ...]:
        """Everything that is blocked in any realm that uses this brain."""
        return tuple(sorted({phrase_of(key) for realm, key, home in self.blocks if family(brain) in (realm, home)}))

    def partners(self, brain: str) -> dict[str, tuple[str, ...]]:
        """The brains between which and this one a change of readers moves messages, each with those channels."""
        restricted = {channel for _, channel, record in self.channels if record.origins}
        found: dict[str, set[str]] = {}
        for _, key, place in self.places:
            if (channel := place.parent or key) in restricted and brain in place.brains:
                for other in set(place.brains) - {brain}:
                    found.setdefault(other, set()).add(channel)
        return {other: tuple(sorted(channels)) for other, channels in found.items()}

    async def refusals(self, brain: str) -> Callable[[Message], str | None]:
        """Says why a message may not enter this brain. Safe to call from a worker thread."""
        realms = {realm for realm, _, ignored in self.ignores if family(brain) in (realm, ignored.brain)}
        # Asked for every line of an import, and on most bots there is nobody to refuse.
        return lambda message: (
            self.refusal(message, *realms) if realms or self.opted_out.scopes or self.pauses.scopes else None
        )

    def refusal(self, message: Message, *realms: str) -> str | None:
        if message.kind is not Kind.MEMBER:
            return None
        if self.has_opted_out(message) or in_pause(self.pauses.get(message.author) or (), message.time):
            return "opted out"
        return IGNORED if any(self.is_ignored(message, realm) for realm in realms) else None

    def has_opted_out(self, message: Message) -> bool:
        """An opt-out on IRC also covers the nick: on its own network, and in logs, which name no network."""
        if self.opted_out.get(message.author):
            return True
        if message.discord or not (askers := self.nicks.under(message.speaker.casefold())):
            return False
        return not message.server or message.server in list(askers.values())

    def is_ignored(self, message: Message, realm: str) -> bool:
        channel = self.channels.get(realm, message.parent or message.channel)
        if channel and message.author in channel.ignores:
            return channel.ignores[message.author]
        ignored = self.ignores.under(realm)
        if not ignored or message.author in ignored:
            return bool(ignored)
        nick = message.speaker.casefold()
        return not message.discord and any(each.nick == nick for each in list(ignored.values()))

    def opt_out(self, author: str, *, nick: str = "", network: str = "") -> None:
        self.opted_out.put(author, "", True)
        self.opted_out.unsaved.add((author, ""))  # even if known here: an opt-in may be on its way from another process
        self.imitable.drop(author)
        if nick:
            self.nicks.put(nick.casefold(), author, network)

    def note_pause(self, author: str, *, paused: bool, now: float) -> None:
        """So that opting in frees nothing that was said meanwhile."""
        if pauses := switched(self.pauses.get(author) or (), paused=paused, now=now):
            self.pauses.put(author, "", pauses)

    def opt_in(self, author: str) -> None:
        """Undo this author's own opt-out. Taking a nick does not undo its owner's."""
        self.opted_out.drop(author)
        self.leaving.drop(author)
        for nick, asker, _ in self.nicks:
            if asker == author:
                self.nicks.drop(nick, asker)


def phrase_of(key: str) -> str:
    return key.partition(ORIGIN)[0]


async def copy_control(source: Storage | Path, target: Storage | Path) -> None:
    """Put one installation's control data in place of another's, all at once. No bot may be running on the target."""
    async with await as_storage(source).connect(_FILE, FORMAT, write=False) as database:
        rows = await database.rows("SELECT kind, scope, key, value FROM records")
    async with await as_storage(target).connect(_FILE, FORMAT) as database, database.transaction():
        await database.rows("DELETE FROM records")
        await database.many("INSERT INTO records VALUES (?, ?, ?, ?)", rows)
