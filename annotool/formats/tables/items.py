"""The items that a table's rows are about."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import polars as pl

from annotool.formats.raw_answers import Ids, two_texts
from annotool.formats.tables import names
from annotool.formats.tables.answers import counts_in
from annotool.formats.tables.coding import Coded, coded
from annotool.formats.tables.layout import Layout, Shape
from annotool.formats.tables.table import ROW_NUMBER, Table
from annotool.model.arrays import MISSING, IntArray
from annotool.model.columnar import first_uses
from annotool.model.items import DOCUMENT_ID, QUERY_ID, Items
from annotool.model.messages import Message, Notice, listed

_SAMPLE = 1_000


class TableItems(NamedTuple):
    items: Items
    ids: Ids
    # Each row's item, where the rows have one.
    item: IntArray
    notices: Sequence[Notice] = ()


def table_items(layout: Layout) -> TableItems:
    table = layout.table
    if layout.shape is Shape.RATERS_IN_ROWS:
        texts = [table.captions.get(name) for name in layout.labels] if table.captions else None
        return TableItems(Items(layout.labels, texts), Ids.SHARED, np.arange(0))
    if layout.shape is Shape.CONTINGENCY:
        return TableItems(Items.numbered(int(counts_in(layout).sum())), Ids.POSITIONS, np.arange(0))
    ids = coded_ids(layout)
    key = ids or (coded(table.frame[layout.key[0]]) if layout.key else None)
    item = key.codes if key else np.arange(len(table), dtype=np.int32)
    if item.min() == MISSING:
        template = "This row has no item id." if ids else "This row has no text."
        raise table.error(Message("row_without_item", template), int(item.argmin()))
    count = len(key.values) if key else len(table)
    load_ids = ids.values.to_list if ids else lambda: Items.numbered(count).ids
    load_texts = None
    if layout.text:
        cells, conflict = _per_item(table.frame[layout.text], item, count)
        if conflict is not None:
            raise two_texts(load_ids()[item[conflict]], table.name, int(table.lines[conflict]))
        load_texts = cells.to_list if cells.null_count() < len(cells) else None
    fields, notices = _fields(layout, item, count)
    items = Items(load_ids, load_texts, partial(_as_lists, fields), length=count)
    has_ids = ids and layout.ids != (ROW_NUMBER,)
    return TableItems(items, Ids.SHARED if has_ids else Ids.POSITIONS, item, notices)


def coded_ids(layout: Layout) -> Coded | None:
    """The ids, and each row's index among them. None where the table has no ids."""
    if not layout.ids:
        return None
    table = layout.table
    cells = table.frame[layout.ids[0]]
    if layout.ids[1:]:
        parts = [table.frame[name].str.strip_chars() for name in layout.ids]
        cells = pl.select(pl.concat_str(parts, separator=" ", ignore_nulls=True)).to_series()
    values, item = coded(cells, strip=not layout.verbatim)
    if layout.verbatim or not len(values):
        return Coded(values, item)
    _refuse_rounded(table, values, item)
    return Coded(_without_points(values), item)


def _fields(
    layout: Layout, item: IntArray, count: int
) -> tuple[dict[str, pl.Series], list[Notice]]:
    table, fields, varying = layout.table, {}, []
    for column in layout.fields:
        cells, conflict = _per_item(table.frame[column], item, count)
        if conflict is not None:
            varying.append(column)
        elif cells.null_count() < len(cells):
            fields[field_name(layout, column)] = cells
    notice = Notice(
        "columns_not_kept",
        "Not kept, as they differ between the rows of one item: {columns}. "
        "If one of them tells items apart, give it as part of {option.item_column}.",
        columns=listed(varying),
    )
    return fields, [notice] if varying else []


def field_name(layout: Layout, column: str) -> str:
    """Relevance knows a query's and a document's id by fixed names."""
    if layout.kind and QUERY_ID in layout.kind.needed_fields:
        for usual, name in ((names.QUERY_ID, QUERY_ID), (names.DOCUMENT_ID, DOCUMENT_ID)):
            if names.key(column) in usual:
                return name
    return column.removeprefix(names.FIELD_PREFIX).strip()


def _as_lists(fields: dict[str, pl.Series]) -> dict[str, list[str | None]]:
    return {name: cells.to_list() for name, cells in fields.items()}


def _refuse_rounded(table: Table, ids: pl.Series, item: IntArray) -> None:
    rounded = ids.head(_SAMPLE).str.contains(r"^[1-9][.,][0-9]+[eE]\+[12][0-9]$")
    if rounded.any():
        code = rounded.arg_max() or 0
        cause = Message(
            "rounded_id",
            "The id {id!r} has lost digits, as long numbers do in a spreadsheet. "
            "Save the ids as text, or go by the texts or rows with {option.item_column:''}.",
            id=ids[code],
        )
        raise table.error(cause, int(np.argmax(item == code)))


def _without_points(ids: pl.Series) -> pl.Series:
    """pandas writes a whole column of ids as 1.0, 2.0 and so on, once any of them was missing."""
    if ids[0].endswith(".0") and ids.str.contains(r"^[0-9]+\.0$").all():
        return ids.str.strip_suffix(".0")
    return ids


def _per_item(cells: pl.Series, item: IntArray, count: int) -> tuple[pl.Series, int | None]:
    """Each item's first cell that is filled, and the first row that says otherwise."""
    if count == len(cells):
        return cells, None
    first = first_uses(item)
    if cells.has_nulls():
        filled = np.flatnonzero(cells.is_not_null().to_numpy())
        present, places = np.unique(item[filled], return_index=True)
        first[present] = filled[places]
    own = cells.rechunk().gather(first)
    differs = (own.gather(item) != cells).fill_null(False)
    return own, differs.arg_max() if differs.any() else None
