"""Tables that pass for wide ones, and would then give wrong figures."""

import re

import numpy as np

from annotool.formats.options import ReadOptions
from annotool.formats.tables import names
from annotool.formats.tables.coding import numbers
from annotool.formats.tables.layout import Layout
from annotool.formats.tables.table import Table
from annotool.model.messages import listed

_MOST_COLUMNS_UNASKED = 12
_LEAST_ROWS_OF_COUNTS = 5


def refuse_lookalikes(table: Table, layout: Layout, options: ReadOptions) -> None:
    """Naming the annotators' columns overrules all but the first check."""
    if options.raters_in_rows is None:
        _refuse_turned(table, layout)
    if options.label_columns is None:
        _refuse_pairs(table, layout.labels)
        _refuse_several_questions(table, layout.labels)
        _refuse_counts(table, layout.labels)


def _refuse_turned(table: Table, layout: Layout) -> None:
    columns = len(layout.labels)
    if all(re.fullmatch(r"(?:q|question|item)\d+", names.key(name)) for name in layout.labels):
        raise table.error(
            f"The columns {listed(layout.labels, 3)} seem to be items, with a row for each "
            "annotator. Give --raters-in-rows or --raters-in-columns."
        )
    if not (layout.item or layout.text) and columns > max(len(table), _MOST_COLUMNS_UNASKED):
        raise table.error(
            f"With {columns:,} columns, {len(table):,} rows and no ids, either may be the "
            "annotators. Give --raters-in-rows or --raters-in-columns."
        )


def _refuse_pairs(table: Table, columns: list[str]) -> None:
    """As in worker1, label1, worker2, label2."""
    labels = [name for name in columns if not set(names.words(name)).isdisjoint(names.LABEL)]
    people = [name for name in columns if not set(names.words(name)).isdisjoint(names.ANNOTATOR)]
    if labels and (people := [name for name in people if name not in labels]):
        raise table.error(
            f"{listed(people, 3)} may hold names, and {listed(labels, 3)} their answers. "
            "Name the columns of answers with --label-columns."
        )


def _refuse_several_questions(table: Table, columns: list[str]) -> None:
    """As in ana_fluency, ben_fluency, ana_adequacy, ben_adequacy."""
    halves = [match for name in columns if (match := re.fullmatch(r"(.+)[ _.:-](.+)", name))]
    heads, tails = ({match[side] for match in halves} for side in (1, 2))
    if len(heads) > 1 < len(tails) and len(heads) * len(tails) == len(columns) == len(halves):
        raise table.error(
            f"The columns {listed(columns, 4)} seem to answer more than one question. "
            "Name those of one question with --label-columns, where * matches anything."
        )


def _refuse_counts(table: Table, columns: list[str]) -> None:
    """A column a label, as Fleiss' kappa is often set out."""
    if len(table) < _LEAST_ROWS_OF_COUNTS or all(map(names.is_annotator_like, columns)):
        return
    top = table.frame.head(100)
    cells = np.stack([numbers(top[name]) for name in columns])
    totals = cells.sum(axis=0)
    if cells.min() == 0 and totals[0] > 1 and (totals == totals[0]).all():
        raise table.error(
            f"Every row adds up to {totals[0]:g}, so the columns {listed(columns, 4)} seem to "
            "count votes, which does not say who gave them. If they are annotators after all, "
            "name them with --label-columns."
        )
