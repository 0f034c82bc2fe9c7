"""Carries an edit to a brain, to its snapshots and to the lines that were made from the old text."""

from collections.abc import Sequence

from msgspec.structs import replace

from brain.keys import message_key
from brain.learn.eraser import Eraser
from brain.learn.writer import Writer
from brain.message import MARKS, Mark, Message
from brain.request import Selection
from brain.text.blocklist import Blocklist


class Editor:
    """Compares a message with every version of it that a restore could bring back."""

    def __init__(self, writer: Writer, eraser: Eraser) -> None:
        self._writer = writer
        self._eraser = eraser

    async def changed(self, messages: Sequence[Message]) -> list[Message]:
        new = {message_key(message): message for message in messages}
        differing = {
            old.key
            for old in await self._eraser.versions(list(new))
            if (revised := self._revised(old, new[old.key or 0], None)) is None
            or revised.text != old.text
            or self._turns_personal(old, new[old.key or 0])
        }
        return [message for key, message in new.items() if key in differing]

    async def edit(self, message: Message, blocklist: Blocklist | None) -> bool:
        """Call under the writer's lock. Returns whether the message is for its author alone from now on."""
        key = message_key(message)
        if versions := await self._eraser.versions([key]):
            revised = self._revised(versions[0], self._writer.intake.marked_like(versions[0], message), blocklist)
            outdated = {old.text for old in versions} - {revised and revised.text}
            if outdated and (revised is None or revised.text != message.text):  # a label may be among what is left out
                await self._writer.lost_labels.before_deleting([key], [replace(message, key=key)])
                await self._writer.lost_labels.save()
            if revised is None:
                await self._eraser.erase(list(await self._eraser.find(Selection(keys=(key,)))))
            elif outdated:
                await self._eraser.rewrite(revised, outdated)
        return any(self._turns_personal(old, message) for old in versions)

    def _turns_personal(self, old: Message, new: Message) -> bool:
        """Whether the edit takes the bot's name out of a told line, or puts it into one about its author."""
        if old.to in MARKS:
            return old.to == Mark.TOLD and new.told == Mark.PERSONAL
        return new.told == Mark.TOLD and self._writer.intake.is_personal(new.text)

    def _revised(self, old: Message, new: Message, blocklist: Blocklist | None) -> Message | None:
        """The stored message with the new text as it is learned. None if that would be skipped."""
        cleaned = self._writer.intake.clean(new, blocklist, {old.to.casefold()})
        return None if isinstance(cleaned, str) else replace(old, text=cleaned[0], to=cleaned[1])
