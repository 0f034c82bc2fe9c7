"""Keeps the index in step with the store, as Lucene does: new rows become small segments, which merge over time."""

import asyncio
import gc
from collections.abc import AsyncIterator, Callable, Collection, Sequence
from concurrent.futures import Executor
from contextlib import asynccontextmanager, suppress
from functools import partial
from pathlib import Path

import numpy as np

from brain.index.arrays import Array, distinct, locate
from brain.index.cache import read_segment, write_segment
from brain.index.encoder import Encoder
from brain.index.index import Guarded, Index
from brain.index.lines import gather
from brain.index.segment import MAX_TOKENS, Segment, build_segment
from brain.message import MynahError
from brain.storage.backend import Repository
from brain.storage.folder import BusyError
from brain.storage.rows import Row
from brain.storage.store import ENDLESS, Store
from brain.text.language import Language, load_language
from brain.threads import Worker, together

_PAGE_ROWS = 1000
_PAGE_LETTERS = 80_000
_FULL = MAX_TOKENS - _PAGE_LETTERS - 20_000  # room for one more page, however many tokens its letters make
_TAIL = 4000  # tokens: merging up to this size takes about a millisecond
_FEW_ROWS, _FEW_LETTERS = 300, 3 * _TAIL
_RATIO = 4
_CACHE_FROM = 20_000  # tokens: anything smaller is rebuilt at start-up in a few milliseconds
_UNMAP_TRIES, _UNMAP_SECONDS = 20, 0.25


