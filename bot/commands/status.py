"""status."""

from collections import Counter

from bot.commands.catalogue_status import catalogue_status, hidden_sources
from bot.commands.request import Command, Request, whose
from bot.commands.subscribing import describe
from bot.model.replies import (
    RATING_EMOJI,
    Line,
    Reply,
    command,
    counted,
    line,
    strong,
)


def status(request: Request) -> Reply:
    caller, store = request.caller, request.store
    lines: list[Line] = []
    for place in filter(None, (caller.channel, caller.member)):
        if subscription := store.subscriptions.get(place):
            lines += [line(strong(f"{whose(place).capitalize()} digest"))]
            lines += describe(request, subscription)
        if failures := sum(post.failures for post in store.outbox.open_posts(place)):
            lines.append(line(f"⚠️ A post is waiting after {counted(failures, 'failed attempt')}."))
    if not lines:
        lines.append(line("No digest is set up here; ", command("subscribe"), " starts one."))
    given = Counter(opinion.kind for opinion in store.ratings.of(caller.member))
    tally = "  ".join(f"{emoji} {given[kind]:,}" for kind, emoji in RATING_EMOJI.items())
    lines.append(line(strong("Your ratings:"), f" {tally}"))
    hidden = hidden_sources(request)
    return Reply((*lines, *catalogue_status(request.services, request.zone, hidden)))


COMMANDS = (
    Command("status", "Digests, the catalogue and its sources, and why all is quiet", status),
)
