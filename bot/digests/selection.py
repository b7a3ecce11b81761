"""Which papers a digest takes: the relevant new ones, topped up from the conferences."""

from collections.abc import Mapping, Set
from dataclasses import replace

from bot.catalogue.picker import Picker, Profile
from recommender import Hit
from recommender.ranking import Pool, Topic


def select_papers(
    picker: Picker,
    profile: Profile,
    size: int,
    arrivals: Pool,
    taken: Set[str],
    upvotes: Mapping[str, int] | None = None,
    conference: Pool | None = None,
) -> tuple[list[Hit], list[Hit]]:
    """New papers and conference papers, at most ``size`` together.

    A topic with nothing new keeps its share of the places, and fills it from the conferences.
    ``upvotes`` break ties among the relevant new papers.
    """
    if conference is None:
        conference = picker.conference_papers().pool
    attentive = replace(profile, taste=replace(profile.taste, upvotes=upvotes or {}))
    new = picker.best(attentive, size, arrivals, taken)
    taken = taken | {hit.paper.id for hit in new}
    top_ups: list[Hit] = []
    if new and (starved := _with_nothing_new(picker, profile, new, size, arrivals, taken)):
        served = len({hit.interest for hit in new})
        spare = picker.best(profile.on(starved), size, conference, taken)
        waiting = len({hit.interest for hit in spare})
        top_ups = spare[: min(max(1, size * waiting // (served + waiting)), size - served)]
        new = new[: size - len(top_ups)]
    if room := size - len(new) - len(top_ups):
        taken = taken | {hit.paper.id for hit in top_ups}
        top_ups += picker.best(profile, room, conference, taken)
    return new, top_ups


def _with_nothing_new(
    picker: Picker, profile: Profile, new: list[Hit], size: int, arrivals: Pool, taken: Set[str]
) -> list[Topic]:
    served = {hit.interest for hit in new}
    unserved = [topic for topic in profile.taste.topics if topic.name not in served]
    if unserved and len(new) == size:  # They may only have lacked a place.
        waiting = picker.best(profile.on(unserved), len(unserved), arrivals, taken)
        served |= {hit.interest for hit in waiting}
    return [topic for topic in unserved if topic.name not in served]
