"""Stage one: a shortlist of the rows worth scoring, from the inverted index and the vectors."""

from collections.abc import Sequence

import numpy as np

from recommender.ranking.index.counts import HASHED
from recommender.ranking.index.tfidf import idf
from recommender.ranking.interests import Interests
from recommender.ranking.parameters import NAME_WEIGHT, NEGLIGIBLE_WORD, PROFILE_TERMS, SHORTLIST
from recommender.ranking.query import Query
from recommender.ranking.view import View

_LONG_POSTINGS = 50_000
"""In a smaller catalogue every word's postings are quickly read."""
_VECTOR_PRODUCTS = 100_000
"""Papers times interests whose vectors are compared; past it, the last interests alone are."""


def for_interests(view: View, interests: Interests, limit: int) -> np.ndarray:
    """The best rows for each interest. There are ``limit`` and to spare, if that many are left."""
    size = max(SHORTLIST, 3 * limit)
    if len(view.rows) <= size:
        return view.rows
    profiles = [learned.profile for learned in interests.learned]
    each = max(size // (len(profiles) + len(interests.stated)), size // 8)
    parts = [by_query(view, stated.query, each) for stated in interests.stated]
    tfidf = interests.space.tfidf
    stems = slice(tfidf.features.searchsorted(HASHED), None)
    terms, rarity = tfidf.features[stems] - HASHED, idf(view.index, tfidf.frequency[stems])
    for profile in profiles:
        weights = profile.words[stems] * rarity
        top = np.argsort(-np.abs(weights) * (tfidf.frequency[stems] > 0))[:PROFILE_TERMS]
        parts.append(_best(view, view.index.scores(terms[top], weights[top], view.allowed), each))
    meanings = [stated.meaning for stated in interests.stated] + [p.meaning for p in profiles]
    if view.vectors and (whitening := view.vectors.whitening):
        directions = [meaning @ whitening.matrix for meaning in meanings if meaning is not None]
        parts += by_meaning(
            view, directions[-max(1, _VECTOR_PRODUCTS // len(view.rows)) :], each // 2
        )
    rows = np.unique(np.concatenate(parts))
    return rows if len(rows) >= 2 * limit else np.union1d(rows, view.rows[-2 * limit :])


def by_query(view: View, query: Query, count: int) -> np.ndarray:
    """The best rows by BM25. A word that weighs next to nothing is not worth its long postings."""
    weights = query.weights.tolist()
    asked = list(zip(query.terms.tolist(), weights, strict=True))
    for words, spelled, _ in query.respellings:
        asked += [(term, sum(weights[word] for word in words) / len(spelled)) for term in spelled]
    sizes = [view.index.term_frequency(term) for term, _ in asked]
    most = max((w for (_, w), size in zip(asked, sizes, strict=True) if size >= count), default=0)
    is_narrowed = view.allowed is not view.index.alive
    least = 0 if is_narrowed or len(view.index) < _LONG_POSTINGS else NEGLIGIBLE_WORD * most
    terms, rough = np.array([pair for pair in asked if pair[1] >= least]).reshape(-1, 2).T
    scores = view.index.scores(terms.astype(np.int64), rough, view.allowed)
    for named, rows in query.names:
        scores[rows] += NAME_WEIGHT * query.weights[named].sum()
    return _best(view, scores, count)


def by_meaning(view: View, meanings: Sequence[np.ndarray | None], count: int) -> list[np.ndarray]:
    """For each vector, the allowed rows that lie furthest along it."""
    directions = [meaning for meaning in meanings if meaning is not None]
    if not (view.vectors and directions):
        return []
    scores = view.vectors.scores(view.rows, np.array(directions))
    return [view.rows[_highest(row, count, -np.inf)] for row in scores]


def _best(view: View, scores: np.ndarray, count: int) -> np.ndarray:
    """The allowed rows with the highest scores above zero."""
    if view.allowed is view.index.alive and len(view.index) == len(scores):
        return _highest(scores, count, 0)
    if np.count_nonzero(view.allowed) * 3 < len(scores):
        return view.rows.take(_highest(scores[view.rows], count, 0))
    return _highest(scores * view.allowed, count, 0)


def _highest(scores: np.ndarray, count: int, above: float) -> np.ndarray:
    """The positions of the ``count`` highest scores over ``above``, highest first."""
    bound = above
    if len(scores) > 128 * count:
        # The maxima of disjoint groups give a bound that few scores reach, for little work.
        peaks = scores[: len(scores) // 64 * 64].reshape(64, -1).max(axis=0)
        peaks.partition(-count)
        bound = peaks[-count]
    passed = (scores >= bound if bound > above else scores > above).nonzero()[0]
    if len(passed) > 8 * count:
        passed = passed[scores[passed] >= np.partition(scores[passed], -count)[-count]]
    return passed[(-scores[passed]).argsort(kind="stable")[:count]]
