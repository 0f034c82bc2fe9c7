"""When to answer a message, and when to learn it."""

from collections import deque
from dataclasses import replace

from adapters.contract import Adapter, Heard, Reacted, Room
from bot.privacy.erase import Erasure
from bot.privacy.restricted_channels import Audiences
from bot.state.parts import Parts
from bot.state.routing import Seat
from bot.times import describe_duration
from brain.brain import Brain
from brain.message import MAX_TEXT, Kind, Message, MynahError
from brain.request import Prompt, Reply
from brain.text.cleaning import is_command

BOT_NAME = "mynah"
_CAST_SECONDS = 60
_BACKLOG = 5000
_UNSTORED = "command"
_REMEMBERED_PROMPTS = 500


class Talk:
    def __init__(self, parts: Parts, erasure: Erasure, audiences: Audiences, manner: Prompt) -> None:
        """`manner` holds the operator's persona, and the style and voice that the terminal starts with."""
        self._backlogs: dict[str, deque[Heard]] = {}
        """By brain: what waits to be learned, because the brain could not be opened for writing."""
        self.taught: set[str] = set()
        """Brains that have learned from chat since their last scheduled snapshot."""
        self.casts: dict[str, tuple[float, list[str]]] = {}
        """By brain: when its characters were listed, which reads the whole brain, and their names."""
        self._parts = parts
        self._erasure = erasure
        self._audiences = audiences
        self._manner = manner
        self._answered: deque[tuple[tuple[str, str], str]] = deque(maxlen=_REMEMBERED_PROMPTS)

    def silence(self, seat: Seat) -> str | None:
        """Why the bot answers nobody in this room, and what would change that."""
        quiet = seat.settings.quiet_until - self._parts.clock()
        if not seat.speaks:
            if seat.settings.speak is None or not seat.approved:
                return "I have not been asked to talk here (an admin can say `listen`)"
            return "speaking is off here (a moderator can say `speak on`)"
        if quiet > 0:
            return f"I was told to be quiet for another {describe_duration(quiet)} (a moderator can say `quiet off`)"
        if self._audiences.leaks(seat.brain):
            return "a channel turned private, and I could not move its messages out of this brain yet"
        return None

    async def heard(self, adapter: Adapter, event: Heard) -> None:
        parts, room, message = self._parts, event.room, event.message
        limits, arrived = parts.limiter.limits, parts.clock()
        if message.from_bot or len(message.text) > MAX_TEXT or is_direct(room):
            return
        if parts.order.waiting(room.server, room.channel) >= limits.channel_queue or (
            parts.order.total >= limits.total_queue
        ):
            raise MynahError("messages arrive faster than they can be learned, so some are dropped.")
        reply, named = None, False
        async with parts.order.turn(room.server, room.channel):
            await self._audiences.settle(room)
            seat = parts.rooms.seat(room)
            if parts.clock() - arrived <= limits.stale_seconds and self._answers(seat, event):
                named = event.addressed and parts.limiter.names(message.author)
                with parts.failures.contained("reply"):
                    reply = await self._reply_to(adapter, seat, event)
            with parts.failures.contained("learn"):
                await self._learn(event)
        # Outside the turn, as a platform may make a reply wait, and the channel's learning must not wait with it.
        if reply and parts.clock() - arrived <= limits.stale_seconds:
            sent = await adapter.send(room, reply.text, message if named else None)
            parts.limiter.answered(message.author)
            if sent is not None:
                await self.said(seat, reply, sent, message)

    async def reply(self, seat: Seat, prompt: Prompt) -> Reply | None:
        """Answer in the room's style and voice, unless the prompt names a voice. Never learns."""
        parts, settings = self._parts, seat.settings
        manner = self.manner(seat)
        prompt = replace(
            prompt,
            style=manner.style,
            seed=parts.rng.getrandbits(63),
            channel=seat.room.channel,
            blocked=await parts.rooms.blocked(seat),
            persona=manner.persona,
        )
        async with parts.pool.use_or_peek(seat.brain) as brain:
            voice = manner.voice
            if voice is not None and voice == settings.character and voice not in await self._characters(brain):
                voice = None  # erased or reset away, and a member of that name has not agreed to stand in
            prompt = replace(prompt, voice=prompt.voice or voice)
            return await brain.reply(prompt)

    def manner(self, seat: Seat) -> Prompt:
        """The style and voice of a room."""
        chosen = self._manner if seat.room.platform == "console" else Prompt("", persona=self._manner.persona)
        style = chosen.style if chosen.style != "auto" else seat.settings.style or "auto"
        return replace(chosen, style=style, voice=chosen.voice or seat.settings.character)

    def choose(self, room: Room, **changes: str | None) -> None:
        """Set a room's `style` or `character`, which in the terminal overrides the command line."""
        self._parts.rooms.change(room, **changes)
        self.casts.clear()
        if room.platform == "console":
            self._manner = (
                replace(self._manner, style="auto") if "style" in changes else replace(self._manner, voice=None)
            )

    async def said(self, seat: Seat, reply: Reply, sent_id: str, prompt: Message) -> None:
        room = seat.room
        # A brain keeps a line of its own only with the prompt that it answers. A pattern repeats words of the prompt,
        # so one that answers a command's topic, which is never stored, must not look as if it answered nothing.
        answers = prompt.id or (_UNSTORED if reply.pattern else None)
        line = Message(
            reply.text,
            sent_id,
            room.channel,
            BOT_NAME,
            self._parts.clock(),
            answers,
            Kind.BOT,
            server=room.server,
            parent=room.parent,
            discord=room.platform == "discord",
        )
        with self._parts.failures.contained("remember a reply"):
            async with self._parts.pool.use(seat.brain) as brain:
                await brain.said(reply, line)

    async def reacted(self, event: Reacted) -> None:
        async with self._parts.order.turn(event.room.server, event.room.channel):
            voter = Message("", author=event.person.author, discord=True)
            seat = self._parts.rooms.seat(event.room)
            if self.may_learn(seat, voter):
                await self.rate(seat, event.person.author, event.liked, event.message_id)

    async def rate(self, seat: Seat, voter: str, liked: bool, message_id: str | None = None) -> bool:
        """Feedback is learning: the vote is stored, and a liked reply joins the brain. So ask `may_learn` first."""
        if seat.brain not in self._parts.pool.loaded:  # an unloaded brain has no recent replies
            return False
        async with self._parts.pool.use(seat.brain) as brain:
            if brain.recent(seat.room.channel, message_id):
                self._parts.control.voted.put(voter, seat.brain, True)
                await self._parts.save_or_retry()
            return await brain.rate(seat.room.channel, voter, liked, message_id)

    def may_learn(self, seat: Seat, message: Message) -> bool:
        return seat.learns and not (
            self._parts.control.refusal(message, seat.realm) or self._erasure.is_deleted(message)
        )

    async def catch_up(self) -> None:
        for name in list(self._backlogs):
            with self._parts.failures.contained("learn"):
                async with self._parts.pool.use(name) as brain:
                    await self._empty_backlog(brain)

    async def _characters(self, brain: Brain) -> list[str]:
        now = self._parts.clock()
        if brain.name not in self.casts or now - self.casts[brain.name][0] > _CAST_SECONDS:
            self.casts[brain.name] = now, await brain.characters()
        return self.casts[brain.name][1]

    def _answers(self, seat: Seat, event: Heard) -> bool:
        parts, message = self._parts, event.message
        channel = (seat.room.server, seat.room.channel)
        if self.silence(seat) or parts.control.is_ignored(message, seat.realm) or self._erasure.is_deleted(message):
            return False
        if seat.room.platform == "console":
            return True
        if not event.addressed and (
            parts.rng.random() >= seat.settings.chance
            or is_command(message.text)
            or parts.control.has_opted_out(message)
            or not parts.limiter.unprompted.take(channel)
        ):
            return False
        if (channel, message.id) in self._answered:  # Discord may deliver an event twice
            return False
        self._answered.append((channel, message.id))
        if event.addressed:
            return parts.limiter.admit(channel, message.author)
        return parts.limiter.refusal(channel, message.author) is None

    async def _reply_to(self, adapter: Adapter, seat: Seat, event: Heard) -> Reply | None:
        room, message = seat.room, event.message
        prompt = Prompt(message.text, present=event.present, unprompted=not event.addressed)
        if event.addressed:
            async with adapter.typing(room):
                return await self.reply(seat, prompt)
        # It may well say nothing, and that must not use up the replies that the speaker can ask for.
        reply = await self.reply(seat, prompt)
        return reply if reply and self._parts.limiter.admit((room.server, room.channel), message.author) else None

    async def _learn(self, event: Heard) -> None:
        parts = self._parts
        seat = parts.rooms.seat(event.room)
        if not self.may_learn(seat, event.message):
            return
        if parts.rooms.note_place(seat.room, seat.brain, event.message.time):
            await parts.save_or_retry()
        self._backlogs.setdefault(seat.brain, deque(maxlen=_BACKLOG)).append(event)
        async with parts.pool.use(seat.brain) as brain:
            await self._empty_backlog(brain)
            if seat.room.platform == "console":  # nobody else is waiting, so a line that is answered is on disk
                await brain.flush()

    async def _empty_backlog(self, brain: Brain) -> None:
        while backlog := self._backlogs.get(brain.name):
            event = backlog.popleft()
            seat = self._parts.rooms.seat(event.room)
            if seat.brain == brain.name and self.may_learn(seat, event.message):
                await brain.learn(event.message, present=event.present, blocked=await self._parts.rooms.blocked(seat))
        self._backlogs.pop(brain.name, None)
        self.taught.add(brain.name)


def is_direct(room: Room) -> bool:
    """A private thread follows its channel. A direct message has no brain that it could safely answer from."""
    return room.private and not room.parent
