"""The answers in a table's rows or columns."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from annotool.formats import limits
from annotool.formats.cell_parsing import NO
from annotool.formats.options import ReadOptions
from annotool.formats.raw_answers import DETAILS, RawAnswers, places
from annotool.formats.tables import names
from annotool.formats.tables.coding import Coded, coded, detail, flags, whole_numbers
from annotool.formats.tables.layout import Layout, Shape
from annotool.formats.tables.spans import span_answers
from annotool.formats.tables.table import Table
from annotool.kinds import KINDS, Kind
from annotool.model.arrays import MISSING, IntArray
from annotool.model.defaults import SEED
from annotool.model.errors import InputError
from annotool.model.messages import Choice, Message, listed
from annotool.model.text_column import TextColumn

# Counts cost no room in the file, but each vote takes some here.
MAX_COUNTED_VOTES = 10_000_000
MAX_LISTED_CELLS = 20_000

_MAY_BE_TICKED = (Shape.WIDE, Shape.LONG, Shape.SINGLE, Shape.VOTES, Shape.RATERS_IN_ROWS)
_MARKS = ("x", "×", "✓", "✔", "√")
_MIN_MARKS = 5
_NO_ANNOTATOR = Message("row_without_annotator", "This row has an answer, but no annotator.")


def with_ticks(layouts: list[Layout], options: ReadOptions) -> list[Layout]:
    """With "yes" for each tick mark and "no" for each empty cell, if the options say so."""
    plain = [each for each in layouts if each.labels and each.shape in _MAY_BE_TICKED]
    plain = [each for each in plain if not (each.verbatim or each.ticked or each.kind)]
    if options.ticks is None and plain and all(map(_looks_ticked, plain)):
        raise InputError(
            "ticks_or_missing",
            "The cells under {columns} hold one mark or nothing, so an empty one may mean “no”. "
            "Say so with {option.ticks}.",
            columns=listed(plain[0].labels, 3),
            file=plain[0].table.name,
            choices=[
                Choice(Message("ticks", "An empty cell means no."), {"ticks": True}),
                Choice(Message("no_ticks", "An empty cell is no answer."), {"ticks": False}),
            ],
        )
    if not options.ticks:
        return layouts
    if not plain:
        options.refuse(["ticks"], "these tables")

    def filled(layout: Layout) -> Layout:
        marks = pl.col(layout.labels).str.strip_chars().str.to_lowercase().fill_null("")
        cells = marks.is_in(["", *NO]).replace_strict({True: "no", False: "yes"})
        table = replace(layout.table, frame=layout.table.frame.with_columns(cells))
        return replace(layout, table=table)

    return [filled(each) if any(each is own for own in plain) else each for each in layouts]


def _looks_ticked(layout: Layout) -> bool:
    """Each column has empty cells, and either one value or mostly marks such as x."""
    marks = 0
    for name in layout.labels:
        cells = layout.table.frame[name]
        if not cells.has_nulls():
            return False
        own = cells.drop_nulls().str.strip_chars().str.to_lowercase()
        own = own.filter(own != "")
        if own.n_unique() > 1 and own.is_in(_MARKS).sum() < 0.8 * len(own):
            return False
        marks += len(own)
    return marks >= _MIN_MARKS


def answers_in(layout: Layout, item: IntArray, owner: str) -> list[RawAnswers]:
    """`item` has each row's item. Where no column names the annotator, it is `owner`."""
    table = layout.table
    match layout.shape:
        case Shape.ITEMS:
            return []
        case Shape.WIDE:
            return [_by_column(table, layout, item)]
        case Shape.RATERS_IN_ROWS:
            return [_raters_in_rows(table, layout)]
        case Shape.VOTES:
            return [
                _anonymous(replace(_by_column(part, layout, items), task=task))
                for task, _, part, items in _tasks(table, layout, item)
            ]
        case Shape.COUNTS:
            return [_counted(table, layout, item)]
        case Shape.CONTINGENCY:
            return [_cross_tabulated(table, layout)]
    return list(_by_row(table, layout, item, owner))


