"""Zotero's items as papers, and a paper as a new item."""

import hashlib
from typing import Any

from recommender import Paper
from recommender.formats import csl
from recommender.formats.entry import SUMMARY_MARK, BadEntry
from recommender.formats.library import family_first, identifier_of, is_conference_paper, year_of
from recommender.formats.values import text_of
from recommender.papers.agreement import is_distinctive, is_published
from recommender.papers.merging import title_keys
from recommender.papers.names import given_first, surname_key

_NO_PAPERS = ("note", "attachment", "annotation")
_LABELS = {"arxiv": "arXiv", "doi": "DOI", "openreview": "OpenReview", "pmid": "PMID"}
_MOST_CREATORS = 500
_LONGEST_NAME = 200
_AUTHORS_COMPARED = 3


def paper_of(data: dict[str, Any]) -> Paper | None:
    """None for a note, a file, or an item that says nothing to know a paper by."""
    if data.get("itemType") in _NO_PAPERS:
        return None
    creators = data.get("creators")
    people = [one for one in creators if isinstance(one, dict)] if type(creators) is list else []
    authors = [one for one in people if one.get("creatorType", "author") == "author"]
    venues = ("publicationTitle", "proceedingsTitle", "conferenceName", "bookTitle")
    fields = {
        "creators": authors or people,
        "venue": next(filter(None, (text_of(data.get(name)) for name in venues)), ""),
        "id": data.get("archiveID"),
    }
    try:
        return csl.entry_of(data | fields).to_paper()
    except BadEntry:
        return None


def item_of(paper: Paper, collection: str) -> dict[str, Any]:
    """Zotero refuses a field that the item's type lacks."""
    arxiv = identifier_of(paper, "arxiv")
    if is_conference_paper(paper):
        own = {"itemType": "conferencePaper", "proceedingsTitle": paper.venue}
    elif is_published(paper):
        own = {"itemType": "journalArticle", "publicationTitle": paper.venue}
    else:
        own = {"itemType": "preprint", "repository": "arXiv" if arxiv else paper.venue}
        own["archiveID"] = arxiv and f"arXiv:{arxiv}"
    schemes = (identifier.partition(":") for identifier in paper.identifiers)
    extra = [f"{_LABELS[scheme]}: {value}" for scheme, _, value in schemes if scheme in _LABELS]
    if paper.abstract_is_summary:
        extra.append(SUMMARY_MARK + paper.abstract)
    year = year_of(paper)
    item = own | {
        "title": paper.title,
        "creators": [_creator(name) for name in given_first(paper.authors[:_MOST_CREATORS])],
        "abstractNote": "" if paper.abstract_is_summary else paper.abstract,
        "date": str(paper.date) if paper.date and str(paper.date.year) == year else year,
        "DOI": identifier_of(paper, "doi"),
        "url": paper.url,
        "extra": "\n".join(extra),
        "collections": [collection],
    }
    return {name: value for name, value in item.items() if value}


def hashes_of(item: Paper) -> frozenset[str]:
    """What is kept of an item, to know it again without holding its text."""
    surnames = {surname_key(name) for name in item.authors[:_AUTHORS_COMPARED]}
    if not surnames or is_distinctive(item.title):
        surnames.add("*" if surnames else "")
    return _hashes(item, surnames)


def hashes_sought(paper: Paper) -> frozenset[str]:
    """An item with any of these is the paper: an identifier, or its title and an author.

    A distinctive title is enough where either names no author. The item that would be written
    for the paper is always among them.
    """
    surnames = {surname_key(name) for name in paper.authors[:_AUTHORS_COMPARED]}
    if is_distinctive(paper.title):
        surnames.add("" if surnames else "*")
    written = paper_of(item_of(paper, "")) or paper
    own = {surname_key(name) for name in written.authors[:1]} or {""}
    return _hashes(paper, surnames) | _hashes(written, own)


def _hashes(paper: Paper, surnames: set[str]) -> frozenset[str]:
    titles = title_keys(paper) or {paper.title}
    marks = (*paper.identifiers, *(f"{title} {name}" for title in titles for name in surnames))
    return frozenset(hashlib.sha256(m.encode(errors="replace")).hexdigest()[:16] for m in marks)


def _creator(name: str) -> dict[str, str]:
    family, _, given = family_first(name[:_LONGEST_NAME]).partition(", ")
    parts = {"firstName": given, "lastName": family} if given else {"name": family}
    return {"creatorType": "author", **parts}
