"""The ranking engine, kept in step with the database and cached on disk."""

import logging
import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from bot.store import Store
from bot.store.papers import Version
from recommender import Paper
from recommender.ranking import Encoder, Engine, IndexCacheError, Pool
from recommender.ranking.encoder import vector_space

log = logging.getLogger(__name__)

PATIENCE_SECONDS = 3.0
_POOLS_KEPT = 32
_QUICK_TO_BUILD = 10_000


@dataclass(frozen=True, slots=True)
class Selection:
    """Some of the catalogue's papers, ready for the engine."""

    ids: frozenset[str]
    pool: Pool


class LiveIndex:
    """Opens on first use. Questions are answered from what it has while it catches up."""

    def __init__(self, store: Store, cache: Path) -> None:
        self._store = store
        self._cache = cache
        self._engine: Engine | None = None
        self._version = self._saved = Version(0, 0, 0, 0)
        self._writing = threading.RLock()
        self._writing_since: float | None = None
        self._selections: OrderedDict[Hashable, Selection] = OrderedDict()
        self._selecting = threading.Lock()

    @property
    def engine(self) -> Engine:
        return self.refresh() if self._engine is None else self._engine

    @property
    def revision(self) -> int:
        """Everything up to this revision of the catalogue is indexed."""
        return self._version.revision

    def refresh(self) -> Engine:
        """Take in what any process has stored since the last call."""
        with self._write():
            target = self._store.papers.version()
            engine, have = self._engine, self._version
            if engine is None:
                engine, have = self._load()
            if engine is None or have.epoch != target.epoch or have.revision > target.revision:
                encoder = None if engine is None else engine.encoder
                engine = Engine(self.rankable, encoder)
                have = replace(target, revision=0, vectors=0)
                if (size := self._store.papers.count()) > _QUICK_TO_BUILD:
                    log.info("Indexing %s papers.", f"{size:,}")
            if have.revision != target.revision:
                engine.add(self._store.papers.changed(have.revision))
            if have.removals != target.removals:
                engine.remove(set(engine.ids()).difference(self._store.papers.ids()))
            if engine.encoder is None:
                target = replace(target, vectors=0)
            elif have.vectors != target.vectors:
                stored = self._store.vectors.between(
                    vector_space(engine.encoder), have.vectors, target.vectors
                )
                for ids, matrix in stored:
                    engine.set_vectors(ids, matrix)
            self._engine, self._version = engine, target
            return engine

    def catch_up(self) -> bool:
        """Refresh for a question. False if another thread's long work leaves papers unindexed.

        The patience counts from the start of that work, so that a rebuild holds up only the
        questions of its first seconds.
        """
        if self._engine is None:
            self.refresh()
        wanted = self._store.papers.version()
        since = self._writing_since
        patience = PATIENCE_SECONDS - (0 if since is None else time.monotonic() - since)
        # Vectors alone are not worth a wait: a paper is ranked fairly without one.
        if self._writing.acquire(timeout=0 if self._holds(wanted) else max(0, patience)):
            try:
                if not self._holds(wanted) or self._lacks_vectors(wanted):
                    self.refresh()
                return True
            finally:
                self._writing.release()
        return self._holds(wanted)

    def use_encoder(self, encoder: Encoder) -> None:
        with self._write():
            self.engine.encoder = encoder
            self.refresh()

    def select(self, name: Hashable, ids: Callable[[], Iterable[str]]) -> Selection:
        """A selection that is shared by all who ask for ``name`` until the catalogue changes."""
        engine, version = self.engine, self._version
        key = (name, version.epoch, version.revision, version.removals)
        with self._selecting:
            if key not in self._selections:
                chosen = frozenset(ids())
                self._selections[key] = Selection(chosen, engine.pool(chosen))
                if len(self._selections) > _POOLS_KEPT:
                    self._selections.popitem(last=False)
            self._selections.move_to_end(key)
            return self._selections[key]

    def save(self) -> None:
        """Write the cache if it is behind. Failing to costs only time at the next start."""
        with self._write():
            version = replace(self._version, vectors=0)
            if self._engine is None or version == self._saved:
                return
            try:
                stamp = f"{version.epoch} {version.revision} {version.removals}"
                self._engine.save(self._cache, stamp)
                self._saved = version
            except (OSError, IndexCacheError) as error:
                log.warning("The index cache was not saved: %s", error)

    def rankable(self, ids: Sequence[str]) -> dict[str, Paper]:
        """Without the records that are only an identifier so far, which have nothing to rank by."""
        found = self._store.papers.fetch(ids)
        return {id_: p for id_, p in found.items() if p.abstract or not p.title_is_label}

    def _holds(self, wanted: Version) -> bool:
        have = self._version
        return (
            have.epoch == wanted.epoch
            and have.revision >= wanted.revision
            and have.removals >= wanted.removals
        )

    def _lacks_vectors(self, wanted: Version) -> bool:
        return self.engine.encoder is not None and self._version.vectors < wanted.vectors

    @contextmanager
    def _write(self) -> Iterator[None]:
        with self._writing:
            outer = self._writing_since
            self._writing_since = outer or time.monotonic()
            try:
                yield
            finally:
                self._writing_since = outer

    def _load(self) -> tuple[Engine | None, Version]:
        try:
            engine, stamp = Engine.load(self._cache, self.rankable)
            epoch, revision, removals = map(int, stamp.split())
        except (IndexCacheError, ValueError):
            if self._cache.exists():
                log.warning("The index cache cannot be used; rebuilding it from the database.")
            return None, self._version
        self._saved = Version(epoch, revision, removals, 0)
        return engine, self._saved
