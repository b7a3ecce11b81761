"""interests: the subjects that a member or a channel says that it wants."""

import re
from collections.abc import Sequence

from bot.commands.coverage import topic_coverage
from bot.commands.request import TO, Command, Option, Request, whose
from bot.commands.rules import named
from bot.commands.undo import undoably
from bot.model.errors import Refusal
from bot.model.places import Place
from bot.model.replies import Line, Reply, command, counted, line, strong
from recommender.papers.text import fold, shorten
from recommender.ranking import Taste, Topic

MAX_INTERESTS = 25


def add_interest(request: Request) -> Reply:
    place, words, name = request.changeable_place(), request.text("words"), request.text("name")
    topics = [Topic(shorten(name, 60), words)] if name else topics_in(words)
    check_interests(request, place, topics or [Topic("", "")])

    def change() -> Reply:
        for topic in topics:
            request.store.interests.add(place, topic)
        effect = f" is now one of {whose(place)} interests, and gets its share of each list."
        said = (line(strong(topic.name), effect) for topic in topics)
        return Reply((*said, *topic_coverage(request, place, topics)))

    return undoably(request, place, change)


def remove_interest(request: Request) -> Reply:
    place = request.changeable_place()
    found = interests_named(request, place, request.text("name"))
    if not found:
        names = ", ".join(topic.name for topic in request.store.interests.topics(place))
        raise Refusal(
            f"No interest is called “{shorten(request.text('name'), 60)}”; ",
            f"{whose(place)} interests: {shorten(names, 400) or 'none'}.",
        )

    def change() -> Reply:
        for topic in found:
            request.store.interests.remove(place, topic.name)
        gone = f" is no longer one of {whose(place)} interests."
        return Reply(tuple(line(strong(topic.name), gone) for topic in found))

    return undoably(request, place, change)


def interests_named(request: Request, place: Place, text: str) -> list[Topic]:
    """The interest of that name, or those of a list of names. None if one is unknown."""
    topics = request.store.interests.topics(place)
    known = {fold(words): topic for topic in topics for words in (topic.text, topic.name)}
    names = [fold(text)] if fold(text) in known else [fold(t.text) for t in topics_in(text)]
    return [known[name] for name in names] if known.keys() >= set(names) else []


def topics_in(text: str) -> list[Topic]:
    parts = [part.strip(' "“”') for part in re.split(r"[,;\n]", text)]
    return [Topic(shorten(part, 60), part) for part in parts if part and part.lower() != "none"]


def list_interests(request: Request) -> Reply:
    place = request.place()
    profile = request.services.picker.profile(place)
    lines: list[Line] = [line(strong(f"{whose(place).capitalize()} interests"))]
    for topic in profile.taste.topics:
        described = "" if topic.text == topic.name else f": {shorten(topic.text, 120)}"
        lines.append(line("• ", strong(topic.name), described))
    if not profile.taste.topics:
        lines.append(line("None stated. Name one with ", command("interests add"), "."))
    for title, rules in (("Following", profile.follows), ("Muted", profile.mutes)):
        if rules:
            lines.append(line(strong(f"{title}: "), ", ".join(map(named, rules))))
    if not (ratings := profile.taste.ratings):
        return Reply(tuple(lines))
    more, less = request.services.index.engine.learned(Taste(ratings, group=place.is_channel))
    lines.append(line(strong(f"Learned from {counted(len(ratings), 'rating')}")))
    lines += [
        line(f"{t}: {', '.join(words)}") for t, words in (("More", more), ("Less", less)) if words
    ]
    mend = line("Not right? Correct it with ", command("mute"), ", ", command("unrate"), " or 👎.")
    return Reply(tuple(lines), footer=mend)


def check_topics(topics: Sequence[Topic]) -> None:
    if not all(fold(topic.text) and fold(topic.name) for topic in topics):
        raise Refusal("Describe a subject in words, such as protein structure prediction.")
    if len({fold(topic.name) for topic in topics}) > MAX_INTERESTS:
        raise Refusal(f"Up to {MAX_INTERESTS} interests are allowed; name fewer.")


def check_interests(request: Request, place: Place, added: Sequence[Topic]) -> None:
    check_topics(added)
    names = {fold(topic.name) for topic in (*request.store.interests.topics(place), *added)}
    if len(names) > MAX_INTERESTS:
        raise Refusal(
            f"Up to {MAX_INTERESTS} interests are allowed; drop some with ",
            *(command("interests remove"), "."),
        )


COMMANDS = (
    Command(
        "interests add",
        "Name a subject that gets its share of every list",
        add_interest,
        (
            Option("words", "Subjects, separated by commas", required=True, positional=True),
            Option("name", "One short name for all of it"),
            TO,
        ),
    ),
    Command(
        "interests remove",
        "Drop an interest",
        remove_interest,
        (Option("name", "The interest's name", required=True, positional=True), TO),
    ),
    Command(
        "interests list", "Interests, follows, mutes and what ratings taught", list_interests, (TO,)
    ),
)
