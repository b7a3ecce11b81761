"""What the options of ``subscribe`` make of a digest."""

import re
from dataclasses import replace

from bot.commands.interests import check_topics, topics_in
from bot.commands.request import Request
from bot.commands.which_digest import name_given
from bot.digests.plan import MOST_PAPERS
from bot.model.errors import Refusal
from bot.model.places import Place
from bot.model.schedule import Schedule, parse_days, parse_time
from bot.model.zones import parse_zone
from bot.store.subscriptions import Subscription
from recommender.papers.text import fold
from recommender.sources import arxiv_category

MAX_SIZE = 10
"""As cards in the channel. A thread takes ``MOST_PAPERS``."""
MAX_CATEGORIES = 10


def blank(request: Request, place: Place, name: str = "") -> Subscription:
    others = (digest.schedule.zone for digest in request.store.subscriptions.at(place))
    zone = next(others, request.caller.zone or request.services.settings.timezone)
    return Subscription(
        place,
        request.caller.member,
        Schedule(zone=zone),
        due_at=request.now,
        cursor=request.services.index.revision,
        layout=request.caller.layout,
        name=name,
    )


def as_changed(request: Request, place: Place) -> Subscription:
    """The place's subscription, or a new one, with the options that are given."""
    name = name_given(request, place)
    old = request.store.subscriptions.get(place, name) or blank(request, place, name)
    time, zone, days = (request.text(option) for option in ("time", "timezone", "days"))
    schedule = Schedule(
        parse_time(time) if time else old.schedule.at,
        parse_zone(zone) if zone else old.schedule.zone,
        parse_days(days) if days else old.schedule.days,
    )
    categories, size = request.text("categories"), request.number("count", old.size)
    layout = request.text("layout") or ("thread" if size > MAX_SIZE else old.layout)
    if size > MAX_SIZE and layout != "thread":
        raise Refusal(
            f"As cards, count must be a whole number from 1 to {MAX_SIZE}; "
            f"with layout:thread it goes up to {MOST_PAPERS}."
        )
    topics = old.topics
    if name and request.text("topics"):
        given = topics_in(request.text("topics"))
        check_topics(given)
        topics = tuple({fold(topic.name): topic.text for topic in given}.values())
    return replace(
        rescheduled(request, old, schedule),
        owner=old.owner or request.caller.member,
        size=size,
        topics=topics,
        categories=_categories(categories) if categories else old.categories,
        layout=layout,
    )


def rescheduled(request: Request, old: Subscription, schedule: Schedule) -> Subscription:
    """A digest that is already owed stays due; otherwise the next is on the new schedule."""
    owed = old.awaits_first or (old.state == "active" and old.due_at <= request.now)
    due_at = old.due_at if owed else schedule.next_after(request.now, old.served)
    return replace(old, schedule=schedule, due_at=due_at)


def _categories(text: str) -> tuple[str, ...]:
    names = [name for name in re.split(r"[,;\s]+", text) if name.lower() not in ("", "all", "none")]
    if len(names) > MAX_CATEGORIES:
        raise Refusal(f"A digest takes up to {MAX_CATEGORIES} categories; name fewer.")
    return tuple(dict.fromkeys(map(arxiv_category, names)))
