"""Time annotool beside its peers, and print the tables of docs/reference/performance.md.

    python scripts/bench.py [AREA ...] [--scale 0.1] [--seed 7]
    python scripts/bench.py scale [--kinds spans] [--steps agree 'gold *'] [--sizes 100000]
    python scripts/bench.py waits --release ENVIRONMENT --wall [--kinds spans] [--steps agree]

Run it in an environment with the `bench` extra, on an idle machine. The whole of `scale` takes
about an hour. `waits` runs beside release 0.1, installed in a virtual environment of its own.
"""

import argparse
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import astuple
from importlib import import_module
from multiprocessing import get_context
from pathlib import Path

from benchmarks import scale
from benchmarks.timing import Bench

AREAS = (
    "agreement",
    "preferences",
    "gold",
    "adjudication",
    "scoring",
    "fastest",
    "corpus",
    "sampling",
    "importing",
    "exporting",
    "desk",
    "waits",
    "scale",
)
_MET = {True: "yes", False: "**missed**", None: ""}


def main() -> None:
    parser = argparse.ArgumentParser(description="Time annotool beside its peers.")
    parser.add_argument("areas", nargs="*", metavar="AREA", help=", ".join(AREAS))
    parser.add_argument("--scale", type=float, default=1.0, help="multiply every size by this")
    parser.add_argument("--seed", type=int, default=1, help="for the generated inputs")
    parser.add_argument("--release", type=Path, help="for waits: the release's environment")
    scale.add_options(parser)
    arguments = parser.parse_args()
    if unknown := set(arguments.areas) - set(AREAS):
        parser.error(f"no such area: {', '.join(sorted(unknown))}")
    areas = arguments.areas or [area for area in AREAS if area != "waits" or arguments.release]
    if "waits" in areas and not (arguments.release and (arguments.release / "bin/python").exists()):
        parser.error("waits needs --release, with the folder of a virtual environment")
    if beside_peers := [area for area in areas if area != "scale"]:
        print("| Job | Size | annotool | Beside | Ratio | Target | Met |\n" + "|---" * 7 + "|")
        sys.stdout.flush()
    for area in beside_peers:
        # Otherwise the peers that one area imports lengthen the next one's garbage collections.
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            process.submit(_print_rows, area, arguments).result()
    if "scale" in areas:
        with _bench(arguments) as bench:
            print()
            for line in scale.table(bench, arguments):
                print(line, flush=True)


def _print_rows(area: str, arguments: argparse.Namespace) -> None:
    with _bench(arguments) as bench:
        rows = import_module(f"benchmarks.{area}").rows
        for row in rows(bench, arguments) if area == "waits" else rows(bench):
            cells = [*astuple(row)[:-1], _MET[row.met]]
            print(f"| {' | '.join(cells)} |", flush=True)


@contextmanager
def _bench(arguments: argparse.Namespace) -> Iterator[Bench]:
    with tempfile.TemporaryDirectory() as folder:
        yield Bench(Path(folder), arguments.scale, arguments.seed)


if __name__ == "__main__":
    main()
