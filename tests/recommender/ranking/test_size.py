"""What an index costs follows the size of its catalogue."""

import seeds
from recommender.ranking import Engine


def test_a_small_catalogue_has_a_small_cache(tmp_path):
    engine = Engine(lambda _: {})
    engine.add(paper for paper, _ in seeds.load())
    engine.save(tmp_path / "index", "")
    assert (tmp_path / "index").stat().st_size < 5000 * len(engine)
