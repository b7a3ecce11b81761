"""Whether an outside hit is about what was asked.

The services also match a paper's full text, and then favour what is much cited. So a famous paper
that only mentions the words would lead, unless it is held to this.
"""

import re
from datetime import date
from math import ceil

from bot.model.query import Query
from recommender import Paper
from recommender.papers.code import code_link
from recommender.papers.merging import title_keys
from recommender.papers.names import same_person, surname_key
from recommender.papers.phrases import mentions
from recommender.papers.sentences import split_sentences
from recommender.papers.text import fold
from recommender.ranking.index.words import ABBREVIATIONS, FILLER_WORDS, STOP_WORDS, stem, words_of

_SHORT = 3
"""Up to so many words are all needed, within the title and one sentence."""
_SHARE = 0.75
"""Of more words, the share needed anywhere in the title and the abstract."""


class Subject:
    """The words of a search, to be compared with papers that no index here has ranked."""

    def __init__(self, text: str) -> None:
        self._text = text
        words = _stems(text)
        self._words = words - set(map(stem, FILLER_WORDS)) or words
        self._titles = title_keys(Paper("", text))
        self._names = [word for word in re.findall(r"\w+", text) if _is_mixed_case(word)]

    def is_title_of(self, paper: Paper) -> bool:
        return not self._titles.isdisjoint(title_keys(paper))

    def is_name_of(self, paper: Paper) -> bool:
        """As in "LoRA: Low-Rank Adaptation of Large Language Models"."""
        name, colon, _ = paper.title.partition(":")
        return bool(colon) and fold(name) == fold(self._text) and not self._is_namesake(paper)

    def share_in_title(self, paper: Paper) -> float:
        return self._held(_stems(paper.title)) / max(len(self._words), 1)

    def is_in(self, paper: Paper) -> bool:
        """The floor: whether the paper holds enough of the words."""
        if self.is_title_of(paper):
            return True
        if not self._words or self._is_namesake(paper):
            return False
        title, count = _stems(paper.title), len(self._words)
        if count > _SHORT:
            return self._held(title | _stems(paper.abstract)) >= ceil(_SHARE * count)
        sentences = ["", *split_sentences(paper.abstract)]
        return any(self._held(title | _stems(sentence)) == count for sentence in sentences)

    def is_whole_in(self, paper: Paper) -> bool:
        return self._held(_stems(f"{paper.title} {paper.abstract}")) == len(self._words)

    def _held(self, stems: set[str]) -> int:
        """How many of the words are among these stems, spelled out or abbreviated."""
        for short, long in ABBREVIATIONS.items():
            spelled = set(map(stem, long))
            if short in stems or spelled <= stems:
                stems = stems | spelled | {short}
        return len(self._words & stems)

    def _is_namesake(self, paper: Paper) -> bool:
        """LoRa is a radio, and LoRA a way of fine-tuning."""
        written = set(filter(_is_mixed_case, re.findall(r"\w+", f"{paper.title} {paper.abstract}")))
        return any(
            name not in written and name.lower() in map(str.lower, written) for name in self._names
        )


def passes_filters(query: Query, paper: Paper) -> bool:
    return (
        _is_in_period(query, paper)
        and all(_is_by(name, paper) for name in query.authors)
        and all(_is_at(venue, paper) for venue in query.venues)
        and all(mentions(paper, phrase) for phrase in query.phrases)
        and not any(mentions(paper, phrase) for phrase in query.without)
        and (not query.code or bool(code_link(paper)))
    )


def _is_in_period(query: Query, paper: Paper) -> bool:
    """A paper known only by its year passes if all of that year does."""
    first = paper.date or (date(paper.year, 1, 1) if paper.year else date.min)
    last = paper.date or (date(paper.year, 12, 31) if paper.year else date.max)
    return (query.since or date.min) <= first and last <= (query.until or date.max)


def _is_by(name: str, paper: Paper) -> bool:
    if " " in name.strip():
        return any(same_person(name, author) for author in paper.authors)
    return surname_key(name) in map(surname_key, paper.authors)


def _is_at(venue: str, paper: Paper) -> bool:
    return f" {fold(venue)} " in f" {fold(paper.venue)} {paper.year} "


def _stems(text: str) -> set[str]:
    return {stem(word) for word in words_of(text) if word not in STOP_WORDS}


def _is_mixed_case(word: str) -> bool:
    return not (word.isupper() or word[1:] == word[1:].lower())
