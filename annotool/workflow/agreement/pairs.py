"""Agreement within each pair of annotators."""

from collections.abc import Iterable, Mapping, Sequence, Set
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from annotool.kinds.agreement import Study
from annotool.model.answers import Answers
from annotool.model.arrays import IntArray
from annotool.model.estimate import Estimate
from annotool.model.progress import Progress
from annotool.model.selection import Selection
from annotool.reports.blocks import Content, Matrix
from annotool.reports.content import number_of
from annotool.stats.agreement.coefficient import Undefined
from annotool.stats.item_statistics import VALUE, ItemDesign
from annotool.stats.matrices import dense
from annotool.workflow.agreement import parts
from annotool.workflow.agreement.findings import FigureTable, Findings, Row

_MAX_MATRIX_ANNOTATORS = 20
_MAX_LISTED = 1000
_MAX_WITH_INTERVALS = 200
# One control item pairs everyone in a crowd: 20,000 annotators make 200 million pairs.
_BATCH_SIZE = 1_000_000
# For a pair that shares few items, setting a measure up is most of the work. So many such pairs
# are measured together.
_FEW_SHARED, _PAIRS_PER_PASS = 500, 100
# For these, the sums of some items give the same figure whichever other items were counted with
# them. Alpha and the ICCs first look at all the values.
_OF_SUMS_ALONE = frozenset(
    {
        *("percent_agreement", "cohen_kappa", "kappa_linear", "kappa_quadratic"),
        *("f_measure", "overlap_f_measure", "wer", "kendall_tau"),
    }
)


class _Pair(NamedTuple):
    first: int
    second: int
    # How many items both answered.
    shared: int


def by_pair(study: Study, progress: Progress) -> Findings:
    if study.votes.anonymous:
        return Findings()
    pairs = _Pairs(study)
    leading, count = pairs.sharing_most(progress)
    if not count:
        return Findings()
    work = np.cumsum([2 * pair.shared for pair in leading]) / len(study.votes)
    listed = leading[: np.searchsorted(work, parts.affordable_passes(study, cost=4)) + 1]
    drawn = pairs.busiest()
    among = pairs.among(drawn)
    rows = pairs.rows(sorted({*listed, *among}), set(listed[:_MAX_WITH_INTERVALS]), progress)
    measures = parts.titles(study, study.pair_measures())
    columns = {"first": "Annotator", "second": "With", "items": "Items"} | measures
    caption = parts.only_the(len(listed), count, "pair", "that share the most items")
    table = FigureTable("By pair", columns, [rows[pair] for pair in listed], caption)
    placed = {(pair.first, pair.second): rows[pair] for pair in among}
    matrices = {"pair_matrix": _matrix(study, drawn.tolist(), placed)} if len(drawn) > 2 else {}
    return Findings({"by_pair": table}, matrices)


