"""Simulated readers over the dated arXiv papers: does every interest and member get served?

A reader is a rule, not a person: they like a paper whose text has their subject's pattern and
dislike one that has none of theirs. Each day a digest of five is drawn from the last 14 days.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from benchmarks.ranking.data import KeptEncoder, arguments, arxiv_records, paper_of
from recommender.ranking import Engine, Rating, Taste

DAYS = 20
WINDOW = 14
COUNT = 5
KEEN_LIKES, QUIET_LIKES = 12, 2
SUBJECTS = (
    ("gaussian splatting", "jailbreak"),
    ("retrieval.augmented", "point cloud"),
    ("autonomous driving", "machine translation"),
    ("video generation", "federated"),
    ("chain.of.thought", "remote sensing"),
    ("hallucinat", "time.series"),
    ("medical imag", "code generation"),
    ("object detection", "speech"),
)
"""Pairs of a main subject and a minor one."""

Ranker = Callable[[Taste, list[str]], list[str]]


@dataclass(frozen=True)
class Stream:
    days: list[list[str]]
    texts: dict[str, str]
    """In lower case, with the title as the first line."""

    def about(self, pattern: str) -> set[str]:
        return {id_ for id_, text in self.texts.items() if re.search(pattern, text)}

    def first_likes(self, pattern: str, count: int, member: str) -> list[Rating]:
        """Early papers on a subject. Those that name it in the title go before mere mentions."""
        about = self.about(pattern)
        past = [id_ for day in self.days[:WINDOW] for id_ in day if id_ in about]
        past.sort(key=lambda id_: not re.search(pattern, self.texts[id_].partition("\n")[0]))
        return [Rating(id_, "like", 0, member) for id_ in past[:count]]


def replay(stream: Stream, rank: Ranker, subjects: tuple[str, str], group: bool) -> Any:
    """Days by (main, minor): how many of the digest's papers were on each subject.

    In a channel the keen member reacts to everything, and dislikes the minor subject too; the
    quiet one never reacts again.
    """
    main, minor = map(stream.about, subjects)
    ratings = stream.first_likes(subjects[1], QUIET_LIKES, "quiet")
    ratings += stream.first_likes(subjects[0], KEEN_LIKES, "keen")
    liked = main if group else main | minor
    served = []
    for today in range(WINDOW, len(stream.days)):
        ratings = [replace(rating, age_days=rating.age_days + 1) for rating in ratings]
        seen = {rating.paper_id for rating in ratings}
        recent = (id_ for day in stream.days[today + 1 - WINDOW : today + 1] for id_ in day)
        digest = rank(Taste(tuple(ratings), group=group), [i for i in recent if i not in seen])
        ratings += [Rating(id_, "like" if id_ in liked else "dislike", 0, "keen") for id_ in digest]
        served.append([len(main.intersection(digest)), len(minor.intersection(digest))])
    return np.array(served)


def mean_of_likes(stream: Stream) -> Ranker:
    """The usual recipe: the TF-IDF cosine to the mean of everyone's likes."""
    matrix = TfidfVectorizer(stop_words="english").fit_transform(stream.texts.values())
    row_of = {id_: row for row, id_ in enumerate(stream.texts)}

    def rank(taste: Taste, among: list[str]) -> list[str]:
        likes = [row_of[rating.paper_id] for rating in taste.ratings if rating.kind == "like"]
        scores = (matrix @ np.asarray(matrix[likes].mean(axis=0))[0])[[row_of[i] for i in among]]
        return [among[at] for at in np.argsort(-scores)[:COUNT]]

    return rank


def rankers(stream: Stream, engine: Engine, encode: Callable[[], bool]) -> Iterator[Any]:
    def paperowl(taste: Taste, among: list[str]) -> list[str]:
        hits = engine.recommend(taste, among=engine.pool(among), limit=COUNT)
        return [hit.paper.id for hit in hits if hit.relevant]

    yield "Mean of the likes", mean_of_likes(stream)
    yield "Paperowl, TF-IDF", paperowl
    if encode():
        yield "Paperowl, encoder", paperowl


def main() -> None:
    options = arguments(__doc__).parse_args()
    by_day = groupby(arxiv_records(options.data), lambda record: record["date"])
    days = [[paper_of(record) for record in day] for _, day in by_day][-WINDOW - DAYS :]
    papers = {paper.id: paper for day in days for paper in day}
    texts = {id_: f"{paper.title}\n{paper.abstract}".lower() for id_, paper in papers.items()}
    stream = Stream([[paper.id for paper in day] for day in days], texts)
    engine = Engine(lambda ids: {id_: papers[id_] for id_ in ids})
    engine.add(papers.values())

    def encode() -> bool:
        if not options.no_encoder:
            engine.encoder = KeptEncoder(options.vectors, options.model)
            engine.set_vectors(list(papers), engine.encoder.encode_papers(papers.values()))
        return not options.no_encoder

    print(f"{len(papers):,} papers, {DAYS} digests for each of {len(SUBJECTS)} pairs of subjects\n")
    print("| Simulated | Ranking | On the main subject | On the minor | Digests with both |")
    print("|---|---|---|---|---|")
    for name, rank in rankers(stream, engine, encode):
        for who, group in (("Reader", False), ("Channel", True)):
            served = np.concatenate([replay(stream, rank, pair, group) for pair in SUBJECTS])
            shares = [*(served.mean(axis=0) / COUNT), served.all(axis=1).mean()]
            print(f"| {who} | {name} | {' | '.join(f'{share:.0%}' for share in shares)} |")


if __name__ == "__main__":
    main()
