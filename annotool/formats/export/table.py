"""Named columns as CSV, TSV, xlsx, JSON Lines, JSON or Parquet."""

import io
import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from traceback import clear_frames
from typing import Any, NamedTuple, TypeGuard

import numpy as np
import polars as pl
from numpy.typing import NDArray

from annotool.files import whole_file
from annotool.formats.export.options import Written, output_format
from annotool.formats.tables.csv import escaped, needs_escape
from annotool.model.arrays import IntArray
from annotool.model.coded_tuples import CodedTuples
from annotool.model.errors import OutputError
from annotool.model.messages import Notice, counted
from annotool.model.progress import Progress, silent
from annotool.model.text_column import TextColumn
from annotool.model.values import Span, SpanList, are_plain, span_object, spans_json

_to_json = json.JSONEncoder(ensure_ascii=False, default=str).encode
_SPANS = pl.List(pl.Struct({"start": pl.Int64, "end": pl.Int64, "label": pl.String}))
_LABELS = pl.List(pl.String)
# A spreadsheet keeps 15 digits of a number.
_MAX_EXACT_NUMBER = 10**15


# None and NaN are empty cells. A series of bytes holds the JSON of each value.
_Values = Sequence[Any] | NDArray[Any] | pl.Series

_BATCH_BYTES = 4_000_000

_MAX_SHEET_ROWS = 1_048_575
_MAX_SHEET_COLUMNS = 16_384
_MAX_CELL_UNITS = 32_767
_ROWS_PER_REPORT = 2_000
# A fixed date, so that the same answers give the same bytes.
_CREATED = datetime(2000, 1, 1)


@dataclass(frozen=True)
class Coded:
    """A column that repeats its `values`: row i holds `values[codes[i]]`, or nothing for -1."""

    values: Sequence[Any]
    codes: IntArray
    # Gives the values' spellings, for the formats whose cells are text.
    cells: Callable[[], pl.Series] | None = None


Column = _Values | Coded


class Converted(NamedTuple):
    """A column in the form that a format needs. Repeated values are converted only once."""

    distinct: pl.Series
    codes: IntArray | None

    @property
    def height(self) -> int:
        return len(self.distinct if self.codes is None else self.codes)

    @property
    def bytes_per_row(self) -> float:
        filled = self.height if self.codes is None else np.count_nonzero(self.codes >= 0)
        return float(
            self.distinct.estimated_size() * filled / max(len(self.distinct) * self.height, 1)
        )

    def rows(self, start: int = 0, stop: int | None = None) -> pl.Series:
        if self.codes is None:
            return self.distinct[start:stop]
        codes = pl.Series(self.codes[start:stop])
        return self.distinct.gather(codes.set(codes < 0, None))


def as_flat(column: Column) -> Converted:
    """Text, numbers or truth values: what a cell of a spreadsheet can be."""
    values, codes = _parts(column)
    if isinstance(column, Coded) and column.cells:
        return Converted(column.cells(), codes)
    series = _json_texts(values) if _are_json(values) else _scalars(values)
    if series is None:
        series = text_series(
            v if v is None or isinstance(v, str) else _json_text(v) for v in values
        )
    return Converted(series, codes)


def _as_typed(column: Column) -> Converted:
    """Like `as_flat`, but sets of labels and of spans stay lists."""
    values, codes = _parts(column)
    series = _scalars(values)
    if series is None and (dtype := _list_type(values)) is not None:
        series = _json_texts(values).str.json_decode(dtype)
    return as_flat(column) if series is None else Converted(series, codes)


def _list_type(values: _Values) -> pl.DataType | None:
    """The type of a column that holds only sets of labels, or only spans without details."""
    if _are_span_columns(values):
        return _SPANS if len(values.code) else _LABELS
    if isinstance(values, pl.Series) or not all(isinstance(value, tuple) for value in values):
        return None
    types = {type(entry) for value in values for entry in value}
    return _SPANS if types == {Span} else _LABELS if types <= {str} else None


def as_json(column: Column) -> Converted:
    """Text, numbers or truth values, or else the bytes of each value's JSON."""
    values, codes = _parts(column)
    series = _scalars(values)
    return Converted(_json_texts(values).cast(pl.Binary) if series is None else series, codes)


def json_objects(keys: CodedTuples, numbers: IntArray) -> pl.Series:
    """A column with an object per tuple. Each of its `keys` has one of the `numbers`.

    >>> json_objects(CodedTuples.of(["ab", ""]), np.array([2, 1])).to_list()
    [b'{"a": 2, "b": 1}', b'{}']
    """
    quoted = text_series(keys.entries).to_frame().select(_json_cell(pl.first(), pl.String()))
    pairs = TextColumn.filled("%s: %s", quoted.to_series()[keys.code], numbers)
    each = replace(keys, code=np.arange(len(pairs)))
    return pairs.joined_by(each, "{}", ", ").series.cast(pl.Binary)