def _by_column(table: Table, layout: Layout, item: IntArray) -> RawAnswers:
    """One column per annotator."""
    values, value = coded(pl.concat([table.frame[name].alias("") for name in layout.labels]))
    given = np.flatnonzero(value != MISSING).astype(np.int32)
    column, row = np.divmod(given, np.int32(len(table)))
    return RawAnswers(
        item[row],
        layout.labels,
        column,
        _distinct_cells(values),
        value[given],
        table.lines[row],
        kind=layout.kind,
        distinct=int(item.max()) + 1 == len(table),
    )


def _raters_in_rows(table: Table, layout: Layout) -> RawAnswers:
    """One row per annotator, and one column per item."""
    numbers = pl.Series(np.arange(1, len(table) + 1)).cast(pl.String)
    annotators, annotator = _annotators(table, layout, numbers)
    raw = _by_column(table, layout, annotator)
    if raw.item.min(initial=0) == MISSING and raw.line is not None:
        raise InputError(_NO_ANNOTATOR, file=table.name, line=int(raw.line[raw.item.argmin()]))
    return replace(raw, item=raw.annotator, annotators=annotators.to_list(), annotator=raw.item)


def _anonymous(raw: RawAnswers) -> RawAnswers:
    """With each vote's place among those for its item standing in for the annotator."""
    annotators, annotator = places(raw.item)
    return replace(raw, annotators=annotators, annotator=annotator, distinct=True, anonymous=True)


def counts_in(layout: Layout) -> IntArray:
    """One row per row of the table, and one column per label. An empty cell counts as 0."""
    table = layout.table
    cells = [whole_numbers(table, name, 0, MAX_COUNTED_VOTES) for name in layout.labels]
    counts = np.maximum(np.stack(cells, axis=1), 0)
    total = int(counts.sum(dtype=np.int64))
    limits.refuse_past(MAX_COUNTED_VOTES, total, "The table counts {} votes", table.name)
    return counts


def _counted_cells(layout: Layout) -> tuple[IntArray, IntArray]:
    """The row and the column of each thing that is counted."""
    counts = counts_in(layout)
    cells = np.repeat(np.arange(counts.size), counts.ravel())
    row, column = np.divmod(cells, len(layout.labels))
    return row.astype(np.int32), column.astype(np.int32)


def _counted(table: Table, layout: Layout, item: IntArray) -> RawAnswers:
    row, value = _counted_cells(layout)
    # In the order of the columns, the first place would favour the first label.
    order = np.random.default_rng(SEED).permutation(len(row))
    row, value = row[order], value[order]
    labels = names.short(layout.labels)
    return _anonymous(RawAnswers(item[row], [], row, labels, value, table.lines[row]))


def _cross_tabulated(table: Table, layout: Layout) -> RawAnswers:
    """Each count stands for that many items, with the row's label and the column's."""
    row, column = _counted_cells(layout)
    side = [cell or "" for cell in table.cells(layout.ids[0])]
    # Under other names, as in "A yes" and "B yes", the labels match in their order.
    if {*map(names.key, side)}.isdisjoint(map(names.key, layout.labels)):
        side = [*layout.labels[: len(side)], *side[len(layout.labels) :]]
    return RawAnswers(
        np.tile(np.arange(len(row), dtype=np.int32), 2),
        ["rows", "columns"],
        np.repeat(np.arange(2, dtype=np.int32), len(row)),
        [*side, *layout.labels],
        np.concatenate([row, column + len(side)]),
        np.tile(table.lines[row], 2),
        distinct=True,
    )


