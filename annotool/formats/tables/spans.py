"""Span tables: a row a span, gathered into one answer an item and annotator."""

from dataclasses import replace

import numpy as np

from annotool.formats import limits
from annotool.formats.part import RawAnswers
from annotool.formats.tables.coding import EMPTY, numbers, whole_numbers
from annotool.formats.tables.layout import Layout
from annotool.formats.tables.table import Table
from annotool.model.answers import SKIPPED
from annotool.model.arrays import BoolArray, IntArray
from annotool.model.values import Span


def span_answers(table: Table, layout: Layout, rows: RawAnswers, skipped: BoolArray) -> RawAnswers:
    """`rows` has a row of the table each, with its label as the value.

    A row with neither offsets nor a label says that there was nothing to mark.
    """
    start, end = (
        whole_numbers(table, layout.details[name], 0, limits.FIELD_CHARACTERS)
        for name in ("start", "end")
    )
    filled = np.stack([start, end, rows.value]) != EMPTY
    marks = filled.any(axis=0) & ~skipped
    if len(wrong := np.flatnonzero(marks & ~filled.all(axis=0))):
        raise table.error("A span needs a start, an end and a label.", wrong[0])
    if len(wrong := np.flatnonzero(marks & (start >= end))):
        raise table.error(f"A span cannot run from {start[wrong[0]]} to {end[wrong[0]]}.", wrong[0])
    keys = rows.item.astype(np.int64) * len(rows.annotators) + rows.annotator
    if "round" in rows.details:
        keys = keys * (int(rows.details["round"].max(initial=0)) + 1) + rows.details["round"]
    _, first, answer = np.unique(keys, return_index=True, return_inverse=True)
    spans: list[list[Span]] = [[] for _ in first]
    columns = (column[marks].tolist() for column in (answer, start, end, rows.value))
    for owner, begin, stop, label in zip(*columns, strict=True):
        spans[owner].append(Span(begin, stop, rows.values[label]))
    is_skip = skipped[first] & np.array([not marked for marked in spans], dtype=bool)
    return replace(
        rows,
        item=rows.item[first],
        annotator=rows.annotator[first],
        values=spans,
        value=np.where(is_skip, SKIPPED, np.arange(len(first))).astype(np.int32),
        line=table.lines[first],
        details={name: column[first] for name, column in rows.details.items()},
        distinct=True,
        covered=_covered(table.where(marks), layout, answer[marks], len(first)),
    )


def _covered(
    table: Table, layout: Layout, answer: IntArray, answers: int
) -> list[list[tuple[str | None, int]]] | None:
    if "covered" not in layout.details:
        return None
    covered: list[list[tuple[str | None, int]]] = [[] for _ in range(answers)]
    cells = table.cells(layout.details["covered"])
    for owner, text, line in zip(answer.tolist(), cells, table.lines.tolist(), strict=True):
        covered[owner].append((text, line))
    return covered


def with_covered_text(table: Table, layout: Layout) -> Layout:
    """A column called "text" holds what each span covers, if its cells are as long as the spans."""
    if not layout.text or "covered" in layout.details:
        return layout
    start, end = (numbers(table.frame[layout.details[name]]) for name in ("start", "end"))
    lengths = table.frame[layout.text].str.len_chars().fill_null(0).to_numpy()
    # Offsets into a whole text never pass its end.
    if not np.any(end > lengths) or np.mean(abs(end - start - lengths) <= 2) < 0.5:
        return layout
    return replace(layout, text=None, details={**layout.details, "covered": layout.text})
