"""How long ``paperowl --help`` takes, in turns with another checkout's.

python -m benchmarks.starting OTHER_CHECKOUT
"""

import argparse
import statistics
import subprocess
import sys
import time
from pathlib import Path

_ROUNDS = 7


def seconds(checkout: Path) -> float:
    began = time.perf_counter()
    command = [sys.executable, "-m", "bot", "--help"]
    subprocess.run(command, cwd=checkout, check=True, capture_output=True)
    return time.perf_counter() - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", type=Path)
    checkouts = (Path(__file__).parent.parent, parser.parse_args().other)
    rounds = [tuple(map(seconds, checkouts)) for _ in range(_ROUNDS + 1)][1:]  # One compiles.
    ours, theirs = map(statistics.median, zip(*rounds, strict=True))
    ratios = [other / own for own, other in rounds]
    print(
        f"{ours:.2f} s against {theirs:.2f} s: {statistics.median(ratios):.1f} times faster "
        f"(rounds {min(ratios):.1f} to {max(ratios):.1f})"
    )


if __name__ == "__main__":
    main()
