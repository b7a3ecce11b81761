"""A simulated year of daily digests in ten time zones, with outages and background look-ups."""

import argparse
import asyncio
import logging
import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from bot.app import App
from bot.settings import Settings
from recommender.sources import HttpClient
from tests.support.clock import FakeClock
from tests.support.year import HARMS, NEW_YEAR, simulate


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--days", type=int, default=365)
    parser.add_argument("--seed", type=int, default=1)
    options, clock = parser.parse_args(), FakeClock(NEW_YEAR)
    logging.basicConfig(level=logging.ERROR)
    with ExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory()))

        def open_app(http: HttpClient, **changes: Any) -> App:
            settings = Settings(home=home, encoder="off", **changes)
            return stack.enter_context(App(settings, clock, http))

        tally = asyncio.run(simulate(open_app, clock, options.days, options.seed))
    for name in dict.fromkeys([*tally, *HARMS]):
        print(f"{tally[name]:7,}  {name}")
    return int(any(tally[harm] for harm in HARMS))


if __name__ == "__main__":
    raise SystemExit(main())