def _frame_of(
    columns: Mapping[str, Converted], start: int = 0, stop: int | None = None
) -> pl.DataFrame:
    return pl.DataFrame({name: cells.rows(start, stop) for name, cells in columns.items()})


def _parts(column: Column) -> tuple[_Values, IntArray | None]:
    return (column.values, column.codes) if isinstance(column, Coded) else (column, None)


def text_series(texts: Iterable[str | None]) -> pl.Series:
    return TextColumn.of(texts).series


def _scalars(values: _Values) -> pl.Series | None:
    """The values as a series, if they are all text, all numbers or all truth values."""
    if isinstance(values, CodedTuples) and values:
        return None
    if isinstance(values, pl.Series):
        return _finite(values) if values.dtype == pl.String or values.dtype.is_numeric() else None
    if isinstance(values, np.ndarray) and values.dtype.kind in "biuf":
        return _finite(pl.Series(values))
    cells = values.tolist() if isinstance(values, np.ndarray) else values
    types = set(map(type, cells)) - {type(None)}
    if all(issubclass(found, str) for found in types):
        return text_series(cells)
    if types == {bool}:
        return pl.Series(list(cells), dtype=pl.Boolean)
    if types <= {int, float, np.float64} and _exact(cells):
        return _finite(pl.Series(list(cells), dtype=pl.Int64 if types == {int} else pl.Float64))
    return None


def _exact(numbers: Iterable[Any]) -> bool:
    return all(abs(number) < _MAX_EXACT_NUMBER for number in numbers if isinstance(number, int))


def _finite(series: pl.Series) -> pl.Series:
    return series.set(~series.is_finite(), None) if series.dtype.is_float() else series


def _are_json(values: Any) -> TypeGuard[pl.Series]:
    return isinstance(values, pl.Series) and values.dtype == pl.Binary


def _are_span_columns(values: Any) -> TypeGuard[CodedTuples]:
    return isinstance(values, CodedTuples) and isinstance(values.entries, SpanList)


def _json_texts(values: Iterable[Any]) -> pl.Series:
    if _are_json(values):
        return values.cast(pl.String)
    if _are_span_columns(values):
        return text_series(spans_json(values, '{"start": %s, "end": %s, "label": %s}', ", "))
    return text_series(map(_json_text, values))


def _json_text(value: Any) -> str:
    if isinstance(value, tuple) and value and isinstance(value[0], Span):
        value = list(map(Span._asdict if are_plain(value) else span_object, value))
    if isinstance(value, np.generic):
        value = value.item()
    return _to_json(None if isinstance(value, float) and not np.isfinite(value) else value)


Table = Mapping[str, Converted]


def write_table(
    path: str | Path,
    columns: Mapping[str, Column],
    *,
    format: str | None = None,
    force: bool = False,
    progress: Progress = silent,
) -> Written:
    """Write columns of equal length. Text stays text, in a spreadsheet too."""
    path = Path(path)
    chosen = output_format(path, format, tables=True)
    convert, write = _WRITERS[chosen.name]
    with whole_file(path, force=force) as scratch:
        table = {name: convert(column) for name, column in columns.items()}
        notices = write(scratch, table, progress)
    return Written(path, chosen.name, _height(table), notices)


def _height(table: Table) -> int:
    [height] = {cells.height for cells in table.values()}
    return height


def _batches(table: Table, progress: Progress) -> Iterator[pl.DataFrame]:
    """The rows, a few megabytes at a time, as a long text may be repeated in many of them."""
    row_bytes = sum(16 + cells.bytes_per_row for cells in table.values())
    height, step = _height(table), 1 + int(_BATCH_BYTES / row_bytes)
    for start in range(0, height, step):
        progress("Writing", start, height)
        yield _frame_of(table, start, start + step)


def _write_separated(separator: str, path: Path, table: Table, progress: Progress) -> list[Notice]:
    header = pl.Series(list(table), dtype=pl.String)
    count = int(needs_escape(header).sum())
    safe = {}
    for name, cells in zip(escaped(header), table.values(), strict=True):
        safe[name] = cells
        if cells.distinct.dtype == pl.String:
            count += int(cells._replace(distinct=needs_escape(cells.distinct)).rows().sum())
            safe[name] = cells._replace(distinct=escaped(cells.distinct))
    with path.open("wb") as file:
        _frame_of(safe, 0, 0).write_csv(file, separator=separator)
        for batch in _batches(safe, progress):
            batch.write_csv(file, separator=separator, include_header=False)
    notice = Notice(
        "escaped_cells",
        "An apostrophe was put before {cells} that a spreadsheet would run as a formula. annotool "
        "reads the original values back; for other programs, write JSON Lines, which is always "
        "exact.",
        cells=counted(count, "cell"),
    )
    return [notice] if count else []


