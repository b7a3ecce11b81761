"""Whether a text has a phrase, however either is spelled.

Quoted phrases, excluded words, follows and mutes are all decided here.
"""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from os.path import commonprefix

from recommender.papers.record import Paper
from recommender.papers.text import fold

_GREEK = "\u0370-\u03ff\u1f00-\u1fff"
_LONE_GREEK = re.compile(f"[α-ωΑ-ΡΣ-Ωµϑϕϵ](?<![{_GREEK}].)(?![{_GREEK}])")
_HYPHEN = re.compile(r"(?<=\w)[-‐‑–]+(?=\w)")
_UNSPACED_SCRIPT = re.compile("[\u3040-\u30ff\u3400-\u9fff]+")
_PREFIXES = ("in", "off", "on", "over", "under", "up")
_SHORTEST_WORD = 4
"""Two words stand for one only from this length on: "fine tuning" does, "not able" does not."""
_LONGEST_COMPOUND = 30
_PHRASES_KEPT = 4096
_ASCII_MARKS = bytes(code for code in range(128) if not chr(code).isalnum())


class Phrases:
    """Many phrases, to be looked for in many papers.

    Plain searches for their letters rule out nearly all, so that few patterns are built or run.
    """

    def __init__(self, phrases: Iterable[str]) -> None:
        self._phrases = [(phrase, *_clues(phrase)) for phrase in dict.fromkeys(phrases)]

    def first_in(self, paper: Paper) -> str:
        """The first that the title, the abstract or a keyword has, or ""."""
        if not self._phrases:
            return ""
        texts = (paper.title, paper.abstract, *paper.keywords)
        letters = "\n".join(map(_letters, texts))
        for phrase, longest, joints in self._phrases:
            if longest in letters and all(any(j in letters for j in some) for some in joints):
                pattern = _pattern(phrase)
                if pattern and any(pattern.search(_folded(text)) for text in texts):
                    return phrase
        return ""


def mentions(paper: Paper, phrase: str) -> bool:
    """Whether the phrase's words stand in the paper, in their order.

    Case, accents, plurals, hyphens and the names of Greek letters make no difference.
    """
    return bool(Phrases([phrase]).first_in(paper))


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


def _letters(text: str) -> str:
    """The folded text without spaces and hyphens. Folding is slow, and only some words need it."""
    if not text.isascii():
        text = "".join(w if w.isascii() else fold(name_greek_letters(w)) for w in text.split())
    return text.encode().lower().translate(None, _ASCII_MARKS).decode()


@lru_cache(maxsize=256)
def _folded(text: str) -> str:
    """As ``fold`` gives it, but with the hyphens kept and a space at either end."""
    return f" {'-'.join(map(fold, _HYPHEN.split(name_greek_letters(text))))} "


@lru_cache(maxsize=_PHRASES_KEPT)
def _clues(phrase: str) -> tuple[str, list[list[str]]]:
    """What a text with the phrase has once its spaces and hyphens are gone.

    That is the start of the longest word, and one spelling of each word with the next one's start.
    """
    forms = [_singular_and_plural(word) for word in fold(name_greek_letters(phrase)).split()]
    starts = [commonprefix(list(some)) for some in forms]  # noqa: RUF071
    joints = [
        [form + start for form in some] for some, start in zip(forms, starts[1:], strict=False)
    ]
    return max(starts, key=len, default=""), joints


@lru_cache(maxsize=_PHRASES_KEPT)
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
