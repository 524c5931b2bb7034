"""Spreadsheets: xlsx, xls and ods."""

import numpy as np
import polars as pl

from annotool.formats.options import ReadOptions
from annotool.formats.source import Source, open_archive
from annotool.formats.tables.header import headed
from annotool.formats.tables.table import Table
from annotool.model.errors import InputError
from annotool.model.phrases import listed


def read_sheets(source: Source, options: ReadOptions) -> dict[str, Table]:
    """The sheet asked for or else every visible one with something on it, by name."""
    import fastexcel

    if source.suffix != ".xls":
        open_archive(source).close()
    grids = {}
    try:
        book = fastexcel.read_excel(source.data)
        for name in _wanted(book.sheet_names, options.sheet, source.name):
            sheet = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
            if sheet.height and (options.sheet or sheet.visible == "visible"):
                grids[name] = sheet.to_polars()
    except (fastexcel.FastExcelError, pl.exceptions.PolarsError) as error:
        cause = str(error).splitlines()[0]
        raise InputError(f"The spreadsheet cannot be read: {cause}", source.name) from None
    if not grids:
        raise InputError("The file is empty.", source.name)
    places = {
        name: f"{source.name}, sheet {name}" if len(grids) > 1 else source.name for name in grids
    }
    return {
        name: headed(Table(places[name], grid, np.arange(1, grid.height + 1)), options.header)
        for name, grid in grids.items()
    }


def _wanted(present: list[str], sheet: str | None, file: str) -> list[str]:
    if sheet is None:
        return present
    if matches := [name for name in present if name.casefold() == sheet.casefold()]:
        return matches
    raise InputError(f"There is no sheet {sheet!r}, only {listed(present)}.", file)
