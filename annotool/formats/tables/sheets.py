"""Spreadsheets: xlsx, xls and ods.

fastexcel gives the cells' values. It says nothing of merged cells, errors and formulas, so those
are looked up in an xlsx file's XML.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple
from xml.etree import ElementTree

import numpy as np
import polars as pl

from annotool.formats import limits
from annotool.formats.options import ReadOptions
from annotool.formats.source import ZIP_ERRORS, Source, open_archive
from annotool.formats.tables.header import headed
from annotool.formats.tables.table import Table
from annotool.model.errors import InputError
from annotool.model.messages import Notice, counted, listed
from annotool.model.typed_text import comma_separated

if TYPE_CHECKING:
    from fastexcel import ExcelReader

_NAME = rb"[A-Z]{1,3}[1-9]\d{0,6}"
_CORNER = re.compile(rb'dimension ref="\w+:(%s)"' % _NAME)
_FILLED = re.compile(rb'c r="(%s)"[^>/]*>(?!</)' % _NAME)
_MERGED = re.compile(rb'mergeCell ref="(%s):(%s)"' % (_NAME, _NAME))
_ERROR = re.compile(rb'c r="(%s)"[^>]* t="e"' % _NAME)
# The cell, its other attributes, and the formula's saved result.
_FORMULA = re.compile(
    rb'<c r="(%s)"([^>]*)>\s*<f\b[^>]*?(?:/>|>[^<]*</f>)\s*(?:<v[^>/]*>([^<]*))?' % _NAME
)


class _Cell(NamedTuple):
    """Both count from 0."""

    row: int
    column: int

    def __str__(self) -> str:
        from xlsxwriter.utility import xl_rowcol_to_cell

        return str(xl_rowcol_to_cell(*self))


class _Markup(NamedTuple):
    merged: tuple[tuple[_Cell, _Cell], ...] = ()
    errors: tuple[_Cell, ...] = ()
    # Formulas that no spreadsheet program has computed yet.
    uncomputed: tuple[_Cell, ...] = ()
    # At or beyond the last row and the last column with a value.
    corner: _Cell = _Cell(0, 0)


def read_sheets(source: Source, options: ReadOptions) -> dict[str, Table]:
    """The sheet asked for or else every visible one with something on it, by name."""
    import fastexcel

    markups = {} if source.suffix == ".xls" else dict(_markups(source))
    grids = {}
    try:
        book = fastexcel.read_excel(source.data)
        for name in _wanted(book.sheet_names, options.sheet, source.name):
            _refuse_vast(markups.get(name, _Markup()).corner, name, source.name)
            if (grid := _grid(book, name, hidden_too=bool(options.sheet))) is not None:
                grids[name] = grid
    except (fastexcel.FastExcelError, pl.exceptions.PolarsError) as error:
        raise InputError(
            "damaged_file",
            "The spreadsheet cannot be read: {cause}",
            cause=str(error).splitlines()[0],
            file=source.name,
        ) from None
    if not grids:
        raise InputError("empty_file", "The file is empty.", file=source.name)
    return {
        name: _table(
            f"{source.name}, sheet {name}" if len(grids) > 1 else source.name,
            grid,
            markups.get(name, _Markup()),
            options,
        )
        for name, grid in grids.items()
    }


def _wanted(present: list[str], sheet: str | None, file: str) -> list[str]:
    if sheet is None:
        return present
    known = {name.casefold(): name for name in present}
    for wanted in ([sheet], comma_separated(sheet)):
        if wanted and all(name.casefold() in known for name in wanted):
            return [known[name.casefold()] for name in wanted]
    raise InputError(
        "no_such_sheet",
        "There is no sheet {sheet!r}, only {present}.",
        sheet=sheet,
        present=listed(present),
        file=file,
    )


def _refuse_vast(corner: _Cell, sheet: str, file: str) -> None:
    if _area(corner) > limits.SHEET_CELLS:
        raise InputError(
            "past_limit",
            "The sheet {sheet!r} has {cells:,} cells, up to {corner}; the limit is {limit:,}. "
            "Delete any stray value that lies far from the table.",
            sheet=sheet,
            cells=_area(corner),
            corner=str(corner),
            limit=limits.SHEET_CELLS,
            file=file,
        )


def _grid(book: "ExcelReader", name: str, *, hidden_too: bool) -> pl.DataFrame | None:
    """The cells as text, with each column named by its number from 0."""
    sheet = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
    if not sheet.height or not (hidden_too or sheet.visible == "visible"):
        return None
    numbers = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="float").to_polars()
    columns = zip(sheet.selected_columns, sheet.to_polars(), numbers, strict=True)
    return pl.DataFrame({str(about.absolute_index): _exact(*both) for about, *both in columns})


def _exact(texts: pl.Series, numbers: pl.Series) -> pl.Series:
    """fastexcel's texts keep 9 decimals of a number, and a spreadsheet 15 digits."""
    rounded = (texts.cast(pl.Float64, strict=False) != numbers) & numbers.is_finite()
    rows = rounded.arg_true()
    return texts.scatter(rows, [f"{n:.15g}" for n in numbers.gather(rows)]) if len(rows) else texts


