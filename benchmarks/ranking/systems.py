"""Paperowl and its peers behind one interface.

bm25s is the library itself. The others are published recipes, written again with scikit-learn.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import bm25s
import numpy as np
import Stemmer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

from recommender import Paper, Recommender
from recommender.ranking import Encoder

Among = list[str] | None


class System:
    """Built on a catalogue; answers with ids. A peer supplies scores for the tasks it has."""

    def __init__(self, papers: Sequence[Paper]) -> None:
        self.papers = papers
        self.texts = [f"{paper.title} {paper.abstract}" for paper in papers]
        self.row_of = {paper.id: row for row, paper in enumerate(papers)}

    def search(self, query: str, limit: int) -> list[str]:
        return self._best(self.query_scores(query), limit)

    def similar(self, paper_id: str, limit: int, among: Among = None) -> list[str]:
        return self.recommend([paper_id], [], limit, among)

    def recommend(
        self, liked: list[str], disliked: list[str], limit: int, among: Among = None
    ) -> list[str]:
        likes, dislikes = ([self.row_of[id_] for id_ in ids] for ids in (liked, disliked))
        scores = self.taste_scores(likes, dislikes)
        scores[likes + dislikes] = -np.inf
        if among is not None:
            scores[np.setdiff1d(np.arange(len(scores)), [self.row_of[i] for i in among])] = -np.inf
        return self._best(scores, limit)

    def query_scores(self, query: str) -> Any:
        raise NotImplementedError

    def taste_scores(self, likes: list[int], dislikes: list[int]) -> Any:
        raise NotImplementedError

    def _best(self, scores: np.ndarray, limit: int) -> list[str]:
        return [self.papers[row].id for row in np.argsort(-scores, kind="stable")[:limit]]


class Paperowl(System):
    """The public calls, with their defaults."""

    def __init__(self, papers: Sequence[Paper], encoder: Encoder | None = None) -> None:
        self.recommender = Recommender(papers, encoder)

    def search(self, query: str, limit: int) -> list[str]:
        return [hit.paper.id for hit in self.recommender.search(query, limit=limit)]

    def similar(self, paper_id: str, limit: int, among: Among = None) -> list[str]:
        return [hit.paper.id for hit in self.recommender.similar(paper_id, among, limit)]

    def recommend(
        self, liked: list[str], disliked: list[str], limit: int, among: Among = None
    ) -> list[str]:
        return [hit.paper.id for hit in self.recommender.recommend(liked, disliked, among, limit)]


class PlainTfidf(System):
    def __init__(self, papers: Sequence[Paper]) -> None:
        super().__init__(papers)
        self.vectorizer = TfidfVectorizer(stop_words="english")
        self.matrix = self.vectorizer.fit_transform(self.texts)

    def query_scores(self, query: str) -> Any:
        return self.matrix @ self.vectorizer.transform([query]).toarray()[0]

    def taste_scores(self, likes: list[int], dislikes: list[int]) -> Any:
        return self.matrix @ self.matrix[likes].toarray().mean(axis=0)


class VectorCosine(System):
    def __init__(self, papers: Sequence[Paper], encoder: Encoder) -> None:
        super().__init__(papers)
        self.encoder, self.matrix = encoder, encoder.encode_papers(papers)

    def query_scores(self, query: str) -> Any:
        return self.matrix @ self.encoder.encode([query])[0]

    def taste_scores(self, likes: list[int], dislikes: list[int]) -> Any:
        return self.matrix @ self.matrix[likes].mean(axis=0)


class ArxivSanity(System):
    @cached_property
    def matrix(self) -> Any:
        return _words_and_pairs(
            self.texts, stop_words="english", max_features=20_000, min_df=5, max_df=0.1
        )

    def query_scores(self, query: str) -> Any:
        words = query.lower().split()
        texts = ((paper.title.lower(), paper.abstract.lower()) for paper in self.papers)
        return np.array(
            [sum(20 * (w in title) + min(3, text.count(w)) for w in words) for title, text in texts]
        )

    def taste_scores(self, likes: list[int], dislikes: list[int]) -> Any:
        labels = np.zeros(len(self.papers))
        labels[likes] = 1
        model = LinearSVC(
            C=0.01, class_weight="balanced", tol=1e-6, max_iter=10_000, random_state=0
        )
        return model.fit(self.matrix, labels).decision_function(self.matrix)


class ScholarInbox(System):
    def __init__(self, papers: Sequence[Paper]) -> None:
        super().__init__(papers)
        self.matrix = _words_and_pairs(self.texts, stop_words="english", max_features=10_000)
        self.shuffled = np.random.default_rng(0).permutation(len(papers))

    def taste_scores(self, likes: list[int], dislikes: list[int]) -> Any:
        others = self.shuffled[~np.isin(self.shuffled, likes + dislikes)][:5000].tolist()
        sizes = [len(likes), len(dislikes), len(others)]
        negative = 0.9 * len(dislikes) + 0.1 * len(others)
        weights = sum(sizes) * np.repeat([1 / len(likes), 0.9 / negative, 0.1 / negative], sizes)
        model = LogisticRegression(C=0.4, max_iter=1000)
        model.fit(self.matrix[likes + dislikes + others], np.repeat([1, 0, 0], sizes), weights)
        return model.decision_function(self.matrix)


class AsReview(System):
    """Needs at least one dislike."""

    def __init__(self, papers: Sequence[Paper]) -> None:
        super().__init__(papers)
        self.matrix = _words_and_pairs(self.texts, max_df=0.95)

    def taste_scores(self, likes: list[int], dislikes: list[int]) -> Any:
        sizes = [len(likes), len(dislikes)]
        weights = np.repeat([9.8 / len(likes), 1 / len(dislikes)], sizes)
        model = LinearSVC(C=0.11, random_state=0)
        model.fit(self.matrix[likes + dislikes], np.repeat([1, 0], sizes), weights / weights.mean())
        return model.decision_function(self.matrix)


class Bm25s(System):
    def __init__(self, papers: Sequence[Paper]) -> None:
        super().__init__(papers)
        self.stemmer = Stemmer.Stemmer("english")
        self.retriever = bm25s.BM25()
        self.retriever.index(self._tokens(self.texts, True), show_progress=False)

    def search(self, query: str, limit: int) -> list[str]:
        rows, _ = self.retriever.retrieve(
            self._tokens([query], False), k=limit, show_progress=False
        )
        return [self.papers[row].id for row in rows[0]]

    def _tokens(self, texts: list[str], ids: bool) -> Any:
        """A query's tokens as strings spare bm25s the work of mapping one vocabulary to another."""
        return bm25s.tokenize(
            texts, stopwords="en", stemmer=self.stemmer, return_ids=ids, show_progress=False
        )


def _words_and_pairs(texts: list[str], **options: Any) -> Any:
    return TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True, **options).fit_transform(texts)
