"""Measuring many parts of the votes, with the work kept in proportion."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import replace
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
from annotool.model.ragged import offsets_of, ranges
from annotool.model.selection import Selection
from annotool.reports.blocks import Content
from annotool.stats.agreement.coefficient import Undefined
from annotool.stats.item_statistics import VALUE, ItemDesign, ItemStatistics
from annotool.stats.matrices import dense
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
# The sums of some items give the same figure, whichever other items were measured with them.
_OF_SUMS_ALONE = frozenset(
    {
        *("percent_agreement", "cohen_kappa", "kappa_linear", "kappa_quadratic"),
        *("f_measure", "overlap_f_measure", "wer", "kendall_tau"),
    }
)


def affordable_passes(study: Study, cost: int = 1) -> int:
    """How many times all the votes can be measured, each time `cost` times over."""
    return max(_MIN_PASSES, _BUDGET // (cost * (len(study.votes) * study.effort + _OVERHEAD)))


def each_part(
    study: Study, work: Callable[[T], R], parts: Sequence[T], stage: str, progress: Progress
) -> Iterator[R]:
    """What `work` gives for each part. Those of a large study are shared among the cores."""
    threads = MAX_THREADS if len(study.votes) >= _WORTH_THREADS else 1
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


def measure_pairs(
    study: Study, pairs: Sequence[IntArray], names: Iterable[str]
) -> list[dict[str, Estimate]]:
    """Without intervals, those figures of many pairs of annotators that one pass can give.

    For each pair there are two rows of positions in the votes, with a column for each item that
    the two share. A figure that is undefined is left out, as the reason is not known here.
    """
    sizes = [rows.shape[1] for rows in pairs]
    pair, rows = np.arange(len(pairs)).repeat(sizes), np.hstack(pairs)
    # Every pair gets its own copy of its items, and all pairs become the same two annotators.
    original = study.votes.item[rows[0]]
    votes = replace(
        study.votes.where(rows.T.ravel()),
        items=study.votes.items.subset(original),
        annotators=("first", "second"),
        item=np.arange(len(pair)).repeat(2),
        annotator=np.tile([0, 1], len(pair)),
    )
    weights = study.design.take(original).relative_weights(len(pair))
    measures = study.on(votes).under(ItemDesign(weights)).measures()
    found: list[dict[str, Estimate]] = [{} for _ in pairs]
    for name in _OF_SUMS_ALONE.intersection(names):
        with suppress(Undefined), np.errstate(divide="ignore", invalid="ignore"):
            statistics = measures[name].build()
            # Where it counts other things than items, each pair's `n` is not known.
            if statistics.n == len(pair):
                figures = statistics.finish(dense(statistics.grouped(pair).rows))
                for at in np.flatnonzero(np.isfinite(figures[VALUE])).tolist():
                    own = {key: float(column[at]) for key, column in figures.items()}
                    terms = own.get("observed"), own.get("expected")
                    found[at][name] = Estimate(own[VALUE], None, None, sizes[at], *terms)
    return found


def without_each(study: Study, measure: str, annotators: Iterable[int]) -> Iterator[Estimate]:
    """The measure without each of them in turn."""
    votes, changes = study.votes, Changes(study, measure)
    rows = rows_by_group(votes.annotator, len(votes.annotators))
    for code in annotators:
        yield changes.after(partial(_without, code), votes.item[rows[code]])


def _without(annotator: int, study: Study) -> Study:
    return study.on(study.votes.where(study.votes.annotator != annotator))


class Changes:
    """A measure after a change to some items. Where those are few, only they are measured anew."""

    def __init__(self, study: Study, measure: str) -> None:
        self._study, self._measure = study, measure
        self._by_item = np.argsort(study.votes.item, kind="stable").astype(np.int32)
        self._sizes = np.bincount(study.votes.item)
        self._starts = offsets_of(self._sizes)
        self._whole: ItemStatistics | None = None
        with suppress(Undefined):
            self._whole = study.measures()[measure].build()

    def after(self, change: Callable[[Study], Study], items: IntArray) -> Estimate:
        """`change` has no effect on other items than these, and keeps what the columns count."""
        study, whole, sizes = self._study, self._whole, self._sizes[items]
        if whole is None or whole.columns is None or 2 * sizes.sum() > len(study.votes):
            return value_of(change(study), self._measure)
        part = study.on(study.votes.where(self._by_item[ranges(self._starts[items], sizes)]))
        # A part's sums must line up with those of the whole.
        part.pooling = study.pools_pairs
        old, new = (each.measures()[self._measure].build() for each in (part, change(part)))
        return whole.exchanging(old, new).estimate(intervals=False)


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

    return list(filter(None, each_part(study, row, groups, f"Measuring by {what}", progress)))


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
