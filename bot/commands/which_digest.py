"""Which digest a command is for: the member's or the channel's, and of which name."""

from bot.commands.proposals import propose
from bot.commands.request import Option, Request, whom, whose
from bot.model.errors import Refusal
from bot.model.places import Place
from bot.model.replies import Reply, command, line
from bot.store.conversations import Call
from bot.store.subscriptions import Subscription
from recommender.papers.text import shorten

MAX_NAME = 40
MAX_PER_PLACE = 10
MAX_PER_MEMBER = 100
MAX_IN_ALL = 10_000

NAME = Option("name", "Which digest, if there are several")


def name_given(request: Request, place: Place) -> str:
    """The ``name`` option, spelt as the place's digest of that name is, if it has one."""
    name = " ".join(request.text("name").strip('"“” ').split())
    if not request.text("name"):
        return ""
    if len(name) > MAX_NAME or not any(map(str.isalnum, name)) or set(name) & set('"“”'):
        raise Refusal(
            f"A digest's name has up to {MAX_NAME} characters, with a letter or digit among them "
            "and no quotation marks."
        )
    names = (digest.name for digest in request.store.subscriptions.at(place))
    return next((known for known in names if known.casefold() == name.casefold()), name)


def titled(digest: Subscription) -> str:
    return f"{whose(digest.place)} {digest.label}"


def typed(words: str, digest: Subscription) -> str:
    """A command as it is written for one digest."""
    name = digest.name if digest.name.isalnum() else f'"{digest.name}"'
    return f"{words} name:{name}" if digest.name else words


def ask_which(request: Request, name: str) -> Reply | None:
    """In the terminal, a command is for the member unless it says not."""
    caller = request.caller
    if request.text("to") or caller.local or not (caller.channel and _at(request, caller.member)):
        return None
    # New topics start a digest for the channel. Settings alone may be meant for one's own.
    may_be_own = name == "subscribe" and (request.text("name") or not request.text("topics"))
    if not (may_be_own or _at(request, caller.channel)):
        return None
    given = {option: str(value) for option, value in request.arguments.items()}
    choices = [("My own", "mine", Call(name, given | {"to": "me"}))]
    if request.may_change(caller.channel):
        choices.append(("This channel's", "channel", Call(name, given | {"to": "channel"})))
        return propose(request, [line("Is that for your own digest, or this channel's?")], choices)
    said = line("You may not change this channel's digest. Is that for your own?")
    return propose(request, [said], [("Yes", "yes", choices[0][2])])


def meant(request: Request) -> Subscription | None:
    """The subscription that ``to`` and ``name`` name or, without ``to``, the nearest such."""
    return next(filter(None, (_at(request, place) for place in _nearest(request))), None)


def nearby(request: Request) -> list[Subscription]:
    """The digests of any name that the request may be about, nearest first."""
    return [s for place in _nearest(request) for s in request.store.subscriptions.at(place)]


def own_subscription(request: Request) -> Subscription:
    subscription = meant(request)
    if subscription is None:
        raise no_such_digest(request)
    check_may_change(request, subscription)
    return subscription


def no_such_digest(request: Request) -> Refusal:
    where = f"for {whom(request.place())}" if request.text("to") else "here"
    name = request.text("name")
    called = f" called “{shorten(name, MAX_NAME)}”" if name else ""
    if not (others := [digest for digest in nearby(request) if digest.name]):
        return Refusal(
            f"There is no digest{called} {where}; ", command("subscribe"), " starts one."
        )
    if not all(digest.place.is_channel for digest in others):
        request.confide()
    names = ", ".join(dict.fromkeys(digest.name for digest in others))
    return Refusal(
        f"There is no digest{called or ' without a name'} {where}. ",
        f"Say which you mean, as in {typed('', others[0]).strip()}. The names are: {names}.",
    )


def may_change(request: Request, digest: Subscription) -> bool:
    caller = request.caller
    is_anothers = (
        digest.place.is_channel and caller.rights == "own" and digest.owner != caller.member
    )
    return request.may_change(digest.place) and not is_anothers


def check_may_change(request: Request, digest: Subscription) -> None:
    request.check_may_change(digest.place)
    if not may_change(request, digest):
        raise Refusal(
            f"Changing {titled(digest)} is for whoever subscribed it, or a workspace admin."
        )


def check_room(request: Request, place: Place) -> None:
    subscriptions = request.store.subscriptions
    if len(subscriptions.at(place)) >= MAX_PER_PLACE:
        raise Refusal(
            f"Up to {MAX_PER_PLACE} digests are allowed for {whom(place)}; end one first."
        )
    if len(subscriptions.owned_by(request.caller.member)) >= MAX_PER_MEMBER:
        raise Refusal(f"You have set up {MAX_PER_MEMBER} digests, the most allowed; end one first.")
    if subscriptions.count() >= MAX_IN_ALL:
        raise Refusal(f"This bot serves {MAX_IN_ALL:,} digests, the most allowed; end one first.")


def _at(request: Request, place: Place) -> Subscription | None:
    return request.store.subscriptions.get(place, name_given(request, place))


def _nearest(request: Request) -> list[Place]:
    caller = request.caller
    nearest = (caller.member, caller.channel) if caller.local else (caller.channel, caller.member)
    return [request.place()] if request.text("to") else list(filter(None, nearest))
