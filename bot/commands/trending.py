"""trending."""

from dataclasses import replace
from statistics import median

from bot.catalogue.picker import Profile
from bot.commands.lists import LENGTH, show
from bot.commands.request import Actions, Command, Option, Request, whose
from bot.model.picks import Pick, pick
from bot.model.replies import Button, Line, Reply, command, counted, line, strong
from bot.model.schedule import describe_moment
from recommender.papers.text import shorten
from recommender.ranking import Topic

_TITLE = "Trending on Hugging Face this week"
_NOTICED = 5
"""With fewer upvotes, and fewer than most of the week's, a paper is not put first for a taste."""


def trending(request: Request, by_taste: bool = True) -> Reply:
    """The most upvoted first: those on the topic alone, or else those that suit the taste first."""
    services, caller, topic = request.services, request.caller, request.text("topic")
    upvotes = services.attention.this_week()
    if not upvotes:
        return Reply((line("I have no upvotes for this week. ", _why_none(request)),))
    place = caller.channel if caller.overheard and caller.channel else caller.member
    profile = services.picker.profile(place)
    disliked = {rating.paper_id for rating in profile.taste.ratings if rating.kind == "dislike"}
    pool = services.index.engine.pool(upvotes)

    def relevant(wanted: Profile) -> list[Pick]:
        return [pick(hit) for hit in services.picker.best(wanted, len(upvotes), pool)]

    def most_first(picks: list[Pick]) -> list[Pick]:
        kept = (p for p in picks if p.paper.id not in disliked and profile.allows(p.paper))
        return sorted(kept, key=lambda choice: (-upvotes[choice.paper.id], choice.paper.id))

    if topic:
        on_topic = relevant(replace(profile.on([Topic(topic, topic)]), rated=frozenset()))
        return _on_topic(request, most_first([Pick(p.paper) for p in on_topic]), len(upvotes))
    suited = most_first(relevant(profile)) if by_taste and profile.has_taste else []
    enough = max(1, min(_NOTICED, median(upvotes.values())))
    suited = [choice for choice in suited if upvotes[choice.paper.id] >= enough]
    others = request.store.papers.fetch(list(upvotes.keys() - {p.paper.id for p in suited}))
    picks = [*suited, *most_first([Pick(paper) for paper in others.values()])][:LENGTH]
    if not picks:
        return Reply((line("Every paper that is trending this week is muted or disliked."),))
    heading = [line("🔥 ", strong(_TITLE)), *_behind(request)]
    if suited:
        first = "The first is" if len(suited) == 1 else f"The first {min(len(suited), LENGTH)} are"
        heading.append(line(f"{first} close to {whose(place)} taste."))
    elif by_taste and profile.has_taste:
        heading.append(line(f"By upvotes, as none of the top is close to {whose(place)} taste."))
    buttons = (Button("By upvotes alone", "trending", word="all"),) if suited else ()
    return show(request, heading, picks, buttons=buttons, own_words=True)


def by_upvotes_pressed(request: Request) -> Reply:
    return trending(request, by_taste=False)


def _on_topic(request: Request, picks: list[Pick], among: int) -> Reply:
    topic = shorten(request.text("topic"), 120)
    if not picks:
        said = line(
            f"Nothing on “{topic}” is among the {counted(among, 'paper')} trending on Hugging ",
            *("Face this week, which are mostly on AI. ", command("search"), " looks further."),
        )
        return Reply((said, *_behind(request)))
    heading = line("🔥 ", strong(_TITLE), f", on {topic}")
    return show(request, [heading, *_behind(request)], picks[:LENGTH])


def _why_none(request: Request) -> str:
    state = request.store.signals.fetch_state()
    if request.services.settings.offline:
        return "They come from Hugging Face, and I am offline."
    if state.error:
        return state.error
    if state.succeeded_at:
        when = describe_moment(state.succeeded_at, request.zone)
        return f"Hugging Face listed none when I asked, {when}."
    return "They have not been fetched from Hugging Face yet; try again in a minute."


def _behind(request: Request) -> list[Line]:
    """A warning, if the last fetch failed."""
    state = request.store.signals.fetch_state()
    if not state.error:
        return []
    if not state.succeeded_at:
        return [line("⚠️ Hugging Face is not answering, so some days are missing.")]
    when = describe_moment(state.succeeded_at, request.zone)
    return [line(f"⚠️ Hugging Face is not answering; the counts are from {when}.")]


COMMANDS = (
    Command(
        "trending",
        "What draws attention this week, by topic or by your taste",
        trending,
        (Option("topic", "Keep to this subject", positional=True),),
    ),
)
ACTIONS: Actions = {"trending": by_upvotes_pressed}
