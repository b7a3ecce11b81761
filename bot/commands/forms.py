"""What the platforms' forms share: the values that they open with, and what a change means."""

import hashlib
from dataclasses import dataclass

from bot.commands.arguments import MAX_QUERY
from bot.commands.request import Request
from bot.commands.which_digest import name_given
from bot.digests.profiles import own_topics
from bot.model.replies import Reply, command, say
from bot.model.schedule import Schedule
from bot.store.subscriptions import DEFAULT_SIZE
from recommender.papers.text import shorten

LONGEST_TOPICS = 1000


@dataclass(frozen=True, slots=True)
class DigestForm:
    """The digest that would be changed, or the defaults."""

    to: str
    exists: bool
    topics: str
    schedule: Schedule
    size: int
    categories: str
    layout: str
    name: str = ""


def digest_form(request: Request) -> DigestForm:
    caller = request.caller
    here = caller.channel if caller.channel and request.may_change(caller.channel) else None
    place = here or caller.member
    name = name_given(request, place)
    now = request.store.subscriptions.get(place, name)
    own = own_topics(now) if now else ()
    topics = ", ".join(
        # A long topic's name is its text, shortened.
        topic.text if topic.name == shorten(topic.text, 60) else topic.name
        for topic in (own if name else request.store.interests.topics(place))
    )
    return DigestForm(
        to="channel" if here else "me",
        exists=now is not None,
        topics=topics[:LONGEST_TOPICS],
        schedule=now.schedule if now else Schedule(zone=request.zone),
        size=now.size if now else DEFAULT_SIZE,
        categories=", ".join(now.categories if now else ()),
        layout=now.layout if now else caller.layout,
        name=name,
    )


def parts_of_draft(longest_field: int) -> list[tuple[str, str, int, bool]]:
    """Fields that hold a whole draft between them: name, label, length, and whether required."""
    return [
        (
            f"part{number}",
            "More of it, if it did not fit"
            if start
            else "An abstract or a draft; it is not stored",
            min(longest_field, MAX_QUERY - start),
            not start,
        )
        for number, start in enumerate(range(0, MAX_QUERY, longest_field))
    ]


def form_failed(name: str) -> Reply:
    example = "subscribe robotics time:9am" if name == "subscribe" else "related TEXT"
    return say("The form did not open. Try again, or write it out: ", command(example))


def opened_with(form: DigestForm) -> str:
    """A short mark of whose digest a form showed, and with which topics."""
    return f"{form.to} {_fingerprint(form.topics)}" + (f" {form.name}" if form.name else "")


def as_options(given: dict[str, str], opened: str) -> dict[str, str]:
    """The options of ``subscribe`` that a filled-in form amounts to."""
    to, _, rest = opened.partition(" ")
    topics, _, name = rest.partition(" ")
    given = ({"name": name} if name else {}) | given
    is_same = given.get("to", to) == to and given.get("name", "").casefold() == name.casefold()
    if is_same:  # Then an emptied field clears what it showed.
        if "categories" in given:
            given["categories"] = given["categories"] or "all"
        untouched = _fingerprint(given["topics"]) == topics
        given["topics"] = "" if untouched else given["topics"] or "none"
    return given


def _fingerprint(text: str) -> str:
    return hashlib.sha256(text.strip().encode(errors="replace")).hexdigest()[:16]
