"""How many papers have each feature."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from recommender.ranking.index.counts import HASHED

_MOST_CHANGES = 1 << 17


@dataclass(frozen=True, eq=False)
class Frequencies:
    """A table by feature, and a sorted list of changes to it. A small index has only the list."""

    table: np.ndarray = field(default_factory=lambda: np.zeros(1, np.int32))
    """The last is always 0, for features beyond it."""
    features: np.ndarray = field(default_factory=lambda: np.zeros(0, np.int64))
    changes: np.ndarray = field(default_factory=lambda: np.zeros(0, np.int32))

    def of(self, features: np.ndarray) -> np.ndarray:
        found = self.table.take(features, mode="clip")
        if len(self.features):
            at = self.features.searchsorted(features)
            is_listed = self.features.take(at, mode="clip") == features
            found += self.changes.take(at, mode="clip") * is_listed
        return found

    def of_one(self, feature: int) -> int:
        found: int = self.table.item(feature) if feature < len(self.table) else 0
        if len(self.features):
            at = self.features.searchsorted(feature)
            if at < len(self.features) and self.features.item(at) == feature:
                found += self.changes.item(at)
        return found

    @cached_property
    def spectrum(self) -> tuple[np.ndarray, np.ndarray]:
        """The frequencies that occur, and how many features have each."""
        frequency = self.changes if len(self.table) == 1 else self.table
        sizes = np.bincount(frequency[frequency > 0])
        return np.flatnonzero(sizes), sizes[sizes > 0]

    def changed(self, features: np.ndarray, changes: np.ndarray) -> "Frequencies":
        """With ``changes`` added for distinct ``features``."""
        features = np.concatenate([self.features, features])
        changes = np.concatenate([self.changes, changes])
        if len(self.table) == 1 and len(features) <= _MOST_CHANGES:
            distinct, at = np.unique(features, return_inverse=True)
            return Frequencies(self.table, distinct, np.bincount(at, changes).astype(np.int32))
        table = np.zeros(max(len(self.table), features.max(initial=HASHED) + 2), np.int32)
        table[: len(self.table)] = self.table
        np.add.at(table, features, changes)
        return Frequencies(table)
