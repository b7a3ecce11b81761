"""Planning a backlog of digests on several cores, since one interpreter ranks on only one.

Each extra process is an ordinary planner on the same database, so the claim that makes a digest go
out once covers it. The serving process plans from the front of the queue and they plan from its
end, so nothing depends on them.
"""

import asyncio
import logging
import os
import pickle
import sys
from asyncio.subprocess import PIPE, Process
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, closing, suppress
from datetime import datetime, timedelta
from pathlib import Path

from threadpoolctl import threadpool_limits

from bot.app import App
from bot.model.clock import system_clock
from bot.model.places import Place
from bot.settings import Settings

log = logging.getLogger(__name__)

PLACES_PER_PROCESS = 200
"""Fewer are planned in little more time than a process takes to start."""
_MOST_PROCESSES = 3
_BYTES_PER_PROCESS, _BYTES_PER_PAPER = 1_200_000_000, 3_000
"""What is set aside for each process, with the encoder and its own copy of the index."""
_CONTAINER_MEMORY = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


@asynccontextmanager
async def extra_planners(app: App) -> AsyncIterator[list[Process]]:
    """Processes that help for the length of the block, if there is a backlog."""
    started: list[Process] = []
    try:
        for share in await asyncio.to_thread(_shares, app):
            try:
                started.append(await _start(app, share))
            except OSError as error:
                log.warning("A further process for planning digests did not start: %s", error)
        yield started
    finally:
        for process in started:
            with suppress(ProcessLookupError):
                process.kill()
        for process in started:
            await process.wait()


def spare_processes(papers: int) -> int:
    """How many more the machine's cores and memory have room for."""
    usable = getattr(os, "sched_getaffinity", None)
    cores = len(usable(0)) if usable else os.cpu_count() or 1
    return min(cores, _memory() // (_BYTES_PER_PROCESS + _BYTES_PER_PAPER * papers)) - 1


def _memory() -> int:
    """In bytes; 0 where that is not known."""
    limits = []
    with suppress(AttributeError, ValueError, OSError):
        limits.append(os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES"))
    for file in _CONTAINER_MEMORY:
        with suppress(ValueError, OSError):
            limits.append(int(Path(file).read_text(encoding="ascii")))
    return min(limits, default=0)


def _shares(app: App) -> list[list[Place]]:
    places = app.services.planner.backlog(app.backend.dispatcher.serves)
    count = min(len(places) // PLACES_PER_PROCESS, _MOST_PROCESSES)
    count = count and min(count, spare_processes(len(app.services.index.refresh())))
    if count < 1:
        return []
    app.services.index.save()
    log.info("Digests are due in %s places; %s processes plan them.", len(places), count + 1)
    return [places[::-1][number::count] for number in range(count)]


async def _start(app: App, places: Sequence[Place]) -> Process:
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", __name__),
        stdin=PIPE,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
        start_new_session=True,  # Ctrl-C is for the serving process, which ends this one.
    )
    assert process.stdin
    encodes = app.services.encoding.name is not None
    orders = (app.settings, app.clock() - system_clock(), os.getpid(), encodes, places)
    process.stdin.write(pickle.dumps(orders))
    process.stdin.close()
    return process


def _plan(
    settings: Settings, ahead: timedelta, parent: int, encodes: bool, places: Sequence[Place]
) -> None:
    def clock() -> datetime:
        return system_clock() + ahead

    threadpool_limits(1, "blas")
    app = App(settings, clock)
    with closing(app.store):
        if encodes and not app.services.encoding.load(download=False):
            return  # It would rank otherwise than the serving process.
        app.services.planner.help_with(places, lambda _: os.getppid() == parent)


if __name__ == "__main__":
    _plan(*pickle.load(sys.stdin.buffer))
