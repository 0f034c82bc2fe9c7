"""The way back to whoever used a slash command, a menu or a button."""

import asyncio
import io
import logging
import re
from collections.abc import Awaitable, Callable, Iterator
from contextlib import suppress
from datetime import timedelta
from itertools import islice
from typing import Any

import discord

from adapters.contract import Authority, Responder, Role
from adapters.discord.access import FAILURES
from adapters.discord.rooms import authority_of, role_of
from adapters.discord.writing import pieces

log = logging.getLogger(__name__)

DEFER_SECONDS = 1.0  # Discord waits three seconds for the first response
CONFIRM_SECONDS = 120
_TOKEN_LIFE = timedelta(minutes=14)  # a minute short of Discord's
_MAX_PIECES = 4

_Edit = Callable[..., Awaitable[object]]


class InteractionResponder:
    """Answers through the interaction while its token lasts, and by direct message after that. It never raises."""

    def __init__(self, interaction: discord.Interaction, role: Role, public: bool, respell: Callable[[str], str]):
        self._interaction = interaction
        self._role = role
        self._public = public
        self._respell = respell
        self._lock = asyncio.Lock()
        self._thinking = False
        self._progress: _Edit | None = None
        self._progress_expires = False
        # The first response fixes who sees it, so it waits a moment to be the answer itself.
        self._deferral = asyncio.create_task(self._defer())

    async def answer(self, text: str) -> str:
        return await self._say(text, private=not self._public, secret=False)

    async def whisper(self, text: str) -> None:
        await self._say(text, private=True, secret=True)

    async def progress(self, text: str) -> None:
        content = next(pieces(self._respell(text)), "…")
        async with self._lock:
            if not await self._show_progress(content):
                self._progress_expires = not self._expired()
                _, self._progress = await self._send(content, private=not self._public, secret=False)

    async def give(self, name: str, content: bytes) -> None:
        name = re.sub(r"[^\w.-]", "_", name)
        parts = list(_parts(content, self._interaction.filesize_limit))
        async with self._lock:
            for number, part in enumerate(parts, 1):
                file = discord.File(io.BytesIO(part), f"{number}-{name}" if len(parts) > 1 else name)
                await self._send(f"Part {number} of {len(parts)}" if len(parts) > 1 else "", file=file)

    async def confirm(self, question: str, action: Callable[[Responder], Awaitable[None]]) -> None:
        async def agreed(click: discord.Interaction) -> None:
            responder = self  # a click that was acknowledged too late cannot be answered, but the command still can
            if click.response.is_done():
                responder = InteractionResponder(click, self._role, self._public, self._respell)
            if role_of(click.permissions) >= self._role and _covers(authority_of(click), before):
                await action(responder)
            else:
                await responder.whisper("You no longer have the permission for that, so nothing was done.")

        before = authority_of(self._interaction) if self._role else None
        await self.ask(question, _Confirmation(self._interaction.user.id, agreed))

    async def ask(self, question: str, view: "Question") -> None:
        *lead, last = [*islice(pieces(self._respell(question)), _MAX_PIECES)] or ["Are you sure?"]
        async with self._lock:
            for content in lead:
                await self._send(content)
            _, view.edit = await self._send(last, view=view)

    async def finish(self) -> None:
        """Discord shows a command that gets no answer as broken, or as thinking for a quarter of an hour."""
        if self._thinking or not self._interaction.response.is_done():
            await self.whisper("I cannot answer that just now. Try again in a moment.")

    async def _say(self, text: str, *, private: bool, secret: bool) -> str:
        text = self._respell(text)
        contents = [*islice(pieces(text), _MAX_PIECES + 1)] or ["…"]
        async with self._lock:
            if len(contents) > _MAX_PIECES:
                whole = text.encode(errors="replace")[: self._interaction.filesize_limit]
                file = discord.File(io.BytesIO(whole), "answer.txt")
                return (await self._send(contents[0], private=private, secret=secret or private, file=file))[0]
            sent = [await self._send(content, private=private, secret=secret) for content in contents]
            return sent[0][0]

    async def _show_progress(self, content: str) -> bool:
        if self._progress and not (self._progress_expires and self._expired()):
            with suppress(*FAILURES):
                await self._progress(content=content)
                return True
        return False

    async def _defer(self) -> None:
        await asyncio.sleep(DEFER_SECONDS)
        async with self._lock:
            if not self._interaction.response.is_done():
                with suppress(*FAILURES):
                    await self._interaction.response.defer(ephemeral=not self._public, thinking=True)
                    self._thinking = True

    def _expired(self) -> bool:
        return discord.utils.utcnow() - self._interaction.created_at > _TOKEN_LIFE

    async def _send(
        self, content: str, *, private: bool = True, secret: bool = True, **extras: Any
    ) -> tuple[str, _Edit | None]:
        """Send one message, with the lock held. Returns its id and the way to edit it."""
        self._deferral.cancel()
        try:
            if self._expired():
                message = await self._send_late(content, private, secret, extras)
                return str(message.id), message.edit
            return await self._respond(content, private, extras)
        except FAILURES as error:
            log.warning("Could not answer a Discord command: %s", error)
            return "", None

    async def _respond(self, content: str, private: bool, extras: dict[str, Any]) -> tuple[str, _Edit]:
        interaction = self._interaction
        options: dict[str, Any] = {"ephemeral": private, "suppress_embeds": True, **extras}
        if not interaction.response.is_done():
            first = await interaction.response.send_message(content or None, **options)
            return str(first.message_id or ""), interaction.edit_original_response
        # The first follow-up takes the place of "thinking", and is as public as that was, whatever it asks for.
        misplaced = self._thinking and private == self._public
        if misplaced:
            await interaction.edit_original_response(content="…")
        message = await interaction.followup.send(content, wait=True, **options)
        self._thinking = False
        if misplaced:
            await interaction.delete_original_response()
        return str(message.id), message.edit

    async def _send_late(self, content: str, private: bool, secret: bool, extras: dict[str, Any]) -> discord.Message:
        if private:
            try:
                return await self._interaction.user.send(content, suppress_embeds=True, **extras)
            except discord.Forbidden:
                if secret:
                    raise
        channel = self._interaction.client.get_partial_messageable(self._interaction.channel_id or 0)
        return await channel.send(content, suppress_embeds=True, **extras)


