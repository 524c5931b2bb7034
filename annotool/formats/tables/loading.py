"""From a file or a frame of any format to a `Table`."""

import io
import json
import re
from array import array
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice, zip_longest
from typing import Any

import numpy as np
import polars as pl

from annotool.formats import limits
from annotool.formats.json_records import json_records, looks_like_json
from annotool.formats.options import ReadOptions
from annotool.formats.source import SHEET_SUFFIXES, Source, is_frame, source_at
from annotool.formats.tables import names
from annotool.formats.tables.csv import is_spaced, read_delimited
from annotool.formats.tables.header import cleaned, headed, with_names
from annotool.formats.tables.json_lines import uniform_lines
from annotool.formats.tables.sheets import read_sheets
from annotool.formats.tables.table import Table
from annotool.kinds.cells import number_text
from annotool.model.arrays import IntArray
from annotool.model.errors import InputError
from annotool.model.messages import Choice, Message, listed
from annotool.model.typed_text import comma_joined
from annotool.model.values import Span

BATCH_SIZE = 2_000
# Past this many keys, a file is measured before any more of its table is built.
_MANY_KEYS = 100
_MIN_KEYS_OF_DATA = 20
_LISTS_OF_RECORDS = (
    *("data", "items", "records", "rows"),
    *("instances", "examples", "annotations", "answers"),
)


def read_table(source: Any, options: ReadOptions | None = None) -> Table:
    """`source` is a `Source`, a path, or a pandas or polars frame."""
    options = options or ReadOptions()
    if is_frame(source):
        return read_frame(source)
    if not isinstance(source, Source):
        source = source_at(source, options)
    tables = tables_in(source, options, bare_lists=False)
    if len(tables) > 1:
        raise sheet_question(source, [[name] for name in tables])
    return next(iter(tables.values()))


def sheet_question(source: Source, groups: Sequence[Sequence[str]]) -> InputError:
    """Each group of sheets is one choice."""
    return InputError(
        "several_sheets",
        "There are the sheets {names}. Choose with {option.sheet}.",
        names=listed(dict.fromkeys(chain.from_iterable(groups))),
        file=source.name,
        choices=[
            Choice(Message("sheet", "From {names}:", names=listed(g)), {"sheet": comma_joined(g)})
            for g in dict.fromkeys(map(tuple, groups))
        ],
    )


def tables_in(source: Source, options: ReadOptions, *, bare_lists: bool = True) -> dict[str, Table]:
    """A workbook's tables by sheet, or any other file's one table."""
    format = options.format or source.suffix.removeprefix(".")
    if f".{format}" in SHEET_SUFFIXES:
        return read_sheets(source, options)
    if format == "parquet":
        return {source.stem: read_parquet(source)}
    if format in ("json", "jsonl") or (format not in ("csv", "tsv") and looks_like_json(source)):
        rows = _read_rows(source, options) if bare_lists else None
        return {source.stem: rows or _read_json(source)}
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


class NotATable(InputError):
    """Sound JSON, but not records."""


def read_frame(frame: Any, name: str = "the data frame") -> Table:
    if isinstance(frame, pl.DataFrame | pl.LazyFrame):
        frame = frame.lazy().collect()
        titles, columns = frame.columns, [_as_text(column) for column in frame]
    else:
        titles, columns = _pandas_columns(frame)
    return _named(name, columns, titles, np.arange(1, len(frame) + 1))


def read_parquet(source: Source) -> Table:
    try:
        scan = pl.scan_parquet(io.BytesIO(source.data))
        rows = scan.select(pl.len()).collect().item()
        limits.refuse_large_table(rows, len(scan.collect_schema()), source.name)
        return read_frame(scan, source.name)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError):
        raise InputError(
            "damaged_file", "This is not a whole Parquet file.", file=source.name
        ) from None


