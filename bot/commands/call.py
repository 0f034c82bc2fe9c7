"""What a command is, and what its handler is given."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, replace

from adapters.contract import Adapter, Argument, Called, Person, Responder, Role, Room, Signature
from bot.chat.feedback import Feedback
from bot.chat.learning import Learner
from bot.chat.replying import Replier
from bot.chat.voices import Voices
from bot.jobs.attachments import Attachments
from bot.jobs.backfill import Backfill
from bot.jobs.scheduled import Upkeep
from bot.privacy.erase import Erasure
from bot.privacy.restricted_channels import Audiences
from bot.state.routing import Route, top
from bot.state.shared import State
from brain.message import Message, MynahError

SWITCH = Argument("state", "on or off", choices=("on", "off"))

Handler = Callable[["Call"], Awaitable[None]]


@dataclass(frozen=True)
class Command:
    signature: Signature
    example: str
    """As typed after the prefix."""
    handler: Handler
    personal: bool
    """It concerns the caller and no channel, so it works in a direct message, and for someone who is ignored."""


def command(
    example: str,
    summary: str,
    role: Role,
    *arguments: Argument,
    public: bool = False,
    personal: bool = False,
    joins: bool = False,
) -> Callable[[Handler], Command]:
    """Define a command. Its name is the first word of its example."""
    signature = Signature(example.split()[0], summary, role, arguments, public, joins)
    return lambda handler: Command(signature, example, handler, personal)


@dataclass(frozen=True)
class Services:
    """The bot's services, as a command's handler reaches them."""

    state: State
    replier: Replier
    learner: Learner
    feedback: Feedback
    voices: Voices
    erasure: Erasure
    audiences: Audiences
    backfill: Backfill
    attachments: Attachments
    upkeep: Upkeep
    commands: Mapping[str, Command]


@dataclass(frozen=True)
class Call:
    """One use of a command: who called it, where, with what, and how to answer."""

    bot: Services
    adapter: Adapter
    event: Called
    responder: Responder

    @property
    def state(self) -> State:
        return self.bot.state

    @property
    def room(self) -> Room:
        return self.event.room

    @property
    def person(self) -> Person:
        return self.event.person

    @property
    def route(self) -> Route:
        return self.state.router.route(self.room)

    @property
    def prefix(self) -> str:
        return self.room.platform.prefix

    @property
    def reads_history(self) -> bool:
        """Where a channel's past cannot be read, the caller may have come since anything was said."""
        return self.room.platform.history or self.room.platform.terminal

    def text(self, name: str) -> str:
        value = self.event.arguments.get(name, "")
        return value.strip() if isinstance(value, str) else ""

    def who(self) -> Person:
        person = self.event.arguments["who"]
        assert isinstance(person, Person)
        return person

    def as_message(self, person: Person, text: str = "") -> Message:
        """Something that this person might say here, for asking how it would be treated."""
        stable = self.room.platform.stable_ids
        channel, server = top(self.room), self.room.server
        return Message(text, channel=channel, author=person.author, name=person.name, server=server, discord=stable)

    async def done(self, text: str) -> None:
        """Save what the command changed in the control data, then answer."""
        try:
            await self.state.control.save()
        except MynahError as error:
            self.state.failures.report("save the control data", error)
            text += " But I cannot store that just now, so a restart may undo it. Please tell the operator."
        await self.responder.answer(text)

    async def confirm(self, question: str, handler: Handler) -> None:
        """The question may be shown to the whole room, so it quotes nobody."""
        await self.responder.confirm(question, lambda responder: replace(self, responder=responder).run(handler))

    async def run(self, handler: Handler) -> None:
        """Run a handler, and tell the caller alone if it fails."""
        try:
            await handler(self)
        except MynahError as error:
            await self.responder.whisper(self.without_paths(str(error)))
        except Exception as error:
            self.state.failures.report(f"run the command {self.event.name}", error)
            await self.responder.whisper("That failed through a fault of mine. The operator's log says where.")

    def without_paths(self, text: str) -> str:
        """Where the data lies is the operator's business."""
        return text if self.room.platform.terminal else text.replace(str(self.state.pool.data), "DATA")
