"""Span tables: one row per span, gathered into one answer per item and annotator."""

from dataclasses import replace

import numpy as np
import polars as pl

from annotool.formats import limits
from annotool.formats.raw_answers import RawAnswers
from annotool.formats.tables.coding import Coded, numbers, whole_numbers
from annotool.formats.tables.layout import Layout
from annotool.formats.tables.table import Table
from annotool.model.arrays import MISSING, BoolArray, IntArray
from annotool.model.coded_tuples import CodedTuples
from annotool.model.messages import Message
from annotool.model.values import SpanList


def span_answers(table: Table, layout: Layout, rows: RawAnswers, skipped: BoolArray) -> RawAnswers:
    """`rows` has a row of the table each, with its label as the value."""
    keys = rows.item.astype(np.int64) * len(rows.annotators) + rows.annotator
    if "round" in rows.details:
        keys = keys * (int(rows.details["round"].max(initial=0)) + 1) + rows.details["round"]
    distinct, first = np.unique(keys, return_index=True)
    answer = np.searchsorted(distinct, keys).astype(np.int32)
    del keys
    spans = gathered_spans(
        table.where(~skipped),
        layout.details["start"],
        layout.details["end"],
        Coded(pl.Series(list(rows.values), dtype=pl.String), rows.value[~skipped]),
        answer[~skipped],
        len(first),
    )
    is_skip = skipped[first] & (spans.sizes == 0)
    covered = None
    if column := layout.details.get("covered"):
        marks = _marking_rows(rows.value, answer)
        covered = table.frame[column].gather(marks).to_list(), table.lines[marks]
    return replace(
        rows,
        item=rows.item[first],
        annotator=rows.annotator[first],
        values=spans,
        value=np.where(is_skip, MISSING, np.arange(len(first))).astype(np.int32),
        line=table.lines[first],
        details={name: column[first] for name, column in rows.details.items()},
        distinct=True,
        row_per_span=True,
        covered=covered,
    )


def gathered_spans(
    table: Table, start_column: str, end_column: str, labels: Coded, owner: IntArray, owners: int
) -> CodedTuples:
    """Each owner's spans, in the order of its rows.

    A row with neither offsets nor a label says that there was nothing to mark.
    """
    start, end = (
        whole_numbers(table, column, 0, limits.FIELD_CHARACTERS).astype(np.int64)
        for column in (start_column, end_column)
    )
    marks = labels.codes != MISSING
    if len(wrong := np.flatnonzero((marks != (start != MISSING)) | (marks != (end != MISSING)))):
        cause = Message("incomplete_span", "A span needs a start, an end and a label.")
        raise table.error(cause, wrong[0])
    if len(wrong := np.flatnonzero(marks & (start >= end))):
        cause = Message(
            "empty_span",
            "A span cannot run from {start} to {end}.",
            start=int(start[wrong[0]]),
            end=int(end[wrong[0]]),
        )
        raise table.error(cause, wrong[0])
    rows = _marking_rows(labels.codes, owner)
    every = SpanList(start, end, labels.codes, labels.values.to_list()).take(rows)
    return CodedTuples.sized(*every.ranked(), np.bincount(owner[rows], minlength=owners))


def _marking_rows(label: IntArray, owner: IntArray) -> IntArray:
    rows = np.flatnonzero(label != MISSING).astype(np.int32)
    return rows[np.argsort(owner[rows], kind="stable")]


def with_covered_text(layout: Layout) -> Layout:
    """A column called "text" holds what each span covers, if its cells are as long as the spans."""
    if not layout.text or "covered" in layout.details:
        return layout
    table = layout.table
    start, end = (numbers(table.frame[layout.details[name]]) for name in ("start", "end"))
    lengths = table.frame[layout.text].str.len_chars().fill_null(0).to_numpy()
    # Offsets into a whole text never pass its end.
    if not np.any(end > lengths) or np.mean(abs(end - start - lengths) <= 2) < 0.5:
        return layout
    return replace(layout, text=None, details={**layout.details, "covered": layout.text})
