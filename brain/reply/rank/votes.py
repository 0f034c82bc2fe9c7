"""Votes on a brain's replies: they move the ranker, and a liked sentence joins the brain."""

from collections.abc import Iterable

from cachetools import FIFOCache
from msgspec.structs import replace

from brain.keys import digest, liked_key, message_key
from brain.learn.eraser import Eraser
from brain.learn.writer import Writer
from brain.message import Kind
from brain.reply.memory import Said
from brain.reply.rank import model
from brain.request import Gesture, Selection
from brain.storage.store import Store

_REMEMBERED_DELETIONS = 1000


class Votes:
    """One brain's votes. Every method that changes the store is called under the writer's lock."""

    def __init__(self, store: Store, writer: Writer, eraser: Eraser) -> None:
        self.weights: dict[str, float] = {}
        """What the votes add to the ranker's own weights."""
        self._store = store
        self._writer = writer
        self._eraser = eraser
        self._deleted: FIFOCache[str, None] = FIFOCache(_REMEMBERED_DELETIONS)

    async def load(self) -> None:
        self.weights = model.vote_weights(await self._store.votes())

    async def cast(self, said: Said, voter: str, liked: bool) -> bool:
        """False if the reply has been deleted."""
        reply, message = said.reply, said.message
        if message.id in self._deleted:
            return False
        key = liked_key(message_key(message))
        await self._store.vote(digest(voter), key, liked, {} if reply.starter else reply.scores)
        await self.load()
        if not await self._store.is_liked(key):
            await self._eraser.discard(await self._store.keys(Selection(keys=(key,))))
        elif len(reply.sources) > 1 and reply.gesture is not Gesture.REACTION:
            await self._writer.insert([replace(message, kind=Kind.LIKED, id="", key=key, discord=False)])
        return True

    def close_on(self, message_ids: Iterable[str]) -> None:
        """A deleted reply is still in short-term memory, from where a late vote would store it."""
        self._deleted.update(dict.fromkeys(message_ids))

    async def forget(self, voter: str) -> None:
        await self._store.delete_votes(digest(voter))
        await self.load()