def _json_rows(table: Table, progress: Progress, separator: str) -> Iterator[bytes]:
    """The rows as JSON. polars' own writer cannot mix the values of several kinds in a column."""
    parts = []
    for position, (name, cells) in enumerate(table.items()):
        key = f"{', ' if position else '{'}{json.dumps(name, ensure_ascii=False)}: "
        parts += [pl.lit(key), _json_cell(pl.nth(position), cells.distinct.dtype)]
    objects = pl.concat_str(*parts, pl.lit("}")).str.join(separator).cast(pl.Binary)
    # Numbered, as polars takes a name such as ^a$ for a pattern.
    numbered = {str(position): cells for position, cells in enumerate(table.values())}
    return (batch.select(objects).item() for batch in _batches(numbered, progress))


def _json_cell(cell: pl.Expr, dtype: pl.DataType) -> pl.Expr:
    if dtype != pl.String:
        return cell.cast(pl.String).fill_null("null")
    # polars quotes a text only as part of an object.
    return pl.struct(v=cell).struct.json_encode().str.strip_prefix('{"v":').str.strip_suffix("}")


def _write_json_lines(path: Path, table: Table, progress: Progress) -> list[Notice]:
    with path.open("wb") as file:
        file.writelines(lines + b"\n" for lines in _json_rows(table, progress, "\n"))
    return []


def _write_json(path: Path, table: Table, progress: Progress) -> list[Notice]:
    with path.open("wb") as file:
        file.write(b"[")
        for position, objects in enumerate(_json_rows(table, progress, ",\n")):
            file.write((b",\n" if position else b"\n") + objects)
        file.write(b"\n]\n")
    return []


def _write_parquet(path: Path, table: Table, progress: Progress) -> list[Notice]:
    progress("Writing")
    # polars would report a full disk as a fault in the data.
    packed = io.BytesIO()
    _frame_of(table).write_parquet(packed)
    path.write_bytes(packed.getbuffer())
    return []


def _write_workbook(path: Path, table: Table, progress: Progress) -> list[Notice]:
    height = _height(table)
    _refuse_too_large(height, len(table))
    rows = (row for batch in _batches(table, silent) for row in batch.iter_rows())
    _write_xlsx(path, list(table), rows, height, progress)
    return []


_Writer = Callable[[Path, Table, Progress], list[Notice]]
_WRITERS: dict[str, tuple[Callable[[Column], Converted], _Writer]] = {
    "csv": (as_flat, partial(_write_separated, ",")),
    "tsv": (as_flat, partial(_write_separated, "\t")),
    "xlsx": (as_flat, _write_workbook),
    "jsonl": (as_json, _write_json_lines),
    "json": (as_json, _write_json),
    "parquet": (_as_typed, _write_parquet),
}


def _refuse_too_large(rows: int, columns: int) -> None:
    if rows > _MAX_SHEET_ROWS or columns > _MAX_SHEET_COLUMNS:
        raise OutputError(
            "sheet_too_large",
            "A sheet holds {max_rows:,} rows and {max_columns:,} columns, and this table has "
            "{rows:,} and {columns:,}. Write CSV, JSON Lines or Parquet instead.",
            max_rows=_MAX_SHEET_ROWS,
            max_columns=_MAX_SHEET_COLUMNS,
            rows=rows,
            columns=columns,
        )


def _write_xlsx(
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
                if number % _ROWS_PER_REPORT == 0:
                    progress("Writing", number, total)
                _write_row(sheet, number + 1, row, header)
    except FileCreateError as error:
        # The frames hold the open archive, which has to close before `packed` does.
        clear_frames(error.args[0].__traceback__)
        raise error.args[0] from error
    path.write_bytes(packed.getbuffer())


def _write_row(sheet: Any, row: int, cells: Sequence[Any], header: Sequence[str]) -> None:
    for column, cell in enumerate(cells):
        if not isinstance(cell, str):
            sheet.write(row, column, cell)
        elif (units := len(cell.encode("utf-16-le")) // 2) > _MAX_CELL_UNITS:
            raise OutputError(
                "cell_too_long",
                "A cell of a sheet holds {limit:,} characters, with an emoji counted as two, and "
                "{column!r} has {units:,} in row {row:,}. "
                "Write CSV, JSON Lines or Parquet instead.",
                limit=_MAX_CELL_UNITS,
                column=header[column],
                units=units,
                row=row + 1,
            )
        elif cell.startswith("<r>") and cell.endswith("</r>"):
            # XlsxWriter would take this for its own markup, and copy it into the XML as it is.
            sheet.write_rich_string(row, column, cell[0], cell[1], cell[2:])
        elif cell:
            sheet.write_string(row, column, cell)
