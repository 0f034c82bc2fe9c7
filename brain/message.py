"""The message type, and the error type, that every part of Mynah shares."""

from enum import StrEnum

from msgspec import UNSET, Struct, UnsetType
from msgspec.structs import replace

MAX_TEXT = 8000
"""Characters in one message or prompt: twice what Discord lets anyone send."""

# What an import's tally says of lines that an earlier import misread.
REPAIRED = "already learned, and now repaired"
REMOVED = "learned by mistake, and now removed"

IGNORED = "ignored"  # why a message is skipped, if a moderator said so of its author


class MynahError(Exception):
    """A failure whose text names the cause and the remedy, and is fit to show to a user."""


class NoVoiceError(MynahError):
    """A reply was to be in the voice of someone who has no line that it may draw on."""


class Kind(StrEnum):
    MEMBER = "member"  # somebody's own words, to which the copy rule applies
    SCRIPT = "script"  # plays and prose, which may be quoted
    BOT = "bot"  # the bot's line, kept only as a question that someone answered
    LIKED = "liked"  # a sentence that the bot made up and someone liked


KINDS = tuple(Kind)
"""A kind is stored as its place here, so new ones go at the end."""


class Mark(StrEnum):
    """Reserved values of `Message.to`. They are stored, and are longer than any name on Discord or IRC."""

    TOLD = "(told to the bot, for anyone who asks)"
    PERSONAL = "(told to the bot, for its teller alone)"
    ACTION = "(an action, which describes its author)"
    REACTION = "(a reaction to the message it answers)"


MARKS = frozenset(Mark)
TOLD_MARKS = frozenset({Mark.TOLD, Mark.PERSONAL})


class Message(Struct, frozen=True, gc=False, omit_defaults=True):
    """One thing that somebody said. Only `text` is required."""

    text: str
    id: str = ""
    channel: str = ""
    author: str = ""
    """Who owns it: a Discord id, `HOST/account`, `HOST/nick!user@host`, or a log's bare nick."""
    time: float | None = None
    """Seconds since the epoch."""
    answers: str | UnsetType | None = UNSET
    """The id of the message that this one answers. None: it answers nothing. Unset: infer it."""
    kind: Kind = Kind.MEMBER
    name: str = ""
    """What people call the author, where that differs from `author`."""
    to: str = ""
    """The name that it was addressed to, if that was taken off the front of the text; or a Mark."""
    server: str = ""
    """A Discord server's id or an IRC network's host."""
    parent: str = ""
    """The channel that a thread belongs to."""
    discord: bool = False
    """Its id and `answers` are Discord's, and identify it wherever it was read."""
    from_bot: bool = False
    """Another bot said it, so it is never learned."""

    # An importer fills in these. None of them is stored.
    undated: bool = False
    """Its log has no date. `time` only orders it among its neighbours."""
    told: Mark | None = None
    """It was said to the bot, and this is the widest Mark that it may get."""
    title: str = ""
    """What its channel or thread is called, where `channel` is only an id. An adapter gives it too."""
    quoted: str = ""
    """The text of the message that it replies to, where an adapter has that."""
    quotes_bot: bool = False
    """That message is the bot's own."""
    quoted_at: float = 0
    """When that message was sent."""
    enclosed: str = ""
    """The words of what it attaches, embeds or forwards. They are never learned, but a label among them counts."""
    edited: float = 0
    """When its author last changed it, if the platform says that they have."""
    skip: str = ""
    """Why it is not to be learned. It is handed over all the same, so that its misreadings are taken out."""
    as_logged: "Message | None" = None
    """What its key is made from, where that is not the message itself: a relayed line as the bridge wrote it."""
    misreadings: "tuple[Message, ...]" = ()
    """What release 0.1.0 made of the same lines. A brain may hold those, or have erased them."""

    # The brain fills in the rest, and an export carries it.
    confidence: float = 1.0
    """How sure the link to the question is, from 0 to 1."""
    key: int | None = None
    """Its identity in every brain, a 63-bit hash."""
    answers_key: int | None = None
    sources: tuple[int, ...] = ()
    """Keys of the messages that a `bot` or `liked` line was made from. It is forgotten with any of them."""
    guarded: bool = False
    """It stood near a label, such as `password`, that the export does not hold."""

    @property
    def speaker(self) -> str:
        return self.name or self.author

    def in_full(self) -> "Message":
        """With what it encloses as a quotation in its text, for whatever looks for labels."""
        return replace(self, text=f"{self.text}\n>>> {self.enclosed}", enclosed="") if self.enclosed else self
