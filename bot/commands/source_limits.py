"""How much may be chosen in chat, so that every source can be harvested in time."""

from collections.abc import Sequence

from bot.commands.request import Request, whom
from bot.model.errors import Refusal
from bot.model.places import Place
from bot.model.replies import command
from bot.store.chosen_sources import Choice

MAX_PER_PLACE = 20
MAX_PER_SERVER = 100
MAX_IN_ALL = 2000
MAX_MATCHES = 5000
"""Of a PubMed query, in 14 days."""


def check_switched_on(request: Request) -> None:
    if not request.services.settings.chat_sources:
        raise Refusal(
            "Whoever runs me has switched off choosing sources in chat; ",
            *(command("sources list"), " shows the ones that they chose."),
        )


def server_of(request: Request) -> str:
    return (request.caller.channel or request.caller.member).server


def check_room(request: Request, place: Place, added: Sequence[Choice]) -> None:
    """Followed journals count, and a source that several have chosen counts once."""
    chosen, server = request.store.sources.chosen, server_of(request)
    everyones = [*chosen.all(), *chosen.followed()]
    here = [choice for choice in everyones if choice.server == server]
    for held, most, whose in (
        ([*chosen.at(place), *chosen.followed(place)], MAX_PER_PLACE, f"for {whom(place)}"),
        (here, MAX_PER_SERVER, "on one server"),
        (everyones, MAX_IN_ALL, "in all"),
    ):
        sources = {choice.source for choice in held}
        if len(sources | {choice.source for choice in added}) > max(most, len(sources)):
            raise Refusal(
                f"Up to {most:,} sources can be chosen {whose}; drop one with ",
                *(command("sources remove"), " first."),
            )