def _table(name: str, grid: pl.DataFrame, markup: _Markup, options: ReadOptions) -> Table:
    lines = np.arange(1, grid.height + 1)
    table = headed(Table(name, grid, lines), options.header)
    if not len(table):
        return table
    first_row = int(table.lines[0]) - 1
    if markup.merged:
        shown = _unmerged(grid, [cells for cells in markup.merged if cells[0].row >= first_row])
        table = headed(Table(name, shown, lines), options.header)
    uncomputed = [cell for cell in markup.uncomputed if cell.row >= first_row]
    _refuse_uncomputed_answers(name, grid[first_row:], uncomputed, first_row)
    if unread := sorted(cell for cell in {*markup.errors, *uncomputed} if cell.row >= first_row):
        notice = Notice(
            "cells_without_value",
            "Read as empty: {count} with an error, or with a formula that was never computed "
            "({cells}).",
            count=counted(len(unread), "cell"),
            cells=listed(unread),
        )
        table = replace(table, notices=[*table.notices, notice])
    return table


def _unmerged(grid: pl.DataFrame, merged: Iterable[tuple[_Cell, _Cell]]) -> pl.DataFrame:
    """With the value of each merged range in all of its cells."""
    columns = {int(column.name): column.to_list() for column in grid}
    for first, last in merged:
        # A heading or a remark runs across the table from its first column.
        is_heading = first.column == min(columns) < last.column
        if is_heading or first.column not in columns or first.row >= grid.height:
            continue
        rows = slice(first.row, last.row + 1)
        for number in columns.keys() & range(first.column, last.column + 1):
            columns[number][rows] = [columns[first.column][first.row]] * len(columns[number][rows])
    return pl.DataFrame({str(n): cells for n, cells in columns.items()}, schema=grid.schema)


def _refuse_uncomputed_answers(
    name: str, body: pl.DataFrame, uncomputed: list[_Cell], first_row: int
) -> None:
    """A formula among typed values may be an answer. A column or a last row of them is a sum."""
    formulas: dict[str, set[int]] = {}
    for cell in uncomputed:
        formulas.setdefault(str(cell.column), set()).add(cell.row - first_row)
    for column in formulas.keys() & body.columns:
        typed = set(body[column].is_not_null().arg_true()) - formulas[column]
        if typed and min(formulas[column]) < max(typed):
            raise InputError(
                "formula_not_computed",
                "The cell {cell} has a formula whose result was not saved. Open the file in a "
                "spreadsheet program, and save it again.",
                cell=str(_Cell(first_row + min(formulas[column]), int(column))),
                file=name,
            )


def _markups(source: Source) -> Iterator[tuple[str, _Markup]]:
    """For each sheet of an xlsx file. Whatever is damaged, fastexcel will say."""
    with open_archive(source) as archive, suppress(*ZIP_ERRORS, KeyError, ElementTree.ParseError):
        links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        targets = {link.attrib["Id"]: link.attrib["Target"] for link in links}
        workbook = archive.read("xl/workbook.xml")
        is_uncomputed = b'fullCalcOnLoad="1"' in workbook
        for sheet in ElementTree.fromstring(workbook).iterfind(".//{*}sheet"):
            for key in (key for key in sheet.attrib if key.endswith("}id")):
                target = targets[sheet.attrib[key]].removeprefix("/").removeprefix("xl/")
                yield sheet.attrib["name"], _markup(archive.read(f"xl/{target}"), is_uncomputed)


def _markup(xml: bytes, is_uncomputed: bool) -> _Markup:
    """In a workbook that `is_uncomputed`, XlsxWriter's 0 stands in for each formula's result."""
    stated = _CORNER.search(xml, 0, 4_096)
    corner = _cell(stated[1]) if stated else None
    # Mere formatting also counts toward the size that a sheet states.
    if corner is None or _area(corner) > limits.SHEET_CELLS:
        corner = _corner(_FILLED.findall(xml))
    uncomputed = (
        name
        for name, attributes, result in (_FORMULA.findall(xml) if b"</f>" in xml else ())
        if (not result and b't="str"' not in attributes) or (is_uncomputed and result == b"0")
    )
    return _Markup(
        tuple((_cell(first), _cell(last)) for first, last in _MERGED.findall(xml)),
        tuple(map(_cell, _ERROR.findall(xml) if b't="e"' in xml else ())),
        tuple(map(_cell, uncomputed)),
        corner,
    )


def _corner(names: list[bytes]) -> _Cell:
    letters = {name.rstrip(b"0123456789") for name in names}
    column = max((_cell(own + b"1").column for own in letters), default=0)
    return _Cell(_cell(names[-1]).row if names else 0, column)


def _cell(name: bytes) -> _Cell:
    from xlsxwriter.utility import xl_cell_to_rowcol

    return _Cell(*xl_cell_to_rowcol(name.decode()))


def _area(corner: _Cell) -> int:
    return (corner.row + 1) * (corner.column + 1)
