"""CSL-JSON items, as Zotero, Pandoc and Crossref write them."""

import re
from typing import Any

from recommender.formats.authors import authors_in, authors_in_field
from recommender.formats.entry import MAX_AUTHORS, Entry
from recommender.formats.library import identifiers_in, identifiers_in_note, identifiers_in_venue
from recommender.formats.values import date_in, items_of, pmid_in, text_of, year_in
from recommender.papers.names import is_family_name

_OWN_KEYS = frozenset({"author", "issued", "container-title", "DOI", "URL", "PMID", "creators"})
_TYPES = ("article", "book", "chapter", "paper-conference", "report", "thesis", "webpage")
_WHOLE_NAME = ("literal", "name", "fullname", "displayname", "collective", "collectivename")
_GIVEN = ("given", "givenname", "first", "firstname", "forename", "initials")
_FAMILY = ("family", "familyname", "last", "lastname", "surname")
_NAME_PARTS = (
    _GIVEN, ("middle", "middlename"), ("droppingparticle",), ("nondroppingparticle",), _FAMILY,
    ("suffix", "jr"),
)  # fmt: skip


def is_item(record: dict[str, Any]) -> bool:
    if "authors" in map(str.lower, record):
        return False
    return not _OWN_KEYS.isdisjoint(record) or text_of(record.get("type")).startswith(_TYPES)


def entry_of(item: dict[str, Any], place: str = "") -> Entry:
    fields = {key.lower(): value for key, value in item.items()}

    def text(*keys: str) -> str:
        return next(filter(None, (text_of(fields.get(key)) for key in keys)), "")

    issued = _date_text(fields.get("issued")) or _date_text(fields.get("posted")) or text("date")
    venue = text("container-title", "publicationtitle", "event-title", "event", "journal", "venue")
    return Entry(
        place=place,
        title=text("title"),
        abstract=text("abstract", "abstractnote"),
        authors=names_of(fields.get("author") or fields.get("creators")),
        identifiers=[
            *identifiers_in(text("doi")),
            text("id"),
            pmid_in(text("pmid")),
            *identifiers_in_venue(f"{venue} {text('number')}"),
            *identifiers_in_note(text("note", "extra")),
        ],
        links=[text("url")],
        date=date_in(issued),
        year=year_in(issued or text("year")),
        venue=venue,
        keywords=items_of(fields.get("keyword") or fields.get("keywords")),
    )


def names_of(value: Any) -> list[str]:
    """Names from one line, or from a list of strings or objects."""
    if isinstance(value, str):
        return authors_in(value)
    people = value[:MAX_AUTHORS] if isinstance(value, list) else [value]
    if len(people) == 1 and isinstance(people[0], str):
        return authors_in_field(people[0])
    return [name for person in people if (name := _name(person))]


def _name(person: Any) -> str:
    if isinstance(person, str):
        return person.strip()
    if isinstance(person, dict) and isinstance(person.get("author"), dict):
        person = person["author"]  # OpenAlex
    if not isinstance(person, dict):
        return text_of(person)
    fields = {re.sub("[-_ ]", "", key.lower()): text_of(value) for key, value in person.items()}

    def first(keys: tuple[str, ...]) -> str:
        return next(filter(None, map(fields.get, keys)), "")

    whole = first(_WHOLE_NAME)
    if not whole or (first(_GIVEN) and first(_FAMILY)):
        whole = " ".join(first(keys) for keys in _NAME_PARTS).strip()
    # A comma in a group's name must not turn it round; one after a single word is a person's.
    return whole if is_family_name(whole.partition(",")[0]) else whole.replace(",", " ")


def _date_text(value: Any) -> str:
    match value:
        case {"date-parts": [list(parts), *_]} if parts:
            return "-".join(text_of(part).removesuffix(".0") for part in parts)
        case dict():
            return text_of(value.get("raw") or value.get("literal"))
    return text_of(value)
