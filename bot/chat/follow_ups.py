"""Requests about the papers in view."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from typing import get_args

from bot.catalogue.resolver import by_id
from bot.chat.conversation import InView
from bot.chat.intents import Intent, Marking
from bot.chat.running import run
from bot.commands import details, lists, recommending, searching
from bot.commands.proposals import propose
from bot.commands.request import Request
from bot.model.cards import title_link
from bot.model.errors import Refusal
from bot.model.picks import Pick, joined
from bot.model.query import Query
from bot.model.replies import Reply, Span, counted, line, say, strong
from bot.store.conversations import Call
from recommender import Paper
from recommender.papers.text import shorten

_OF_EACH = {"code": details.code, "authors": details.authors, "summary": details.summary}
_COMMANDS = {"tag": "save", "note": "save"}


def of_papers(request: Request, intent: Intent, view: InView) -> Reply:
    """Without a number or an "it", a question that changes nothing is about each paper in view."""
    if intent.act in ("citations", "references"):
        return run(request, intent.act, {"paper": _named(request, intent, view)})
    is_one = view.paper and ("one" in intent.options or view.paper not in view.papers.values())
    if intent.act == "export" and view.token and not (intent.numbers or intent.named or is_one):
        return lists.export_listing(request, view.token, intent.options.get("format", "bibtex"))
    papers = meant(request, intent, view, or_all=intent.act in (*_OF_EACH, "export"))
    if intent.act == "similar":
        only = intent.query if intent.query != Query() else None
        return recommending.similar_to(request, papers, only)
    if len(papers) == 1:
        request.has_shown_paper(papers[0].id)
    if intent.act == "export":
        return details.cite(request, papers, intent.options.get("format", "bibtex"))
    if intent.act == "question":
        return details.answer(request, papers[0], intent.query.text)
    return _OF_EACH[intent.act](request, papers)


def show_paper(request: Request, intent: Intent, view: InView) -> Reply:
    request.arguments = {"paper": _named(request, intent, view)}
    return details.paper(request, public=False)


def rate(request: Request, intent: Intent, view: InView) -> Reply:
    """Also tags, notes and the read state. A change to a channel's list is asked about."""
    options = dict(intent.options)
    name = "unsave" if options.pop("only", "") else _COMMANDS.get(intent.act, intent.act)
    if intent.act == "tag" and "tags" not in options:
        raise Refusal("Say which tag, as in “tag 2 as thesis”.")
    is_for_channel = options.get("to") == "channel"
    if intent.act in get_args(Marking) and not is_for_channel:
        request.confide()
    if intent.sure and not is_for_channel:
        reply = run(request, name, {**options, "paper": _named(request, intent, view)})
        if intent.then:
            second = rate(request, intent.then, view)
            return replace(second, lines=reply.lines + second.lines, footer=())
        return reply
    papers = (meant_for_channel if is_for_channel else meant)(request, intent, view)
    verb = "mark" if name == "read" else name
    how = (
        f" as {options.get('state', 'read')}" * (name == "read"),
        *(f" with the {o} “{shorten(options[o], 200)}”" for o in ("tags", "note") if o in options),
        " for this channel's list" * is_for_channel,
    )
    call = Call(name, options | {"paper": "; ".join(by_id(paper.id) for paper in papers)})
    asked = line(f"Shall I {verb} ", *titles_of(papers), *how, "?")
    return propose(request, [asked], [("Yes", "yes", call)])


def titles_of(papers: Sequence[Paper]) -> list[Span | str]:
    return [span for paper in papers for span in (" and ", title_link(paper))][1:]


def saved(request: Request, intent: Intent, view: InView) -> Reply:
    query, options = intent.query, dict(intent.options)
    ends = {"since": query.since, "until": query.until}
    options |= {end: day.isoformat() for end, day in ends.items() if day}
    options["search"] = " ".join((query.text, *query.authors, *query.venues))
    if options.get("to") != "channel":
        request.confide()
    return run(request, "saved", options)


def share(request: Request, intent: Intent, view: InView) -> Reply:
    where = " here" if request.caller.channel else ""
    papers = meant_for_channel(request, intent, view)
    options = {"links": "; ".join(by_id(paper.id) for paper in papers)}
    # With ``to``, the answer counts in this channel alone.
    call = Call("share", options | {"to": "channel"} if where else options)
    asked = line("Shall I share ", *titles_of(papers), f"{where}, with your like?")
    return propose(request, [asked], [("Yes", "yes", call)])


