"""The types that pass between the bot and a platform's adapter. An adapter translates; it decides nothing."""

from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Literal, Protocol

from brain.message import Message


class Role(IntEnum):
    ANYONE = 0
    MODERATOR = 1  # a channel operator on IRC; Manage Messages on Discord
    ADMIN = 2  # Manage Server on Discord; listed in `admins` on IRC


@dataclass(frozen=True)
class Platform:
    """What a chat platform can do. Each adapter's folder defines one, in a `platform.py` that is quick to import."""

    name: str
    """Lower-case letters. It starts the names of the platform's brains, so it never changes."""
    prefix: str
    """What people type before a command's name."""
    moderators: str = "moderators"
    admins: str = "admins"
    """Who holds each role, as told to someone who does not."""
    channel_realms: bool = False
    """Each channel has its own moderators and brain. Otherwise each server has."""
    fold: Callable[[str], str] = str
    """Makes the spellings of one server's or channel's name equal."""
    history: bool = False
    """A channel's past can be read."""
    edits: bool = False
    """It reports edits, deletions and who may read each channel. That takes `stable_ids` and `server_pattern`."""
    files: bool = False
    """A person can be handed a file."""
    stable_ids: bool = False
    """An id stands for one person or message for good, on any platform. Its messages set `Message.discord`."""
    nicks: bool = False
    """People come back under one name as another author, so an opt-out covers the name too."""
    joins: bool = False
    """The bot enters and leaves channels itself."""
    reactions: bool = False
    """A message can be answered with an emoji."""
    terminal: bool = False
    """The operator's own: it uses the brain named on the command line, and has no limits."""
    server_pattern: str = ""
    """A regular expression for its servers' ids. Records are kept by that id alone, so it fits no other platform's."""


@dataclass(frozen=True)
class Assignment:
    """What the configuration says of one channel, which then needs no `listen`, or else of a whole platform."""

    platform: Platform
    brain: str | None
    """None leaves each realm its own."""
    server: str = ""
    channel: str = ""


@dataclass(frozen=True)
class Gate:
    """One test that a channel's readers must pass. It names groups, such as roles, and single people."""

    allowed: frozenset[str]
    denied: frozenset[str] = frozenset()
    denied_people: frozenset[str] = frozenset()


EVERYONE = "everyone"
"""The group that holds every member of a server."""


@dataclass(frozen=True)
class Room:
    """A place where people talk. Its fields match those of the messages said there."""

    platform: Platform
    server: str
    channel: str
    """Discord's id, or an IRC channel's name folded by the network's case mapping."""
    parent: str = ""
    """For a thread or forum post, the channel whose settings it follows."""
    audience: str = ""
    """Empty if all of the server may read it; else a few letters and digits that stand for who may."""
    private: bool = False
    """A direct message or a private thread."""
    readers: tuple[Gate, ...] | None = None
    """What `audience` stands for, so that two can be compared. None if that is not known."""
    masked: bool = False
    """The platform hides the channel from the bot, and does not say whether it is hidden from anyone else."""
    fleeting: bool = False
    """Some who see a new message here may not read the earlier ones, so no reply may repeat those."""
    name: str = field(default="", compare=False)
    """What it is called, where `channel` is only an id."""


@dataclass(frozen=True)
class Authority:
    """Where a person's power lies, on a platform where it differs between the channels of one realm."""

    moderated: frozenset[str]
    unmoderated: frozenset[str]
    unreadable: frozenset[str]
    """Those whose history they may not read."""
    by_default: bool
    """They also moderate what is in no channel, such as an imported log, and channels that are made later."""


@dataclass(frozen=True)
class Person:
    author: str
    """As in `Message.author`."""
    name: str
    role: Role = Role.ANYONE
    configured_admin: bool = False
    """Listed under `admins` in the configuration, so trusted with shared brains."""


@dataclass(frozen=True)
class Argument:
    name: str
    help: str
    required: bool = True
    choices: tuple[str, ...] = ()
    kind: Literal["word", "text", "person", "file", "channels"] = "word"
    """`text` takes the rest of a typed line. A `person` arrives as a Person, a `file` as an Upload, the rest as str.

    The adapter asks for `channels` with a picker, and they arrive in `Called.picked`.
    """


@dataclass(frozen=True)
class Signature:
    """The part of a chat command that a platform needs in order to offer it."""

    name: str
    help: str
    role: Role
    arguments: tuple[Argument, ...] = ()
    public: bool = False
    """Its answer is for the whole room. Otherwise the caller alone sees it, where the platform can do that."""
    joins: bool = False
    """It is offered only where the bot enters and leaves channels itself."""

    def offered_on(self, platform: Platform) -> bool:
        return platform.joins if self.joins else platform.history or self.typed == self.arguments

    @property
    def typed(self) -> tuple[Argument, ...]:
        """The arguments that are given with the command, and not picked afterwards."""
        return tuple(each for each in self.arguments if each.kind != "channels")


@dataclass(frozen=True)
class Upload:
    name: str
    size: int
    read: Callable[[], Awaitable[bytes]]


class Responder(Protocol):
    """The way back to whoever called a command. Text of any length and any content is safe to pass."""

    async def answer(self, text: str) -> str:
        """Answer the command, and return the id of the message sent."""

    async def whisper(self, text: str) -> None:
        """Tell the caller and nobody else."""

    async def progress(self, text: str) -> None:
        """Show how a long job is going, in place of the last such text. Works for as long as the job runs."""

    async def give(self, name: str, content: bytes) -> None:
        """Hand a text file to the caller and nobody else."""

    async def confirm(self, question: str, action: Callable[["Responder"], Awaitable[None]]) -> None:
        """Ask the caller. Run `action`, at most once, if the same person agrees soon and still holds their role."""


