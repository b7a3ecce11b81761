"""Two typos in a row are mended only into words that go together."""

import pytest

from recommender import Paper


@pytest.mark.parametrize(
    ("typed", "mended"),
    [
        ("coral bleaching", None),
        ("coral", "comal"),
        ("sparce autoencodrs", "sparse autoencoders"),
        ("Mirra Okonkow", "Mira Okonkwo"),
    ],
)
def test_neighbouring_corrections_must_occur_together(shelf, typed, mended):
    papers = [
        Paper("a", "Comal: a method for alignment", authors=("Mira Okonkwo",)),
        Paper("b", "Reaching with sparse autoencoders"),
    ]
    assert shelf.engine(papers).correct(typed) == mended
