"""Lists of papers that page and can be rated in place."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

from bot.commands.reading_list import heading_of, marked, selected
from bot.commands.request import Actions, Request
from bot.commands.share_notes import share_notes
from bot.model.cards import listed_card, title_link
from bot.model.errors import Refusal
from bot.model.picks import Pick, joined
from bot.model.places import Place
from bot.model.replies import RATING_EMOJI, Button, File, Line, Reply, counted, line, strong
from bot.store.listings import Item, Listing, Selection
from recommender import Paper
from recommender.formats import EXTENSIONS, write_calendar
from recommender.formats.annotation import Annotation
from recommender.formats.writing import write_annotated
from recommender.papers.text import shorten

PAGE = 5
LENGTH = 25
OVERVIEW = -1
"""The page that gives titles alone."""
THIS_LIST = "{list}"
"""In the action of a list's own button, it stands for the list's token."""
FORMAT_NAMES = {"bibtex": "BibTeX", "ris": "RIS", "csv": "CSV", "calendar": "Calendar"}

_ALSO_TEACHES = "Ratings here also teach the channel that this is for."
_TITLES = 30
_MENU = 25


def show(
    request: Request, heading: Sequence[Line], picks: Sequence[Pick], page: int = 0, **traits: Any
) -> Reply:
    """The start of a new list. ``traits`` are further fields of ``Listing``."""
    listing, token = keep(request, heading, picks, **traits)
    return page_of(request, listing, token, page if len(picks) > PAGE else 0, listing.public)


def keep(
    request: Request, heading: Sequence[Line], picks: Sequence[Pick], **traits: Any
) -> tuple[Listing, str]:
    items = tuple(Item(p.paper.id, p.why, p.label) for p in picks)
    traits.setdefault("public", request.caller.overheard)
    listing = Listing(tuple(heading), items, request.caller.member.key, **traits)
    return listing, request.store.listings.put(listing)


def page_of(request: Request, listing: Listing, token: str, page: int, public: bool) -> Reply:
    """A page for the whole channel, or for the caller alone and with their own ratings."""
    pages = max(1, -(-len(listing.items) // PAGE))
    page = max(OVERVIEW, min(page, pages - 1))
    start, end = (0, _TITLES) if page == OVERVIEW else (page * PAGE, (page + 1) * PAGE)
    viewer = None if public else request.caller.member
    items = listing.items[start:end]
    papers = request.store.papers.visible((item.paper_id for item in items), viewer)
    notes = share_notes(request, listing.shared_in, list(papers)) if listing.shared_in else {}
    numbered: dict[str, tuple[int, Pick]] = {}
    for number, item in enumerate(items, start + 1):
        if paper := papers.get(item.paper_id):  # Two items may have merged since.
            numbered.setdefault(
                paper.id, (number, Pick(paper, notes.get(paper.id, item.why), item.label))
            )
    request.has_shown_list(token, page, start + len(items))

    opening = "here" if public else token if listing.teaches else "me"
    if page == OVERVIEW:
        reply = _overview(list(numbered.values()), len(listing.items), opening)
        turns = [Button("Details", f"page {token} 0", word="more")]
    else:
        reply = _cards(
            request, list(numbered.values()), "here" if public else f"{token} {page}", opening
        )
        if listing.marks_of:
            ids = [card.paper_id for card in reply.cards]
            entries = request.store.reading_lists.entries(listing.marks_of, ids)
            cards = tuple(marked(card, entries.get(card.paper_id)) for card in reply.cards)
            reply = replace(reply, cards=cards)
        shared = _ALSO_TEACHES if listing.teaches and not public else ""
        reply = replace(
            reply, footer=line(joined(f"Page {page + 1} of {pages}" * (pages > 1), shared))
        )
        targets = (("Back", page - 1, "back"), ("More", page + 1, "more"))
        turns = [Button(b, f"page {token} {n}", word=w) for b, n, w in targets if 0 <= n < pages]
    own = [replace(b, action=b.action.replace(THIS_LIST, token)) for b in listing.buttons]
    exports = [Button(FORMAT_NAMES[f], f"export {token} {f}", word=f) for f in listing.exports]
    return replace(
        reply,
        lines=(*listing.heading, *reply.lines),
        buttons=(*turns, *own, *exports),
        private=not public,
    )


def _cards(request: Request, numbered: list[tuple[int, Pick]], context: str, opening: str) -> Reply:
    member, ids = request.caller.member, [choice.paper.id for _, choice in numbered]
    opinions = [] if context == "here" else request.store.ratings.of(member, papers=ids)
    given = {(opinion.paper_id, opinion.kind) for opinion in opinions}
    cards, menu = [], []
    for number, choice in numbered:
        paper = choice.paper
        marks = "".join(emoji for kind, emoji in RATING_EMOJI.items() if (paper.id, kind) in given)
        cards.append(listed_card(choice, number, marks, compact=not request.caller.local))
        for button in (_opening(paper, opening), *rating_buttons(paper.id, context, given)):
            label = f"{number}. {'Undo ' + button.label.lower() if button.active else button.label}"
            menu.append(replace(button, label=label, detail=shorten(paper.title, 70)))
    return Reply(cards=tuple(cards), menu=tuple(menu))


def _overview(numbered: list[tuple[int, Pick]], total: int, opening: str) -> Reply:
    """Titles in runs. A label's first part names the run, and the rest follows the title."""
    lines: list[Line] = []
    for group, run in groupby(numbered, lambda entry: entry[1].label.partition(" · ")[0]):
        lines += [line(strong(group))] if group else []
        for number, choice in run:
            marks = choice.label.partition(" · ")[2]
            lines.append(line(f"{number}. ", title_link(choice.paper), marks and f" · {marks}"))
    menu = [
        replace(
            _opening(p.paper, opening), label=f"{n}. Abstract", detail=shorten(p.paper.title, 70)
        )
        for n, p in numbered[:_MENU]
    ]
    rest = f"The details have {total - _TITLES} more." if total > _TITLES else ""
    return Reply(tuple(lines), footer=line(rest), menu=tuple(menu))


