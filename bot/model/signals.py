"""What others say about a paper, and the line in which a card shows it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

from bot.model.picks import joined
from bot.model.replies import Card, Reply, Span, counted, line, link
from recommender import Paper
from recommender.papers.code import code_link, repository_in
from recommender.papers.text import shorten

_LINE, _COMPACT_LINE = 100, 52
_ORGANISATION, _CLAIM = 34, 38
_SHORTENED = ("J", "Proc", "Trans", "Conf", "Int", "Sci", "Rev", "Phys", "Mach", "Learn", "Graph")
_CLAUSE_END = re.compile(
    r"[;|\n]|,\s|[,.]$|" + "".join(rf"(?<!\b{word})" for word in _SHORTENED) + r"\.\s"
)
_ACCEPTED = re.compile(
    r"\b(?:accepted|to appear|published|presented) (?:as|at|by|for|in|to)\b|\bcamera[- ]ready\b",
    re.I,
)
_NAMED_WITH_YEAR = re.compile(r"[A-Z][A-Za-z-]*[A-Z][A-Za-z]*(?:[ -]?20| ?['’])\d\d\b")
_UNDECIDED = re.compile(r"\b(?:submi(?:tted|ssion)|under review|rejected|withdrawn)\b", re.I)
_OTHERWISE = re.compile(r"\b(?:not|if|code|format|template|version of|exten\w+)\b|/", re.I)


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
    cards = (
        _marked(card, known[card.paper_id], bool(reply.menu)) if card.paper_id in known else card
        for card in reply.cards
    )
    return replace(reply, cards=tuple(cards)) if known else reply


def claimed_venue(comment: str) -> str:
    """The clause in which the authors say where the paper was accepted, if any."""
    for clause in map(str.strip, _CLAUSE_END.split(comment)):
        is_named = _NAMED_WITH_YEAR.match(clause) and not _UNDECIDED.search(comment)
        if (is_named or _ACCEPTED.search(clause)) and not _OTHERWISE.search(clause):
            return re.sub(r"(?i)^(?:this|the|our) \w+ (?:has been|was|is) ", "", clause)
    return ""


def _marked(card: Card, signals: Signals, in_list: bool) -> Card:
    """A compact card's byline may run on to a second line, unless a reason takes that room."""
    links, (code, is_guess) = card.links, _listed_code(signals)
    if code and not any(span.text.startswith("Code") for span in links):
        named = link("Code (unconfirmed)" if is_guess else "Code", code)
        card = replace(card, links=line(*links, Span(" · ") if links else "", named))
    is_compact = in_list and bool(card.byline)
    upvotes = f"▲ {counted(signals.upvotes, 'upvote')}" if signals.upvotes else ""
    citations = counted(signals.citations, "citation") if signals.citations else ""
    if is_compact and (card.why or card.label):
        count = f"▲ {signals.upvotes:,}" if signals.upvotes else citations
        return replace(card, byline=joined(card.byline, count))
    if not is_compact:
        upvotes = upvotes and f"▲ {signals.upvotes:,} on Hugging Face"
        citations += f" ({signals.counted_by})" if citations and signals.counted_by else ""
    said, width = joined(upvotes, citations), _COMPACT_LINE if is_compact else _LINE
    claim = claimed_venue(signals.comment)
    venue = card.details.partition(" ")[0]
    is_known = venue.isalpha() and venue.casefold() in re.findall(r"[^\W\d]+", claim.casefold())
    claim = "" if is_known else shorten(claim, _CLAIM)
    for part in (claim and f"Authors say “{claim}”", shorten(signals.organisation, _ORGANISATION)):
        if len(joined(said, part)) <= width:
            said = joined(said, part)
    if is_compact:
        return replace(card, byline=joined(card.byline, said))
    return replace(card, signals=said)


def _listed_code(signals: Signals) -> tuple[str, bool]:
    stated = repository_in(signals.comment) or signals.code
    return stated or signals.guessed_code, bool(signals.guessed_code and not stated)
