"""Named columns as CSV, TSV, xlsx, JSON Lines, JSON or Parquet."""

import io
import json
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path

import polars as pl
from polars.io.plugins import register_io_source

from annotool.files import whole_file
from annotool.formats.escaping import escaped, needs_escape
from annotool.formats.writers.columns import Column, Converted, as_flat, as_json, as_typed, frame_of
from annotool.formats.writers.xlsx import refuse_too_large, write_xlsx
from annotool.formats.writing import Written, output_format
from annotool.model.messages import Notice, counted
from annotool.model.progress import Progress, silent

_BYTES_A_BATCH = 4_000_000
_ROWS_A_GROUP = 50_000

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
    row_bytes = sum(16 + cells.bytes_a_row for cells in table.values())
    height, step = _height(table), 1 + int(_BYTES_A_BATCH / row_bytes)
    for start in range(0, height, step):
        progress("Writing", start, height)
        yield frame_of(table, start, start + step)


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
        frame_of(safe, 0, 0).write_csv(file, separator=separator)
        for batch in _batches(safe, progress):
            batch.write_csv(file, separator=separator, include_header=False)
    message = (
        f"An apostrophe was put before {counted(count, 'cell')} that a spreadsheet would run as a "
        "formula. annotool reads the original values back; for other programs, write JSON Lines, "
        "which is always exact."
    )
    return [Notice("escaped_cells", message)] if count else []


def _json_objects(table: Table, progress: Progress, separator: str) -> Iterator[bytes]:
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
        file.writelines(lines + b"\n" for lines in _json_objects(table, progress, "\n"))
    return []


def _write_json(path: Path, table: Table, progress: Progress) -> list[Notice]:
    with path.open("wb") as file:
        file.write(b"[")
        for position, objects in enumerate(_json_objects(table, progress, ",\n")):
            file.write((b",\n" if position else b"\n") + objects)
        file.write(b"\n]\n")
    return []


def _write_parquet(path: Path, table: Table, progress: Progress) -> list[Notice]:
    progress("Writing")
    # polars would report a full disk as a fault in the data.
    packed = io.BytesIO()
    rows = register_io_source(
        lambda *_: _batches(table, silent), schema=frame_of(table, 0, 0).schema
    )
    rows.sink_parquet(packed, row_group_size=_ROWS_A_GROUP)
    path.write_bytes(packed.getbuffer())
    return []


def _write_xlsx(path: Path, table: Table, progress: Progress) -> list[Notice]:
    height = _height(table)
    refuse_too_large(height, len(table))
    rows = (row for batch in _batches(table, silent) for row in batch.iter_rows())
    write_xlsx(path, list(table), rows, height, progress)
    return []


_Writer = Callable[[Path, Table, Progress], list[Notice]]
_WRITERS: dict[str, tuple[Callable[[Column], Converted], _Writer]] = {
    "csv": (as_flat, partial(_write_separated, ",")),
    "tsv": (as_flat, partial(_write_separated, "\t")),
    "xlsx": (as_flat, _write_xlsx),
    "jsonl": (as_json, _write_json_lines),
    "json": (as_json, _write_json),
    "parquet": (as_typed, _write_parquet),
}
