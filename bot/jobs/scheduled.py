"""The work that comes round by the clock: scrubbing, retention and scheduled snapshots."""

from bot.state.brain_names import family
from bot.state.parts import Parts
from bot.times import DAY, HOUR, MINUTE
from brain.storage.folder import brain_names
from brain.storage.tombstones import unscrubbed

SCRUB_SECONDS = HOUR
PRUNE_SECONDS = 10 * MINUTE
"""For a loaded brain. One that is not loaded is pruned daily."""
SNAPSHOT_SECONDS = DAY


class Upkeep:
    def __init__(self, parts: Parts) -> None:
        self._parts = parts
        self._next_scrub = 0.0

    def hurry_scrub(self) -> None:
        """Somebody asked for an erasure that did not finish, so its bytes cannot wait for the hour."""
        self._next_scrub = 0

    async def scrub(self, only: str | None = None) -> None:
        parts = self._parts
        if parts.clock() < self._next_scrub:
            return
        self._next_scrub = parts.clock() + SCRUB_SECONDS
        for name in filter(parts.pool.exists, await unscrubbed(parts.pool.data)):
            if only not in (None, name):
                continue
            try:
                async with parts.pool.use(name) as brain:
                    await brain.scrub()
            except Exception as error:
                parts.failures.report(f"scrub the brain {name}", error)
                self.hurry_scrub()

    async def prune_due(self) -> None:
        parts = self._parts
        if not parts.control.retention.scopes:
            return
        loaded = set(parts.pool.loaded)
        for name in brain_names(parts.pool.data):
            age = parts.clock() - (parts.control.chores.get(name, "prune") or 0)
            if age >= (PRUNE_SECONDS if name in loaded else DAY):
                with parts.failures.contained(f"prune the brain {name}"):
                    await self.prune(name)

    async def prune(self, name: str) -> int:
        parts = self._parts
        rule = parts.control.retention.get(family(name))
        if rule is None:
            return 0
        async with parts.pool.use(name) as brain:
            before = None if rule.seconds is None else parts.clock() - rule.seconds
            pruned = await brain.prune(before=before, keep=rule.messages)
        parts.control.chores.put(name, "prune", parts.clock())
        return pruned

    async def snapshot(self, taught: set[str]) -> None:
        """Snapshot daily the brains that are learning, and take them off the set. The first is due after a day."""
        parts = self._parts
        for name in sorted(taught):
            last = parts.control.chores.get(name, "snapshot")
            if last is None:
                parts.control.chores.put(name, "snapshot", parts.clock())
            elif parts.clock() - last >= SNAPSHOT_SECONDS:
                # A failure waits a day too: copying a brain every minute would keep a nearly full disk full.
                parts.control.chores.put(name, "snapshot", parts.clock())
                taught.discard(name)
                with parts.failures.contained(f"take a snapshot of the brain {name}"):
                    async with parts.pool.peek(name) as brain:
                        await brain.save(scheduled=True)
