"""subscribe, unsubscribe, pause, resume and digest."""

from functools import partial

from bot.commands.coverage import topic_coverage
from bot.commands.digest_options import MAX_SIZE, as_changed, blank, rescheduled
from bot.commands.interests import check_interests, topics_in
from bot.commands.lists import show
from bot.commands.request import TO, Command, Option, Request, whose
from bot.commands.undo import undoably
from bot.commands.which_digest import (
    NAME,
    ask_which,
    check_may_change,
    check_room,
    may_change,
    meant,
    name_given,
    nearby,
    no_such_digest,
    own_subscription,
    typed,
)
from bot.digests.plan import MOST_PAPERS, plan_digest
from bot.digests.profiles import own_topics
from bot.model.places import Place
from bot.model.replies import Line, Reply, command, counted, line, say, strong
from bot.model.schedule import describe_moment
from bot.store.subscriptions import Subscription
from recommender.papers.text import fold, shorten
from recommender.ranking import Topic


def subscribe(request: Request) -> Reply:
    if question := ask_which(request, "subscribe"):
        return question
    caller = request.caller
    in_channel = not request.text("to") and caller.channel and not caller.local
    place = request.channel() if in_channel else request.place()
    request.check_may_change(place)
    if not place.is_channel:
        request.confide()
    name = name_given(request, place)
    return undoably(request, place, partial(_subscribe, request, place, name), name)


def _subscribe(request: Request, place: Place, name: str) -> Reply:
    caller, subscriptions = request.caller, request.store.subscriptions
    if before := subscriptions.get(place, name):
        check_may_change(request, before)
    else:
        check_room(request, place)
    wanted = as_changed(request, place)
    had = topics_of(request, before or wanted)
    topics = topics_in(request.text("topics")) if request.text("topics") else None
    if not name:
        check_interests(request, place, topics or ())
    delivered = request.store.outbox.delivered(place)
    subscriptions.save(wanted, topics, stays_paused=wanted.state == "paused")

    request.services.planner.plan(place)  # Unless the scheduler's tick has just done it.
    posting = request.store.outbox.delivered(place) - delivered
    request.posts_to = place
    now = subscriptions.get(place, name) or wanted
    title = f"{_title(now)} is {'changed' if before else 'set up'}."
    lines = [line("✅ ", strong(title)), *describe(request, now, with_outcome=False)]
    if now.layout != (before or caller).layout and not request.text("layout"):
        lines.append(line(f"More than {MAX_SIZE} papers always come in a thread."))
    kept = {fold(topic.name) for topic in topics_of(request, now)}
    if dropped := [topic.name for topic in had if fold(topic.name) not in kept]:
        lines.append(line(f"Dropped: {shorten(', '.join(dropped), 300)}"))
    if before is None or topics or request.text("categories"):
        lines += topic_coverage(request, place, topics_of(request, now), name)
    if posting:
        lines.append(line(f"{'A' if before else 'The first'} digest is on its way now."))
    elif before is None and not now.awaits_first:
        lines.append(line("No paper here is relevant yet, so there is no digest to post now."))
    is_only = len(subscriptions.at(place)) == 1
    if before is None and is_only and not request.text("timezone") and not caller.zone:
        hint = f"subscribe timezone:Europe/Berlin to:{'channel' if place.is_channel else 'me'}"
        lines.append(line("For another time zone: ", command(typed(hint, now)), "."))
    return Reply(tuple(lines))


def unsubscribe(request: Request) -> Reply:
    if question := ask_which(request, "unsubscribe"):
        return question
    old = own_subscription(request)
    place = old.place
    had = own_topics(old) if old.name else request.store.interests.topics(place, True)
    topics = ", ".join(topic.name for topic in had)
    is_shown = topics and (place.is_channel or not request.caller.overheard)
    dropped = f" Dropped: {shorten(topics, 300)}." if is_shown else ""

    def change() -> Reply:
        request.store.subscriptions.remove(place, old.name)
        ended = line(f"{_title(old)} has ended.{dropped} Ratings are kept.")
        return Reply((ended, *_still_running(request, place)))

    return undoably(request, place, change, old.name)


def pause(request: Request) -> Reply:
    if question := ask_which(request, "pause"):
        return question
    old = own_subscription(request)

    def change() -> Reply:
        request.store.subscriptions.stop(old.place, "paused", names=[old.name])
        again = command(typed("resume", old))
        paused = line(f"⏸️ {_title(old)} is paused until you use ", again, ".")
        return Reply((paused, *_still_running(request, old.place)))

    return undoably(request, old.place, change, old.name)


def _still_running(request: Request, place: Place) -> list[Line]:
    others = [s for s in request.store.subscriptions.at(place) if s.state == "active"]
    if not others or (request.caller.overheard and not place.is_channel):
        return []
    return [line(f"Still running: {', '.join(s.name or 'the unnamed one' for s in others)}.")]


