"""Writing papers in a format that reference managers, and this package, can read."""

from collections.abc import Iterable, Mapping
from types import MappingProxyType

from recommender.formats import bibtex, jsonl, ris, table
from recommender.formats.annotation import Annotation
from recommender.formats.entry import FormatError
from recommender.papers.record import Paper

EXTENSIONS: Mapping[str, str] = MappingProxyType(
    {"bibtex": ".bib", "ris": ".ris", "csv": ".csv", "jsonl": ".jsonl"}
)
_ANNOTATING = {"bibtex": bibtex.write, "ris": ris.write, "csv": table.write}


def write(papers: Iterable[Paper], format: str) -> str:
    """The papers as text in one of the formats of EXTENSIONS, to be saved as UTF-8."""
    if format not in EXTENSIONS:
        raise FormatError(
            f"Papers cannot be written as “{format[:40]}”; use bibtex, ris, csv or jsonl."
        )
    return jsonl.write(list(papers)) if format == "jsonl" else write_annotated(papers, format, {})


def write_annotated(
    papers: Iterable[Paper], format: str, annotations: Mapping[str, Annotation]
) -> str:
    """BibTeX, RIS or CSV with a reader's tags and notes, which are given by the papers' ids."""
    return _ANNOTATING[format](list(papers), annotations)
