"""Measuring many parts of the votes, with the work kept in proportion."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from functools import partial
from typing import TypeVar

import numpy as np

from annotool.kinds.agreement import Coefficient, Study
from annotool.kinds.consensus import disputed_items
from annotool.model.answers import Answers
from annotool.model.arrays import IntArray
from annotool.model.estimate import Estimate
from annotool.model.messages import counted
from annotool.model.progress import Progress
from annotool.model.ragged import offsets_of
from annotool.model.selection import Selection
from annotool.reports.blocks import Content
from annotool.stats.threads import MAX_THREADS, in_threads
from annotool.workflow.agreement.findings import Row

T = TypeVar("T")
R = TypeVar("R")

# A few seconds' work, in single-label answers measured.
_BUDGET = 100_000_000
# What a measurement costs however few its answers, in the same unit.
_OVERHEAD = 20_000
_MIN_PASSES = 10
# In votes. With fewer, most of the time goes to Python, which runs one thread at a time.
_WORTH_THREADS = 50_000


def affordable_passes(study: Study, cost: int = 1) -> int:
    """How many times all the votes can be measured, each time `cost` times over."""
    return max(_MIN_PASSES, _BUDGET // (cost * (len(study.votes) * study.effort + _OVERHEAD)))


def threads_for(study: Study, measures: Iterable[str] = ()) -> int:
    """How many of its parts or measures to work on at once."""
    # Gamma can take minutes, and a thread cannot be interrupted.
    return MAX_THREADS if len(study.votes) >= _WORTH_THREADS and "gamma" not in measures else 1


def each_part(
    work: Callable[[T], R], parts: Sequence[T], threads: int, stage: str, progress: Progress
) -> Iterator[R]:
    """What `work` gives for each part, in order."""
    with closing(in_threads(work, parts, threads)) as found:
        for done in range(len(parts)):
            progress(stage, done, len(parts))
            yield next(found)


def estimates_of(
    study: Study, measures: Mapping[str, Coefficient], *, intervals: bool = True
) -> dict[str, Estimate]:
    wanted, seed = intervals and study.settings.intervals, study.settings.seed
    return {name: m.estimate(intervals=wanted, seed=seed)[0] for name, m in measures.items()}


def measure_part(
    study: Study, votes: Answers, names: Iterable[str], *, intervals: bool = True
) -> dict[str, Estimate]:
    offered = study.on(votes).measures()
    return estimates_of(study, {name: offered[name] for name in names}, intervals=intervals)


def value_of(study: Study, measure: str) -> Estimate:
    return study.measures()[measure].estimate(intervals=False, seed=study.settings.seed)[0]


def titles(study: Study, names: Iterable[str]) -> dict[str, str]:
    offered = study.measures()
    return {name: offered[name].title for name in names}


def rows_by_group(group: IntArray, groups: int) -> list[IntArray]:
    # Codes of up to 16 bits are sorted by radix, several times as fast.
    order = np.argsort(group.astype(np.min_scalar_type(groups)), kind="stable").astype(np.int32)
    return np.split(order, offsets_of(np.bincount(group, minlength=groups))[1:-1])


def group_rows(
    study: Study,
    measure: str,
    groups: Sequence[tuple[str, IntArray]],
    what: str,
    progress: Progress,
) -> list[Row]:
    """A row for each named group of votes that has anything to compare."""

    def row(group: tuple[str, IntArray]) -> Row | None:
        name, members = group
        votes = partial(study.votes.where, members)
        if not (items := len(shared(own := votes()))):
            return None
        figures: dict[str, Content] = {"group": name, "items": items}
        figures |= measure_part(study, own, [measure])
        disputed = disputes(f"Disputes where {what} is {name}", votes)
        everything = compared(f"Items where {what} is {name}", votes)
        return Row(figures, disputed, {"items": everything})

    rows = each_part(row, groups, threads_for(study, [measure]), f"Measuring by {what}", progress)
    return list(filter(None, rows))


def only_the(shown: int, total: int, noun: str, which: str) -> str:
    """A caption for a table that stops short."""
    return f"The {shown:,} of {counted(total, noun)} {which}." if shown < total else ""


def shared(votes: Answers) -> IntArray:
    return np.flatnonzero(np.bincount(votes.item) > 1)


def compared(description: str, votes: Callable[[], Answers]) -> Selection:
    """The items with two or more of these votes."""
    return Selection(description, partial(_among, votes, shared))


def disputes(description: str, votes: Callable[[], Answers]) -> Selection:
    """The items on which these votes differ."""
    return Selection(description, partial(_among, votes, disputed_items))


def _among(votes: Callable[[], Answers], find: Callable[[Answers], IntArray]) -> IntArray:
    return find(votes())
