"""Training cases: the features that the ranking's own stages give, with labels."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

import numpy as np

from benchmarks.ranking import readers
from benchmarks.ranking.data import paper_of, records
from recommender import Recommender
from recommender.papers.text import fold
from recommender.ranking import Encoder, Rating, Taste, Topic, retrieve, score, search
from recommender.ranking.index.words import stem
from recommender.ranking.interests import interests_of
from recommender.ranking.view import View

PERIODS = (date(2025, 6, 16), date(2026, 1, 12), date(2026, 3, 9), date(2026, 5, 4))
"""Their first days. None overlaps the measured period."""
ENCODED_PERIODS = 2
"""Encoding a period takes a quarter of an hour."""
SEARCH_SETS = ("scifact", "cranfield", "litsearch")
LIKES = (1, 2, 4, 8, 16, 1000)
KEYWORDS = 600


@dataclass(frozen=True)
class Case:
    """One question's shortlist."""

    model: str
    name: str
    """Of the list or the query. Cases of one name are held out together."""
    features: score.Features
    labels: np.ndarray
    absent: bool = False
    """Whether its topic is of another field."""
    cosines: np.ndarray | None = None
    """Between a search's papers."""


def all_cases(data: Path, encoder: Encoder) -> Iterator[Case]:
    for number, start in enumerate(PERIODS):
        when = readers.period(data, start)
        recommender = Recommender(when.papers, encoder if number < ENCODED_PERIODS else None)
        yield from like_cases(when, recommender)
        yield from list_topic_cases(when, recommender)
    yield from keyword_cases(data, encoder)
    for name in SEARCH_SETS:
        yield from search_cases(data / "judged" / name, encoder)


def like_cases(when: readers.Period, recommender: Recommender) -> Iterator[Case]:
    """Each week of each list, from its last few papers or from all, with its topic or without."""
    draw = random.Random(0)
    for start in range(0, 7 * readers.WEEKS, 7):
        view = _view(recommender, when.between(start, start + 7))
        for reader in when.readers:
            for count in draw.sample(LIKES, 3):
                ratings = tuple(Rating(id_, "like") for id_ in when.before(start, reader)[-count:])
                topics = (Topic("", reader.topic),) * draw.randint(0, 1)
                interests = interests_of(view, Taste(ratings, topics))
                rows = retrieve.for_interests(view, interests, 1)
                papers = score.Shortlist(view, rows, interests)
                topical = {s: score.topic_features(papers, s) for s in interests.stated}
                features = score.like_features(papers, interests.learned[-1], topical)
                yield Case("likes", reader.name, features, _labels(view, rows, reader.ids))


def list_topic_cases(when: readers.Period, recommender: Recommender) -> Iterator[Case]:
    """The lists' topics; and model-written topics of other fields, which no paper is about."""
    absent = (Path(__file__).parent / "absent_topics.txt").read_text(encoding="utf-8").splitlines()
    view = _view(recommender, when.between(0, 7 * readers.WEEKS))
    for topic in absent:
        yield from _topic_cases(view, topic, topic, [])
    for start in range(0, 7 * readers.WEEKS, readers.STAYS_NEW):
        view = _view(recommender, when.between(start, start + readers.STAYS_NEW))
        for reader in when.readers:
            yield from _topic_cases(view, reader.name, reader.topic, reader.ids)


def keyword_cases(data: Path, encoder: Encoder) -> Iterator[Case]:
    """A paper is about a topic if one of its authors' keywords has all of the topic's words."""
    found = list(records(data / "iclr2026.jsonl.gz"))
    keywords = {r["id"]: sorted({fold(word) for word in r.get("keywords", ())}) for r in found}
    uses = Counter(word for words in keywords.values() for word in words)
    stems = {keyword: set(map(stem, keyword.split())) for keyword in uses}
    view = _view(Recommender(map(paper_of, found), encoder))
    for topic in random.Random(0).sample(sorted(w for w in uses if uses[w] >= 3 and w), KEYWORDS):
        wording = {word for word in uses if stems[topic] <= stems[word]}
        about = [id_ for id_, words in keywords.items() if wording.intersection(words)]
        yield from _topic_cases(view, topic, topic, about)


def search_cases(folder: Path, encoder: Encoder) -> Iterator[Case]:
    view = _view(Recommender(map(paper_of, records(folder / "papers.jsonl.gz")), encoder))
    for case in records(folder / "cases.jsonl"):
        if found := search.find(view, case["query"], limit=20):
            labels = _labels(view, found.rows, [i for i, n in case["relevant"].items() if n > 0])
            cosines = search.cosines_of(view.index, found.texts, np.arange(len(labels)))
            yield Case("search", case["query"], found.features, labels, cosines=cosines)


def _topic_cases(view: View, name: str, text: str, about: list[str]) -> Iterator[Case]:
    interests = interests_of(view, Taste(topics=(Topic("", text),)))
    papers = score.Shortlist(view, retrieve.for_interests(view, interests, 1), interests)
    for stated in interests.stated:
        features, labels = score.topic_features(papers, stated), _labels(view, papers.rows, about)
        yield Case(score.model_for(stated), name, features, labels, absent=not about)


def _view(recommender: Recommender, among: Sequence[str] | None = None) -> View:
    return recommender._engine._view(recommender._pool(among), ())


def _labels(view: View, rows: np.ndarray, relevant: Sequence[str]) -> np.ndarray:
    return np.isin(rows, view.index.rows(relevant))
