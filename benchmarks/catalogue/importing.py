"""``paperowl import`` of 10,000 arXiv papers into a new installation, beside another checkout."""

import argparse
import compileall
import os
import subprocess
import sys
import tempfile
import time
from itertools import product
from pathlib import Path

import numpy as np

from benchmarks.catalogue import paper_files


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("other", type=Path, help="a checkout of an earlier release")
    parser.add_argument("--rounds", type=int, default=5, help="each takes another file")
    options = parser.parse_args()
    checkouts, files = (options.other, Path(__file__).parents[2]), paper_files(options.data)[1:]
    for checkout, package in product(checkouts, ("bot", "recommender")):
        compileall.compile_dir(checkout / package, quiet=1)  # As installing does.
    times = np.array([[_timed(c, file) for c in checkouts] for file in files[: options.rounds]])
    for name, (theirs, ours) in zip(("Processor", "Elapsed"), times.T, strict=True):
        ratios = theirs / ours
        print(
            f"{name} time: {np.median(ours):.1f} s against {np.median(theirs):.1f} s, "
            f"{np.median(ratios):.2f} times as fast ({ratios.min():.2f} to {ratios.max():.2f})"
        )


def _timed(checkout: Path, file: Path) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as home:
        settings = {"PAPEROWL_HOME": home, "PAPEROWL_OFFLINE": "1", "PYTHONPATH": str(checkout)}
        command = [sys.executable, "-m", "bot", "import", str(file.resolve())]
        before, started = os.times(), time.monotonic()
        subprocess.run(
            command, cwd=checkout, env=os.environ | settings, capture_output=True, check=True
        )
        return sum(os.times()[2:4]) - sum(before[2:4]), time.monotonic() - started


if __name__ == "__main__":
    main()