class Indexer:
    """Holds the current Index, and builds, merges and caches its segments. It changes no message."""

    def __init__(self, store: Store, repository: Repository, language: Language, worker: Worker) -> None:
        self.index = Index(language)
        self.waiting = 0
        """How many live messages are stored and not yet searchable. The writer adds to it."""
        self._store = store
        self._folder = repository.cache
        self._worker = worker
        self._repository = repository
        self._files: dict[Segment, str] = {}
        self._covered = 0
        self._guarded = self.index.guarded
        self._ahead: tuple[Encoder, int] | None = None  # the rows after `_covered`, up to this one
        self._likely_rows = _PAGE_ROWS
        self._changing = asyncio.Lock()  # held while rows or segments change
        self._tidying = asyncio.Lock()

    @property
    def covered(self) -> int:
        """The last row that is searchable."""
        return self._covered

    @property
    def behind(self) -> bool:
        """Whether some stored rows are not yet searchable."""
        return self._store.last_written > self._covered

    @property
    def memory(self) -> int:
        return sum(segment.memory for segment in self.index.segments)

    def empty(self, language: Language) -> None:
        """Have no line searchable. Standing requests still hold for those that are heard meanwhile."""
        self.index = Index(language, guarded=self._guarded)

    async def load(self, language: Language) -> None:
        """Read what is cached, and build the rest from the store."""
        async with self._tidying, self._changing:
            await self._load(language)
            if self._repository.owned:  # a crash, or a brain file that was moved away, may have left some
                await asyncio.to_thread(self._sweep, set(self._files.values()))

    @asynccontextmanager
    async def rebuilding(self) -> AsyncIterator[None]:
        """Around a swap of every message in the store, after which the index is built anew."""
        async with self._tidying, self._changing:
            try:
                yield
                await self._load(load_language(await self._store.setting("language") or self.index.language.code))
            except asyncio.CancelledError:  # the swap may have been committed, so `catch_up` must start from nothing
                self.empty(self.index.language)
                self._files, self._covered = {}, -1
                raise

    async def catch_up(self) -> None:
        """Make every stored row searchable."""
        async with self._changing:
            waiting = self.waiting
            if not await self._extend_tail() and (last := await self._store.last_row()) > self._covered:
                self._replace((), await self._build(self._covered + 1, last, self.index.language, self._files))
                self._covered = last
            self.waiting -= waiting

    async def encode_ahead(self) -> None:
        """During an import: do all of `catch_up` but the last segment, which further rows will fill."""
        async with self._changing:
            last, language = await self._store.last_row(), self.index.language
            while True:
                self._ahead = encoder, reached = await self._encode(self._covered + 1, last, language, growing=True)
                if encoder.size < _FULL:
                    return
                new = await self._build(self._covered + 1, reached, language, self._files)
                self._replace((), [await self._cache(each, language.stemmer, self._files) for each in new])
                self._covered = reached

    @asynccontextmanager
    async def hiding(self, rows: Sequence[int]) -> AsyncIterator[None]:
        """Around the deletion of some rows. `tidy` rewrites their segments.

        They are hidden first, so that they stay out of replies wherever the deletion is interrupted.
        """
        async with self._changing:
            self._ahead = self._ahead if max(rows, default=0) <= self._covered else None
            self.index = await asyncio.to_thread(self.index.erasing, np.array(rows, np.uint32))
            self.waiting = max(0, self.waiting - sum(row > self._covered for row in rows))
            yield

    def guard(self, **keys: Collection[int]) -> None:
        """Add to these lists of the index's `guarded`."""
        old = self._guarded._asdict()
        new = {name: distinct(np.append(old[name], np.fromiter(each, np.int64))) for name, each in keys.items()}
        self._set_guarded(self._guarded._replace(**new))

    def lift_standing(self, entries: Sequence[int]) -> None:
        self._set_guarded(self._guarded._replace(standing=np.setdiff1d(self._guarded.standing, entries)))

    def _set_guarded(self, guarded: Guarded) -> None:
        self._guarded = guarded
        self.index = self.index.over(self.index.segments)
        self.index.guarded = self._guarded

    async def tidy(self) -> None:
        """Rewrite segments that hide lines, merge small ones, and bring the cache folder up to date."""
        async with self._tidying:
            async with self._changing:  # a `catch_up` that began earlier may still replace the last segment
                pass
            while old := _next_rewrite(self.index):
                new = await self._make(sum(each.size for each in old), partial(_combine, old, self.index.hidden_rows))
                new = await self._cache(new, self.index.language.stemmer, self._files)
                async with self._changing:
                    self._replace(old, [new] if len(new.lines) else [])
            if not self._repository.owned:
                return
            for segment in self.index.segments:
                if self._wants_file(segment):
                    stored = await self._cache(segment, self.index.language.stemmer, self._files)
                    async with self._changing:
                        self._replace([segment], [stored])
            async with self._changing:
                self._files = {each: name for each, name in self._files.items() if each in self.index.segments}
                await self._store.keep_cached(list(self._files.values()))
                await asyncio.to_thread(self._sweep, set(self._files.values()))

    async def remove_stale(self) -> None:
        """Make sure that no outdated cache file is left. Windows keeps one for as long as a reply has it mapped."""
        for _ in range(_UNMAP_TRIES):
            async with self._tidying, self._changing:
                left = await asyncio.to_thread(self._sweep, set(self._files.values()))
            if not left:
                return
            gc.collect()
            await asyncio.sleep(_UNMAP_SECONDS)
        raise BusyError(
            f"The messages are forgotten, but another program has {left[0]} open, so old bytes remain. "
            "Close that program."
        )

    def needs_tidying(self) -> bool:
        return bool(_next_rewrite(self.index)) or any(map(self._wants_file, self.index.segments))

    def _wants_file(self, segment: Segment) -> bool:
        return self._repository.owned and segment.size >= _CACHE_FROM and segment not in self._files

    async def _load(self, language: Language) -> None:
        segments: list[Segment] = []
        files: dict[Segment, str] = {}
        self.waiting = 0
        self._ahead = None
        records, last = await self._store.cached()
        covered = 0
        for cached in records:
            segment = await asyncio.to_thread(read_segment, self._folder, cached, language.stemmer)
            if segment and cached.first > covered:
                segments += [*await self._build(covered + 1, cached.first - 1, language, files), segment]
                files[segment], covered = cached.name, cached.last
        segments += await self._build(covered + 1, last, language, files)
        self.index = Index(language, segments, guarded=self._guarded)
        self._files, self._covered = files, max(last, covered)

    async def _extend_tail(self) -> bool:
        """A few new rows join the last small segment, which spares a merge. Returns whether that was all of them.

        A reply may be waiting, so this makes one trip to the store and one to the worker.
        """
        if self._ahead or not 0 < self._store.last_written - self._covered < _FEW_ROWS:
            return False
        rows = await self._store.index_rows(self._covered, ENDLESS, _FEW_ROWS)
        if not 0 < len(rows) < _FEW_ROWS or sum(len(row[-1]) for row in rows) > _FEW_LETTERS:
            return False
        tail = [each for each in self.index.segments[-1:] if each.size < _TAIL and not self._tidying.locked()]
        first = tail[0].first if tail else self._covered + 1
        self._replace(tail, [await self._worker.run(_extended, tail, rows, self.index.language, first)])
        self._covered = rows[-1][0]
        return not self.behind

    async def _build(self, first: int, last: int, language: Language, files: dict[Segment, str]) -> list[Segment]:
        segments: list[Segment] = []
        while first <= last:
            encoder, reached = await self._encode(first, last, language)
            if encoder.size:
                segment = await self._make(encoder.size, partial(_finish, encoder, first, reached, self._worker.spare))
                if reached < last:  # full: move it out of memory before building the next
                    segment = await self._cache(segment, language.stemmer, files)
                segments.append(segment)
            first = reached + 1
        return segments

    async def _encode(self, first: int, last: int, language: Language, growing: bool = False) -> tuple[Encoder, int]:
        """As many of these rows as fit a segment, and the last of them. If more are coming, only whole pages."""
        (encoder, reached), self._ahead = self._ahead or (Encoder(language), first - 1), None
        coming: list[Row] = []
        while reached < last - growing * self._likely_rows and encoder.size < _FULL:
            rows, coming = coming or await self._next_page(reached, last), []
            if growing and (not rows or rows[-1][0] == last):
                break
            reached = rows[-1][0] if rows else last
            adding = self._worker.run(encoder.add, rows)
            if growing or reached == last:
                await adding
            else:  # the store reads the next page meanwhile
                coming, _ = await together(self._next_page(reached, last), adding)
        return encoder, reached

    async def _next_page(self, after: int, last: int) -> list[Row]:
        """Long messages come in runs, so after a page that they filled it first reads only a few."""
        for limit in (self._likely_rows, _PAGE_ROWS):
            page = _page(rows := await self._store.index_rows(after, last, limit))
            if len(page) < limit or limit == _PAGE_ROWS:
                break
        self._likely_rows = min(2 * len(page), _PAGE_ROWS) if len(page) < len(rows) else _PAGE_ROWS
        return page

    async def _make(self, tokens: int, job: Callable[[], Segment]) -> Segment:
        """A small segment, which a reply may be waiting for, does not queue behind another brain's large one."""
        return await (self._worker.run(job) if tokens < _CACHE_FROM else self._worker.build(job))

    async def _cache(self, segment: Segment, stemmer: str, files: dict[Segment, str]) -> Segment:
        """Write a segment out, and return it as read back. On a full disk it just stays in memory."""
        if not self._wants_file(segment):
            return segment
        with suppress(OSError, MynahError):
            cached = await asyncio.to_thread(write_segment, self._folder, segment, stemmer)
            await self._store.add_cached(cached, len(segment.lines))
            mapped = await asyncio.to_thread(read_segment, self._folder, cached, stemmer)
            segment = mapped or segment
            files[segment] = cached.name
        return segment

    def _replace(self, old: Sequence[Segment], new: Sequence[Segment]) -> None:
        segments = sorted([*(each for each in self.index.segments if each not in old), *new], key=lambda s: s.first)
        self.index = self.index.over(segments)

    def _sweep(self, kept: set[str]) -> list[Path]:
        """Remove the other cache files, and return those that cannot be removed yet."""
        left = []
        for path in self._folder.glob("*.segment"):
            if path.name not in kept:
                try:
                    path.unlink(missing_ok=True)
                except PermissionError:
                    left.append(path)
        return left


