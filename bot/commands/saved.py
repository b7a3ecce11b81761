"""saved: a reading list, or what was liked or sent, to browse or as a file."""

from dataclasses import replace
from datetime import date

from bot.commands.lists import as_file, keep_selection, page_of
from bot.commands.reading_list import kept_to, selected, tags_of
from bot.commands.request import TO, Command, Option, Request, whose
from bot.model.errors import Refusal
from bot.model.replies import Line, Reply, command, counted, line, say, strong
from bot.store.listings import Selection
from recommender.papers.text import shorten

_FORMATS = ("bibtex", "ris", "csv")
_ELSEWHERE = {"all": "on the reading list", "liked": "among the likes", "sent": "that I sent"}


def saved(request: Request) -> Reply:
    since, until = (request.text(end) for end in ("since", "until"))
    selection = Selection(
        request.place(),
        request.text("show") or "all",
        request.text("tag"),
        request.text("search"),
        date.fromisoformat(since) if since else None,
        date.fromisoformat(until) if until else None,
        None if request.text("to") else request.caller.channel,
    )
    if (selection.since or date.min) > (selection.until or date.max):
        raise Refusal("That period ends before it starts; swap since: and until:.")
    picks = selected(request, selection)
    if not picks:
        return _nothing(request, selection)
    if format_ := request.text("format"):
        papers = [choice.paper for choice in picks]
        name = selection.show if selection.show in ("liked", "sent") else "reading-list"
        return as_file(request, papers, format_, name, selection.place)
    listing, token = keep_selection(request, selection, picks, request.caller.overheard, _FORMATS)
    return page_of(request, listing, token, 0, listing.public)


def _nothing(request: Request, selection: Selection) -> Reply:
    place, show = selection.place, selection.show
    entries = [e for e in request.store.reading_lists.entries(place).values() if e.added]
    if show in ("liked", "sent"):
        where = "in this channel" if place.is_channel else "by you" if show == "liked" else "to you"
        said = f"No paper was {show} {where}"
    elif show == "any":
        said = "No paper was saved, liked or sent"
    elif entries:
        said = f"Nothing on {whose(place)} reading list matches"
    else:
        adding = command("save PAPER to:channel" if place.is_channel else "save")
        empty = say(
            f"{whose(place).capitalize()} reading list is empty. Add to it with 🔖 or ", adding, "."
        )
        return replace(empty, lines=(*empty.lines, *_elsewhere(request, selection)))
    asked = kept_to(selection)
    lines = [line(f"{said}: ", strong(asked), ".") if asked else line(f"{said} yet.")]
    tags = sorted({tag.casefold(): tag for entry in entries for tag in entry.tags}.values())
    if selection.tag and tags:
        lines.append(line(f"In use: {shorten(tags_of(tags), 300)}"))
    return Reply((*lines, *_elsewhere(request, selection)))


def _elsewhere(request: Request, selection: Selection) -> list[Line]:
    """People misremember when it was, and whether they saved a paper or only saw it."""
    lines = []
    for show, where in _ELSEWHERE.items() if selection.search and not selection.tag else ():
        wider = replace(selection, show=show, since=None, until=None)
        if wider != selection and (found := selected(request, wider)):
            words = shorten(selection.search.replace('"', ""), 60)
            to = " to:channel" * selection.place.is_channel
            again = command(f'saved show:{show} search:"{words}"{to}')
            lines.append(line(again, f" finds {counted(len(found), 'paper')} {where}."))
    if selection.search and not lines:
        lines.append(line(command("search"), " looks through all papers."))
    return lines


SAVED = Command(
    "saved",
    "Your reading list, or what you liked or were sent, to browse or as a file",
    saved,
    (
        Option("format", "Get it as a file", positional=True, choices=_FORMATS),
        Option("tag", "Only papers with this tag"),
        Option("search", "Words of the title, authors, abstract, tags or note"),
        Option(
            "show",
            "Which papers (default all); any is saved, liked and sent together",
            choices=("unread", "read", "all", "liked", "sent", "any"),
        ),
        Option("since", "Saved, liked or sent since: last week, 2w or 2026-03-15"),
        Option("until", "And up to: March or 2026-03-31"),
        TO,
    ),
)
