"""Which reading options apply to which format, so that none is silently ignored."""

import os
from collections.abc import Collection, Iterable
from os import PathLike
from pathlib import Path

from annotool.formats.json_records import looks_like_json
from annotool.formats.options import ReadOptions
from annotool.formats.source import SHEET_SUFFIXES, Source

COLUMN_OPTIONS = ("item_column", "text_column", "ignore_columns")

_OF_TEXT_FILES = ("format", "encoding")
_BY_FORMAT = {
    **dict.fromkeys(("csv", "tsv"), (*_OF_TEXT_FILES, *COLUMN_OPTIONS, "separator", "header")),
    **dict.fromkeys(("json", "jsonl"), (*_OF_TEXT_FILES, *COLUMN_OPTIONS)),
    **{suffix[1:]: ("format", *COLUMN_OPTIONS, "sheet", "header") for suffix in SHEET_SUFFIXES},
    "parquet": ("format", *COLUMN_OPTIONS),
    "frame": COLUMN_OPTIONS,
    "values": (),
    "project": (),
}


def is_collection(location: str | PathLike[str]) -> bool:
    """Whether it is a folder or a ZIP archive."""
    return os.path.isdir(location) or Path(location).suffix.lower() == ".zip"  # noqa: PTH112


def table_format(source: Source, options: ReadOptions) -> str:
    """The format of a file that holds a table, as in "csv" or "xlsx"."""
    for name in (options.format, source.suffix.removeprefix(".")):
        if name and "item_column" in _BY_FORMAT.get(name, ()):
            return name
    return "jsonl" if looks_like_json(source) else "csv"


def options_of(formats: Iterable[str]) -> set[str]:
    """The options about files and columns that at least one of these formats heeds."""
    return {name for format in formats for name in _BY_FORMAT.get(format, _OF_TEXT_FILES)}


def refuse_inapplicable(options: ReadOptions, applicable: Collection[str], source: str) -> None:
    """Raise an error for the first option that was given and is not `applicable`."""
    options.refuse(options.given().keys() - set(applicable), source)
