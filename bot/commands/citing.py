"""citations and references."""

from dataclasses import replace
from functools import partial
from typing import get_args

from bot.catalogue.outside.citations import Direction, Linked, linked
from bot.catalogue.resolver import by_id
from bot.commands import rules
from bot.commands.lists import show
from bot.commands.outside_marks import credited, outside_labels
from bot.commands.request import PAPER, Actions, Command, Request
from bot.model.cards import title_link
from bot.model.errors import Refusal
from bot.model.picks import Pick, joined, pick
from bot.model.replies import Button, Line, Reply, command, counted, line, strong
from recommender import Paper


def asked(direction: Direction, request: Request) -> Reply:
    if len(request.names("paper")) > 1:
        raise Refusal("Name one paper at a time for ", command(direction), ".")
    return _listed(direction, request, request.papers()[0])


def pressed(direction: Direction, request: Request, paper_id: str) -> Reply:
    return _listed(direction, request, request.services.resolver.stored(paper_id, request.viewer))


def follow_pressed(request: Request, paper_id: str) -> Reply:
    request.arguments = {"who": by_id(paper_id)}
    return rules.add("follow", request)


def buttons(paper: Paper) -> tuple[Button, ...]:
    return tuple(Button(d.title(), f"{d} {paper.id}", word=d) for d in get_args(Direction))


def _listed(direction: Direction, request: Request, paper: Paper) -> Reply:
    outside = request.services.outside
    if not outside.is_online:
        raise Refusal(f"I look up {direction} in OpenAlex, and I am set to work offline.")
    profile = request.services.picker.profile(request.caller.member)
    if profile.has_taste:
        request.confide()
    found = linked(outside, paper, direction, profile.taste if profile.has_taste else None)
    notes = tuple(map(line, found.reach.notes))
    follow = Button("Follow its citations", f"watch {paper.id}", word="follow")
    offers = (follow,) if direction == "citations" else ()
    if not found.hits:
        request.has_shown_paper(paper.id)
        return Reply((_nothing(direction, paper, found), *notes), buttons=offers)
    labels = outside_labels(request.store, (hit.paper for hit in found.hits))
    picks = [pick(hit) if hit.relevant else Pick(hit.paper) for hit in found.hits]
    picks = [replace(p, label=joined(p.label, labels.get(p.paper.id, ""))) for p in picks]
    what = "Papers that cite" if direction == "citations" else "References of"
    order = "closest to your taste" if profile.has_taste else "most cited"
    shown = f"{len(picks)} of {found.total:,}" if found.total > len(picks) else f"{len(picks)}"
    heading = (
        line("🔗 ", strong(what), " ", title_link(paper)),
        line(f"{shown} from ", *credited(found.reach.answered), f", the {order} first."),
    )
    return show(request, [*heading, *notes], picks, buttons=offers, own_words=True)


def _nothing(direction: Direction, paper: Paper, found: Linked) -> Line:
    title, services = title_link(paper), credited(found.reach.answered)
    if not services and found.reach.notes:
        return line(f"I could not get the {direction} of ", title, ". Try again later.")
    if not services:
        return line("I can't find ", title, " in OpenAlex or Semantic Scholar; it may be too new.")
    if found.total:
        cited = f" is cited {counted(found.total, 'time')}, but no citing paper is listed in "
        return line(title, cited, *services, ".")
    if direction == "citations":
        return line("No paper that cites ", title, " is listed in ", *services, " yet.")
    lacking = "; such lists are often missing, above all for preprints."
    return line("No references of ", title, " are listed in ", *services, lacking)


COMMANDS = (
    Command("citations", "Who cites a paper, by your taste", partial(asked, "citations"), (PAPER,)),
    Command(
        "references", "What a paper cites, by your taste", partial(asked, "references"), (PAPER,)
    ),
)
ACTIONS: Actions = {
    "citations": partial(pressed, "citations"),
    "references": partial(pressed, "references"),
    "watch": follow_pressed,
}
