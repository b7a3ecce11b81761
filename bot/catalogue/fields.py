"""The fields that preprint categories cover, for finding a category by a subject's words.

Each line of fields.txt holds a source, its field's name, and terms that mark the field.
"""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from recommender.papers.text import fold

_SHORTEST_STEM = 5
"""A term's shorter words match only whole, so that "rice" is not found in "Ricean"."""


@dataclass(frozen=True, slots=True)
class Field:
    source: str
    name: str
    terms: tuple[str, ...]


@cache
def fields() -> tuple[Field, ...]:
    rows = files(__package__).joinpath("fields.txt").read_text(encoding="utf-8").splitlines()
    parts = (row.split(" | ") for row in rows)
    return tuple(
        Field(source, name, (fold(name), *terms.split(", "))) for source, name, terms in parts
    )


def fields_called(name: str) -> list[Field]:
    return [field for field in fields() if field.terms[0] == fold(name)]


def fields_of(subject: str) -> list[Field]:
    """The fields that a subject's words point to. The longer the terms that match, the earlier."""
    words = fold(subject).split()
    weights = {
        field: sum(len(term) for term in field.terms if _occurs(term.split(), words))
        for field in fields()
    }
    return sorted(filter(weights.get, weights), key=lambda field: -weights[field])


def _occurs(term: list[str], words: list[str]) -> bool:
    starts = range(len(words) - len(term) + 1)
    return any(all(map(_matches, term, words[start:])) for start in starts)


def _matches(stem: str, word: str) -> bool:
    return word.startswith(stem) if len(stem) >= _SHORTEST_STEM else word in (stem, f"{stem}s")