def _page(rows: list[Row]) -> list[Row]:
    """No more rows than fit a page, so that one step never holds the interpreter for long."""
    letters = np.cumsum([len(row[-1]) for row in rows])
    return rows[: int(letters.searchsorted(_PAGE_LETTERS)) + 1]


def _finish(encoder: Encoder, first: int, last: int, spare: Executor | None) -> Segment:
    return build_segment(encoder.finish(), first, last, spare)


def _extended(tail: Sequence[Segment], rows: Sequence[Row], language: Language, first: int) -> Segment:
    encoder = Encoder(language)
    encoder.add(rows)
    parts = [*(each.lines for each in tail), encoder.finish()]
    return build_segment(gather([(lines, np.arange(len(lines))) for lines in parts]), first, rows[-1][0])


def _hides(segment: Segment, hidden: Array) -> bool:
    return bool(hidden.searchsorted(segment.last, side="right") > hidden.searchsorted(segment.first))


def _next_rewrite(index: Index) -> Sequence[Segment]:
    """Neighbouring segments to turn into one, or nothing. Sizes fall by _RATIO, so there are only ever a few."""
    segments = index.segments
    for segment in segments:
        if _hides(segment, index.hidden_rows):
            return [segment]
    for end in range(len(segments), 1, -1):
        start, size = end - 1, segments[end - 1].size
        while start and segments[start - 1].size < min(max(_TAIL, _RATIO * size), MAX_TOKENS - size):
            start -= 1
            size += segments[start].size
        if start < end - 1:
            return segments[start:end]
    return ()


def _combine(segments: Sequence[Segment], hidden: Array) -> Segment:
    parts = [(each.lines, np.flatnonzero(locate(hidden, each.lines.about["row"]) < 0)) for each in segments]
    return build_segment(gather(parts), segments[0].first, segments[-1].last)
