"""top, and the list of the commands for a channel as a group."""

from dataclasses import replace
from datetime import timedelta

from bot.catalogue.favourites import favourites
from bot.commands.lists import LENGTH, show
from bot.commands.request import Command, Option, Request
from bot.commands.sharing import SHARE
from bot.model.replies import Reply, line, say, strong
from bot.model.schedule import Schedule, describe_moment

_PERIODS = {"week": timedelta(days=7), "month": timedelta(days=30)}


def top(request: Request) -> Reply:
    channel, period = request.channel(), request.text("period") or "week"
    if request.text("weekly"):
        return _set_weekly(request)
    picks = favourites(request.store, channel, request.now - _PERIODS[period])
    if not picks:
        return say(f"Nobody has liked or saved a paper in this channel in the last {period}.")
    heading = line("🏆 ", strong(f"Best liked here in the last {period}"))
    return show(request, [heading], picks[:LENGTH], public=True, own_words=True)


def _set_weekly(request: Request) -> Reply:
    channel, subscriptions = request.channel(), request.store.subscriptions
    request.check_may_change(channel)
    if request.text("weekly") == "off":
        subscriptions.set_weekly(channel, None)
        return say("The weekly list of best-liked papers is off.")
    digest = subscriptions.get(channel)
    daily = digest.schedule if digest else Schedule(zone=request.zone)
    schedule = replace(daily, days=frozenset({0}))
    subscriptions.set_weekly(channel, schedule)
    first = describe_moment(schedule.next_after(request.now), schedule.zone)
    return say(f"🏆 I will post the week's best-liked papers every Monday. Next: {first}.")


COMMANDS = (
    SHARE,
    Command(
        "top",
        "This channel's best-liked papers",
        top,
        (
            Option("period", "How far back (default week)", positional=True, choices=(*_PERIODS,)),
            Option("weekly", "Post the list every Monday", choices=("on", "off")),
        ),
        public=True,
    ),
)