@dataclass(frozen=True)
class Heard:
    """Somebody spoke. The message has an id and a time; the bot's own name or mention is gone from its text.

    An action or a reaction is heard too, with a Mark as its `to`.
    """

    room: Room
    message: Message
    addressed: bool = False
    present: frozenset[str] = frozenset()
    """Case-folded names of the people in the room, as far as the platform tells."""
    was: Person | None = None
    """Who the speaker was when last heard, if a new nick or a login has since made them another author."""
    muted: bool = False
    """It is not to be answered: another process of this bot may do that, or it has no words of its own."""


@dataclass(frozen=True)
class Direct:
    """A direct message, or what follows IRC's prefix, that is no command. It may ask for secrecy. None is learned."""

    room: Room
    author: str
    text: str
    answer: Callable[[str], None]
    """If the bot has not called it by the end of `handle`, the adapter goes on as for a mistaken command."""
    was: Person | None = None
    """As in Heard."""


@dataclass(frozen=True)
class Edited:
    room: Room
    message: Message


@dataclass(frozen=True)
class Deleted:
    """Messages are gone: those with these ids, or else a channel's, or else the whole server's."""

    platform: Platform
    server: str
    channel: str = ""
    ids: tuple[str, ...] = ()


@dataclass(frozen=True)
class Renamed:
    """A channel or thread may have another name than before."""

    room: Room


@dataclass(frozen=True)
class Surveyed:
    """Every channel of a server as it is now: sent on connecting, and whenever an audience may have changed."""

    server: str
    rooms: tuple[Room, ...]
    after_downtime: bool = False
    """Events may have been missed."""
    regained: frozenset[str] | None = None
    """If given, they were missed only in these channels, which the bot could not read for a while."""


@dataclass(frozen=True)
class Joined:
    """Every server that the bot is in, counting those in an outage: sent on connecting."""

    platform: Platform
    servers: frozenset[str]
    account: str = ""
    """The bot's own user id, so that starting with another bot's token does not look like removal from every server."""


@dataclass(frozen=True)
class Reacted:
    """A thumb, up or down, on one of the bot's messages."""

    room: Room
    person: Person
    message_id: str
    liked: bool


@dataclass(frozen=True)
class Called:
    """A command whose name and arguments fit its Signature. The bot checks the role."""

    room: Room
    person: Person
    name: str
    arguments: dict[str, str | Person | Upload]
    responder: Responder
    target_id: str = ""
    """The message that a menu command (`why`, `forget`) was used on."""
    present: frozenset[str] = frozenset()
    """As in Heard, for the commands that make the bot talk."""
    was: Person | None = None
    """As in Heard."""
    authority: Authority | None = None
    """None if the caller's role holds in the whole realm."""
    picked: tuple[tuple[str, Room], ...] = ()
    """The channels that the caller picked, each with its name."""


Event = Heard | Direct | Edited | Deleted | Renamed | Surveyed | Joined | Reacted | Called


@dataclass(frozen=True)
class Health:
    """A platform's connection at one moment, for `mynah status`."""

    connected: bool
    channels: tuple[str, ...] = ()
    """Where the bot is now: IRC channels, or Discord servers as `name (id)`."""
    problems: tuple[str, ...] = ()
    """What is wrong now, each with its remedy, as `doctor` words it: kicked, banned, wrong nick, missing permission."""
    queued: int = 0
    """Lines that wait to be sent."""
    last_error: str = ""
    """Why the connection was last lost or refused. No message text and no secret."""


class Listener(Protocol):
    """The bot, as an adapter sees it."""

    @property
    def signatures(self) -> Sequence[Signature]: ...

    async def handle(self, adapter: "Adapter", event: Event) -> None:
        """Deal with one event in full. Never raises. Calls may overlap, and take effect in the order they began."""


class Adapter(Protocol):
    """A platform, as the bot sees it."""

    async def run(self, listener: Listener) -> None:
        """Connect, and stay connected until closed. Raises MynahError for what no retry can mend."""

    async def send(self, room: Room, text: str, answering: Message | None = None, prompt: str = "") -> str | None:
        """Say untrusted text as one message that pings nobody. Returns its id, or None if it was dropped.

        `prompt` is the id of the message that led to it. A platform that can takes only one answer for each, which
        holds even against another process that this one cannot reach.
        """

    async def act(self, room: Room, text: str, prompt: str = "") -> str | None:
        """As `send`, but shown as something that the bot does."""

    async def react(self, room: Room, emoji: str, message: Message) -> bool:
        """Put an emoji on a message. False if the platform cannot, or will not."""

    def typing(self, room: Room) -> AbstractAsyncContextManager[object]:
        """Show that a reply is on its way, where the platform can."""

    def history(self, room: Room, *, before: str | float | None = None) -> AsyncIterator[list[Message]]:
        """One channel's or thread's past: pages from newest to oldest, each with its oldest message first.

        `before` is a message's id, or a time.
        Raises MynahError if the platform has no history or may not read it, so that silence never looks like deletion.
        """

    async def threads(self, room: Room) -> list[Room]:
        """A channel's public threads, archived ones too."""

    async def close(self) -> None: ...
