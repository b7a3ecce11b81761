"""iam: teaching the bot from a member's own papers."""

from datetime import date

from bot.commands.lists import OVERVIEW, THIS_LIST, kept_listing, show
from bot.commands.request import Actions, Command, Option, Request
from bot.commands.undo import with_undo
from bot.model.errors import Refusal
from bot.model.picks import Pick
from bot.model.replies import Button, Reply, command, counted, line, strong
from recommender.papers.names import display_name
from recommender.papers.text import shorten

_OWN_PAPERS = 30


def iam(request: Request) -> Reply:
    name = display_name(request.text("name"))
    if " " not in name:
        raise Refusal("Give your name as it stands on your papers, with the given name.")
    papers = list(
        request.store.papers.visible(request.store.papers.ids_by_author(name), None).values()
    )
    if not papers:
        raise Refusal(
            f"No paper in the catalogue is by {shorten(name, 80)}; check the spelling, or ",
            *(command("import"), " a file of your papers."),
        )
    papers = sorted(papers, key=lambda paper: paper.date or date.max, reverse=True)[:_OWN_PAPERS]
    heading = [
        line(
            f"I found {counted(len(papers), 'paper')} by ", strong(name), ". Count as your likes?"
        ),
        line("If some are a namesake's, rate your own one by one instead."),
    ]
    claiming = Button("Yes, mine", f"claim {THIS_LIST}", active=True, word="yes")
    picks = [Pick(paper) for paper in papers]
    return show(request, heading, picks, OVERVIEW, buttons=(claiming,), exports=())


def claim(request: Request, token: str) -> Reply:
    member, ids = request.caller.member, [i.paper_id for i in kept_listing(request, token).items]
    earlier = request.store.undo.ratings(member, ids, ["like", "dislike"])
    liked = request.store.ratings.like_all(member, ids)
    reply = Reply(
        (line(f"👍 That makes {counted(liked, 'new like')}, from your own papers."),),
        buttons=(Button("My picks", "recommend", word="picks"),),
        replaces=True,
    )
    return with_undo(request, reply, earlier)


COMMANDS = (
    Command(
        "iam",
        "Start from your own papers in the catalogue",
        iam,
        (Option("name", "Your name, as on your papers", required=True, positional=True),),
    ),
)
ACTIONS: Actions = {"claim": claim}
