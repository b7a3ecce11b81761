"""A taste as separate interests: its stated topics, and the subjects of each member's likes."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from recommender.ranking.examples import Examples, examples_of, fair_share
from recommender.ranking.match import Match
from recommender.ranking.parameters import (
    ABOUT_TOPIC,
    FEWEST_TITLES,
    MAX_MEMBERS,
    MAX_STATED,
    MAX_SUBJECTS,
    SEPARATE_SUBJECTS,
    SMALLEST_SUBJECT,
    STATED_WORDS,
    TITLE_WORDS,
)
from recommender.ranking.profile import Profile, Space
from recommender.ranking.query import Query, parse
from recommender.ranking.types import Taste, Topic
from recommender.ranking.view import View

_MAX_ALTERNATIVES = 24
_ALTERNATIVES = re.compile(r"[;\n]|\sor\s|,(?![^;\n]*\sand\s)")


@dataclass(frozen=True, eq=False)
class Stated:
    """A topic, or one of its alternatives."""

    topic: Topic
    query: Query
    meaning: np.ndarray | None
    """Its whitened vector."""


@dataclass(frozen=True, eq=False)
class Learned:
    """A subject of one member's likes."""

    profile: Profile
    member: str | None = None
    stated: Stated | None = None
    """The topic that these likes are about, if there is one."""


Interest = Stated | Learned


@dataclass(frozen=True)
class Interests:
    examples: Examples
    space: Space
    stated: list[Stated]
    learned: list[Learned]
    """The last, whose member is None, is that of all likes together, unless there is only one."""
    aversion: Learned | None
    """What the dislikes would be an interest in. It holds a topic's papers back."""
    upvotes: Mapping[str, int]


def interests_of(view: View, taste: Taste) -> Interests:
    examples = examples_of(view, taste)
    space, vectors = Space(view.index, examples), view.vectors
    stated = [
        Stated(topic, query, vectors.whiten(view.encode(query.text)) if vectors else None)
        for topic, query in _queries(view, taste.topics)
    ]
    likes, dislikes = np.flatnonzero(examples.liked), np.flatnonzero(~examples.liked)
    shares = [_share_of(topic.query, examples) for topic in stated if len(likes)]

    def learn(likes: np.ndarray, dislikes: np.ndarray, member: str | None) -> Learned:
        means = [share[likes].mean() for share in shares]
        about = stated[int(np.argmax(means))] if max(means, default=0) >= ABOUT_TOPIC else None
        return Learned(space.fit(likes, dislikes), member, about)

    members = sorted(set(examples.members[likes].tolist()))
    drawn = np.random.default_rng(turn_of(view)).permutation(len(members))[:MAX_MEMBERS]
    learned = [
        learn(subject, dislikes[examples.members[dislikes] == member], member)
        for member in (members[at] for at in sorted(drawn))
        for subject in _subjects(examples, space, likes[examples.members[likes] == member])
    ]
    if len(learned) > 1:
        learned.append(learn(likes, dislikes, None))
    aversion = (
        Learned(space.fit(dislikes, likes[:0]))
        if len(dislikes) and (stated or not learned)
        else None
    )
    return Interests(examples, space, stated, learned, aversion, taste.upvotes)


def turn_of(view: View) -> int:
    """A seed that changes from one digest to the next, so that none is always left out."""
    return len(view.rows) + len(view.index)


def _queries(view: View, topics: tuple[Topic, ...]) -> list[tuple[Topic, Query]]:
    """One for each subject of each topic, within ``MAX_STATED`` and ``STATED_WORDS``."""
    subjects = [
        list(filter(str.strip, _ALTERNATIVES.split(topic.text)))[:_MAX_ALTERNATIVES]
        for topic in topics
    ]
    room = fair_share(list(map(len, subjects)), MAX_STATED)
    chance = np.random.default_rng(turn_of(view))
    parsed = [
        (topic, parse(view.index, texts[at].strip()))
        for topic, texts in zip(topics, subjects, strict=True)
        for at in sorted(chance.permutation(len(texts))[:room])
    ]
    most = fair_share([len(query.words) for _, query in parsed], STATED_WORDS)
    kept = ((t, q if len(q.words) <= most else parse(view.index, q.text, most)) for t, q in parsed)
    return [(topic, query) for topic, query in kept if query.words]


def _share_of(query: Query, examples: Examples) -> np.ndarray:
    """How much of a topic each example has. Of a phrase, that is all or nothing."""
    match = Match(query, examples.texts)
    return np.asarray(
        match.whole > 0 if query.is_phrase else match.held @ query.idf / query.idf.sum()
    )


def _subjects(examples: Examples, space: Space, likes: np.ndarray) -> list[np.ndarray]:
    """Groups of likes that have no more in common than any two papers, by average linkage."""
    likeness = space.likeness(likes)[~np.tri(len(likes), dtype=bool)]
    if (likeness >= SEPARATE_SUBJECTS).all():
        return [likes]
    from scipy.cluster.hierarchy import fcluster, linkage

    distances = 2 - likeness
    tree = linkage(distances.clip(0), "average")
    labels = fcluster(tree, 2 - SEPARATE_SUBJECTS, "distance")
    groups = [likes[labels == label] for label in dict.fromkeys(labels.tolist())]
    groups.sort(key=lambda group: -examples.weights[group].sum())
    lengths = examples.texts.lengths
    # A few bare titles may share no word and still be on one subject.
    minor = [g for g in groups[1:] if lengths[g].max() >= TITLE_WORDS or len(g) >= FEWEST_TITLES]
    least = SMALLEST_SUBJECT * examples.weights[likes].sum()
    minor = [g for g in minor if examples.weights[g].sum() >= least][: MAX_SUBJECTS - 1]
    return [np.setdiff1d(likes, np.concatenate([likes[:0], *minor])), *minor]
