"""Telling a member whether the sources cover a subject."""

from collections.abc import Sequence

from bot.catalogue.picker import MOST_PER_WEEK
from bot.commands.request import Request
from bot.places import Place
from bot.replies import Line, command, counted, line, strong
from recommender.ranking import Topic


def topic_coverage(request: Request, place: Place, topics: Sequence[Topic]) -> list[Line]:
    """A line for each topic: how many new papers a week it would have had."""
    picker = request.services.picker
    if not topics or request.services.harvester.is_filling():
        return []
    profile, subscription = picker.profile(place), request.store.subscriptions.get(place)
    lines = []
    for topic in topics:
        rate = picker.per_week(profile, topic, subscription.categories if subscription else ())
        name = strong(topic.name)
        if rate:
            lines.append(line("• ", name, f": {_weekly(rate)}, going by the last two weeks."))
            continue
        quiet = (
            "no new papers have arrived yet" if rate is None else "no paper in the last two weeks"
        )
        if picker.best(profile.on([topic]), 1):
            lines.append(line("⚠️ ", name, f": {quiet}, though the catalogue has earlier ones."))
        else:
            lines.append(
                line(
                    "⚠️ ",
                    name,
                    f": {quiet}, and none in the catalogue. My sources may not cover it.",
                )
            )
    return lines


def field_not_covered(request: Request) -> Line:
    """For likes that are all from outside the catalogue, and near nothing in it."""
    if request.services.harvester.is_filling():
        return line("No paper here is close to your library yet; I am still fetching papers.")
    return line(
        "My sources don't cover this field: no paper here is close to your library. ",
        *(command("status"), " lists them, and whoever runs me can add others."),
    )


def _weekly(rate: float) -> str:
    if rate >= MOST_PER_WEEK:
        return f"{MOST_PER_WEEK} or more papers a week"
    return f"about {counted(round(rate), 'paper')} a week" if rate >= 1 else "under 1 paper a week"
