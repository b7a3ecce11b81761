"""Follows that bring new citing work: of a paper, or of the member's own papers."""

import re
from collections.abc import Sequence
from datetime import timedelta

from bot.catalogue.resolver import names_by_id
from bot.commands.request import Request
from bot.model.errors import Refusal
from bot.model.replies import command
from bot.store.interests import Rule
from bot.store.watches import WATCHED_KINDS, subject_of
from recommender import Paper
from recommender.papers.identifiers import find_identifiers
from recommender.papers.text import fold, shorten
from recommender.sources.orcid import orcid_in

MINE = "my citations"

_MINE = re.compile(r"(?:my|citations (?:of|to) my) (?:own )?(?:citations|papers|work)")
_TITLE_WORDS = 4
"""A shorter title is more likely meant as a phrase."""
_REMEMBERED = timedelta(days=365)


def remember_own(request: Request, subjects: Sequence[str]) -> None:
    """What "my citations" stands for: an ORCID, or the ids of papers."""
    member = request.caller.member
    request.store.scratch.replace([f"iam:{member.key}"], _REMEMBERED, " ".join(subjects), member)


def to_follow(request: Request) -> list[Rule]:
    """No rules if the text names authors or phrases."""
    if _is_mine(request):
        if request.place().is_channel:
            raise Refusal("Your own citations come to you, not to a channel; leave out to:channel.")
        if not (own := _own(request)):
            raise Refusal("First tell me who you are, with ", command("iam"), " and your ORCID.")
        return own
    return [_rule(paper) for paper in _papers(request)]


def to_unfollow(request: Request, follows: Sequence[Rule]) -> list[Rule]:
    """By a link, by the title or its start, or as "my citations"."""
    text = request.text("who")
    watched = [rule for rule in follows if rule.kind in WATCHED_KINDS]
    if not watched:
        return []
    meant = _own(request) if _is_mine(request) else list(map(_rule, _papers(request)))
    ids = {subject_of(rule.text) for rule in meant}
    current = request.store.papers.visible([subject_of(r.text) for r in watched], request.viewer)
    return [
        rule
        for rule in watched
        if (rule.kind == "orcid" and (_is_mine(request) or orcid_in(text) == subject_of(rule.text)))
        or ((paper := current.get(subject_of(rule.text))) and paper.id in ids)
    ]


def of_orcid(orcid: str) -> Rule:
    return Rule("follow", "orcid", f"{orcid} your papers")


def _rule(paper: Paper) -> Rule:
    return Rule("follow", "paper", f"{paper.id} {shorten(paper.title, 80)}")


def _is_mine(request: Request) -> bool:
    return not request.text("kind") and bool(_MINE.fullmatch(fold(request.text("who"))))


def _own(request: Request) -> list[Rule]:
    member = request.caller.member
    subjects = request.store.scratch.get(f"iam:{member.key}") or ""
    if subjects and orcid_in(subjects) == subjects:
        return [of_orcid(subjects)]
    return list(map(_rule, request.store.papers.visible(subjects.split(), member).values()))


def _papers(request: Request) -> list[Paper]:
    text, kind, resolver = request.text("who"), request.text("kind"), request.services.resolver
    viewer = None if request.place().is_channel else request.viewer
    if kind not in ("", "paper"):
        return []
    is_title = len(fold(text).split()) >= _TITLE_WORDS and resolver.named(text, viewer)
    if not (kind or is_title or names_by_id(text) or find_identifiers(text)):
        return []
    return [resolver.resolve(name, viewer) for name in request.names("who")]
