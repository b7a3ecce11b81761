"""Turns at each host: one request at a time, with a pause after each."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from recommender.sources.base import SourceError

LONGEST_WAIT = 300.0
"""Seconds. A longer pause fails the request instead of holding its thread."""


@dataclass
class _Lane:
    ready_at: float = float("-inf")
    busy: bool = False
    hurried: int = 0


class Pacer:
    """Hands out turns, people waiting in chat first. Every wait ends when it is closed."""

    def __init__(self, clock: Callable[[], float], sleep: Callable[[float], object] | None) -> None:
        self._clock = clock
        self._closed = threading.Event()
        self._sleep = sleep or self._closed.wait
        self._changed = threading.Condition()
        self._lanes: dict[str, _Lane] = {}

    @contextmanager
    def turn(self, key: str, pause: float, service: str, deadline: float | None) -> Iterator[None]:
        """Hold the lane ``key``. ``deadline`` is on ``time.monotonic``, for a hurried caller."""
        with self._changed:
            lane = self._lanes.setdefault(key, _Lane())
            self._pause_left(lane, service, deadline)
            self._claim(lane, service, deadline)
        try:
            if (left := self._pause_left(lane, service, deadline)) > 0:
                self._sleep(left)
            self.check_open(service)
            try:
                yield
            finally:
                self.hold_off(key, pause)
        finally:
            with self._changed:
                lane.busy = False
                self._changed.notify_all()

    def hold_off(self, key: str, seconds: float) -> None:
        """Let nobody use the lane for this long."""
        with self._changed:
            lane = self._lanes.setdefault(key, _Lane())
            lane.ready_at = max(lane.ready_at, self._clock() + seconds)

    def is_held_off(self, key: str) -> bool:
        with self._changed:
            return key in self._lanes and self._lanes[key].ready_at > self._clock()

    def wait_for(self, ready: Callable[[], bool], seconds: float | None, service: str) -> bool:
        """Wait until ``ready()``, which is asked again at each ``wake``. False on a time-out."""
        with self._changed:
            result = self._changed.wait_for(lambda: self._closed.is_set() or ready(), seconds)
        self.check_open(service)
        return result

    def wake(self) -> None:
        with self._changed:
            self._changed.notify_all()

    def close(self) -> None:
        self._closed.set()
        self.wake()

    def check_open(self, service: str) -> None:
        if self._closed.is_set():
            raise SourceError(f"The request to {service} was dropped because Paperowl is stopping.")

    def _claim(self, lane: _Lane, service: str, deadline: float | None) -> None:
        if deadline is None:
            self.wait_for(lambda: not lane.busy and not lane.hurried, None, service)
        else:
            lane.hurried += 1
            try:
                if not self.wait_for(lambda: not lane.busy, deadline - time.monotonic(), service):
                    raise SourceError(f"{service} is busy with other work; try again in a minute.")
            finally:
                lane.hurried -= 1
                self._changed.notify_all()
        lane.busy = True

    def _pause_left(self, lane: _Lane, service: str, deadline: float | None) -> float:
        left = lane.ready_at - self._clock()
        if left > (LONGEST_WAIT if deadline is None else max(0, deadline - time.monotonic())):
            wait = f"{left / 60:.0f} minutes" if left > 90 else "a minute or so"
            raise SourceError(f"{service} needs a pause between requests; try again in {wait}.")
        return left
