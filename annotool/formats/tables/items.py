"""The items that a table's rows are about."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from annotool.formats.cells import Cells
from annotool.formats.raw_answers import Ids, two_texts
from annotool.formats.tables import names
from annotool.formats.tables.coding import EMPTY, coded, first_rows
from annotool.formats.tables.layout import Layout, Shape
from annotool.formats.tables.table import Table
from annotool.model.arrays import IntArray
from annotool.model.items import Items
from annotool.model.lazy import row_numbers
from annotool.model.messages import Notice, listed

_SAMPLE = 1_000


class TableItems(NamedTuple):
    items: Items
    ids: Ids
    # Each row's item, unless the columns are the items.
    item: IntArray
    notices: Sequence[Notice]


def table_items(table: Table, layout: Layout) -> TableItems:
    if layout.shape is Shape.RATERS_IN_ROWS:
        return TableItems(Items(layout.labels), Ids.SHARED, np.arange(0), [])
    key = _key_column(table, layout)
    has_ids = bool(layout.item or layout.id_parts)
    item: IntArray = np.arange(len(table), dtype=np.int32)
    ids = row_numbers(len(table))
    if key is not None:
        values, item = coded(key, strip=has_ids and not layout.verbatim)
        if item.min() == EMPTY:
            what = "item id" if has_ids else "text"
            raise table.error(f"This row has no {what}.", int(item.argmin()))
        if has_ids and not layout.verbatim:
            _refuse_rounded(table, values, item)
            values = _without_points(values)
        ids = Cells(values) if has_ids else row_numbers(len(values))
    texts, fields, varying = None, {}, []
    if layout.text:
        cells, conflict = _per_item(table.frame[layout.text], item, len(ids))
        if conflict is not None:
            raise two_texts(ids[item[conflict]], table.name, int(table.lines[conflict]))
        texts = Cells(cells) if cells.null_count() < len(cells) else None
    for column in layout.fields:
        cells, conflict = _per_item(table.frame[column], item, len(ids))
        if conflict is not None:
            varying.append(column)
        elif cells.null_count() < len(cells):
            name = layout.field_names.get(column, column.removeprefix(names.FIELD_PREFIX).strip())
            fields[name] = Cells(cells)
    message = (
        f"Not kept, as they differ between the rows of one item: {listed(varying)}. "
        "If one of them tells items apart, name it with the id, as in --item-column id,system."
    )
    notices = [Notice("columns_not_kept", message)] if varying else []
    return TableItems(
        Items(ids, texts, fields), Ids.SHARED if has_ids else Ids.POSITIONS, item, notices
    )


def _key_column(table: Table, layout: Layout) -> pl.Series | None:
    """What tells items apart. None where each row is one."""
    if layout.item:
        return table.frame[layout.item]
    if layout.id_parts:
        parts = [table.frame[name].str.strip_chars() for name in layout.id_parts]
        return pl.select(pl.concat_str(parts, separator=" ")).to_series()
    if layout.text and (layout.annotator or layout.shape is Shape.SPANS):
        return table.frame[layout.text]
    return None


def _refuse_rounded(table: Table, ids: pl.Series, item: IntArray) -> None:
    rounded = ids.head(_SAMPLE).str.contains(r"^[1-9][.,][0-9]+[eE]\+[12][0-9]$")
    if rounded.any():
        code = rounded.arg_max() or 0
        raise table.error(
            f"The id {ids[code]!r} has lost digits, as long numbers do in a spreadsheet. "
            "Save the ids as text, or go by the texts or rows with --item-column ''.",
            int(np.argmax(item == code)),
        )


def _without_points(ids: pl.Series) -> pl.Series:
    """pandas writes a whole column of ids as 1.0, 2.0 and so on, once any of them was missing."""
    if ids[0].endswith(".0") and ids.str.contains(r"^[0-9]+\.0$").all():
        return ids.str.strip_suffix(".0")
    return ids


def _per_item(cells: pl.Series, item: IntArray, count: int) -> tuple[pl.Series, int | None]:
    """Each item's first cell that is filled, and the first row that says otherwise."""
    if count == len(cells):
        return cells, None
    first = first_rows(item)
    if cells.has_nulls():
        filled = np.flatnonzero(cells.is_not_null().to_numpy())
        present, places = np.unique(item[filled], return_index=True)
        first[present] = filled[places]
    own = cells.rechunk().gather(first)
    differs = (own.gather(item) != cells).fill_null(False)
    return own, differs.arg_max() if differs.any() else None
