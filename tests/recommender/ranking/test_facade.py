import json
import pickle
import subprocess
import sys
from dataclasses import asdict, replace

import pytest

from recommender import Paper, PaperowlError, Recommender
from recommender.ranking.index.vectors import unit


def test_answers_the_three_questions(catalogue, encoder):
    recommender = Recommender(iter(catalogue(20)), encoder=encoder)
    for hits in (
        recommender.search("quasars", limit=4),
        recommender.similar("galaxy-0", limit=4),
        recommender.recommend(liked=["galaxy-0"], disliked=["tax-0"], limit=4),
    ):
        assert [hit.paper.id.split("-")[0] for hit in hits] == ["galaxy"] * 4
        assert all(hit.score > 0 and hit.reasons for hit in hits)


@pytest.mark.parametrize("liked", [[], ["robot-0"]])
def test_among_drops_no_candidate_but_the_rated(catalogue, encoder, liked):
    papers = [*catalogue(90), Paper("blank", "")]
    papers.append(replace(papers[7], id="twin"))
    among = [paper.id for paper in papers]
    hits = Recommender(papers, encoder).recommend(liked, ["tax-0"], among=among * 2, limit=999)
    assert sorted(hit.paper.id for hit in hits) == sorted({*among} - {*liked, "tax-0"})


def test_no_candidates_or_no_room_give_an_empty_list(catalogue):
    recommender = Recommender(catalogue(2))
    assert recommender.similar("tax-0", among=[]) == recommender.search("tax", limit=0) == []


@pytest.mark.parametrize(
    "ask",
    [
        lambda recommender: recommender.similar("nope"),
        lambda recommender: recommender.similar("tax-0", among=["nope"]),
        lambda recommender: recommender.recommend(["nope"]),
        lambda recommender: recommender.recommend(["tax-0"], ["nope"]),
        lambda recommender: recommender.recommend("nope"),
        lambda _: Recommender([Paper("nope", "One"), Paper("nope", "Two")]),
    ],
)
def test_a_wrong_id_is_named(catalogue, ask):
    with pytest.raises(PaperowlError, match="'nope'"):
        ask(Recommender(catalogue(2)))


def test_importing_the_package_loads_no_heavy_library():
    code = "import sys, recommender; print({'numpy', 'sklearn', 'onnxruntime'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_topics_and_among_are_taken_by_keyword(catalogue):
    recommender = Recommender(catalogue(8))
    hits = recommender.recommend([], [], ["tax-1", "robot-1"], 2, topics=["tax"])
    assert [(hit.paper.id, hit.relevant) for hit in hits] == [("tax-1", True), ("robot-1", False)]
    assert [hit.paper.id for hit in recommender.search("tax", 5, among=["tax-2"])] == ["tax-2"]


def test_a_hit_can_be_copied_and_written_as_json(catalogue):
    (hit,) = Recommender(catalogue(8)).recommend(["tax-0"], limit=1)
    assert pickle.loads(pickle.dumps(hit)) == hit
    assert json.loads(json.dumps(asdict(hit)))["reasons"] == list(hit.reasons)


def test_an_encoder_whose_cosines_all_run_high_ranks_alike(catalogue, subject_encoder):
    class Crowded:
        name = "crowded"

        def encode(self, texts):
            return unit(subject_encoder.encode(texts)) + 1

        def encode_papers(self, papers):
            return unit(subject_encoder.encode_papers(papers)) + 1

    for encoder in (subject_encoder, Crowded()):
        recommender = Recommender(catalogue(20), encoder)
        for hits in (recommender.search("cosmos", 99), recommender.similar("galaxy-0", limit=99)):
            assert {hit.paper.id.split("-")[0] for hit in hits if hit.relevant} == {"galaxy"}
        hits = recommender.recommend(topics=["medieval poetry"]) + recommender.search("poetry")
        assert not any(hit.relevant for hit in hits)
