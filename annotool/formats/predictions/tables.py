"""Tables of labels, texts, scores or spans, in any format that `formats.tables` reads."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from annotool.formats.cells import Cells
from annotool.formats.predictions import columns
from annotool.formats.predictions.base import BLANK, Predictions, Request, are_measurements
from annotool.formats.predictions.cells import coded_cells, ids_in
from annotool.formats.predictions.recognition import entries_in
from annotool.formats.predictions.span_tables import is_span_table, read_span_table
from annotool.formats.predictions.table_scores import indicator_sets, scores_in
from annotool.formats.tables import Table, names
from annotool.formats.tables.coding import as_numbers, numbers
from annotool.formats.tables.summaries import without_summary_rows
from annotool.kinds import KINDS, MULTILABEL, RELEVANCE, Kind
from annotool.kinds.cells import list_cell
from annotool.kinds.relevance import DOCUMENT_ID, QUERY_ID
from annotool.kinds.scoring import MISSING, Outputs
from annotool.model.messages import Notice, counted

_FURTHER_REFERENCE = re.compile(r"(?:label|ref|reference)\d+")
_MOST_STEPS = 1_000


def listing_of(table: Table, request: Request) -> Predictions:
    if not len(table):
        raise table.error("There is a header, and no row under it.")
    by_label = {} if request.is_gold else columns.score_columns(table, request.labels)
    pair = [table.find(names.QUERY_ID), table.find(names.DOCUMENT_ID)]
    pair_columns = [name for name in pair if name] if all(pair) else []
    taken = [*by_label.values(), *pair_columns]
    id_name = columns.id_column(table, request, taken)
    if id_name is not None and not table.find(["basis"]):
        table = _without_totals(table, id_name)
    if id_name is not None and is_span_table(table):
        return read_span_table(table, id_name, request)
    taken += [id_name] if id_name else []
    value_name = columns.value_column(table, request, taken)
    if by_label and request.column is None and value_name not in table.find_all(columns.LABELS):
        value_name = None
    taken += [value_name] if value_name else []
    outputs, kind = _outputs(table, request, value_name, by_label, taken)
    text_name = next((name for name in table.find_all(names.TEXT) if name not in taken), None)
    fields: dict[str, Sequence[Any]] = {
        name.removeprefix(names.FIELD_PREFIX): Cells(table.frame[name])
        for name in table.header
        if name not in (*taken, text_name)
    }
    for field, name in zip((QUERY_ID, DOCUMENT_ID), pair_columns, strict=False):
        fields[field] = Cells(ids_in(table, name))
    listing = Predictions(
        table.name,
        outputs,
        Cells(ids_in(table, id_name)) if id_name else None,
        kind=RELEVANCE if pair_columns else kind,
        column=names.key(value_name or ""),
        lines=table.lines,
        texts=Cells(table.frame[text_name]) if text_name else None,
        fields=fields,
        notices=table.notices,
    )
    return _as_our_export(table, listing) if {"confidence", "basis"} <= fields.keys() else listing


def _without_totals(table: Table, id_name: str) -> Table:
    items = without_summary_rows(table, id_name)
    if not (count := len(table) - len(items)):
        return table
    message = f"{table.name}: left out {counted(count, 'summary row')} under the table."
    return replace(items, notices=[*table.notices, Notice("summary_rows", message)])


def _outputs(
    table: Table, request: Request, column: str | None, by_label: dict[str, str], taken: list[str]
) -> tuple[Outputs, Kind | None]:
    scores = None if request.is_gold else scores_in(table, request, by_label, taken)
    if column is not None:
        cells = table.frame[column]
        if request.is_gold and (further := _further_references(table, column)):
            return Outputs.each(further), None
        if _all_numbers(cells.head()) and _all_numbers(cells) and are_measurements(numbers(cells)):
            return replace(Outputs.of_numbers(numbers(cells)), scores=scores), None
        return replace(_with_json_lists(coded_cells(cells)), scores=scores), None
    if scores is not None:
        return Outputs((), np.full(len(table), MISSING), scores), None
    if not request.combined and (sets := indicator_sets(table, columns.free_columns(table, taken))):
        return sets, MULTILABEL
    raise columns.no_value_column(table, request)


def _all_numbers(cells: pl.Series) -> bool:
    return as_numbers(cells).null_count() == cells.null_count()


def _with_json_lists(outputs: Outputs) -> Outputs:
    """pandas saves a column of lists as Python prints them."""
    cells = outputs.values
    if not all(cell[:2] in ("['", '["', "[(", "[[", "[{", "[]") or cell == BLANK for cell in cells):
        return outputs
    lists = ((cell, entries_in(cell) if "'" in cell else None) for cell in cells)
    return replace(outputs, values=[list_cell(found) if found else cell for cell, found in lists])


def _further_references(table: Table, column: str) -> list[Any] | None:
    """Each row's references, where they are a list in one column or fill several."""
    if names.key(column) in columns.REFERENCES:
        return [entries_in(cell) or cell or BLANK for cell in table.cells(column)]
    stem = names.key(column).rstrip("0123456789")
    more = [
        name
        for name in table.header
        if name != column
        and _FURTHER_REFERENCE.fullmatch(names.key(name))
        and names.key(name).startswith(stem)
    ]
    if not more:
        return None
    rows = table.frame.select(column, *more).iter_rows()
    return [
        (first or BLANK, *filter(None, rest)) if any(rest) else first or BLANK
        for first, *rest in rows
    ]


def _as_our_export(table: Table, listing: Predictions) -> Predictions:
    """A gold export says what kind it is, which rows are gray, and how its labels are ordered."""
    frame, fields = table.frame, dict(listing.fields)
    gray = frame["status"].eq_missing("gray").to_numpy() if fields.pop("status", None) else None
    kind = KINDS.get(frame["kind"][0]) if fields.pop("kind", None) else listing.kind
    labels = _scale(frame) if fields.pop("points", None) else []
    outputs = listing.outputs
    if gray is not None:
        outputs = replace(outputs, value=np.where(gray, MISSING, outputs.value))
    return replace(
        listing, outputs=outputs, kind=kind, labels=labels, fields=fields, gray=gray, verbatim=True
    )


def _scale(frame: pl.DataFrame) -> list[str]:
    """Words stand at 0, 1, 2 and so on, and a step that no item has still keeps its place."""
    steps = frame.select(as_numbers(frame["points"]), "label").drop_nulls().unique()
    if as_numbers(steps["label"]).null_count() == 0:
        return []
    named = {int(point): label for point, label in steps.rows() if 0 <= point < _MOST_STEPS}
    return [named.get(step, f"step {step}") for step in range(max(named, default=-1) + 1)]