class Question(discord.ui.View):
    """The controls under a question, which only the caller may use."""

    def __init__(self, caller: int, seconds: float) -> None:
        super().__init__(timeout=seconds)
        self.edit: _Edit | None = None
        self._caller = caller

    async def interaction_check(self, interaction: discord.Interaction, /) -> bool:
        return interaction.user.id == self._caller and not self.is_finished()

    async def settle(self, click: discord.Interaction, **changes: Any) -> bool:
        """Take the controls away. False if an earlier click has, so that a double click does not act twice."""
        if self.is_finished():
            return False
        self.stop()
        try:
            await click.response.edit_message(view=None, **changes)
        except FAILURES:  # Discord waits only three seconds, but the click counts all the same
            await self._close(**changes)
        return True

    async def on_timeout(self) -> None:
        await self._close(content="Not confirmed in time. Nothing was done.")

    async def _close(self, **changes: Any) -> None:
        if self.edit:
            with suppress(*FAILURES):
                await self.edit(view=None, **changes)


class _Confirmation(Question):
    def __init__(self, caller: int, agreed: Callable[[discord.Interaction], Awaitable[None]]) -> None:
        super().__init__(caller, CONFIRM_SECONDS)
        self._agreed = agreed

    @discord.ui.button(label="Confirm", style=discord.ButtonStyle.danger)
    async def confirm(self, click: discord.Interaction, _: discord.ui.Button["_Confirmation"]) -> None:
        if await self.settle(click):
            await self._agreed(click)

    @discord.ui.button(label="Cancel")
    async def cancel(self, click: discord.Interaction, _: discord.ui.Button["_Confirmation"]) -> None:
        await self.settle(click, content="Cancelled. Nothing was done.")


def _covers(now: Authority | None, before: Authority | None) -> bool:
    """Whether someone still moderates all that they did."""
    if now is None or before is None:
        return before is None
    return now.by_default >= before.by_default and before.moderated.isdisjoint(now.unmoderated)


def _parts(content: bytes, limit: int) -> Iterator[bytes]:
    """A text file in parts that Discord accepts, cut between lines."""
    start = 0
    while len(content) - start > limit:
        end = content.rfind(b"\n", start, start + limit) + 1 or start + limit
        yield content[start:end]
        start = end
    yield content[start:]
