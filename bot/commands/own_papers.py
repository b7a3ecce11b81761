"""iam: teaching the bot from a member's own papers."""

from collections.abc import Iterable
from datetime import date

from bot.catalogue.outside.authors import papers_of
from bot.commands import citation_rules, rules
from bot.commands.lists import OVERVIEW, THIS_LIST, kept_listing, show
from bot.commands.outside_marks import credited
from bot.commands.request import Actions, Command, Option, Request
from bot.commands.undo import with_undo
from bot.model.errors import Refusal
from bot.model.picks import Pick
from bot.model.replies import Button, Line, Reply, command, counted, line, strong
from recommender import Paper
from recommender.papers.names import display_name
from recommender.papers.text import shorten
from recommender.sources.orcid import has_right_check_digit, orcid_in

_OWN_PAPERS = 30
_TELL_ME = "Tell me when I am cited"


def iam(request: Request) -> Reply:
    text = request.text("name")
    if orcid := orcid_in(text):
        return _by_orcid(request, orcid)
    if "orcid" in text.lower() or sum(map(str.isdigit, text)) >= len("0000-0000"):
        raise Refusal("An ORCID is four groups of four characters, as in 0000-0002-1825-0097.")
    return _by_name(request, display_name(text))


def _by_name(request: Request, name: str) -> Reply:
    if " " not in name:
        raise Refusal("Give your ORCID, or your name as on your papers, with the given name.")
    ids = request.store.papers.ids_by_author(name)
    papers = _newest_first(request.store.papers.visible(ids, None).values())[:_OWN_PAPERS]
    if not papers:
        raise Refusal(
            f"No paper in the catalogue is by {shorten(name, 80)}; check the spelling, give your ",
            *("ORCID instead, or ", command("import"), " a file of your papers."),
        )
    heading = [
        line(
            f"I found {counted(len(papers), 'paper')} by ", strong(name), ". Count as your likes?"
        ),
        line("If some are a namesake's, give your ORCID instead, or rate your own one by one."),
    ]
    return _offer(request, heading, papers)


def _by_orcid(request: Request, orcid: str) -> Reply:
    if not has_right_check_digit(orcid):
        raise Refusal(f"{orcid} is no ORCID, since its check digit is wrong; look for a typo.")
    if not request.services.outside.is_online:
        raise Refusal("I am set to work offline, so I can't look up an ORCID; give your name.")
    request.confide()
    papers, reach = papers_of(request.services.outside, orcid, request.caller.member)
    if not papers and reach.notes:
        raise Refusal(f"I could not get the papers of {orcid}; try again later. ", *reach.notes)
    if not papers:
        raise Refusal(
            f"Neither ORCID nor OpenAlex lists a paper for {orcid}; give your name instead, or ",
            *(command("import"), " a file of your papers."),
        )
    citation_rules.remember_own(request, [orcid])
    found = f"I found {counted(len(papers), 'paper')} by "
    heading = [
        line(found, strong(orcid), " in ", *credited(reach.answered), ". Count as your likes?"),
        *map(line, reach.notes),
    ]
    return _offer(request, heading, _newest_first(papers), orcid)


def _newest_first(papers: Iterable[Paper]) -> list[Paper]:
    def day(paper: Paper) -> date:
        return paper.date or (date(paper.year, 1, 1) if paper.year else date.max)

    return sorted(papers, key=day, reverse=True)


def _offer(request: Request, heading: list[Line], papers: list[Paper], orcid: str = "") -> Reply:
    """Papers found by a name may be a namesake's, so alerts are offered once they are claimed."""
    claiming = Button("Yes, mine", f"claim {THIS_LIST} {orcid}".strip(), active=True, word="yes")
    buttons = (claiming, _telling(orcid)) if orcid else (claiming,)
    picks = [Pick(paper) for paper in papers]
    return show(request, heading, picks, OVERVIEW, buttons=buttons, exports=())


def _telling(orcid: str) -> Button:
    return Button(_TELL_ME, f"cited {orcid}".strip(), word=_TELL_ME.lower())


def tell_when_cited(request: Request, orcid: str = "") -> Reply:
    if orcid:
        citation_rules.remember_own(request, [orcid])
    request.arguments = {"who": citation_rules.MINE}
    return rules.add("follow", request)


def claim(request: Request, token: str, orcid: str = "") -> Reply:
    member, ids = request.caller.member, [i.paper_id for i in kept_listing(request, token).items]
    earlier = request.store.undo.ratings(member, ids, ["like", "dislike"])
    liked = request.store.ratings.like_all(member, ids)
    citation_rules.remember_own(request, [orcid] if orcid else ids)
    reply = Reply(
        (line(f"👍 That makes {counted(liked, 'new like')}, from your own papers."),),
        buttons=(Button("My picks", "recommend", word="picks"), _telling(orcid)),
        replaces=True,
    )
    return with_undo(request, reply, earlier)


COMMANDS = (
    Command(
        "iam",
        "Start from your own papers, and hear when they are cited",
        iam,
        (
            Option(
                "name", "Your ORCID, or your name as on your papers", required=True, positional=True
            ),
        ),
    ),
)
ACTIONS: Actions = {"claim": claim, "cited": tell_when_cited}
