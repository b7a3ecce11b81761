"""A reading group's vote in plain words. What changes a ballot is asked about first."""

from datetime import datetime

from bot.catalogue.resolver import by_id
from bot.chat.conversation import InView
from bot.chat.deadlines import parse_deadline
from bot.chat.follow_ups import meant_for_channel, titles_of
from bot.chat.intents import Intent
from bot.chat.running import run
from bot.commands import voting
from bot.commands.proposals import propose
from bot.commands.request import Request
from bot.model.cards import title_link
from bot.model.errors import Refusal
from bot.model.replies import Reply, Span, line, strong
from bot.model.schedule import describe_moment
from bot.store.ballots import Ballot
from bot.store.conversations import Call


def show(request: Request, intent: Intent, view: InView) -> Reply:
    if intent.act == "ballot":  # It says how the member has voted.
        request.confide()
    return run(request, "vote", {"show": intent.act})


def start(request: Request, intent: Intent, view: InView) -> Reply:
    has_papers = intent.named or intent.numbers
    if request.store.ballots.open_in(request.channel()):
        return (nominate if has_papers else show)(
            request, intent if has_papers else Intent("ballot"), view
        )
    options: dict[str, str] = {}
    said: list[Span | str] = ["this channel's favourites"]
    if has_papers:
        papers = meant_for_channel(request, intent, view)
        options["papers"], said = "; ".join(by_id(p.id) for p in papers), [*titles_of(papers)]
    if closes := intent.options.get("closes"):
        moment = parse_deadline(closes, request.now, request.zone)
        options["closes"] = moment.isoformat()
        said.append(f", until {describe_moment(moment, request.zone)}")
    return _ask(request, options, "open a vote here on ", *said)


def nominate(request: Request, intent: Intent, view: InView) -> Reply:
    _open(request)
    papers = meant_for_channel(request, intent, view)
    named = "; ".join(by_id(paper.id) for paper in papers)
    return _ask(request, {"nominate": named}, "put ", *titles_of(papers), " on the ballot")


def cast(request: Request, intent: Intent, view: InView) -> Reply:
    """A number is the ballot's own, whatever list is in view."""
    options = _open(request).options
    numbers = intent.numbers
    if not numbers:
        ids = {paper.id for paper in meant_for_channel(request, intent, view)}
        numbers = tuple(n for n, paper in enumerate(options, 1) if paper.id in ids)
        if not numbers:
            raise Refusal("That paper is not on the ballot; you can nominate it.")
    if len(numbers) > 1 or not 1 <= numbers[0] <= len(options):
        raise Refusal(f"Choose one number from 1 to {len(options)}.")
    title = title_link(options[numbers[0] - 1])
    return _ask(request, {"papers": str(numbers[0])}, "give your vote to ", title)


def deadline(request: Request, intent: Intent, view: InView) -> Reply:
    ballot, closes = _open(request), intent.options.get("closes")
    voting.check_may_time(
        request, ballot, "end it early" if closes == "now" else "move its deadline"
    )
    if closes == "now":
        return _ask(request, {"closes": closes}, strong("close the vote now"))
    if not closes:
        raise Refusal("Say until when, as in “move the vote to Friday 5pm”.")
    moment = _moment(request, ballot, closes, "by" in intent.options)
    until = strong(describe_moment(moment, request.zone))
    return _ask(request, {"closes": moment.isoformat()}, "keep the vote open until ", until)


def _moment(request: Request, ballot: Ballot, closes: str, is_added: bool) -> datetime:
    moment = parse_deadline(closes, request.now, request.zone)
    if not is_added:
        return moment
    later = ballot.closes_at + (moment - request.now)
    return parse_deadline(f"{(later - request.now).total_seconds() / 60:.0f}m", request.now, "UTC")


def _open(request: Request) -> Ballot:
    return voting.running(request.store.ballots.open_in(request.channel()))


def _ask(request: Request, options: dict[str, str], *what: Span | str) -> Reply:
    # With ``to``, the answer counts in this channel alone.
    call = Call("vote", options | {"to": "channel"})
    return propose(request, [line("Shall I ", *what, "?")], [("Yes", "yes", call)])
