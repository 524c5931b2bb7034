"""The answers in a table's rows or columns."""

import json
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import polars as pl

from annotool.formats.cells import Cells
from annotool.formats.raw_answers import DETAILS, RawAnswers
from annotool.formats.tables.coding import EMPTY, Coded, coded, detail, flags
from annotool.formats.tables.layout import Layout, Shape
from annotool.formats.tables.spans import span_answers
from annotool.formats.tables.table import Table
from annotool.kinds import KINDS, Kind
from annotool.model.answers import SKIPPED
from annotool.model.arrays import BoolArray, IntArray


def wide_answers(table: Table, layout: Layout, item: IntArray) -> RawAnswers:
    """A column an annotator."""
    values, value = coded(pl.concat([table.frame[name].alias("") for name in layout.labels]))
    given = np.flatnonzero(value != EMPTY).astype(np.int32)
    column, row = np.divmod(given, np.int32(len(table)))
    return RawAnswers(
        item[row],
        layout.labels,
        column,
        Cells(values),
        value[given],
        table.lines[row],
        kind=layout.kind,
        distinct=int(item.max()) + 1 == len(table),
    )


def turned_answers(table: Table, layout: Layout) -> RawAnswers:
    """A row an annotator, and a column an item."""
    names = pl.Series(np.arange(1, len(table) + 1)).cast(pl.String)
    annotators, annotator = _annotators(table, layout, names)
    if annotator.min() == EMPTY:
        raise table.error("This row has no annotator.", int(annotator.argmin()))
    raw = wide_answers(table, layout, annotator)
    return replace(raw, item=raw.annotator, annotators=annotators.to_list(), annotator=raw.item)


def row_answers(table: Table, layout: Layout, item: IntArray, owner: str) -> Iterator[RawAnswers]:
    """A row an answer, or a span. Without an annotator column, all are the `owner`'s."""
    for task, kind, rows in _tasks(table, layout):
        part, items = (table, item) if rows is None else (table.where(rows), item[rows])
        for name, cells in _label_cells(part, layout):
            raw = _rows(part, layout, cells, items, owner, kind)
            yield replace(
                raw, task=name or task, kind=kind, gold=layout.gold, verbatim=layout.verbatim
            )


def _label_cells(table: Table, layout: Layout) -> list[tuple[str | None, pl.Series]]:
    """Each column of answers, with the task that it is named after if there are several."""
    if layout.shape is Shape.COVERAGE:
        return [(None, pl.repeat("[]", len(table), eager=True))]
    if layout.ticked:
        ticks = [
            pl.when(pl.Series(flags(table.frame[name]))).then(pl.lit(json.dumps(name)))
            for name in layout.labels
        ]
        listed = pl.concat_str(ticks, separator=",", ignore_nulls=True)
        return [(None, "[" + pl.select(listed).to_series() + "]")]
    are_tasks = len(layout.labels) > 1 and not layout.gold
    return [(name if are_tasks else None, table.frame[name]) for name in layout.labels]


def _tasks(
    table: Table, layout: Layout
) -> Iterator[tuple[str | None, Kind | None, BoolArray | None]]:
    def kind_in(row: int) -> Kind | None:
        stated = table.frame[layout.details["kind"]][row] if layout.verbatim else None
        return KINDS.get(stated or "", layout.kind)

    if "task" not in layout.details:
        yield None, kind_in(0), None
        return
    tasks, task = coded(table.frame[layout.details["task"]], strip=True)
    if task.min() == EMPTY:
        raise table.error("This row has no task.", int(task.argmin()))
    for code, name in enumerate(tasks):
        rows = task == code
        yield name, kind_in(int(rows.argmax())), rows


def _rows(
    table: Table, layout: Layout, cells: pl.Series, item: IntArray, owner: str, kind: Kind | None
) -> RawAnswers:
    nobody = pl.repeat(owner, len(table), eager=True) if not layout.annotator else pl.Series()
    annotators, annotator = _annotators(table, layout, nobody)
    skipped = np.zeros(len(table), dtype=bool)
    if "skipped" in layout.details:
        skipped = flags(table.frame[layout.details["skipped"]])
        cells = cells.set(pl.Series(skipped), None)
    if layout.verbatim and layout.annotator and kind and not kind.uses_labels and cells.has_nulls():
        cells = cells.set(cells.is_null() & pl.Series(~skipped & (annotator != EMPTY)), "")
    values, value = coded(cells, strip=layout.shape is Shape.SPANS and not layout.verbatim)
    given = (value != EMPTY) | skipped
    if layout.shape is Shape.SPANS:
        given |= annotator != EMPTY
    if annotator.min() == EMPTY and len(nameless := np.flatnonzero(given & (annotator == EMPTY))):
        raise table.error("This row has an answer, but no annotator.", nameless[0])
    rows = slice(None) if given.all() else given
    raw = RawAnswers(
        item[rows],
        annotators.to_list(),
        annotator[rows],
        Cells(values),
        np.where(skipped, SKIPPED, value)[rows] if skipped.any() else value[rows],
        table.lines[rows],
        {n: detail(table, n, c)[rows] for n, c in layout.details.items() if n in DETAILS},
        coverage=layout.shape is Shape.COVERAGE,
    )
    if layout.shape is Shape.SPANS:
        return span_answers(table.where(given), layout, raw, skipped[rows])
    return raw


def _annotators(table: Table, layout: Layout, otherwise: pl.Series) -> Coded:
    cells = table.frame[layout.annotator] if layout.annotator else otherwise
    return coded(cells, strip=not layout.verbatim)
