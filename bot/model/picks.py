"""A chosen paper, with the reason for the choice."""

from dataclasses import dataclass

from recommender import Hit, Paper
from recommender.papers.text import fold, shorten
from recommender.ranking.types import kind_of

LESS_CLOSE = "Less closely related"


@dataclass(frozen=True, slots=True)
class Pick:
    """A paper, why it was chosen, and what kind of choice it is."""

    paper: Paper
    why: str = ""
    label: str = ""
    topic: str = ""
    """The name of the stated topic that it serves, if any."""


def pick(hit: Hit, label: str = "") -> Pick:
    interest = f"Interest: {shorten(hit.interest, 60)}" if hit.interest else ""
    # A reason that only repeats the label is left out, unless it stands alone.
    reasons = [reason for reason in hit.reasons if not _repeats(reason, hit.interest)]
    label = label if hit.relevant else LESS_CLOSE
    return Pick(hit.paper, joined(*(reasons or hit.reasons)), joined(label, interest), hit.interest)


def _repeats(reason: str, interest: str) -> bool:
    _, *words = fold(reason).split()
    is_own_words = kind_of(reason) == "words" and set(words) <= set(fold(interest).split())
    return is_own_words or kind_of(reason) == "topic"


def joined(*parts: str) -> str:
    return " · ".join(part for part in parts if part)
