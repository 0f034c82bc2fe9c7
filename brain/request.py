"""What callers ask of a brain, and what they get back. Light to import: no numpy."""

from collections import Counter
from dataclasses import dataclass, field
from enum import StrEnum

STYLES = ("auto", "markov", "megahal", "goal", "fractal", "evolve", "template", "recall", "character", "upwrite")
TOLD = "told"
"""The `Reply.style` of a told fact, and of the response to being told one."""


class Filter(StrEnum):
    """Which built-in list applies, from none to the widest. Give one among the `blocked` phrases; the default is SLURS.

    control.db stores these values beside the phrases, which are in small letters.
    """

    OFF = "FILTER=OFF"
    SLURS = "FILTER=SLURS"
    SWEARING = "FILTER=SWEARING"


class Gesture(StrEnum):
    """How a reply is to be shown."""

    NONE = ""
    ACTION = "action"
    REACTION = "reaction"


@dataclass(frozen=True)
class Pattern:
    """An operator's rule: `match` has `*` wildcards, which fill those of one of the `replies`."""

    match: str
    replies: tuple[str, ...]


@dataclass(frozen=True)
class Persona:
    """An operator's settings for the `template` and `character` styles."""

    patterns: tuple[Pattern, ...] = ()
    pattern_chance: float = 0.9
    recall_chance: float = 0.9
    question_fallbacks: tuple[str, ...] = ()
    """Said when nothing else answers a question; the language's own list if empty."""
    statement_fallbacks: tuple[str, ...] = ()


@dataclass(frozen=True)
class Prompt:
    """A text to answer, and all that bears on the answer."""

    text: str
    style: str = "auto"
    seed: int | None = None
    """The same seed, brain and conversation give the same reply. None: the brain draws one."""
    channel: str | None = None
    """The conversation whose short-term memory applies. None: the prompt stands alone."""
    voice: str | None = None
    """Speak from this author's or character's lines alone."""
    required: tuple[str, ...] = ()
    """Words that must appear, in this order."""
    present: frozenset[str] = frozenset()
    """Case-folded names of the people who would be highlighted if the reply named them."""
    blocked: tuple[str, ...] = ()
    """Words and phrases that the reply must not hold, with `*` for any letters, and at most one `Filter`."""
    unprompted: bool = False
    """Nobody asked, so stay silent unless the best candidate is good."""
    persona: Persona = Persona()
    teller: str = ""
    """The `Message.author` who is talking to it, and who may hear what they told it of themselves."""
    kept: bool = True
    """The teller's line will be learned, so the bot may say that it will remember it."""
    ignored: frozenset[str] = frozenset()
    """Authors whose told facts are not to be given."""
    gestures: frozenset[Gesture] = frozenset()
    """Those that the caller can show."""
    explained: bool = True
    """Without it the reply lists no keywords or associations until `Brain.explain` has screened them for secrets."""


@dataclass(frozen=True)
class Reply:
    text: str
    style: str
    """The generator that made it."""
    keywords: tuple[str, ...] = ()
    associations: tuple[str, ...] = ()
    scores: dict[str, float] = field(default_factory=dict)
    sources: tuple[int, ...] = ()
    """Keys of the messages that it was made from. Empty when the starter brain answered."""
    starter: bool = False
    pattern: str = ""
    """The pattern that made it, so that short-term memory can avoid using that one again."""
    subject: tuple[str, ...] = ()
    """What the exchange was about, for a pronoun in the next prompt. It is never shown."""
    gesture: Gesture = Gesture.NONE
    revision: int | None = field(default=None, compare=False, repr=False)
    """How many erasures and edits the brain had seen when it was made."""
    grounds: object = field(default=None, compare=False, repr=False)
    """For `Brain.explain`."""


@dataclass(frozen=True)
class Selection:
    """The messages that match every filter given. With no filter, all of them."""

    id: str | None = None
    """An id as `export` prints it."""
    keys: tuple[int, ...] | None = None
    discord_ids: tuple[str, ...] | None = None
    author: str | None = None
    """Exactly this `Message.author`: for a person's own data."""
    speaker: str | None = None
    """An author or a name, in any case: for moderators and the shell."""
    text: str | None = None
    """Whole words, in any case, or a message as it was typed."""
    channel: str | None = None
    """A channel, with its threads."""
    server: str | None = None
    since: float | None = None
    until: float | None = None
    within: tuple[str, ...] | None = None
    """Exactly these channels, each with its threads and attached files."""
    outside: tuple[str, ...] | None = None
    """All channels but these, each with its threads and attached files."""
    to: str | None = None
    """Exactly this `Message.to`, such as a Mark."""


@dataclass
class Tally:
    """What became of the messages offered to a brain."""

    read: int = 0
    learned: int = 0
    skipped: Counter[str] = field(default_factory=Counter)
    examples: list[str] = field(default_factory=list)
    """The first few texts, as they are learned."""


@dataclass(frozen=True)
class Association:
    word: str
    bits: float
    count: int


@dataclass(frozen=True)
class Surprise:
    word: str
    bits: float
    entropy: float


@dataclass(frozen=True)
class Snapshot:
    name: str
    time: float
    bytes: int


@dataclass(frozen=True)
class Stats:
    messages: int
    authors: int
    channels: int
    links: int
    tokens: int
    words: int
    good: int
    bad: int
    bytes: int
    language: str
    format: int
