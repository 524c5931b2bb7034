"""Every command and page on each kind of task: time, peak memory, and how they grow."""

import argparse
from collections.abc import Iterator
from fnmatch import fnmatch
from pathlib import Path

from benchmarks.scale.grid import Cost, Study, Unfinished
from benchmarks.scale.steps import ONLY_FOR, STEPS
from benchmarks.scale.studies import KINDS
from benchmarks.timing import MOST_MEGABYTES, Bench

# Ten times the data may cost twelve times as much.
_MOST_GROWTH_A_SIZE = 1.2


def add_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("for the areas scale and waits")
    group.add_argument("--kinds", nargs="+", choices=KINDS, default=list(KINDS))
    group.add_argument("--steps", nargs="+", default=["*"], help="such as agree or 'gold *'")
    group.add_argument("--sizes", nargs="+", type=int, default=[1000, 100_000, 1_000_000])
    group.add_argument("--cap", type=int, default=120, help="seconds of CPU time for one cell")
    group.add_argument("--wall", action="store_true", help="show wall time and not CPU time")
    group.add_argument("--keep", type=Path, help="a folder that keeps the inputs between runs")


def table(bench: Bench, options: argparse.Namespace) -> Iterator[str]:
    """A row a step and a column a kind. Figures past a limit are bold."""
    sizes, folder = sorted(map(bench.sized, options.sizes)), options.keep or bench.folder
    yield (
        f"Seconds of {'wall' if options.wall else 'CPU'} time / peak MB of a whole process at "
        f"{', '.join(f'{size:,}' for size in sizes)} answers, and in brackets the last growth.\n"
    )
    yield f"| Step | {' | '.join(options.kinds)} |\n|---{'|---' * len(options.kinds)}|"
    studies = {
        kind: {size: Study(folder.resolve(), kind, size, bench.seed) for size in sizes}
        for kind in options.kinds
    }
    for step in STEPS:
        if any(fnmatch(step, pattern) for pattern in options.steps):
            cells = (
                _cell(step, studies[kind], options) if kind in ONLY_FOR.get(step, KINDS) else ""
                for kind in options.kinds
            )
            yield f"| {step} | {' | '.join(cells)} |"


def _cell(step: str, studies: dict[int, Study], options: argparse.Namespace) -> str:
    def figures(cost: Cost) -> tuple[float, float]:
        return cost.wall_seconds if options.wall else cost.cpu_seconds, cost.megabytes

    costs, parts = [], []
    for study in studies.values():
        try:
            costs.append(figures(study.cost(step, options.cap)))
        except Unfinished as reason:
            return ", ".join([*parts, f"**{reason}**"])
        seconds, megabytes = costs[-1]
        parts.append(f"{seconds:.1f}/{_marked(f'{megabytes:.0f}', megabytes >= MOST_MEGABYTES)}")
    if len(costs) == 1:
        return parts[0]
    *_, small, large = studies
    most = _MOST_GROWTH_A_SIZE * large / small
    growths = (after / before for before, after in zip(*costs[-2:], strict=True))
    return f"{', '.join(parts)} ({'/'.join(_marked(f'{g:.1f}x', g > most) for g in growths)})"


def _marked(figure: str, missed: bool) -> str:
    return f"**{figure}**" if missed else figure