def _read_rows(source: Source, options: ReadOptions) -> Table | None:
    """A list of lists is read as a sheet is, and a list of labels as a sheet of one column.

    Lists of objects are each one item's answers.
    """
    records = json_records(source)
    top = list(islice(records, _MIN_KEYS_OF_DATA))
    if len(top) < (_MIN_KEYS_OF_DATA if source.found else 2) or isinstance(top[0][1], dict):
        return None
    lines, found = zip(*top, *records, strict=True)
    rows = [row if isinstance(row, list) else [row] for row in found]
    if any(isinstance(cell, dict) for cell in chain.from_iterable(rows)):
        if source.found or not all(isinstance(row, list) for row in found):
            return None
        return _named(source.name, [as_texts(rows)], ["answers"], np.array(lines))
    limits.refuse_large_table(len(rows), max(map(len, rows)), source.name)
    cells = {str(n): as_texts(list(column)) for n, column in enumerate(zip_longest(*rows))}
    return headed(Table(source.name, pl.DataFrame(cells), np.array(lines)), options.header)


def _read_json(source: Source) -> Table:
    if (frame := uniform_lines(source)) is not None:
        return _named(source.name, list(frame), frame.columns, np.arange(1, len(frame) + 1))
    numbered = table_records(source)
    frames, lines = [], array("i")
    all_keys: set[str] = set()
    while batch := list(islice(numbered, BATCH_SIZE)):
        records = [record for _, record in batch]
        keys = dict.fromkeys(chain.from_iterable(records))
        if len(all_keys) <= _MANY_KEYS < len(all_keys | keys.keys()):
            _refuse_large_json(source)
        all_keys.update(keys)
        limits.refuse_large_table(len(lines) + len(batch), len(all_keys), source.name)
        if keys:
            columns = {key: [record.get(key) for record in records] for key in keys}
            if "kind" in keys and "label" in keys:
                columns["label"] = list(map(_without_keys, columns["label"]))
            frames.append(pl.DataFrame({key: as_texts(cells) for key, cells in columns.items()}))
            lines.extend([line for line, _ in batch])
    if not frames:
        raise InputError("empty_file", "The file is empty.", file=source.name)
    frame = pl.concat(frames, how="diagonal")
    return _named(source.name, list(frame), frame.columns, np.array(lines))


def _refuse_large_json(source: Source) -> None:
    keys: set[str] = set()
    rows = 0
    for _, record in table_records(source):
        keys.update(record)
        rows += 1
    limits.refuse_large_table(rows, len(keys), source.name)


def _without_keys(label: Any) -> Any:
    """The spans of our own export as a CSV file has them, which takes half the room."""
    if not isinstance(label, list):
        return label
    return [[*s.values()] if isinstance(s, dict) and (*s,) == Span._fields else s for s in label]


def _named(name: str, columns: list[pl.Series], titles: list[str], lines: IntArray) -> Table:
    cells = pl.DataFrame({str(number): column for number, column in enumerate(columns)})
    return with_names(cleaned(Table(name, cells, lines)), [title.strip() for title in titles])


def table_records(source: Source) -> Iterator[tuple[int, dict[str, Any]]]:
    records = json_records(source)
    start = list(islice(records, 2))
    if len(start) == 1 and isinstance(start[0][1], dict) and source.suffix == ".json":
        line, whole = start[0]
        start = [(line, record) for record in _unwrapped(whole, source)]
    for line, record in chain(start, records):
        if not isinstance(record, dict):
            raise NotATable(
                "not_an_object",
                'A record must be an object, as {{"item": ...}} is.',
                file=source.name,
                line=line,
            )
        yield line, record


