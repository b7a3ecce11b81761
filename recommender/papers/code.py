"""The link to a paper's code."""

import re

from recommender.papers.record import Paper

_REPOSITORY = re.compile(
    r"(?:git(?:hub|lab)\.com|bitbucket\.org|codeberg\.org|anonymous\.4open\.science)"
    r"/[\w.-]+/[\w./-]*\w"
)


def code_link(paper: Paper) -> str:
    """The first repository that the abstract or the links name, or ""."""
    found = _REPOSITORY.search(" ".join((paper.abstract, *paper.links)))
    return f"https://{found[0]}" if found else ""
