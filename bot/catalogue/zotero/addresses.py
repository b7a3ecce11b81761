"""The library that somebody names. An address is only read, never fetched."""

import re
from dataclasses import dataclass

from bot.model.errors import Refusal

_SITE = re.compile(r"(?i)(?:https?://)?(?:(?:www|api)\.)?zotero\.org/|zotero://select/")
_NUMBERED = re.compile(r"(?i)(?:(user|group)s?[/: ] ?)?([0-9]{1,12})(?:/.*)?")
_COLLECTION = re.compile(r"/(?:collections|collectionKey)/([A-Za-z0-9]{8})(?:/|$)")
_KEY = re.compile(r"(?=.*[A-Za-z])[\w-]{20,200}", re.ASCII)
_OWN = ("me", "mine", "my library", "library", "mylibrary")


@dataclass(frozen=True, slots=True)
class Address:
    """With neither ``id`` nor ``username``, the library of whoever's key it is."""

    kind: str = ""
    """``users`` or ``groups``. A bare id does not tell."""
    id: str = ""
    username: str = ""
    collection: str = ""


def take_key(text: str) -> tuple[str, str]:
    """The text without any word that looks like a key, and the first such word."""
    keys = [word for word in text.split() if _KEY.fullmatch(word)]
    return " ".join(word for word in text.split() if word not in keys), next(iter(keys), "")


def parse_address(text: str) -> Address:
    """A refusal does not quote the text, which may be a mistyped key."""
    text = re.split(r"[?#|>]", text.strip().lstrip("<"))[0]
    site = _SITE.match(text)
    path = text[site.end() :] if site else text
    collection = collection_in(text)
    if numbered := _NUMBERED.fullmatch(path):
        kind = f"{numbered[1].lower()}s" if numbered[1] else ""
        return Address(kind, str(int(numbered[2])), collection=collection)
    first = path.partition("/")[0].lower()
    if first in _OWN:
        return Address("users", collection=collection)
    if site and first not in ("groups", "users", "settings") and re.fullmatch(r"[\w.-]+", first):
        return Address("users", username=first, collection=collection)
    raise Refusal(
        "I can't tell which Zotero library that is. Give the address of its page on zotero.org "
        "(a group's has its number in it), or its id as user:123 or group:123."
    )


def collection_in(text: str) -> str:
    """The key of the collection in an address."""
    found = _COLLECTION.search(re.split(r"[?#|>]", text)[0])
    return found[1].upper() if found else ""