def shared(request: Request, intent: Intent, view: InView) -> Reply:
    words = intent.named or " ".join((intent.query.text, *intent.query.authors))
    return _without(replace(intent.query, authors=()), run(request, "share", {"search": words}))


def trending(request: Request, intent: Intent, view: InView) -> Reply:
    query, week_ago = intent.query, request.now.date() - timedelta(days=7)
    is_this_week = query.since and query.since >= week_ago and not query.until
    reply = run(request, "trending", {"topic": query.text})
    return _without(replace(query, since=None) if is_this_week else query, reply)


def _without(query: Query, reply: Reply) -> Reply:
    """Say so, if a list cannot keep to the filters that were asked for."""
    if not (query.filters() and reply.cards):
        return reply
    unmet = line(f"I can't keep that list to “{', '.join(query.filters())}”.")
    return replace(reply, lines=(*reply.lines, unmet))


def turn(request: Request, intent: Intent, view: InView) -> Reply:
    if view.paper and view.under_card and intent.act == "more":
        return of_papers(request, replace(intent, act="similar"), view)
    if view.listing is None:
        if view.papers and intent.act == "more":  # A digest goes on with what the next would hold.
            return personal(request, "digest")
        raise Refusal("There is no list to go through; ask me for papers first.")
    step = 1 if intent.act == "more" else -1
    page = int(intent.options["page"]) - 1 if "page" in intent.options else view.page + step
    if page < 0:
        return say("That is the first page.")
    if page * lists.PAGE >= len(view.listing.items):
        return say(f"That is all of them: {counted(len(view.listing.items), 'paper')}.")
    return lists.turn_page(request, view.token, str(page))


def refine(request: Request, intent: Intent, view: InView) -> Reply:
    """A search is run again while its words are in memory. Any other list is narrowed."""
    if not view.papers:
        raise Refusal("There is no list to narrow; ask me for papers first.")
    view.keep_private(request)
    wanted, listing = intent.query, view.listing
    if wanted == Query():
        raise Refusal("Say what to keep to, as in “only this year's” or “only those with code”.")
    if listing and listing.query:
        return searching.answer(request, listing.query | wanted)
    if wanted.prefer:
        raise Refusal("Name a subject for that, as in “the most cited papers on dropout”.")
    ids = [item.paper_id for item in listing.items] if listing else list(view.papers.values())
    papers = request.services.finder.narrow(ids, wanted, request.viewer)
    kept_to = joined(shorten(wanted.text, 80), *wanted.filters())
    if not papers:
        return say(f"None of those {counted(len(ids), 'paper')} passes ", strong(kept_to), ".")
    heading = line(f"🔎 {len(papers)} of those {len(ids)} · ", strong(kept_to))
    return lists.show(request, [heading], [Pick(paper) for paper in papers])


def personal(request: Request, name: str, options: dict[str, str] | None = None) -> Reply:
    request.confide()
    return run(request, name, options)


def meant(request: Request, intent: Intent, view: InView, or_all: bool = False) -> list[Paper]:
    if or_all and view.on_page and not (intent.numbers or intent.named or view.paper):
        ids = view.numbered(request, view.on_page)
        papers = request.store.papers.visible(ids, request.viewer)
        return [papers[id_] for id_ in ids if id_ in papers]
    request.arguments = {"paper": _named(request, intent, view)}
    return request.papers()


def meant_for_channel(request: Request, intent: Intent, view: InView) -> list[Paper]:
    """A question about the channel is put in the channel, where alone it can be answered."""
    papers = meant(replace(request), intent, view)  # The copy may confide.
    if len(request.store.papers.visible((paper.id for paper in papers), None)) < len(papers):
        raise Refusal("Only your own upload knows that paper, so it can't be the channel's.")
    return papers


def _named(request: Request, intent: Intent, view: InView) -> str:
    if intent.named:
        return intent.named
    if intent.numbers:
        return "; ".join(map(by_id, view.numbered(request, intent.numbers)))
    if view.paper:
        if view.paper in view.papers.values():
            view.keep_private(request)
        return by_id(view.paper)
    if view.papers:
        raise Refusal("Which one? Say it again with its number on the list.")
    raise Refusal("Which paper? Give its title or a link, or reply to its card.")