def _by_row(table: Table, layout: Layout, item: IntArray, owner: str) -> Iterator[RawAnswers]:
    """One row per answer, or per span."""
    for task, kind, part, items in _tasks(table, layout, item):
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
            pl.when(pl.Series(flags(table.frame[name]))).then(pl.lit(json.dumps(label)))
            for name, label in zip(layout.labels, names.short(layout.labels), strict=True)
        ]
        listed = pl.concat_str(ticks, separator=",", ignore_nulls=True)
        return [(None, "[" + pl.select(listed).to_series() + "]")]
    are_tasks = len(layout.labels) > 1 and not layout.gold
    named = zip(names.short(layout.labels), layout.labels, strict=True)
    return [(task if are_tasks else None, table.frame[name]) for task, name in named]


def _tasks(
    table: Table, layout: Layout, item: IntArray
) -> Iterator[tuple[str | None, Kind | None, Table, IntArray]]:
    """Each task's name, kind, rows and their items."""

    def kind_in(row: int) -> Kind | None:
        stated = table.frame[layout.details["kind"]][row] if layout.verbatim else None
        return KINDS.get(stated or "", layout.kind or table.kind)

    if "task" not in layout.details:
        yield None, kind_in(0), table, item
        return
    tasks, task = coded(table.frame[layout.details["task"]], strip=True)
    if task.min() == MISSING:
        raise table.error(Message("row_without_task", "This row has no task."), int(task.argmin()))
    for code, name in enumerate(tasks):
        rows = task == code
        yield name, kind_in(int(rows.argmax())), table.where(rows), item[rows]


def _rows(
    table: Table, layout: Layout, cells: pl.Series, item: IntArray, owner: str, kind: Kind | None
) -> RawAnswers:
    nobody = pl.repeat(owner, len(table), eager=True) if not layout.annotator else pl.Series()
    annotators, annotator = _annotators(table, layout, nobody)
    skipped = np.zeros(len(table), dtype=bool)
    if "skipped" in layout.details:
        skipped = flags(table.frame[layout.details["skipped"]])
        cells = cells.set(pl.Series(skipped), None)
    if layout.verbatim and layout.annotator and kind and kind.is_written and cells.has_nulls():
        cells = cells.set(cells.is_null() & pl.Series(~skipped & (annotator != MISSING)), "")
    values, value = coded(cells, strip=layout.shape is Shape.SPANS and not layout.verbatim)
    given = (value != MISSING) | skipped
    if layout.shape is Shape.SPANS:
        given |= annotator != MISSING
    if len(nameless := np.flatnonzero(given & (annotator == MISSING))):
        raise table.error(_NO_ANNOTATOR, nameless[0])
    rows = slice(None) if given.all() else given
    raw = RawAnswers(
        item[rows],
        annotators.to_list(),
        annotator[rows],
        _distinct_cells(values),
        np.where(skipped, MISSING, value)[rows] if skipped.any() else value[rows],
        table.lines[rows],
        {n: detail(table, n, c)[rows] for n, c in layout.details.items() if n in DETAILS},
        coverage=layout.shape is Shape.COVERAGE,
    )
    if "round" in raw.details and layout.details.keys().isdisjoint(["kind", "purpose"]):
        raw = _with_first_answers_as_votes(raw)
    if layout.shape is Shape.SPANS:
        return span_answers(table.where(given), layout, raw, skipped[rows])
    return raw


def _with_first_answers_as_votes(raw: RawAnswers) -> RawAnswers:
    """A later round may bring new items or people beside repeats, and their answers count."""
    rows = pl.DataFrame({"item": raw.item, "who": raw.annotator, "round": raw.details["round"]})
    is_first = rows.select(pl.col("round") == pl.col("round").min().over("item", "who"))
    rounds = rows["round"].set(is_first.to_series(), 1).to_numpy()
    return replace(raw, details={**raw.details, "round": rounds})


def _distinct_cells(values: pl.Series) -> Sequence[str]:
    """Few labels are each read many times, and many written answers or spans only once."""
    return TextColumn(values) if len(values) > MAX_LISTED_CELLS else values.to_list()


def _annotators(table: Table, layout: Layout, otherwise: pl.Series) -> Coded:
    cells = table.frame[layout.annotator] if layout.annotator else otherwise
    return coded(cells, strip=not layout.verbatim)
