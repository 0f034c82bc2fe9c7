"""Decides when to answer a message, and gets the answer from the room's brain."""

from contextlib import suppress
from dataclasses import replace

from cachetools import FIFOCache

from adapters.contract import Adapter, Heard
from bot.chat.follow_ups import FollowUps
from bot.chat.public_replies import PublicReplies
from bot.chat.voices import Voices
from bot.privacy.edits import Edits
from bot.privacy.restricted_channels import Audiences
from bot.privacy.shell import ignored_in
from bot.state.routing import Route, in_force
from bot.state.shared import State
from bot.times import describe_duration
from brain.message import Kind, Message, NoVoiceError
from brain.request import Gesture, Prompt, Reply
from brain.text.cleaning import is_command

BOT_NAME = "mynah"
_UNSTORED = "command"
_REMEMBERED_PROMPTS = 500


class Replier:
    """Makes the bot's replies, and tells the brain which were sent. It never learns what people say."""

    def __init__(self, state: State, edits: Edits, audiences: Audiences, voices: Voices) -> None:
        self._state = state
        self._edits = edits
        self._audiences = audiences
        self._voices = voices
        self.follow_ups = FollowUps(state)
        self._public = PublicReplies(state)
        self._answered: FIFOCache[tuple[tuple[str, str], str], None] = FIFOCache(_REMEMBERED_PROMPTS)

    def silence(self, route: Route) -> str | None:
        """Why the bot answers nobody in this room, and what would change that."""
        quiet = route.settings.quiet_until - self._state.clock()
        if not route.speaks:
            if route.settings.speak is None or not route.approved:
                return "I have not been asked to talk here (an admin can say `listen`)"
            return "speaking is off here (a moderator can say `speak on`)"
        if quiet > 0:
            return f"I was told to be quiet for another {describe_duration(quiet)} (a moderator can say `quiet off`)"
        if self._audiences.leaks(route.brain):
            return "messages were erased or a channel turned private, and I could not take them out of this brain yet"
        return None

    async def reply(self, route: Route, prompt: Prompt) -> Reply | None:
        """Answer in the room's style and voice, unless the prompt names a voice. Never learns."""
        state, chosen = self._state, self._voices.chosen(route)
        prompt = replace(
            prompt,
            style=chosen.style,
            seed=state.rng.getrandbits(63),
            channel=route.room.channel,
            blocked=await state.router.blocked(route),
            persona=chosen.persona,
            ignored=self._ignored(route),
        )
        names, voice = self.brains(route), prompt.voice
        if not voice:  # only a brain that has the character speaks as it, lest a member of that name stand in
            voice, names = await self._voices.cast(route, chosen.voice, names)
        prompt, reply = replace(prompt, voice=voice), None
        if route.brain in names:
            with suppress(NoVoiceError):  # their lines may be withheld, or in the other brain
                async with state.pool.use_or_peek(route.brain) as brain:
                    reply = await brain.reply(replace(prompt, explained=False))  # `why` does that
        if route.home in names and route.home != route.brain:
            with state.failures.contained(f"draw on the brain {route.home}"), suppress(NoVoiceError):
                reply = await self._public.better(route, prompt, reply)
        return reply

    def _ignored(self, route: Route) -> frozenset[str]:
        if route.room.platform.terminal:
            return ignored_in(self._state.control, route.brain)
        return frozenset(in_force(self._state.control.ignores.under(route.realm), route.settings.ignores))

    def brains(self, route: Route) -> list[str]:
        """Those that a room may hear from just now."""
        pool, leaks = self._state.pool, self._audiences.leaks
        names = [route.home] if route.room.fleeting else route.brains
        return [name for name in names if not leaks(name) and (name == names[0] or pool.exists(name))]

    async def said(self, route: Route, reply: Reply, sent_id: str, prompt: Message) -> None:
        room = route.room
        # A brain keeps a line of its own only with the prompt that it answers. A pattern repeats words of the prompt,
        # so one that answers a command's topic, which is never stored, must not look as if it answered nothing.
        answers = prompt.id or (_UNSTORED if reply.pattern else None)
        line = Message(
            reply.text,
            sent_id,
            room.channel,
            BOT_NAME,
            self._state.clock(),
            answers,
            Kind.BOT,
            server=room.server,
            parent=room.parent,
            discord=room.platform.stable_ids,
        )
        with self._state.failures.contained("remember a reply"):
            async with self._state.pool.use(route.brain) as brain:
                await brain.said(reply, line)

    def should_answer(self, route: Route, event: Heard) -> bool:
        """Whether a message gets a try at a reply. A yes counts against the rate limits."""
        state, message = self._state, event.message
        channel = (route.room.server, route.room.channel)
        if self.silence(route) or state.control.is_ignored(message, route.realm) or self._edits.is_deleted(message):
            return False
        if route.room.platform.terminal:
            return True
        if not event.addressed and (
            state.rng.random() >= route.settings.chance
            or is_command(message.text)
            or state.control.has_opted_out(message)
            or not state.limiter.unprompted.take(channel)
        ):
            return False
        if (channel, message.id) in self._answered:  # Discord may deliver an event twice
            return False
        self._answered[channel, message.id] = None
        if event.addressed:
            return state.limiter.admit(channel, message.author)
        return state.limiter.refusal(channel, message.author) is None

    async def reply_to(self, adapter: Adapter, route: Route, event: Heard, *, kept: bool) -> Reply | None:
        room, message = route.room, event.message
        prompt = Prompt(
            message.text,
            present=event.present,
            unprompted=not event.addressed,
            teller=message.author if event.addressed else "",
            kept=kept and not room.fleeting,
            gestures=frozenset({Gesture.ACTION, Gesture.REACTION} if room.platform.reactions else {Gesture.ACTION}),
        )
        if event.addressed:
            async with adapter.typing(room):
                return await self.reply(route, prompt)
        # It may well say nothing, and that must not use up the replies that the speaker can ask for.
        reply = await self.reply(route, prompt)
        return reply if reply and self._state.limiter.admit((room.server, room.channel), message.author) else None