def resume(request: Request) -> Reply:
    """A place's digests are suspended together, so without a name they all go on."""
    if question := ask_which(request, "resume"):
        return question
    near = () if request.text("name") else nearby(request)
    suspended = [s for s in near if s.state == "suspended" and may_change(request, s)]
    old = suspended[0] if suspended and not meant(request) else own_subscription(request)
    others = [s for s in suspended if s.place == old.place and s != old]
    if not old.place.is_channel and any(s.name for s in (old, *others)):
        request.confide()

    def resumed(stopped: Subscription) -> Line:
        running = stopped
        if stopped.state != "active":
            running = rescheduled(request, stopped, stopped.schedule)
            request.store.subscriptions.save(running)
            request.posts_to = stopped.place
        return line(f"▶️ {_title(running)} is running. Next: {_next_time(request, running)}.")

    return undoably(
        request, old.place, lambda: Reply(tuple(map(resumed, (old, *others)))), old.name
    )


def digest(request: Request) -> Reply:
    subscription = meant(request)
    if subscription is None and request.text("name"):
        raise no_such_digest(request)
    if subscription is None and (named := nearby(request)):
        nearest = (s for s in named if s.place == named[0].place)
        subscription = min(nearest, key=lambda s: (s.state != "active", s.due_at))
    place = subscription.place if subscription else request.place()
    assumed = subscription or blank(request, place)
    if assumed.name and not place.is_channel:
        request.confide()
    plan = plan_digest(assumed, request.services.planner.candidates(assumed), request.now)
    upcoming = f"next {assumed.label}"
    if not plan.picks:
        return say(f"As things stand, {whose(place)} {upcoming} would be empty: {plan.why_empty}.")
    heading = [line("👀 ", strong(f"{whose(place).capitalize()} {upcoming}"), ", as things stand")]
    if subscription is None:
        heading.append(line("There is no subscription yet; ", command("subscribe"), " starts one."))
    return show(
        request, heading, plan.picks, teaches=place if place.is_channel else None, own_words=True
    )


def describe(request: Request, subscription: Subscription, with_outcome: bool = True) -> list[Line]:
    schedule = subscription.schedule
    topics = ", ".join(topic.name for topic in topics_of(request, subscription))
    where = ", in a thread" if subscription.layout == "thread" else ""
    lines = [line(f"{counted(subscription.size, 'paper')} {schedule}{where}.")]
    if topics:
        lines.append(line(f"Topics: {shorten(topics, 300)}"))
    if subscription.categories:
        lines.append(line(f"Categories: {', '.join(subscription.categories)}"))
    if subscription.state == "active":
        lines.append(line("Next: ", strong(_next_time(request, subscription))))
        if subscription.awaits_first:
            lines.append(line("I am still fetching papers. The first digest follows after that."))
    else:
        state = strong(f"{subscription.state.title()}.")
        reason = f" {subscription.reason} " if subscription.reason else " "
        lines.append(
            line(state, reason, command(typed("resume", subscription)), " starts it again.")
        )
    if with_outcome and subscription.outcome:
        lines.append(line(f"Last: {_outcome(request, subscription)}"))
    return lines


def topics_of(request: Request, subscription: Subscription) -> list[Topic]:
    return [*own_topics(subscription)] or request.store.interests.topics(subscription.place)


def _title(subscription: Subscription) -> str:
    return f"{whose(subscription.place).capitalize()} {subscription.label}"


def _outcome(request: Request, subscription: Subscription) -> str:
    """The stored outcome is what was planned."""
    if not (
        unfinished := request.store.subscriptions.unposted(subscription.place, subscription.name)
    ):
        return subscription.outcome
    planned_at, posted, papers = unfinished
    when = describe_moment(planned_at, subscription.schedule.zone)
    return f"{when}: not posted yet; {posted} of its {papers} are out."


def _next_time(request: Request, subscription: Subscription) -> str:
    schedule = subscription.schedule
    due_at = schedule.next_after(request.now) if subscription.awaits_first else subscription.due_at
    return describe_moment(due_at, schedule.zone)


COMMANDS = (
    Command(
        "subscribe",
        "Start a digest, or change what is given of one",
        subscribe,
        (
            Option("topics", "Subjects, separated by commas; none clears them", positional=True),
            Option("time", "When to post, such as 9am or 17:30 (default 09:00)"),
            Option("timezone", "A time zone or city, such as Europe/Berlin", "zone"),
            Option("days", "daily, weekdays, monthly, or days such as mon,thu (default daily)"),
            Option(
                "count",
                f"Papers per digest (default 5); over {MAX_SIZE} go in a thread",
                "number",
                bounds=(1, MOST_PAPERS),
            ),
            Option(
                "categories", "Only these arXiv categories, such as cs.CL,cs.RO; all clears them"
            ),
            TO,
            Option("layout", "Cards in the channel, or in a thread", choices=("cards", "thread")),
            Option("name", "For a further digest, with topics and a schedule of its own"),
        ),
    ),
    Command("unsubscribe", "End a digest", unsubscribe, (TO, NAME)),
    Command("pause", "Stop a digest for now", pause, (TO, NAME)),
    Command("resume", "Start a paused or suspended digest again", resume, (TO, NAME)),
    Command("digest", "Preview the next digest, without using any paper up", digest, (TO, NAME)),
)
