"""Turning what is due into rows of the delivery outbox."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import zip_longest

from bot.catalogue.favourites import favourites
from bot.catalogue.harvest import Harvester
from bot.catalogue.index import LiveIndex
from bot.catalogue.picker import Picker, Profile
from bot.catalogue.summaries import Summaries
from bot.digests import ballots, compose
from bot.digests.plan import MOST_FOLLOWED, Candidates, plan_digest
from bot.digests.profiles import profile_for
from bot.digests.selection import select_papers
from bot.model.clock import Clock
from bot.model.errors import StoreError
from bot.model.places import Place
from bot.model.replies import command, line
from bot.store import Store
from bot.store.outbox import notice
from bot.store.planning import Planning, Step
from bot.store.sources import SourceState
from bot.store.subscriptions import Subscription, WeeklyTop

log = logging.getLogger(__name__)

_SOURCE_SILENCE = timedelta(days=3)
_MONTH = timedelta(days=31)
_NOTES_PER_DIGEST = 5
_WEEKLY_TOP_SIZE = 5
_PREPARE_AHEAD = timedelta(minutes=15)
_CHECK_AHEAD = timedelta(minutes=2)
_PREPARED_AT_MOST = 2500
# Each transaction queues behind those of delivery, so a busy minute needs few of them.
_RECORDED_TOGETHER = 25


class Planner:
    def __init__(
        self,
        store: Store,
        index: LiveIndex,
        picker: Picker,
        harvester: Harvester,
        summaries: Summaries,
        clock: Clock,
    ) -> None:
        self._store = store
        self._index = index
        self._picker = picker
        self._harvester = harvester
        self._summaries = summaries
        self._now = clock
        self._prepared: dict[tuple[str, str], tuple[int, Candidates]] = {}

    def run_due(self, serves: Callable[[Place], bool]) -> None:
        """Plan all that is due where this process can post. One failure holds up no other."""
        if self._store.clock_jumps.recover():
            log.warning("The clock had run ahead; what it put off is due at its usual time again.")
        subscriptions = self._store.subscriptions.due()
        # Asked before the refresh, so that a harvest which has ended is indexed in full.
        if (
            any(subscription.awaits_first for subscription in subscriptions)
            and self._harvester.is_filling()
        ):
            subscriptions = [
                subscription for subscription in subscriptions if not subscription.awaits_first
            ]
        self._index.refresh()
        for ballot in self._store.ballots.due():
            with _contained(ballot.place):
                if serves(ballot.place):
                    self._store.ballots.close(ballot, ballots.closed)
        # A place's digests are recorded one after another, so that each sees what the last took.
        for due in _one_per_place(subscriptions):
            for start in range(0, len(due), _RECORDED_TOGETHER):
                self._plan_all(
                    [s for s in due[start : start + _RECORDED_TOGETHER] if serves(s.place)]
                )
        for top in self._store.subscriptions.weekly():
            with _contained(top.place):
                if serves(top.place):
                    self._plan_weekly(top)

    def prepare(self, serves: Callable[[Place], bool]) -> None:
        """Rank ahead for the digests that are due soon, since most fall in the same minute."""
        horizon = self._now() + _PREPARE_AHEAD
        subscriptions = self._store.subscriptions.all()
        soon = [w for w in subscriptions if w.state == "active" and w.due_at <= horizon]
        for key in set(self._prepared).difference(subscription.key for subscription in soon):
            self._prepared.pop(key, None)
        for subscription in soon[:_PREPARED_AT_MOST]:
            if subscription.due_at <= self._now() or not serves(subscription.place):
                continue
            if self._is_behind(subscription) or subscription.due_at <= self._now() + _CHECK_AHEAD:
                with suppress(Exception):  # Planning will meet the same fault, and report it.
                    _, found = self._prepared[subscription.key] = self._ranked(subscription)
                    self._summaries.at_hand(found.papers)

    def plan(self, place: Place) -> None:
        """Record the place's digests that are due.

        A first digest that would be empty stays due while a source's first harvest is ahead.
        """
        is_filling = self._harvester.is_filling()
        self._index.refresh()
        for step in map(self._step, self._store.subscriptions.due([place])):
            if step.digest or not (step.before.awaits_first and is_filling):
                Planning(self._store.database).advance([step])

    def _plan_all(self, wanted: list[Subscription]) -> None:
        keys, steps = {subscription.key for subscription in wanted}, []
        places = [subscription.place for subscription in wanted]
        # Read again, since another process may have planned some of them by now.
        for subscription in self._store.subscriptions.due(places) if places else ():
            if subscription.key in keys:
                with _contained(subscription.place):
                    steps.append(self._step(subscription))
        Planning(self._store.database).advance(steps)

    def _step(self, subscription: Subscription) -> Step:
        found, now = self.candidates(subscription), self._now()
        plan = plan_digest(subscription, found, now)
        draft = compose.digest(subscription, plan, found, now) if plan.picks else None
        return Step(subscription, plan.after, draft)

    def candidates(self, subscription: Subscription) -> Candidates:
        _, found = self._ranked(subscription)
        untold = self._store.outbox.untold(subscription.place)[:_NOTES_PER_DIGEST]
        accepted = self._store.papers.visible(untold, None) if untold else {}
        summaries = self._summaries.at_hand(found.papers)
        signals = self._store.signals.of(paper.id for paper in found.papers)
        return replace(
            found, accepted=list(accepted.values()), summaries=summaries, signals=signals
        )

    def _is_behind(self, subscription: Subscription) -> bool:
        prepared = self._prepared.get(subscription.key)
        return prepared is None or prepared[1].revision != self._index.revision

    def _ranked(self, subscription: Subscription) -> tuple[int, Candidates]:
        """The candidates, with a hash of their inputs. Prepared ones serve while that holds."""
        place = subscription.place
        profile = profile_for(self._store, subscription, self._picker.profile(place))
        revision = self._index.revision
        sent = frozenset(self._store.outbox.delivered(place))
        ratings = tuple((r.paper_id, r.kind, r.member) for r in profile.taste.ratings)
        settings = (subscription, profile.taste.topics, profile.follows, profile.mutes)
        inputs = hash((revision, sent, ratings, profile.rated, settings))
        prepared = self._prepared.get(subscription.key)
        if prepared and prepared[0] == inputs:
            return prepared
        return inputs, self._rank(subscription, profile, revision, sent)

    def _rank(
        self, subscription: Subscription, profile: Profile, revision: int, sent: frozenset[str]
    ) -> Candidates:
        picker, size = self._picker, subscription.size
        cursor = subscription.cursor
        if subscription.schedule.is_monthly:
            cursor = min(cursor, self._store.papers.announced_by(self._now() - _MONTH))
        all_new = picker.new_papers(cursor, also=subscription.categories)
        followed = picker.followed(profile, all_new, sent, min(size, MOST_FOLLOWED))
        taken = sent | {choice.paper.id for choice in followed}
        arrivals = picker.new_papers(cursor, subscription.categories)
        new, conference = select_papers(picker, profile, size, arrivals.pool, taken)
        return Candidates(
            revision,
            unsent=len(arrivals.ids - sent),
            has_taste=profile.has_taste,
            followed=followed,
            new=new,
            conference=conference,
        )

    def warn_of_failing_sources(self) -> None:
        """Tell each subscriber, once per outage and service, that its digests are missing some."""
        wanted = {source.name for source in self._harvester.sources() if source.announces}
        for state in self._store.sources.states().values():
            since, until = state.failing_since, state.failed_at
            if state.name in wanted and since and until and until - since >= _SOURCE_SILENCE:
                self._warn(state, since)

    def _warn(self, source: SourceState, since: datetime) -> None:
        service = source.name.partition(":")[0]
        said = line(
            f"⚠️ Fetching from {service} has been failing for three days, so digests ",
            "lack its papers. I keep trying; ",
            *(command("status"), " has the details."),
        )
        # A service's categories do not all begin to fail on the same day.
        told = self._store.outbox.places_told(f"source:{service}:", since)
        for subscription in self._store.subscriptions.all():
            place, is_active = subscription.place, subscription.state == "active"
            if is_active and place not in told and self._draws_on(subscription, source):
                key = f"source:{service}:{since:%Y-%m-%d}"
                self._store.outbox.add(notice(place, key, said))

    def _draws_on(self, subscription: Subscription, source: SourceState) -> bool:
        if not subscription.categories:
            return source.name in {
                self._harvester.named(name).name for name in self._harvester.defaults
            }
        wanted = (f"arxiv:{category}." for category in subscription.categories)
        return f"{source.name}.".startswith(tuple(wanted))

    def _plan_weekly(self, top: WeeklyTop) -> None:
        picks = favourites(self._store, top.place, self._now() - timedelta(days=7))
        key = f"top:{top.due_at.isoformat()}"
        draft = compose.weekly_top(top.place, key, picks[:_WEEKLY_TOP_SIZE]) if picks else None
        self._store.subscriptions.advance_weekly(top, draft)


def _one_per_place(subscriptions: list[Subscription]) -> list[list[Subscription]]:
    """Each place's first, then each place's second, and so on. Those with own topics go first."""
    by_place: dict[Place, list[Subscription]] = {}
    for subscription in sorted(subscriptions, key=lambda s: (s.due_at, not s.topics)):
        by_place.setdefault(subscription.place, []).append(subscription)
    return [list(filter(None, turn)) for turn in zip_longest(*by_place.values())]


@contextmanager
def _contained(place: Place) -> Iterator[None]:
    """Keep a fault in one place's planning from the others. The database's concerns them all."""
    try:
        yield
    except StoreError:
        raise
    except Exception:
        log.exception("Planning for %s failed", place.key)
