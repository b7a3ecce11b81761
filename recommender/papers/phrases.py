"""Whether a text has a phrase, however either is spelled.

Quoted phrases, excluded words, follows and mutes are all decided here.
"""

import re
import unicodedata
from functools import lru_cache

from recommender.papers.text import fold

_GREEK = "\u0370-\u03ff\u1f00-\u1fff"
_LONE_GREEK = re.compile(f"(?<![{_GREEK}])[α-ωΑ-ΡΣ-Ωµϑϕϵ](?![{_GREEK}])")
_HYPHEN = re.compile(r"(?<=\w)[-‐‑–]+(?=\w)")
_UNSPACED_SCRIPT = re.compile("[\u3040-\u30ff\u3400-\u9fff]+")
_PREFIXES = ("in", "off", "on", "over", "under", "up")
_SHORTEST_WORD = 4
"""Two words stand for one only from this length on: "fine tuning" does, "not able" does not."""
_LONGEST_COMPOUND = 30


def has_phrase(text: str, phrase: str) -> bool:
    """Whether the phrase's words stand in the text, in their order.

    Case, accents, plurals, hyphens and the names of Greek letters make no difference.
    """
    pattern = _pattern(phrase)
    return bool(pattern and pattern.search(_folded(text)))


def name_greek_letters(text: str) -> str:
    """Write ``β`` as ``-beta-``, a part of any word that it touches. Greek words stay."""
    return _LONE_GREEK.sub(_letter_name, text)


@lru_cache(maxsize=4096)
def halves(word: str) -> list[tuple[str, str]]:
    """The ways in which a folded word might be written in two parts."""
    if len(word) > _LONGEST_COMPOUND:
        return []
    return [
        (word[:cut], word[cut:])
        for cut in range(1, len(word))
        if word[cut - 1].isdigit() != word[cut].isdigit()
        or (word[cut - 1 : cut + 1].isalpha() and cut > 1 and len(word) - cut > 2)
    ]


def is_prefix(word: str) -> bool:
    """Whether a word that says nothing alone may begin a compound, as in ``over-fitting``."""
    return word in _PREFIXES


def _letter_name(match: re.Match[str]) -> str:
    name = unicodedata.name(unicodedata.normalize("NFKC", match[0])).split()[-1].lower()
    return f"-{name.replace('lamda', 'lambda')}-"


@lru_cache(maxsize=256)
def _folded(text: str) -> str:
    """As ``fold`` gives it, but with the hyphens kept and a space at either end."""
    return f" {'-'.join(map(fold, _HYPHEN.split(name_greek_letters(text))))} "


@lru_cache(maxsize=1024)
def _pattern(phrase: str) -> re.Pattern[str] | None:
    words = fold(name_greek_letters(phrase)).split()
    if not words:
        return None
    if _UNSPACED_SCRIPT.fullmatch("".join(words)):
        return re.compile("[ -]".join(words))
    return re.compile(f"[ -]{'[ -]?'.join(map(_spellings, words))}[ -]")


def _spellings(word: str) -> str:
    """A pattern for a word: singular or plural, whole or in two parts."""
    forms = _singular_and_plural(word)
    for first, second in halves(word):
        spaced = min(len(first), len(second)) >= _SHORTEST_WORD or not word.isalpha()
        gap = "[ -]" if spaced else "-"
        forms |= {first + gap + form for form in _singular_and_plural(second)}
    return f"(?:{'|'.join(sorted(forms))})"


def _singular_and_plural(word: str) -> set[str]:
    if len(word) < 2 or word in ("news", "as", "is", "us", "has", "its", "his"):
        return {word}
    forms = {word, word + "s"} - {"news"}
    if word.endswith(("s", "x", "z", "ch", "sh")):
        forms.add(word + "es")
    if word.endswith("y"):
        forms.add(word[:-1] + "ies")
    if word.endswith("ies"):
        forms.add(word[:-3] + "y")
    if word.endswith(("ses", "xes", "zes", "ches", "shes")):
        forms.add(word[:-2])
    if word.endswith("s") and not word.endswith("ss") and len(word) > 2:
        forms.add(word[:-1])
    return forms