class _Pairs:
    """Annotators who share an item."""

    def __init__(self, study: Study) -> None:
        from scipy.sparse import csr_array

        self._study, votes = study, study.votes
        shape = (len(votes.annotators), len(votes.items))
        ones = np.ones(len(votes), np.int32)
        self._answered = csr_array((ones, (votes.annotator, votes.item)), shape)
        self._answerers = self._answered.T.tocsr()
        by_item = np.argsort(votes.item, kind="stable").astype(np.int32)
        own = parts.rows_by_group(votes.annotator[by_item], len(votes.annotators))
        # Each annotator's votes, in order of their items.
        self._rows = [by_item[rows] for rows in own]

    def sharing_most(self, progress: Progress) -> tuple[list[_Pair], int]:
        """The pairs to list, and how many there are in all."""
        everyone = np.arange(len(self._study.votes.annotators))
        step = max(1, _BATCH_SIZE // max(1, len(everyone)))
        best, count = np.empty((0, 3), int), 0
        for start in range(0, len(everyone), step):
            progress("Finding pairs of annotators", start, len(everyone))
            found = self._led_by(everyone[start : start + step])
            best, count = np.vstack([best, found]), count + len(found)
            best = best[np.argsort(-best[:, 2], kind="stable")[:_MAX_LISTED]]
        return list(map(_Pair._make, best.tolist())), count

    def among(self, annotators: IntArray) -> list[_Pair]:
        found = self._led_by(annotators)
        return list(map(_Pair._make, found[np.isin(found[:, 1], annotators)].tolist()))

    def _led_by(self, annotators: IntArray) -> IntArray:
        """In order, a row for each pair of one of these and a later annotator."""
        together = (self._answered[annotators] @ self._answerers).sorted_indices().tocoo()
        first, second = annotators[together.row], together.col
        return np.column_stack([first, second, together.data])[first < second]

    def busiest(self) -> IntArray:
        """The annotators with the most to compare, in their own order."""
        load = self._answered @ (self._answerers.sum(axis=1) - 1)
        most = min(_MAX_MATRIX_ANNOTATORS, np.count_nonzero(load))
        return np.sort(np.argsort(-load, kind="stable")[:most])

    def rows(
        self, pairs: Sequence[_Pair], with_intervals: Set[_Pair], progress: Progress
    ) -> dict[_Pair, Row]:
        study, names = self._study, self._study.pair_measures()
        with_intervals = with_intervals if study.settings.intervals else set()
        small = [p for p in pairs if p.shared <= _FEW_SHARED and p not in with_intervals]
        known: dict[_Pair, dict[str, Estimate]] = {}
        for start in range(0, len(small), _PAIRS_PER_PASS):
            progress("Comparing annotators", 0, len(pairs))
            batch = small[start : start + _PAIRS_PER_PASS]
            found = _measured_together(study, list(map(self._shared, batch)), names)
            known.update(zip(batch, found, strict=True))
        rows = {}
        for done, pair in enumerate(pairs):
            progress("Comparing annotators", done, len(pairs))
            figures, intervals = known.get(pair, {}), pair in with_intervals
            if rest := [name for name in names if name not in figures]:
                figures |= parts.measure_part(study, self._votes(pair), rest, intervals=intervals)
            rows[pair] = self._row(pair, {name: figures[name] for name in names})
        return rows

    def _row(self, pair: _Pair, found: Mapping[str, Estimate]) -> Row:
        first, second = (self._study.votes.annotators[code] for code in pair[:2])
        figures: dict[str, Content] = {"first": first, "second": second, "items": pair.shared}
        both, votes = f"{first} and {second}", partial(self._votes, pair)
        shared = parts.compared(f"Items that {both} answered", votes)
        disputes = parts.disputes(f"Where {both} differ", votes)
        return Row({**figures, **found}, disputes, {"items": shared})

    def _shared(self, pair: _Pair) -> IntArray:
        """For each of the two, a row with their votes on the items that they share."""
        item, ones, others = self._study.votes.item, self._rows[pair.first], self._rows[pair.second]
        wanted = item[ones]
        others = others[item[others[:-1]].searchsorted(wanted)]
        return np.array([ones, others])[:, item[others] == wanted]

    def _votes(self, pair: _Pair) -> Answers:
        return self._study.votes.where(self._shared(pair).ravel())


def _measured_together(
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


def _matrix(study: Study, drawn: list[int], rows: dict[tuple[int, int], Row]) -> Matrix:
    measure = study.pair_measures()[0]
    cells = np.full((len(drawn), len(drawn)), np.nan)
    for (one, other), row in rows.items():
        i, j = drawn.index(one), drawn.index(other)
        cells[i, j] = cells[j, i] = np.nan if (value := number_of(row[measure])) is None else value

    select = partial(_behind_cell, drawn, rows)
    names = [study.votes.annotators[code] for code in drawn]
    caption = parts.only_the(len(drawn), len(study.team), "annotator", "who share the most items")
    title = f"{study.measures()[measure].title} of each pair"
    return Matrix(title, "Annotator", "Other annotator", names, names, cells, select, caption)


def _behind_cell(drawn: list[int], rows: dict[tuple[int, int], Row], i: int, j: int) -> Selection:
    row = rows.get((drawn[min(i, j)], drawn[max(i, j)]))
    return row.selection if row else Selection("Nothing to compare", np.empty(0, int))
