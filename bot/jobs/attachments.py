"""Learns from a file that an admin attached to a command."""

import asyncio
import re
import shutil
from collections.abc import Iterable, Iterator
from importlib import import_module
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec.structs import replace

from adapters.contract import Room, Upload
from bot.config.load import Config
from bot.privacy.holders import erased_elsewhere
from bot.runtime.bot_lock import process_folder
from bot.state.routing import Route, top
from bot.state.shared import State
from bot.wording import counted
from brain import jsonl
from brain.keys import message_key
from brain.message import Message, MynahError
from brain.request import Tally
from brain.storage.folder import file_errors, make_private

MAX_BYTES = 100_000_000
MAX_MESSAGES = 2_000_000
_NAMED = 10  # refused files of one archive


class Attachments:
    """Imports attached files, one at a time."""

    def __init__(self, state: State, config: Config) -> None:
        self._state = state
        self._config = config
        # In the data folder, which the operator keeps private.
        self._folder = process_folder(state.storage.data, state.partition.shards) / "uploads"
        self._one_at_a_time = asyncio.Lock()

    async def learn(self, room: Room, upload: Upload, form: str | None) -> Tally:
        """Raises MynahError if a file is refused, once the good files of its archive are learned."""
        if upload.size > MAX_BYTES:
            raise MynahError(f"That file is over {MAX_BYTES // 10**6} MB. The operator can use: mynah import FILE")
        async with self._one_at_a_time:
            make_private(self._folder)
            with file_errors(self._folder), TemporaryDirectory(dir=self._folder) as folder:
                path = Path(folder) / ("upload-" + re.sub(r"[^\w.#-]", "_", upload.name)[-50:])
                path.touch(mode=0o600)
                await asyncio.to_thread(path.write_bytes, await upload.read())
                try:
                    return await self._learn_file(room, path, form)
                except MynahError as error:
                    cause = str(error).replace(str(path), path.name)
                    raise MynahError(cause.replace(path.name, upload.name)) from None

    async def _learn_file(self, room: Room, path: Path, form: str | None) -> Tally:
        await asyncio.to_thread(import_module, "adapters.importers")  # slow to import, and seldom needed
        from adapters.importers import RefusedError, find_sources
        from bot.config.importing import configured_authors

        state = self._state
        refused: list[MynahError] = []
        authors = configured_authors(self._config)
        found = find_sources([str(path)], format=form, read_jsonl=jsonl.load, authors=authors, refuse=refused.append)
        sources = await asyncio.to_thread(lambda: list(found))
        total, numbers, read = Tally(), count(), 0
        # A turn of its own: the channel's talk goes on, but a move or a deletion of the channel waits for the file.
        async with state.turns.turn(room.server, f"import {room.channel}"):
            route = state.router.route(room)
            state.router.note_place(Room(room.platform, room.server, top(room)), route.brain)
            # The file may be an export of another channel, whose edits and deletions must then reach this brain.
            state.control.imported.put(room.server, route.brain, True)
            await state.control.save()
            erased = await erased_elsewhere(state, room, route.brain)
            async with state.pool.use(route.brain) as brain:
                blocked = await state.router.blocked(route)
                for source in sources:
                    messages = self._admitted(route, zip(numbers, source.messages(mistakes=True), strict=False), erased)
                    try:
                        tally = await brain.learn_all(messages, blocked=blocked, index=False)
                    except RefusedError as error:
                        refused.append(error)
                    else:
                        read += 1
                        total.read += tally.read
                        total.learned += tally.learned
                        total.skipped += tally.skipped
                await brain.index_all()
        if refused:
            done = f"Learned {total.learned:,} from {counted(read, 'file')}, and nothing from {len(refused):,} more:"
            raise MynahError("\n".join([done] * bool(read) + [str(error) for error in refused[:_NAMED]]))
        return total

    async def sweep(self) -> None:
        """Remove what a crash left behind."""
        if not self._one_at_a_time.locked() and self._folder.exists():
            async with self._one_at_a_time:
                await asyncio.to_thread(shutil.rmtree, self._folder)

    def _admitted(self, route: Route, numbered: Iterable[tuple[int, Message]], erased: set[int]) -> Iterator[Message]:
        """They count as a thread of this channel, so that they move and go with it."""
        from adapters.importers import RefusedError

        channel = top(route.room)
        for number, message in numbered:
            if number >= MAX_MESSAGES:
                raise RefusedError(f"I stop at {MAX_MESSAGES:,} messages. The operator can use: mynah import FILE")
            if reason := self._state.control.refusal(message, route.realm):
                yield replace(message, skip=reason)
            elif self._is_for_others(route, message):
                yield replace(message, skip="from a restricted channel")
            elif message.discord and message_key(message) in erased:
                yield replace(message, skip="erased")
            else:
                yield replace(message, server=route.room.server, parent="" if message.channel == channel else channel)

    def _is_for_others(self, route: Route, message: Message) -> bool:
        """Whether it is from a channel of this server that has, or then had, other readers than this one."""
        record = self._state.control.channels.get(route.realm, message.parent or message.channel)
        if record is None or (message.parent or message.channel) == top(route.room):
            return False
        return not {record.audience, record.audience_at(message.time)} <= {"", route.settings.audience}
