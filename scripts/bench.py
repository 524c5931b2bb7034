"""Time annotool beside its peers, and print the table of docs/performance.md.

    python scripts/bench.py [AREA ...] [--scale 0.1] [--seed 7]

Run it in an environment with the `bench` extra, on an idle machine.
"""

import argparse
import tempfile
from dataclasses import astuple
from importlib import import_module
from pathlib import Path

from benchmarks.timing import Bench

AREAS = ("agreement", "gold", "scoring", "corpus", "sampling", "importing", "exporting", "desk")


def main() -> None:
    parser = argparse.ArgumentParser(description="Time annotool beside its peers.")
    parser.add_argument("areas", nargs="*", metavar="AREA", help=", ".join(AREAS))
    parser.add_argument("--scale", type=float, default=1.0, help="multiply every size by this")
    parser.add_argument("--seed", type=int, default=1, help="for the generated inputs")
    arguments = parser.parse_args()
    if unknown := set(arguments.areas) - set(AREAS):
        parser.error(f"no such area: {', '.join(sorted(unknown))}")
    print("| Job | Size | annotool | Beside | Ratio | Target | Met |\n" + "|---" * 7 + "|")
    for area in arguments.areas or AREAS:
        with tempfile.TemporaryDirectory() as folder:
            bench = Bench(Path(folder), arguments.scale, arguments.seed)
            for row in import_module(f"benchmarks.{area}").rows(bench):
                cells = [*astuple(row)[:-1], "yes" if row.met else "**missed**"]
                print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
