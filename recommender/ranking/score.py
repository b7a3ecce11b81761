"""Stage two: for each shortlisted paper and each interest, the probability that it is wanted.

Logistic regressions give it: one for a subject learned from likes, one for a topic that is a
phrase, and one for a description. Each has a second set of weights for use with sentence vectors.
"""

from collections.abc import Mapping
from functools import cached_property

import numpy as np

from recommender.ranking.index.segment import saturated
from recommender.ranking.index.tfidf import weigh
from recommender.ranking.interests import Interest, Interests, Learned, Stated
from recommender.ranking.match import Match
from recommender.ranking.parameters import (
    FEWEST_VECTORS,
    FLOOR,
    FOREIGN,
    LARGE_TEAM,
    LOOKALIKE,
    SHORT_ABSTRACT,
    TITLE_WORDS,
    UNLISTED,
    USUAL_TEAM,
)
from recommender.ranking.profile import Profile, contrast_weights
from recommender.ranking.view import View

_WHOLE = "whole phrase"
_PRIORS = ("log of the team", "code link")
VECTOR_COSINE = "vector cosine"
Features = dict[str, np.ndarray]
"""By name, one value for each paper."""


class Shortlist:
    """The papers to score. Tables have one row for each."""

    def __init__(self, view: View, rows: np.ndarray, interests: Interests) -> None:
        self.view, self.rows, self.interests = view, rows, interests
        self.texts = view.index.texts(rows)
        self.meanings = view.vectors.whiten(view.vectors.of(rows)) if view.vectors else None
        self.tfidf = weigh(view.index, self.texts + interests.examples.texts)
        """Its rows go on with the taste's examples."""
        self._shared = self.tfidf.features.searchsorted(interests.space.tfidf.features)
        self._contrasts: dict[float, np.ndarray] = {}

    @cached_property
    def cosines(self) -> np.ndarray:
        """Papers by examples."""
        return self.tfidf.cosines(slice(len(self.rows)), slice(len(self.rows), None))

    @cached_property
    def by_liked_authors(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The examples' authors, how many papers each has, and a table of papers by authors."""
        keys = np.unique(self.interests.examples.authors.values)
        which, rows = self.view.index.find("authors", keys)
        table = np.zeros((len(self.rows), len(keys)), np.float32)
        here = np.isin(rows, self.rows)
        order = self.rows.argsort()
        at = order[self.rows.searchsorted(rows[here], sorter=order)]
        np.add.at(table, (at, which[here]), 1)
        return keys, np.bincount(which, minlength=len(keys)), table

    def word_weights(self, profile: Profile) -> np.ndarray:
        """The profile's weight for each of ``tfidf``'s features."""
        index, contrast = self.view.index, profile.contrast
        if contrast not in self._contrasts:
            self._contrasts[contrast] = contrast_weights(index, self.tfidf.frequency, contrast)
        weights: np.ndarray = profile.others * self._contrasts[contrast]
        weights[self._shared] = profile.words
        return weights


def probabilities(papers: Shortlist, *, priors: bool = True) -> dict[Interest, np.ndarray]:
    """Without ``priors``, only what a paper shares with the interest counts."""
    interests, found = papers.interests, dict[Interest, np.ndarray]()
    topical = {stated: topic_features(papers, stated) for stated in interests.stated}
    for learned in filter(None, (*interests.learned, interests.aversion)):
        features = like_features(papers, learned, topical)
        features = {name: features[name] for name in features if priors or name not in _PRIORS}
        logit = _logit(papers, "likes", features, learned.profile.contrast)
        logit += FOREIGN * np.log(max(learned.profile.familiarity, 0.1))
        found[learned] = expit(logit - np.log(LOOKALIKE) * _by_one_word(papers, learned, logit))
    averse = found[interests.aversion] if interests.aversion else 0
    for stated, features in topical.items():
        logit = _logit(papers, model_for(stated), features)
        if stated.query.is_phrase:
            logit -= np.log(LOOKALIKE) * (features[_WHOLE] == 0)
        elif any(s.stated is stated for s in interests.learned):
            # Once there are likes to go by, a description no longer gets the benefit of the doubt.
            logit -= np.log(UNLISTED["description"])
        # A paper that the dislikes would have recommended loses at least half.
        found[stated] = expit(logit) / (1 + np.sqrt(averse / FLOOR))
    return found


def topic_features(papers: Shortlist, stated: Stated) -> Features:
    query, index = stated.query, papers.view.index
    match = Match(query, papers.texts, papers.rows)
    lengths = index.relative_lengths(papers.texts)[:, None]
    words = np.maximum(saturated(match.words, lengths), match.named)
    shares, rarity = query.idf / query.idf.sum(), query.idf / np.log(len(index) + 2)
    features = {
        "BM25 share of the words": words @ shares,
        "share in the title": match.in_title @ shares,
        "words near each other": saturated(match.near, lengths).mean(axis=1),
        _WHOLE: saturated(match.whole, lengths[:, 0]),
        "rarity of the words found": np.sqrt(match.held @ rarity),
        "rarity of the topic": np.full(len(words), rarity.mean()),
    }
    return features | vector_feature(papers.meanings, stated.meaning, words @ shares)


def like_features(
    papers: Shortlist, learned: Learned, topical: Mapping[Stated, Features]
) -> Features:
    index, tfidf, profile = papers.view.index, papers.tfidf, learned.profile
    size, likes, facts = len(papers.rows), len(profile.likes), index.facts[papers.rows]
    cosines = (tfidf.matrix @ papers.word_weights(profile) * tfidf.scale)[:size] - profile.usual
    # In a catalogue of bare titles one shared word makes a high cosine, and vectors say more.
    fullness = min(1, index.total_length / max(len(index), 1) / SHORT_ABSTRACT) ** 2
    cosines *= fullness if profile.meaning is not None else fullness**0.5
    team = np.where(facts["authors"], facts["authors"].clip(max=LARGE_TEAM), USUAL_TEAM)
    # A topic says most while the likes are few. A phrase only counts against papers that lack it:
    # the others are the topic's own, and are no closer to the likes for having it.
    topic, on_topic = np.full(size, bool(learned.stated) / likes**0.5), np.zeros(size)
    if learned.stated and learned.stated.query.is_phrase:
        topic *= topical[learned.stated][_WHOLE] == 0
    elif learned.stated:
        on_topic = topical[learned.stated]["BM25 share of the words"]
    features = {
        "root of the word cosine": np.sign(cosines) * np.sqrt(np.abs(cosines)),
        "log of the likes": np.full(size, np.log(likes)),
        "shared authors": np.sqrt(_shared_authors(papers, profile.likes)),
        "log of the team": np.log(team / USUAL_TEAM),
        "code link": facts["code"].astype(float),
        "has a topic": topic,
        "on the topic": topic * on_topic,
    }
    by_vector = vector_feature(papers.meanings, profile.meaning, cosines)
    return features | {name: values * (2 - fullness) for name, values in by_vector.items()}


def vector_feature(
    meanings: np.ndarray | None, wanted: np.ndarray | None, words: np.ndarray
) -> Features:
    """The cosines with ``wanted``, if there are enough vectors.

    A paper without one gets that of an encoded paper that ``words`` rank equally, so that waiting
    for its vector is neither a gain nor a loss.
    """
    if meanings is None or wanted is None:
        return {}
    cosines, encoded = meanings @ wanted, meanings.any(axis=1)
    if encoded.all():
        return {VECTOR_COSINE: cosines}
    if encoded.sum() < FEWEST_VECTORS:
        return {}
    levels, first = np.unique(np.sort(words[encoded]), return_index=True)
    usual = np.interp(words, levels, np.sort(cosines[encoded])[first])
    return {VECTOR_COSINE: np.where(encoded, cosines, usual)}


def expit(logits: np.ndarray) -> np.ndarray:
    """The logistic function. SciPy's takes a third of a second to import."""
    return np.asarray(np.exp(-np.logaddexp(0, -logits)))


def model_for(stated: Stated) -> str:
    return "phrase" if stated.query.is_phrase else "description"


def linear(weights: Mapping[str, float], features: Features) -> np.ndarray:
    """A weight or a feature that has no counterpart adds nothing."""
    terms = (weights[name] * values for name, values in features.items() if name in weights)
    return np.asarray(sum(terms, weights.get("intercept", 0.0)))


def _logit(papers: Shortlist, model: str, features: Features, trust: float = 1) -> np.ndarray:
    """``trust`` is the vectors' say: they find a field, but do not tell its papers apart."""
    weights = papers.view.weights
    by_words = linear(weights[model], features)
    if VECTOR_COSINE not in features:
        return by_words
    by_both = linear(weights[f"{model}, with vectors"], features)
    return np.asarray(by_words + trust * (by_both - by_words))


def _by_one_word(papers: Shortlist, learned: Learned, logit: np.ndarray) -> np.ndarray:
    """Which papers with abstracts would clear the floor, yet share nothing much but one word."""
    tfidf, weights = papers.tfidf, papers.word_weights(learned.profile)
    found = (expit(logit) >= FLOOR) & (papers.texts.lengths >= TITLE_WORDS)
    if not found.any():
        return np.asarray(found)
    starts, end = tfidf.matrix.indptr[: len(found)], tfidf.matrix.indptr[len(found)]
    added = np.append(tfidf.matrix.data[:end] * weights.take(tfidf.matrix.indices[:end]), 0)
    rest = np.add.reduceat(added, starts) - np.maximum.reduceat(added, starts)
    return np.asarray(
        found & (rest * tfidf.scale[: len(found)] <= max(learned.profile.usual, 1e-6))
    )


def _shared_authors(papers: Shortlist, likes: np.ndarray) -> np.ndarray:
    """For each paper, the sum over its authors of the share of their papers that is liked."""
    authors, (keys, written, table) = papers.interests.examples.authors, papers.by_liked_authors
    theirs = keys.searchsorted(np.concatenate([authors[at] for at in likes]))
    liked = np.bincount(theirs, minlength=len(keys))
    return np.asarray(table @ (liked / np.maximum(written, liked + 1)).astype(np.float32))
