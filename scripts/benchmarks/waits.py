"""The long waits, each timed as a whole process beside an installed release.

First both versions do the job on a small study, and have to give the same figures.
"""

import argparse
import io
import json
import math
from collections.abc import Callable, Iterator, Sequence
from fnmatch import fnmatch
from functools import cache
from statistics import geometric_mean
from typing import Any, NamedTuple

import polars as pl

from benchmarks import desk
from benchmarks.scale import shapes
from benchmarks.scale.grid import Cost, Study
from benchmarks.scale.steps import STEPS
from benchmarks.scale.studies import write_study
from benchmarks.timing import MOST_MEGABYTES, Bench, Row, duration

_MILLION, _FEW = 1_000_000, 1000
_CAP_IN_SECONDS = 600
_TARGET, _TARGET_OF_MEAN = 3, 2
# Five times the tasks may cost six times as much.
_MOST_GROWTH = 6


class Job(NamedTuple):
    """Command lines, of which the last counts, on the project `after` a step of the foundation."""

    lines: Sequence[str]
    after: str | None


class Wait(NamedTuple):
    # A name among `STEPS`, unless the wait has a `job` of its own.
    step: str
    kind: str
    # Gives the figures that the two versions have to share.
    check: Job
    # None for a wait that only counts toward the geometric mean.
    target: float | None = _TARGET
    job: Job | None = None
    write: Callable[..., None] = write_study
    answers: int = _MILLION
    size: str = ""


_ANSWERS = Job(["export P -o out.csv"], "import")
_AGREEMENT = Job(["agree P --no-intervals --json"], "import")
_GOLD = Job(["gold export P v1 -o out.csv"], "gold freeze")
_SCORE = "score gold.csv first.csv second.csv --kind KIND"
_SCORES = Job([f"{_SCORE} --no-intervals --json"], None)
_IMPORT_JSONL = Job(STEPS["import jsonl"], "import")
_FROM_JSONL = Job([*_IMPORT_JSONL.lines, "export out.annotool -o out.csv"], "import")
_MERGE = Job(["import P answers.csv", *STEPS["merge"]], None)
_MERGED = Job([*_MERGE.lines, *_ANSWERS.lines], None)
_REPORT = Job(["agree P --report out.html"], "import")
_IN_THE_MEAN = {
    "gold build": _GOLD,
    "gold freeze": _GOLD,
    "agree": _AGREEMENT,
    "gold export": _GOLD,
    "export csv": _ANSWERS,
    "score": _SCORES,
}

_TASKS = Wait(
    "merge", "category", _MERGED, None, _MERGE, shapes.write_many_tasks, 1000, "500 tasks"
)
WAITS = (
    _TASKS,
    Wait("import", "spans", _ANSWERS),
    Wait("import jsonl", "spans", _FROM_JSONL, job=_IMPORT_JSONL),
    *(
        Wait(step, kind, check, None)
        for kind in ("spans", "text")
        for step, check in _IN_THE_MEAN.items()
    ),
    *(
        Wait(step, kind, _AGREEMENT)
        for kind in ("category", "spans", "text")
        for step in ("agree report", "page agreement")
    ),
    *(
        Wait(step, kind, check, _TARGET, job, write, answers, size)
        for step, kind, check, job, write, answers, size in (
            (
                "score file",
                "category",
                _SCORES,
                Job([_SCORE], None),
                shapes.write_many_labels,
                20_000,
                "5,000 labels",
            ),
            (
                "agree report",
                "spans",
                _AGREEMENT,
                _REPORT,
                shapes.write_crowd,
                60_000,
                "300 annotators on every item",
            ),
            (
                "agree",
                "text",
                _AGREEMENT,
                Job(["agree P"], "import"),
                shapes.write_long_answers,
                240,
                "240 answers of 3,000 words",
            ),
        )
    ),
)


