"""What a reader has added to a paper."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Annotation:
    tags: tuple[str, ...] = ()
    note: str = ""


NO_ANNOTATION = Annotation()
