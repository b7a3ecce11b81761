"""paper, and the other answers about one paper: its authors, code, summary and citation."""

from collections.abc import Sequence
from dataclasses import replace

from bot.catalogue.resolver import Unsure
from bot.catalogue.summaries import NOT_STATED
from bot.commands import citing
from bot.commands.lists import also_learns, as_file, rating_buttons, show, taught_by
from bot.commands.outside_marks import credited, outside_labels
from bot.commands.request import PAPER, Actions, Command, Request
from bot.model.cards import authors_of, card, full_card, title_link
from bot.model.picks import Pick
from bot.model.replies import Button, Line, Reply, Span, line, link, strong
from bot.model.signals import known_code
from recommender import Paper
from recommender.formats import write
from recommender.papers.text import shorten

_INLINE_BIBTEX = 1200


def paper(request: Request, public: bool = True) -> Reply:
    names, resolver = request.names("paper"), request.services.resolver
    if len(names) > 1:
        picks = [Pick(found) for found in request.papers()]
        return show(request, [line(strong("The papers that you named"))], picks)
    try:
        found = resolver.resolve(names[0], request.viewer)
    except Unsure as unsure:
        if len(unsure.candidates) > 1:
            raise
        return replace(whole(request, unsure.candidates[0], False), lines=_doubts(unsure))
    reply = whole(request, found, public and bool(request.store.papers.visible([found.id], None)))
    # A terminal has no buttons to put it behind.
    return replace(reply, code=_bibtex(found)) if request.caller.local else reply


def only_closest(typed: str) -> Line:
    return line(f"⚠️ I have no paper titled “{shorten(typed, 80)}”. This is only the closest title.")


def whole(request: Request, found: Paper, public: bool, context: str = "me") -> Reply:
    request.has_shown_paper(found.id)
    public = public or request.caller.overheard
    shown = replace(
        full_card(found, request.zone), buttons=_ratings(request, found, public, context)
    )
    taught = None if public else taught_by(request, context)
    footer = line(also_learns(request, taught)) if taught else ()
    if service := request.store.outside.among([found.id]).get(found.id):
        footer = line("🌐 From ", *credited([service]), ". " if footer else ".", *footer)
    more = (Button("Similar", f"similar {found.id}"), *citing.buttons(found), _bibtex_button(found))
    return Reply(cards=(shown,), footer=footer, buttons=more, private=not public)


def paper_pressed(request: Request, paper_id: str, context: str = "") -> Reply:
    """Without a context, the button is on a card, which may have been posted in this channel."""
    found, channel = (
        request.services.resolver.stored(paper_id, request.viewer),
        request.caller.channel,
    )
    if not context:
        is_posted = channel and found.id in request.store.outbox.delivered(channel)
        context = "here" if is_posted else "me"
    return whole(request, found, False, context)


def cite_pressed(request: Request, paper_id: str) -> Reply:
    return cite(request, [request.services.resolver.stored(paper_id, request.viewer)], "bibtex")


def cite(request: Request, papers: Sequence[Paper], format_: str) -> Reply:
    if format_ == "bibtex" and len(papers) == 1 and len(_bibtex(papers[0])) <= _INLINE_BIBTEX:
        return Reply((line("BibTeX for ", title_link(papers[0])),), code=_bibtex(papers[0]))
    return as_file(request, papers, format_, "papers")


def authors(request: Request, papers: Sequence[Paper]) -> Reply:
    most = 25 if len(papers) == 1 else 6
    said = (f": {authors_of(p, most)}" if p.authors else ": I know no authors." for p in papers)
    return Reply(tuple(map(line, map(title_link, papers), said)))


def code(request: Request, papers: Sequence[Paper]) -> Reply:
    def said(found: Paper) -> tuple[str | Span, ...]:
        url, is_guess = known_code(found, known.get(found.id))
        if not url:
            return (": I know no link to code. The full paper may have one.",)
        place = link(url.removeprefix("https://"), url)
        if is_guess:
            return ": Hugging Face guesses that its code is at ", place, "; that is unconfirmed."
        return ": code at ", place

    known = request.store.signals.of(found.id for found in papers)
    return Reply(tuple(line(title_link(found), *said(found)) for found in papers))


def summary(request: Request, papers: Sequence[Paper]) -> Reply:
    summaries, public = request.services.summaries, request.caller.overheard
    if len(papers) > 1:
        written = summaries.at_hand(papers)
        return Reply(cards=tuple(card(Pick(p), written.get(p.id, "")) for p in papers[:5]))
    (found,) = papers
    shown = card(Pick(found), summaries.summary(found))
    note = "" if shown.text_note else "In the authors' own words."
    return Reply(
        cards=(replace(shown, buttons=_ratings(request, found, public)),),
        footer=line(note if found.abstract else "I have no abstract of this paper."),
        buttons=(Button("Abstract", f"paper {found.id}", word="abstract"), _bibtex_button(found)),
    )


def answer(request: Request, found: Paper, question: str) -> Reply:
    said = request.services.summaries.answer(found, question)
    opening = (Button("Abstract", f"paper {found.id}", word="abstract"),)
    if said == NOT_STATED:
        return Reply(
            (line("The abstract of ", title_link(found), " does not say."),), buttons=opening
        )
    if said:
        note = line("Model-written, from the abstract alone.")
        return Reply((line(title_link(found)), line(said)), footer=note, buttons=opening)
    cannot = "I can't answer questions about a paper." + " Its abstract may:" * bool(found.abstract)
    return replace(whole(request, found, False), lines=(line(cannot),))


def choose_among(request: Request, unsure: Unsure) -> Reply:
    """Nothing has been done. The candidates are numbered, to be named or rated."""
    labels = outside_labels(request.store, unsure.candidates)
    picks = [Pick(found, label=labels.get(found.id, "")) for found in unsure.candidates]
    return show(request, _doubts(unsure), picks, teaches=request.caller.channel)


def _doubts(unsure: Unsure) -> tuple[Line, ...]:
    said = unsure.line if len(unsure.candidates) > 1 else only_closest(unsure.text)
    return said, *map(line, unsure.notes)


def _ratings(
    request: Request, found: Paper, public: bool, context: str = "me"
) -> tuple[Button, ...]:
    if public:
        return rating_buttons(found.id, "here")
    opinions = request.store.ratings.of(request.caller.member, papers=[found.id])
    given = [(opinion.paper_id, opinion.kind) for opinion in opinions]
    return rating_buttons(found.id, context, given)


def _bibtex_button(found: Paper) -> Button:
    return Button("BibTeX", f"cite {found.id}", word="bibtex")


def _bibtex(found: Paper) -> str:
    return write([replace(found, abstract="", keywords=(), categories=())], "bibtex").strip()


COMMANDS = (
    Command("paper", "A paper's abstract, links and BibTeX", paper, (PAPER,), public=True),
    *citing.COMMANDS,
)
ACTIONS: Actions = {"paper": paper_pressed, "cite": cite_pressed, **citing.ACTIONS}