def _unwrapped(whole: dict[str, Any], source: Source) -> Iterable[Any]:
    """The records of a file that is one object: {"data": [...]}, columns, or records by id."""
    # pandas writes each column as an object from row numbers to cells or, as "split", rows.
    rows = {tuple(entry) if isinstance(entry, dict) else () for entry in whole.values()}
    if len(rows) == 1 and (keys := rows.pop()) and keys == tuple(map(str, range(len(keys)))):
        return [{name: cells[key] for name, cells in whole.items()} for key in keys]
    if whole.keys() - {"index"} == {"columns", "data"}:
        with suppress(TypeError, ValueError):
            return [dict(zip(map(str, whole["columns"]), r, strict=True)) for r in whole["data"]]
    lists = [entry for entry in whole.values() if isinstance(entry, list)]
    if len(lists) == len(whole) > 1 and len(set(map(len, lists))) == 1:
        has_usual_name = not names.USUAL.isdisjoint(map(names.key, whole))
        are_columns = len(lists) <= len(lists[0]) and not isinstance(lists[0][0], dict)
        if has_usual_name or are_columns:
            return [dict(zip(whole, row, strict=True)) for row in zip(*lists, strict=True)]
    records = [each for each in lists if each and isinstance(each[0], dict)]
    for name in _LISTS_OF_RECORDS:
        if isinstance(whole.get(name), list):
            return whole[name]
    if len(records) == len(lists) == 1:
        has_usual_name = not names.USUAL.isdisjoint(map(names.key, records[0][0]))
        if has_usual_name or not source.found or len(records[0]) >= _MIN_KEYS_OF_DATA:
            return records[0]
    if isinstance(whole.get("data"), dict):
        return _unwrapped(whole["data"], source)
    return _keyed_records(whole, source)


def _keyed_records(whole: dict[str, Any], source: Source) -> list[dict[str, Any]]:
    """One record for each entry, with the entry's key."""
    forms = {type(entry) if isinstance(entry, dict | list) else str for entry in whole.values()}
    # A few keys in a folder are as likely to be some program's settings.
    if len(forms) != 1 or (source.found and len(whole) < _MIN_KEYS_OF_DATA):
        raise NotATable(
            "not_records",
            'This JSON is neither a list of records, as [{{"item": ...}}, ...] is, '
            "nor one record per id.",
            file=source.name,
        )
    if forms != {dict}:
        name = "label" if forms == {str} else "answers"
        return [{names.KEY: key, name: entry} for key, entry in whole.items()]
    return [
        {names.KEY: key, **entry} if names.KEY not in entry else {"json key": key, **entry}
        for key, entry in whole.items()
    ]


def _pandas_columns(frame: Any) -> tuple[list[str], list[pl.Series]]:
    """Column by column, as polars' own conversion needs pyarrow and refuses mixed types."""
    index = frame.index
    if any(index.names) or index.dtype.kind not in "iu":
        frame = frame.reset_index(allow_duplicates=True)
    columns = []
    for _, cells in frame.items():
        if isinstance(cells.dtype, np.dtype) and cells.dtype.kind in "iufb":
            columns.append(_as_text(pl.Series(cells.to_numpy())))
        else:
            columns.append(as_texts(cells.astype(object).where(cells.notna(), None).tolist()))
    # A pivot table names its columns in levels, of which the last tells them apart.
    titles = [[*filter(None, t), ""] if isinstance(t, tuple) else [t, ""] for t in frame.columns]
    return [str(levels[max(0, len(levels) - 2)]) for levels in titles], columns


def _as_text(column: pl.Series) -> pl.Series:
    if column.dtype.is_float():
        return column.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    if column.dtype.is_nested() or column.dtype in (pl.Object, pl.Binary, pl.Duration):
        return as_texts(column.to_list())
    return column.cast(pl.String)


def as_texts(cells: list[Any]) -> pl.Series:
    types = set(map(type, cells)) - {type(None)}
    if types != {str}:
        cells = [cell if cell is None else _text(cell) for cell in cells]
    # A long table repeats each text for every annotator, and gathered cells share their bytes.
    places: dict[str | None, int] = {}
    rows = np.array([places.setdefault(cell, len(places)) for cell in cells], dtype=np.int64)
    return pl.Series(list(places), dtype=pl.String).gather(rows)


def _text(cell: Any) -> str:
    if isinstance(cell, float):
        return number_text(cell) if cell == cell else ""
    if isinstance(cell, bool | list | tuple | dict | set | frozenset | np.ndarray):
        return _to_json(cell)
    return str(cell)


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    return sorted(value, key=str) if isinstance(value, set | frozenset) else str(value)


_to_json = json.JSONEncoder(ensure_ascii=False, default=_plain).encode
