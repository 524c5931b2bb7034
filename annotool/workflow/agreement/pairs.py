"""Agreement within each pair of annotators."""

from functools import partial
from typing import NamedTuple

import numpy as np

from annotool.kinds.agreement import Study
from annotool.model.answers import Answers
from annotool.model.arrays import IntArray
from annotool.model.progress import Progress
from annotool.model.selection import Selection
from annotool.reports.blocks import Content, Matrix
from annotool.reports.content import number_of
from annotool.workflow.agreement import parts
from annotool.workflow.agreement.findings import FigureTable, Findings, Row

_MAX_MATRIX_ANNOTATORS = 20
_MAX_LISTED = 1000
_MAX_WITH_INTERVALS = 200
# One control item pairs everyone in a crowd: 20,000 annotators make 200 million pairs.
_BATCH_SIZE = 1_000_000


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
    wanted, rows = sorted({*listed, *among}), {}
    with_intervals = set(listed[:_MAX_WITH_INTERVALS])
    for done, pair in enumerate(wanted):
        progress("Comparing annotators", done, len(wanted))
        rows[pair] = pairs.row(pair, intervals=pair in with_intervals)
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
        self._rows = parts.rows_by_group(votes.annotator, len(votes.annotators))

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

    def row(self, pair: _Pair, *, intervals: bool) -> Row:
        study = self._study
        names = study.votes.annotators[pair.first], study.votes.annotators[pair.second]
        votes = partial(self._votes, self._rows[pair.first], self._rows[pair.second])
        figures: dict[str, Content] = {"first": names[0], "second": names[1], "items": pair.shared}
        figures |= parts.measure_part(study, votes(), study.pair_measures(), intervals=intervals)
        both = " and ".join(names)
        shared = parts.compared(f"Items that {both} answered", votes)
        return Row(figures, parts.disputes(f"Where {both} differ", votes), {"items": shared})

    def _votes(self, ones: IntArray, others: IntArray) -> Answers:
        votes = self._study.votes
        _, ours, theirs = np.intersect1d(
            votes.item[ones], votes.item[others], assume_unique=True, return_indices=True
        )
        return votes.where(np.append(ones[ours], others[theirs]))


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
