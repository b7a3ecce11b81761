"""The link to a paper's code."""

import re

from recommender.papers.record import Paper

# An abstract pasted from a PDF has a space where a line broke: after a dot, a hyphen or a slash.
_AFTER_A_HYPHEN = r"(?<=\w-) (?!(?:and|for|to|with|upon|after)\b)(?=\w)"
_BEFORE_A_NAME = r" (?=\w+[-_]\w|[A-Z]\w*\.(?:\s|$))"
_REPOSITORY = re.compile(
    r"(?P<host>git(?:hub|lab|ee)\. ?com|bitbucket\.org|codeberg\.org|anonymous\.4open\.science)"
    rf"(?P<path>/(?:[\w.-]|{_AFTER_A_HYPHEN}){{1,100}}/(?:{_BEFORE_A_NAME})?"
    rf"(?:[\w./-]|{_AFTER_A_HYPHEN})*\w-?)"
)
_NEXT_SENTENCE = re.compile(r"\.(?:Warning|Keywords|The|This|Our|We)$")


def code_link(paper: Paper) -> str:
    """The first repository that the abstract or the links name, if any."""
    return repository_in("\n".join((paper.abstract, *paper.links)))


def repository_in(text: str) -> str:
    """Only the public hosts count, so that a text cannot pass any site off as its code."""
    found = _REPOSITORY.search(text)
    if not found:
        return ""
    return f"https://{found['host']}{_NEXT_SENTENCE.sub('', found['path'])}".replace(" ", "")
