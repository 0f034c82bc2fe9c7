"""The told line that the bot last repeated in each channel, for a "don't repeat that" which follows a restart."""

from contextlib import suppress
from functools import partial

from msgspec import DecodeError, json

from brain.keys import digest
from brain.learn.writer import Writer
from brain.message import MynahError
from brain.storage.store import Store

_SETTING = "repeated"
_CHANNELS = 100


class Repeated:
    """Keys of messages, by a hash of the channel."""

    def __init__(self, store: Store, writer: Writer) -> None:
        self._store = store
        self._writer = writer

    def note(self, channel: str, keys: tuple[int, ...]) -> None:
        self._writer.in_background(partial(self._save, digest(channel), keys))

    async def last(self, channel: str) -> tuple[int, ...]:
        return (await self._load()).get(digest(channel), ())

    async def _load(self) -> dict[int, tuple[int, ...]]:
        with suppress(DecodeError):
            return json.decode(await self._store.setting(_SETTING) or "{}", type=dict[int, tuple[int, ...]])
        return {}

    async def _save(self, channel: int, keys: tuple[int, ...]) -> None:
        async with self._writer.lock:
            with suppress(MynahError):  # no message is lost with it
                others = [each for each in (await self._load()).items() if each[0] != channel]
                await self._store.remember(
                    _SETTING, json.encode(dict([*others[1 - _CHANNELS :], (channel, keys)])).decode()
                )
