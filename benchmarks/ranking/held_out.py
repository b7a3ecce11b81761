"""The figures with weights that never saw the list or the query that is measured.

The lists and queries are cut in two halves. Weights are fitted on each, and measured on the other.
Also shows how well the probabilities are calibrated, in the measured period.
"""

import zlib
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
from scipy.special import expit

from benchmarks.ranking import readers
from benchmarks.ranking.cases import SEARCH_SETS, Case, all_cases, like_cases
from benchmarks.ranking.data import KeptEncoder, arguments, paper_of, records
from benchmarks.ranking.fit import fit
from benchmarks.ranking.judged import ndcg
from benchmarks.ranking.quality import print_row
from benchmarks.ranking.systems import Paperowl
from recommender.ranking import Encoder, score
from recommender.ranking.parameters import FLOOR, Weights

BANDS = (0, FLOOR / 4, FLOOR, 2 * FLOOR, 4 * FLOOR, 1)


def half_of(name: str) -> int:
    return zlib.crc32(name.encode()) % 2


def measure(data: Path, encoder: Encoder | None, unseen: Sequence[Weights]) -> dict[str, str]:
    """``unseen[n]`` was fitted without half n."""
    figures, when = defaultdict(list), readers.period(data)
    system = Paperowl(when.papers, encoder)
    for reader in when.readers:
        system.recommender._engine._weights = unseen[half_of(reader.name)]
        _, recall, f1 = readers.daily(when, system.recommender, reader)
        figures["weekly"].append(readers.weekly(when, system, reader))
        figures["daily recall"].append(recall)
        figures["daily F1"].append(f1)
    bands = calibration(list(like_cases(when, system.recommender)), unseen)
    for name in SEARCH_SETS:
        folder = data / "judged" / name
        system = Paperowl([paper_of(r) for r in records(folder / "papers.jsonl.gz")], encoder)
        for case in records(folder / "cases.jsonl"):
            system.recommender._engine._weights = unseen[half_of(case["query"])]
            figures[name].append(ndcg(system.search(case["query"], 10), case["relevant"]))
    return {name: f"{np.mean(values):.3f}" for name, values in figures.items()} | bands


def calibration(cases: Sequence[Case], unseen: Sequence[Weights]) -> dict[str, str]:
    """In each band of probability, its mean and the share of papers that were listed."""
    model = "likes, with vectors" if score.VECTOR_COSINE in cases[0].features else "likes"
    logits = [score.linear(unseen[half_of(c.name)][model], c.features) for c in cases]
    chances, labels = expit(np.concatenate(logits)), np.concatenate([c.labels for c in cases])
    return {
        f"{low} to {high}: predicted, listed": f"{chances[at].mean():.3f}, {labels[at].mean():.3f}"
        for low, high in pairwise(BANDS)
        for at in [(chances >= low) & (chances < high)]
    }


def report(data: Path, encoder: Encoder, cases: Sequence[Case]) -> None:
    unseen = [fit([case for case in cases if half_of(case.name) != half]) for half in (0, 1)]
    by_words, by_both = measure(data, None, unseen), measure(data, encoder, unseen)
    print_row(["Held out", "TF-IDF", "Encoder"], is_header=True)
    for name in by_words:
        print_row([name, by_words[name], by_both[name]])


def main() -> None:
    options = arguments(__doc__, needs_encoder=True).parse_args()
    encoder = KeptEncoder(options.vectors, options.model)
    report(options.data, encoder, list(all_cases(options.data, encoder)))


if __name__ == "__main__":
    main()
