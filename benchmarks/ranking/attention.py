"""What upvotes add as a tie-break, for the readers' lists.

A digest knows only the counts that had been taken by the end of its day. The weight is chosen on
the fitting periods; the measured period is then reported with and without it. TF-IDF alone.
"""

import argparse
from collections.abc import Mapping
from datetime import date, datetime
from pathlib import Path
from unittest.mock import patch

import numpy as np

from benchmarks.ranking import readers
from benchmarks.ranking.cases import PERIODS
from benchmarks.ranking.data import records
from benchmarks.ranking.judged import ndcg
from recommender import Hit, Recommender
from recommender.ranking import Rating, Taste, Topic, select

WEIGHTS = (0.0, 0.1, 0.25, 0.5, 1.0)
"""The last doubles the odds, which is as far as a tie-break may go."""
FIGURES = ("weekly nDCG@10", "daily precision", "daily recall", "daily F1")


class Replay:
    def __init__(self, data: Path, start: date) -> None:
        self.when = readers.period(data, start)
        self._engine = Recommender(self.when.papers)._engine
        self._counts = [
            (record["id"], record["upvotes"], (counted.date() - start).days)
            for record in records(data / "attention" / "hf_daily.jsonl.gz")
            if record["id"] in self.when.day
            for counted in [datetime.fromisoformat(record["counted_at"])]
        ]

    def figures(self, weight: float) -> np.ndarray:
        """Lists by ``FIGURES``."""
        with patch.object(select, "ATTENTION", weight):
            return np.array([[self._weekly(r), *self._daily(r)] for r in self.when.readers])

    def _known_on(self, day: int) -> Mapping[str, int]:
        return {id_: upvotes for id_, upvotes, counted in self._counts if counted <= day}

    def _ranked(
        self, liked: list[str], topics: tuple[Topic, ...], among: list[str], limit: int, day: int
    ) -> list[Hit]:
        ratings = tuple(Rating(id_, "like") for id_ in liked)
        taste = Taste(ratings, topics, upvotes=self._known_on(day))
        return self._engine.recommend(taste, among=self._engine.pool(among), limit=limit)

    def _weekly(self, reader: readers.Reader) -> float:
        when, figures = self.when, []
        for start in range(0, 7 * readers.WEEKS, 7):
            if listed := when.between(start, start + 7, reader.ids):
                week = when.between(start, start + 7)
                hits = self._ranked(when.before(start, reader), (), week, 10, start + 6)
                figures.append(ndcg([hit.paper.id for hit in hits], dict.fromkeys(listed, 1)))
        return float(np.mean(figures))

    def _daily(self, reader: readers.Reader) -> tuple[float, float, float]:
        when, topics = self.when, (Topic(reader.topic, reader.topic),)
        listed = set(when.between(0, 7 * readers.WEEKS, reader.ids))
        sent: dict[str, None] = {}
        for today in sorted({day for day in when.day.values() if day >= 0}):
            new = when.between(max(0, today + 1 - readers.STAYS_NEW), today + 1)
            liked, unsent = [i for i in sent if i in listed], [i for i in new if i not in sent]
            hits = self._ranked(liked, topics, unsent, readers.DIGEST, today)
            sent |= dict.fromkeys(hit.paper.id for hit in hits if hit.relevant)
        right = len(listed.intersection(sent))
        return right / max(len(sent), 1), right / len(listed), 2 * right / (len(sent) + len(listed))


def _row(name: str, values: np.ndarray) -> None:
    print(f"| {name} | {' | '.join(f'{value:.4f}' for value in values)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds attention/ and judged/")
    data = parser.parse_args().data
    replays = (Replay(data, start) for start in PERIODS)
    by_period = [[replay.figures(weight) for weight in WEIGHTS] for replay in replays]
    tried = np.concatenate(by_period, axis=1).mean(axis=1)
    print(f"| | {' | '.join(FIGURES)} |\n|---|{'--:|' * len(FIGURES)}")
    for weight, figures in zip(WEIGHTS, tried, strict=True):
        _row(f"Fitting periods, weight {weight}", figures)
    chosen = WEIGHTS[int(np.argmax(tried[:, 0] + tried[:, -1]))]
    measured = Replay(data, readers.MEASURED)
    without, with_ = measured.figures(0.0), measured.figures(chosen)
    _row("Measured period, without upvotes", without.mean(axis=0))
    _row(f"Measured period, weight {chosen}", with_.mean(axis=0))
    errors = (with_ - without).std(axis=0, ddof=1) / np.sqrt(len(without))
    _row(f"Standard error of the difference, {len(without)} lists", errors)


if __name__ == "__main__":
    main()
