"""Rows as a workbook in which no text is ever a formula, a link or a number."""

import io
from collections.abc import Iterable, Sequence
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from annotool.model.errors import OutputError
from annotool.model.progress import Progress

_MOST_ROWS = 1_048_575
_MOST_COLUMNS = 16_384
_LONGEST_CELL = 32_767
_ROWS_A_REPORT = 2_000
# A fixed date, so that the same answers give the same bytes.
_CREATED = datetime(2000, 1, 1)
_WAY_OUT = "Write CSV, JSON Lines or Parquet instead."


def refuse_too_large(rows: int, columns: int) -> None:
    if rows > _MOST_ROWS or columns > _MOST_COLUMNS:
        raise OutputError(
            f"A sheet holds {_MOST_ROWS:,} rows and {_MOST_COLUMNS:,} columns, and this table has "
            f"{rows:,} and {columns:,}. {_WAY_OUT}"
        )


def write_xlsx(
    path: Path, header: Sequence[str], rows: Iterable[Sequence[Any]], total: int, progress: Progress
) -> None:
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    # On a full disk, XlsxWriter would leave its archive open, to fail once more at exit.
    packed = io.BytesIO()
    try:
        with (
            TemporaryDirectory() as folder,
            Workbook(
                packed, {"constant_memory": True, "tmpdir": folder, "use_zip64": True}
            ) as book,
        ):
            book.set_properties({"created": _CREATED})
            sheet = book.add_worksheet()
            sheet.freeze_panes(1, 0)
            sheet.set_column(0, len(header) - 1, 16)
            sheet.set_row(0, None, book.add_format({"bold": True}))
            _write_row(sheet, 0, header, header)
            for number, row in enumerate(rows):
                if number % _ROWS_A_REPORT == 0:
                    progress("Writing", number, total)
                _write_row(sheet, number + 1, row, header)
    except FileCreateError as error:
        raise error.args[0] from error
    path.write_bytes(packed.getbuffer())


def _write_row(sheet: Any, row: int, cells: Sequence[Any], header: Sequence[str]) -> None:
    for column, cell in enumerate(cells):
        if not isinstance(cell, str):
            sheet.write(row, column, cell)
        elif len(cell) > _LONGEST_CELL:
            raise OutputError(
                f"A cell of a sheet holds {_LONGEST_CELL:,} characters, and {header[column]!r} has "
                f"{len(cell):,} in row {row + 1:,}. {_WAY_OUT}"
            )
        elif cell.startswith("<r>") and cell.endswith("</r>"):
            # XlsxWriter would take this for its own markup, and copy it into the XML as it is.
            sheet.write_rich_string(row, column, cell[0], cell[1], cell[2:])
        elif cell:
            sheet.write_string(row, column, cell)
