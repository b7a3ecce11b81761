"""What others say about a paper, and the line in which a card shows it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

from bot.model.picks import joined
from bot.model.replies import Card, Reply, Span, counted, line, link
from recommender import Paper
from recommender.papers.code import code_link, repository_in
from recommender.papers.text import shorten

_ORGANISATION = 32
_CLAIM = 48
_CLAUSE_END = re.compile(r"[;|\n]|[,.](?:\s|$)")
_ACCEPTED = re.compile(
    r"\b(?:accepted|to appear|to be (?:published|presented)|published|camera[- ]ready)\b", re.I
)
_NAMED_WITH_YEAR = re.compile(r"[A-Z][A-Za-z-]*[A-Z][A-Za-z]*[ '’-]?(?:20)?[23]\d\b")
_UNDECIDED = re.compile(r"\b(?:not|submi\w+|review|reject\w*|if|withdrawn|format|template)\b", re.I)


@dataclass(frozen=True, slots=True)
class Signals:
    """The latest value of each signal."""

    upvotes: int = 0
    """On Hugging Face."""
    citations: int = 0
    counted_by: str = ""
    """The service that counted the citations."""
    organisation: str = ""
    code: str = ""
    """A repository that a person linked on Hugging Face."""
    guessed_code: str = ""
    """One that a program linked there."""
    comment: str = ""
    """The authors' comment on arXiv."""


def known_code(paper: Paper, signals: Signals | None) -> tuple[str, bool]:
    """The link to a paper's code or "", and whether it is only a program's guess."""
    listed, is_guess = _listed_code(signals or Signals())
    return (own, False) if (own := code_link(paper)) else (listed, is_guess)


def with_signals(reply: Reply, known: Mapping[str, Signals]) -> Reply:
    """The reply with the line on each card whose paper is in ``known``."""
    cards = (_marked(c, known[c.paper_id]) if c.paper_id in known else c for c in reply.cards)
    return replace(reply, cards=tuple(cards)) if known else reply


def claimed_venue(comment: str) -> str:
    """The clause in which the authors say where the paper was accepted, if any."""
    for clause in map(str.strip, _CLAUSE_END.split(comment)):
        names_one = _ACCEPTED.search(clause) or _NAMED_WITH_YEAR.match(clause)
        if names_one and not _UNDECIDED.search(clause) and "/" not in clause:
            return re.sub(r"(?i)^(?:this|the|our) \w+ (?:has been|was|is) ", "", clause)
    return ""


def _marked(card: Card, signals: Signals) -> Card:
    upvotes = f"▲ {signals.upvotes:,}" if signals.upvotes else ""
    citations = counted(signals.citations, "citation") if signals.citations else ""
    claim = shorten(claimed_venue(signals.comment), _CLAIM)
    said = joined(
        upvotes and f"{upvotes} on Hugging Face",
        citations and citations + f" ({signals.counted_by})" * bool(signals.counted_by),
        shorten(signals.organisation, _ORGANISATION),
        claim and f"Authors say “{claim}”",
    )
    links, (code, is_guess) = card.links, _listed_code(signals)
    if code and all(span.text != "Code" for span in links):
        named = link("Code (unconfirmed)" if is_guess else "Code", code)
        links = line(*links, Span(" · ") if links else "", named)
    byline = card.byline and joined(card.byline, upvotes, citations)
    return replace(card, signals=said, links=links, byline=byline)


def _listed_code(signals: Signals) -> tuple[str, bool]:
    stated = repository_in(signals.comment) or signals.code
    return stated or signals.guessed_code, bool(signals.guessed_code and not stated)
