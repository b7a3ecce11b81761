"""The judged sets and their measures. Each gives one figure per case."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import numpy as np

from benchmarks.ranking.data import paper_of, records
from benchmarks.ranking.systems import System
from recommender import Paper

Build = Callable[[Sequence[Paper]], System]
ROUNDS = 10
PER_ROUND = 5


def search_ndcg(folder: Path, build: Build) -> np.ndarray:
    """nDCG@10 of each query."""
    system = build([paper_of(record) for record in records(folder / "papers.jsonl.gz")])
    cases = records(folder / "cases.jsonl")
    return np.array([ndcg(system.search(case["query"], 10), case["relevant"]) for case in cases])


def library_recall(folder: Path, build: Build) -> np.ndarray:
    """The share of the rest of each library that is among 50 recommendations."""
    system = build([paper_of(record) for record in records(folder / "papers.jsonl.gz")])
    return np.array(
        [
            np.isin(case["relevant"], system.recommend(case["liked"], [], 50)).mean()
            for case in records(folder / "cases.jsonl")
        ]
    )


def screening_precision(folder: Path, build: Build) -> np.ndarray:
    """Replays by rounds: the share of each round's recommendations that the review included."""
    papers = list(records(folder / "papers.jsonl.gz"))
    replays = []
    for case in records(folder / "cases.jsonl"):
        system = build([paper_of(paper) for paper in papers if paper["review"] == case["review"]])
        relevant = set(case["relevant"])
        for start in case["starts"]:
            liked, disliked, rounds = list(start["liked"]), list(start["disliked"]), []
            for _ in range(ROUNDS):
                shown = system.recommend(liked, disliked, PER_ROUND)
                liked += [id_ for id_ in shown if id_ in relevant]
                disliked += [id_ for id_ in shown if id_ not in relevant]
                rounds.append(len(relevant.intersection(shown)) / PER_ROUND)
            replays.append(rounds)
    return np.array(replays)


def ndcg(found: Sequence[str], grades: Mapping[str, int]) -> float:
    """At 10."""
    best = sorted(grades.values(), reverse=True)[:10]
    return _dcg([grades.get(id_, 0) for id_ in found[:10]]) / _dcg(best)


def _dcg(gains: Sequence[float]) -> float:
    return float(sum(gain / np.log2(rank + 1) for rank, gain in enumerate(gains, 1)))
