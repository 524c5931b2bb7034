"""From a file or a frame of any format to a `Table`."""

import re
from typing import Any

from annotool.formats.json_records import looks_like_json
from annotool.formats.options import ReadOptions
from annotool.formats.source import SHEET_SUFFIXES, Source, is_frame, source_at
from annotool.formats.tables import names
from annotool.formats.tables.delimited import is_spaced, read_delimited
from annotool.formats.tables.sheets import read_sheets
from annotool.formats.tables.table import Table
from annotool.formats.tables.typed import read_frame, read_json, read_parquet
from annotool.model.errors import InputError
from annotool.model.messages import listed


def read_table(source: Any, options: ReadOptions | None = None) -> Table:
    """`source` is a `Source`, a path, or a pandas or polars frame."""
    options = options or ReadOptions()
    if is_frame(source):
        return read_frame(source)
    if not isinstance(source, Source):
        source = source_at(source, options)
    tables = tables_in(source, options)
    if len(tables) > 1:
        raise InputError(
            f"There are the sheets {listed(tables)}. Choose one with --sheet.", source.name
        )
    return next(iter(tables.values()))


def tables_in(source: Source, options: ReadOptions) -> dict[str, Table]:
    """A workbook's tables by sheet, or any other file's one table."""
    format = options.format or source.suffix.removeprefix(".")
    if f".{format}" in SHEET_SUFFIXES:
        return read_sheets(source, options)
    if format == "parquet":
        return {source.stem: read_parquet(source)}
    if format in ("json", "jsonl") or (format not in ("csv", "tsv") and looks_like_json(source)):
        return {source.stem: read_json(source)}
    return {source.stem: read_delimited(source, options)}


def starts_like_a_table(source: Source) -> bool:
    """For a file whose suffix does not say, as when Excel saves "Unicode text"."""
    if looks_like_json(source) or is_spaced(source.head):
        return True
    top = source.head.lstrip().partition("\n")[0]
    cells = re.split(r"[\t;,|]", top)
    named = sum(names.key(cell) in names.USUAL for cell in cells[:100])
    is_terse = all(len(cell.split()) <= 3 for cell in cells)
    return len(cells) > 1 and is_terse and named >= (1 if "\t" in top or " " not in top else 2)
