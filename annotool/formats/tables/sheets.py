"""Spreadsheets: xlsx, xls and ods."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import reduce

import numpy as np
import polars as pl

from annotool.formats import limits
from annotool.formats.options import ReadOptions
from annotool.formats.source import ZIP_ERRORS, Source, open_archive
from annotool.formats.tables.header import headed
from annotool.formats.tables.table import Table
from annotool.model.errors import InputError
from annotool.model.messages import listed

_START_BYTES = 4_096
_CORNER = re.compile(rb'<dimension ref="\w+:([A-Z]{1,3})(\d{1,7})"')
_FILLED = re.compile(rb'<c r="([A-Z]{1,3})(\d{1,7})"[^>/]*>(?!</)')


def read_sheets(source: Source, options: ReadOptions) -> dict[str, Table]:
    """The sheet asked for or else every visible one with something on it, by name."""
    import fastexcel

    if source.suffix != ".xls":
        _refuse_vast_sheets(source)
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


def _refuse_vast_sheets(source: Source) -> None:
    """The reader makes room for every cell up to the farthest, which may be one stray value."""
    sizes = []
    # Whatever is damaged, the reader will say.
    with open_archive(source) as archive, suppress(*ZIP_ERRORS):
        for name in filter(re.compile("xl/worksheets/").match, archive.namelist()):
            with archive.open(name) as sheet:
                start = sheet.read(_START_BYTES)
                # Mere formatting also counts toward the size that a sheet states.
                if math.prod(_size(_CORNER.findall(start))) > limits.CELLS:
                    sizes.append(_size(_FILLED.findall(start + sheet.read())))
    for rows, columns in sizes:
        limits.refuse_large_table(rows, columns, source.name)


def _size(cells: Sequence[Sequence[bytes]]) -> tuple[int, int]:
    """The rows and columns that hold cells such as (b"AB", b"12")."""
    last = max((letters for letters, _ in cells), key=lambda name: (len(name), name), default=b"")
    columns = reduce(lambda number, letter: number * 26 + letter - ord("A") + 1, last, 0)
    return max((int(row) for _, row in cells), default=0), columns


def _wanted(present: list[str], sheet: str | None, file: str) -> list[str]:
    if sheet is None:
        return present
    if matches := [name for name in present if name.casefold() == sheet.casefold()]:
        return matches
    raise InputError(f"There is no sheet {sheet!r}, only {listed(present)}.", file)