def _opening(paper: Paper, context: str) -> Button:
    return Button("Abstract", f"paper {paper.id} {context}", "📄")


def taught_by(request: Request, context: str) -> Place | None:
    """The channel that learns from a rating button with this context, if any."""
    if context == "here":
        return request.caller.channel
    listing = fetch_listing(request, context)
    return listing.teaches if listing else None


def also_learns(request: Request, channel: Place) -> str:
    which = "This channel" if channel == request.caller.channel else "The channel that this is for"
    return f"{which} learns from your ratings here too."


def rating_buttons(
    paper_id: str, context: str, given: Collection[tuple[str, str]] = ()
) -> tuple[Button, ...]:
    """``context`` is ``here`` to teach the channel too, ``me`` not to, or a list's token.

    With a page after the token, a press draws that page again.
    """
    return tuple(
        Button(
            kind.title(),
            f"{'unrate' if (paper_id, kind) in given else 'rate'} {kind} {paper_id} {context}",
            emoji,
            active=(paper_id, kind) in given,
        )
        for kind, emoji in RATING_EMOJI.items()
    )


def fetch_listing(request: Request, token: str) -> Listing | None:
    """The list behind a button, if it is still kept and the presser may see it."""
    listing = request.store.listings.get(token)
    if listing and (listing.public or listing.owner == request.caller.member.key):
        return listing
    return None


def kept_listing(request: Request, token: str) -> Listing:
    if listing := fetch_listing(request, token):
        return listing
    raise Refusal("That list is no longer kept, or is not yours; ask for it again.")


def up_to_date(request: Request, listing: Listing, token: str) -> tuple[Listing, str]:
    if not listing.is_reading_list:
        return listing, token
    selection = listing.selection or Selection(request.caller.member)
    picks = selected(request, selection)
    is_same = [choice.paper.id for choice in picks] == [item.paper_id for item in listing.items]
    if is_same and listing.selection:
        return listing, token
    return keep_selection(request, selection, picks, listing.public, listing.exports)


def keep_selection(
    request: Request,
    selection: Selection,
    picks: Sequence[Pick],
    public: bool,
    exports: tuple[str, ...],
) -> tuple[Listing, str]:
    place = selection.place
    return keep(
        request,
        [heading_of(selection, len(picks))],
        picks,
        public=public and place.is_channel,
        teaches=place if place.is_channel else None,
        exports=exports,
        own_words=not (selection.search or selection.tag),
        is_reading_list=True,
        selection=selection,
        marks_of=place,
    )


def turn_page(request: Request, token: str, page: str) -> Reply:
    """A button on a public list turns a copy that only the presser sees."""
    listing, token = up_to_date(request, kept_listing(request, token), token)
    if not listing.public:
        request.confide()
    reply = page_of(request, listing, token, int(page), public=request.caller.overheard)
    return replace(reply, replaces=True)


def export_listing(request: Request, token: str, format_: str) -> Reply:
    listing, _ = up_to_date(request, kept_listing(request, token), token)
    if not listing.public:
        request.confide()
    ids = [item.paper_id for item in listing.items]
    papers = request.store.papers.visible(ids, request.viewer)
    listed = [papers[id_] for id_ in ids if id_ in papers]
    return as_file(request, listed, format_, "papers", listing.marks_of)


def as_file(
    request: Request,
    papers: Sequence[Paper],
    format_: str,
    name: str,
    marks_of: Place | None = None,
) -> Reply:
    if format_ == "calendar":
        papers = [p for p in papers if any(shown.starts for shown in p.presentations)]
        if not papers:
            raise Refusal("No session times are known for these papers, so there is no calendar.")
        file = File(f"{name}.ics", write_calendar(papers, request.now).encode())
    else:
        entries = request.store.reading_lists.entries(marks_of) if marks_of else {}
        own = {i: Annotation(e.tags, e.note) for i, e in entries.items() if e.tags or e.note}
        file = File(name + EXTENSIONS[format_], write_annotated(papers, format_, own).encode())
    said = line(f"{FORMAT_NAMES[format_]} file with {counted(len(papers), 'paper')}.")
    return Reply((said,), files=(file,))


ACTIONS: Actions = {"page": turn_page, "export": export_listing}
