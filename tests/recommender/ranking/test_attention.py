"""Upvotes as a tie-break."""

import pytest

from recommender.ranking import Engine, Rating, Taste, Topic
from recommender.ranking.parameters import ATTENTION
from tests.support.papers import make_paper, make_papers

PAPERS = {paper.id: paper for paper in make_papers(30)}
CORAL = (Topic("coral", "coral reef"),)
LIKES = tuple(Rating(make_paper("coral", n).id, "like") for n in range(2))


@pytest.fixture(scope="module")
def engine():
    made = Engine(lambda ids: {id_: PAPERS[id_] for id_ in ids})
    made.add(PAPERS.values())
    return made


def odds(hit):
    return hit.score / (1 - hit.score)


@pytest.mark.parametrize(("ratings", "topics"), [(LIKES, ()), ((), CORAL)])
def test_a_paper_overtakes_only_those_within_the_cap_and_stays_on_its_side_of_the_floor(
    engine, ratings, topics
):
    plain = engine.recommend(Taste(ratings, topics), limit=40)
    relevant = [hit for hit in plain if hit.relevant]
    assert 1 < len(relevant) < len(plain)
    moved = 0
    for was, hit in enumerate(plain):
        lifted = engine.recommend(Taste(ratings, topics, upvotes={hit.paper.id: 10**9}), limit=40)
        ahead = sum(odds(other) > odds(hit) * (1 + ATTENTION) for other in relevant)

        assert lifted.index(hit) == (ahead if hit.relevant else was)
        moved += lifted != plain
    assert moved


def test_upvotes_take_no_place_from_another_topic(engine):
    topics = (Topic("coral", "coral"), Topic("glacier", "glacier"))
    upvotes = {id_: 500 for id_, paper in PAPERS.items() if paper.title.startswith("Coral")}
    hits = engine.recommend(Taste(topics=topics, upvotes=upvotes), limit=4)

    assert sorted(hit.interest for hit in hits) == ["coral", "coral", "glacier", "glacier"]
