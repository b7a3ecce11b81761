"""What the citation indexes have in common: a paper with its count, and how they are asked."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol

from recommender.papers.record import Paper
from recommender.sources.base import SourceError
from recommender.sources.listing import paper_of

Ask = Callable[[str, Mapping[str, str]], dict[str, Any] | None]
"""The JSON at a path under the service's root, or None if it has nothing there."""


@dataclass(frozen=True, slots=True)
class Work:
    paper: Paper
    service: str
    key: str = ""
    """The service's own id."""
    citations: int | None = None


@dataclass(frozen=True, slots=True)
class Works:
    found: list[Work] = field(default_factory=list)
    is_cut: bool = False
    """Whether a later page failed."""


class CitationIndex(Protocol):
    name: str

    def names_for(self, paper: Paper) -> list[str]:
        """What the service may know the paper by, the likeliest first."""

    def work(self, name: str) -> Works: ...

    def search(self, words: str, since: str = "", until: str = "") -> Works:
        """The best matches. The dates are ISO 8601."""

    def citations(self, key: str, most: int, newest: bool = False) -> Works: ...

    def references(self, key: str, most: int) -> Works: ...


def gathered(pages: Iterator[list[Work]], most: int) -> Works:
    """Pages up to ``most`` works. Only a failure of the first is raised."""
    found = next(pages, [])
    try:
        while len(found) < most and (page := next(pages, None)) is not None:
            found += page
    except SourceError:
        return Works(found, is_cut=True)
    return Works(found[:most])


def works_in(
    records: Iterable[Any], service: str, convert: Callable[[Any], Paper], key: str, count: str
) -> list[Work]:
    """Of the records that hold a paper. ``key`` and ``count`` name their fields."""
    return [
        Work(paper, service, id_.rpartition("/")[2], cited if type(cited) is int else None)
        for record in records
        if isinstance(id_ := at(record, key), str) and (paper := paper_of(record, convert))
        for cited in [record.get(count)]
    ]


def at(value: Any, *path: str) -> Any:
    """The value under these keys of nested objects, or None."""
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def list_at(value: Any, *path: str) -> list[Any]:
    return found if isinstance(found := at(value, *path), list) else []


def plain_words(text: str) -> str:
    """Without what a service would read as an operator."""
    words = re.findall(r"\w+(?:[.']\w+)*", text)
    return " ".join(word.lower() if word in ("AND", "OR", "NOT") else word for word in words)


def is_path(name: str) -> bool:
    """Whether an identifier can stand in a path without naming another."""
    return {".", ".."}.isdisjoint(name.split("/"))
