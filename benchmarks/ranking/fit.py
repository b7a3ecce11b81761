"""Learn the ranking's weights, and write them to recommender/ranking/weights.json."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax
from sklearn.linear_model import LogisticRegression

from benchmarks.ranking.cases import Case, all_cases
from benchmarks.ranking.data import KeptEncoder, arguments
from recommender import ranking
from recommender.ranking import score, search
from recommender.ranking.parameters import UNLISTED, Weights

ABSENT_WEIGHT = 10
"""Topics of other fields are few among the cases, and a paper posted for one is a lookalike."""
OF_THE_READER = ("log of the likes", "has a topic")
"""These are the same for every paper, so they bear on the probability alone."""
OF_A_PHRASE = ("BM25 share of the words", "whole phrase")
"""These add nothing for a description."""
PENALTY = 0.2
"""On the squared weights, as in scikit-learn's logistic regression."""


def fit(cases: Sequence[Case]) -> Weights:
    weights = {}
    by_words = [_without(case, score.VECTOR_COSINE) for case in cases]
    by_both = [case for case in cases if score.VECTOR_COSINE in case.features]
    for suffix, some in (("", by_words), (", with vectors", by_both)):
        weights[f"likes{suffix}"] = fit_calibrated([c for c in some if c.model == "likes"])
        weights[f"phrase{suffix}"] = fit_probability([c for c in some if c.model == "phrase"])
        described = [_without(case, *OF_A_PHRASE) for case in some if case.model == "description"]
        weights[f"description{suffix}"] = fit_probability(described)
        searches = [case for case in some if case.model == "search"]
        first = weights[f"search{suffix}"] = fit_order(searches)
        weights[f"feedback{suffix}"] = fit_order([_second_pass(c, first) for c in searches])
    return dict(sorted(weights.items()))


def fit_calibrated(cases: Sequence[Case]) -> dict[str, float]:
    """The order first, so that a long list counts no more than a short one; then Platt scaling."""
    order = fit_order(cases)
    scored = [
        replace(
            case,
            features={n: case.features[n] for n in OF_THE_READER}
            | {"": score.linear(order, case.features)},
        )
        for case in cases
    ]
    scaling = fit_probability(scored)
    slope = scaling.pop("")
    return _named(list(order), slope * np.array(list(order.values()))) | scaling


def fit_probability(cases: Sequence[Case]) -> dict[str, float]:
    labels = np.concatenate([case.labels for case in cases])
    weights = np.concatenate([np.full(len(c.labels), ABSENT_WEIGHT**c.absent) for c in cases])
    weights[labels] *= UNLISTED.get(cases[0].model, 1)
    model = LogisticRegression(solver="newton-cholesky")
    model.fit(np.concatenate([_table(case) for case in cases]), labels, weights)
    return _named(["intercept", *cases[0].features], [*model.intercept_, *model.coef_[0]])


def fit_order(cases: Sequence[Case]) -> dict[str, float]:
    """Conditional logit: a softmax over each shortlist should fall on its relevant papers."""
    lists = [(_table(case), case.labels / case.labels.sum()) for case in cases if case.labels.any()]

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        value, slope = PENALTY * weights @ weights / 2, PENALTY * weights
        for table, wanted in lists:
            logs = log_softmax(table @ weights)
            value, slope = value - wanted @ logs, slope + (np.exp(logs) - wanted) @ table
        return value, slope

    names = list(cases[0].features)
    return _named(names, minimize(loss, np.zeros(len(names)), jac=True).x)


def _second_pass(case: Case, weights: dict[str, float]) -> Case:
    scores = score.linear(weights, case.features)
    order = np.argsort(-scores)
    features = search.feedback(case.cosines[np.ix_(order, order)], scores[order])
    return replace(case, features=features, labels=case.labels[order])


def _table(case: Case) -> np.ndarray:
    return np.column_stack(list(case.features.values()))


def _without(case: Case, *names: str) -> Case:
    return replace(case, features={n: v for n, v in case.features.items() if n not in names})


def _named(names: Sequence[str], values: Sequence[float]) -> dict[str, float]:
    return {name: round(float(value), 2) for name, value in zip(names, values, strict=True)}


def main() -> None:
    options = arguments(__doc__, needs_encoder=True).parse_args()
    weights = fit(list(all_cases(options.data, KeptEncoder(options.vectors, options.model))))
    text = json.dumps(weights, indent=2)
    Path(ranking.__file__).with_name("weights.json").write_text(text + "\n", encoding="utf-8")
    print(text)


if __name__ == "__main__":
    main()
