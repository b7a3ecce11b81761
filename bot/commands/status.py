"""status."""

from bot.commands.catalogue_status import catalogue_status, own_sources
from bot.commands.reception import reception
from bot.commands.request import Command, Request, whose
from bot.commands.subscribing import describe
from bot.commands.zotero import linked_libraries
from bot.model.replies import RATING_EMOJI, Line, Reply, command, counted, line, strong


def status(request: Request) -> Reply:
    caller, store = request.caller, request.store
    lines: list[Line] = []
    places = filter(None, (caller.channel, caller.member))
    digests = {place: store.subscriptions.at(place) for place in places}
    for place, subscriptions in digests.items():
        for subscription in subscriptions:
            lines += [line(strong(f"{whose(place).capitalize()} {subscription.label}"))]
            lines += describe(request, subscription)
        if failures := sum(post.failures for post in store.outbox.open_posts(place)):
            lines.append(line(f"⚠️ A post is waiting after {counted(failures, 'failed attempt')}."))
        if request.may_change(place):
            lines += reception(request, place)
    if not any(digests.values()):
        lines.append(line("No digest is set up here; ", command("subscribe"), " starts one."))
    given = store.usage.ratings_by_kind(caller.member)
    tally = "  ".join(f"{emoji} {given.get(kind, 0):,}" for kind, emoji in RATING_EMOJI.items())
    lines.append(line(strong("Your ratings:"), f" {tally}"))
    lines += linked_libraries(request)
    lines += catalogue_status(request.services, request.zone, own_sources(request))
    return Reply(tuple(lines))


COMMANDS = (
    Command(
        "status", "Digests and how they are liked, the catalogue, and why all is quiet", status
    ),
)
