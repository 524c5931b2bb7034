"""Measuring many parts of the votes, with the work kept in proportion."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial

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
from annotool.stats.agreement.coefficient import Undefined
from annotool.stats.item_statistics import ItemStatistics
from annotool.workflow.agreement.findings import Row

# A few seconds' work, in single-label answers measured.
_BUDGET = 100_000_000
# What a measurement costs however few its answers, in the same unit.
_OVERHEAD = 20_000
_MIN_PASSES = 10


def affordable_passes(study: Study, cost: int = 1) -> int:
    """How many times all the votes can be measured, each time `cost` times over."""
    return max(_MIN_PASSES, _BUDGET // (cost * (len(study.votes) * study.effort + _OVERHEAD)))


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


def without_each(study: Study, measure: str, annotators: Iterable[int]) -> Iterator[Estimate]:
    """The measure without each of them in turn. In a crowd, only their items are measured anew."""
    votes = study.votes

    def summed(part: Answers) -> ItemStatistics:
        # A part's sums must line up with those of the whole.
        same_way = study.on(part)
        same_way.pooling = study.pools_pairs
        return same_way.measures()[measure].build()

    whole = None
    with suppress(Undefined):
        whole = study.measures()[measure].build()
    for code in annotators:
        theirs = np.zeros(len(votes.items), bool)
        theirs[votes.item[votes.annotator == code]] = True
        rows = np.flatnonzero(theirs[votes.item])
        if whole is None or whole.columns is None or 2 * len(rows) > len(votes):
            yield value_of(study.on(votes.where(votes.annotator != code)), measure)
        else:
            old = votes.where(rows)
            rest = whole.exchanging(summed(old), summed(old.where(old.annotator != code)))
            yield rest.estimate(intervals=False)


def titles(study: Study, names: Iterable[str]) -> dict[str, str]:
    offered = study.measures()
    return {name: offered[name].title for name in names}


def rows_by_group(group: IntArray, groups: int) -> list[IntArray]:
    order = np.argsort(group, kind="stable").astype(np.int32)
    return np.split(order, offsets_of(np.bincount(group, minlength=groups))[1:-1])


def group_rows(
    study: Study,
    measure: str,
    groups: Sequence[tuple[str, IntArray]],
    what: str,
    progress: Progress,
) -> list[Row]:
    """A row for each named group of votes that has anything to compare."""
    rows = []
    for done, (name, members) in enumerate(groups):
        progress(f"Measuring by {what}", done, len(groups))
        votes = partial(study.votes.where, members)
        if items := len(shared(votes())):
            figures: dict[str, Content] = {"group": name, "items": items}
            figures |= measure_part(study, votes(), [measure])
            disputed = disputes(f"Disputes where {what} is {name}", votes)
            everything = compared(f"Items where {what} is {name}", votes)
            rows.append(Row(figures, disputed, {"items": everything}))
    return rows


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
