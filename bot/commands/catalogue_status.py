"""How the catalogue and its sources stand, for ``status`` in chat and on the command line."""

from collections.abc import Collection
from datetime import datetime, timedelta

from bot.commands.request import Request, Services
from bot.model.replies import (
    Line,
    counted,
    line,
    strong,
)
from bot.model.schedule import describe_moment
from bot.store.sources import SourceState
from recommender.papers.text import shorten


def hidden_sources(request: Request) -> set[str]:
    """The sources that only other people's digests ask for."""
    store, caller = request.store, request.caller
    here = map(store.subscriptions.get, filter(None, (caller.channel, caller.member)))
    theirs = {name for subscription in filter(None, here) for name in subscription.categories}
    hidden = {f"arxiv:{name}" for name in store.sources.requested() - theirs}
    return hidden - set(request.services.settings.sources)


def catalogue_status(services: Services, zone: str, hidden: Collection[str] = ()) -> list[Line]:
    """``hidden`` are sources that only other people's subscriptions ask for."""
    size, new = services.store.papers.count(), len(services.picker.new_papers().ids)
    lines = [
        line(strong("Catalogue:"), f" {counted(size, 'paper')}, {new:,} new in the last 14 days."),
        line(strong("Ranking:"), f" {services.encoding.describe()}"),
        line(
            strong("Sources:"),
            " offline, so none is contacted." if services.settings.offline else "",
        ),
    ]
    states = services.store.sources.states()
    alike: dict[str, list[str]] = {}
    # A source that was fetched by hand, or is no longer wanted, is shown for a while.
    lately = services.clock() - timedelta(days=7)
    tried = [name for name, s in states.items() if _last_try(s, lately) > lately]
    for name in dict.fromkeys([*(source.name for source in services.harvester.sources()), *tried]):
        if name in hidden:
            continue
        alike.setdefault(_source_status(states.get(name), zone), []).append(shorten(name, 80))
    return lines + [line(f"• {', '.join(names)}: {said}") for said, names in alike.items()]


def _last_try(state: SourceState, default: datetime) -> datetime:
    return max(filter(None, (state.failed_at, state.succeeded_at)), default=default)


def _source_status(state: SourceState | None, zone: str) -> str:
    said = "not fetched yet."
    if state and state.succeeded_at:
        said = f"fetched {describe_moment(state.succeeded_at, zone)}."
    if state and state.failed_at:
        prefix = "⚠️ Failing; last error" if state.failing_since else "Last error"
        said += f" {prefix} {describe_moment(state.failed_at, zone)}: {shorten(state.error, 200)}"
    return said