def rows(bench: Bench, options: argparse.Namespace) -> Iterator[Row]:
    folder = (options.keep or bench.folder).resolve()

    def studies(kind: str, answers: int, write: Callable[..., None]) -> list[Study]:
        """Ours, and the release's."""
        return [
            Study(folder, kind, answers, bench.seed, write, at) for at in (None, options.release)
        ]

    def seconds(cost: Cost) -> float:
        return cost.wall_seconds if options.wall else cost.cpu_seconds

    @cache
    def check(kind: str, answers: int, write: Callable[..., None], job: Job) -> None:
        both = studies(kind, answers, write)
        _check_same(*(_figures(study.run(*job, _CAP_IN_SECONDS).output) for study in both))

    ratios, peaks = [], []
    for wait in WAITS:
        if wait.kind not in options.kinds or not any(fnmatch(wait.step, p) for p in options.steps):
            continue
        check(wait.kind, *_small_study(wait), Job(tuple(wait.check.lines), wait.check.after))
        answers = wait.answers if wait.size else bench.sized(wait.answers)
        both = studies(wait.kind, answers, wait.write)
        ours, theirs = (_cost(wait, study) for study in both)
        ratio, job = seconds(theirs) / seconds(ours), f"`{wait.step}`, {wait.kind}"
        target, is_met = f"{wait.target}x", ratio >= (wait.target or 0)
        if wait is _TASKS:
            fifth = _cost(wait, Study(folder, wait.kind, answers // 5, bench.seed, wait.write))
            growth = seconds(ours) / seconds(fifth)
            target, is_met = f"linear: {growth:.1f}x the time of 100", growth <= _MOST_GROWTH
        elif wait.target is None:
            target, is_met = "see the mean", None
            ratios.append(ratio)
        peaks.append(ours.megabytes)
        shown = [f"{duration(seconds(cost))}, {cost.megabytes:.0f} MB" for cost in (ours, theirs)]
        size = wait.size or f"{answers:,} answers"
        yield Row(
            job, size, shown[0], f"release, {shown[1]}", f"{ratio:.1f}x faster", target, is_met
        )
    if ratios:
        mean, size = geometric_mean(ratios), f"{len(ratios)} rows"
        is_met = mean >= _TARGET_OF_MEAN
        yield Row(
            "Geometric mean", size, "", "", f"{mean:.1f}x faster", f"{_TARGET_OF_MEAN}x", is_met
        )
    if peaks:
        peak, limit = max(peaks), f"under {MOST_MEGABYTES:,} MB"
        yield Row("Peak memory", "all rows", f"{peak:.0f} MB", "", "", limit, peak < MOST_MEGABYTES)
    if any(fnmatch("launch", pattern) for pattern in options.steps):
        yield desk.launch(bench)


def _cost(wait: Wait, study: Study) -> Cost:
    return (
        study.run(*wait.job, _CAP_IN_SECONDS)
        if wait.job
        else study.cost(wait.step, _CAP_IN_SECONDS)
    )


def _small_study(wait: Wait) -> tuple[int, Callable[..., None]]:
    return (wait.answers // 20, wait.write) if wait.size else (_FEW, shapes.write_team)


def _figures(output: str) -> dict[Any, Any]:
    """The value of each measure in JSON, or the label in each row of a table."""
    if output.startswith("{"):
        result = json.loads(output)
        return {
            (number, name): estimate["value"]
            for number, part in enumerate(result.get("systems", [result]))
            for name, estimate in part["measures"].items()
            # The changelog gives the new definitions of these.
            if not name.startswith(("gamma", "macro_"))
        }
    table = pl.read_csv(io.StringIO(output), infer_schema=False)
    keys = table.select(name for name in ("item", "annotator", "task") if name in table.columns)
    return dict(zip(keys.rows(), table["label"], strict=True))


def _check_same(ours: dict[Any, Any], theirs: dict[Any, Any]) -> None:
    """We may have more: new measures, and gold in documents that the release left undecided."""
    if not theirs:
        raise AssertionError("The release gave no figures.")
    for key, figure in theirs.items():
        own = ours.get(key)
        are_numbers = isinstance(own, float) and isinstance(figure, float)
        if not (math.isclose(own, figure, abs_tol=1e-9) if are_numbers else own == figure):
            raise AssertionError(f"For {key} the release gives {figure!r}, and we give {own!r}.")
