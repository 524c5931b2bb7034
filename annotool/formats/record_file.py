"""A file's records as items, and any of those records as a file of the same format."""

import io
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import polars as pl

from annotool.formats.conll_columns import parse_conll
from annotool.formats.options import ReadOptions
from annotool.formats.source import Source, opener
from annotool.formats.tables import Table, read_table
from annotool.formats.tables.loading import table_records
from annotool.formats.tables.rows import item_rows
from annotool.formats.tables.table import line_breaks
from annotool.model.arrays import IntArray
from annotool.model.errors import InputError
from annotool.model.items import Items
from annotool.model.messages import Notice, listed
from annotool.model.ragged import offsets_of

Writer = Callable[[Sequence[int]], bytes]


@dataclass(frozen=True)
class RecordFile:
    """One item per record, in the file's order."""

    items: Items
    # Otherwise the items' ids are their records' numbers.
    has_ids: bool
    # The records at these positions as they stand in the file. None where only cells are known.
    write: Writer | None = None
    # The cells under their own names, where the records are a table's rows.
    cells: pl.DataFrame | None = None
    id_columns: Sequence[str] = ()
    # Each record's position in a data frame, whose empty rows are no records.
    rows: IntArray | None = None
    notices: Sequence[Notice] = ()

    def take(self, positions: Sequence[int]) -> "RecordFile":
        """The records at these positions, as plain data."""
        cells = None if self.cells is None else self.cells[list(positions)]
        return RecordFile(Items.of(self.items.take(positions)), self.has_ids, cells=cells)


def read_records(
    source: Source, format: str, options: ReadOptions, *, whole: bool = True
) -> RecordFile:
    """The records of a file, or of some of its records if it is not `whole`."""
    if format == "text":
        return _lines(source)
    if format == "conll":
        return _sentences(source)
    if format == "json":
        return _json_array(source, options)
    table = read_table(source, replace(options, format=format))
    writers = {"csv": _rows, "tsv": _rows, "jsonl": _json_lines, "parquet": _parquet}
    write = writers[format](source, table) if format in writers else None
    return replace(records_of_table(table, options, whole=whole), write=write)


def records_of_table(table: Table, options: ReadOptions, *, whole: bool = True) -> RecordFile:
    """Where ids repeat, as in a table of answers, their column is a field like any other."""
    if not len(table):
        return RecordFile(Items([]), has_ids=False)
    rows = item_rows(table, options, whole=whole)
    if (ids := rows.ids) is not None and (ids.has_nulls() or ids.n_unique() < len(ids)):
        if options.item_column:
            raise InputError(
                "ids_not_unique",
                "The column {columns} does not give every row an id of its own.",
                columns=listed(rows.id_columns),
                file=table.name,
            )
        as_fields = {name: name for name in rows.id_columns if name not in rows.fields.values()}
        rows = replace(rows, ids=None, id_columns=(), fields={**as_fields, **rows.fields})
    return RecordFile(
        rows.items(),
        rows.ids is not None,
        cells=rows.table.frame,
        id_columns=rows.id_columns,
        notices=rows.notices,
    )


def _lines(source: Source) -> RecordFile:
    data = source.data
    filled = [number for number, line in enumerate(io.BytesIO(data)) if line.strip()]
    lines = pl.Series([source.utf8]).cast(pl.String).str.split("\n").explode()
    items = Items.numbered(len(filled), lines.gather(filled).str.strip_suffix("\r").to_list)
    return RecordFile(items, False, _copying(data, np.add.outer(filled, [0, 1])))


def _sentences(source: Source) -> RecordFile:
    conll = parse_conll(source.text, source.name)
    lines = source.data.split(b"\n")
    spans = []
    for first, stop in pairwise(conll.starts.tolist()):
        top = int(conll.lines[first]) - 1
        # Comments, and the ranges of words such as 1-2, stand above the first token.
        while not conll.inline and top and lines[top - 1].strip():
            top -= 1
        spans.append((top, int(conll.lines[stop - 1])))
    items = Items(conll.ids, conll.texts)
    after = b"" if conll.inline else b"\n"
    return RecordFile(items, conll.has_ids, _copying(source.data, np.array(spans), after=after))


def _rows(source: Source, table: Table) -> Writer:
    tops = table.lines - 1
    spans = np.column_stack([tops, tops + 1 + line_breaks(table.frame)])
    return _copying(source.data, spans, preamble=tops[0] if len(tops) else 0)


def _json_lines(source: Source, table: Table) -> Writer:
    return _copying(source.data, np.add.outer(table.lines, [-1, 0]))


def _copying(data: bytes, spans: IntArray, preamble: int = 0, after: bytes = b"") -> Writer:
    """`spans` gives each record's lines, and `preamble` the number of lines that head them all."""

    def write(positions: Sequence[int]) -> bytes:
        starts = offsets_of(np.fromiter(map(len, io.BytesIO(data)), np.int64))
        parts = (data[slice(*starts[spans[n]])].removesuffix(b"\n") for n in positions)
        return data[: starts[preamble]] + b"".join(part + b"\n" + after for part in parts)

    return write


def _json_array(source: Source, options: ReadOptions) -> RecordFile:
    lines = [json.dumps(record, ensure_ascii=False) for _, record in table_records(source)]
    data = "\n".join(lines).encode()
    as_lines = Source(source.path, opener(data), source.find, "utf-8")
    table = read_table(as_lines, replace(options, format="jsonl"))

    def write(positions: Sequence[int]) -> bytes:
        records = ",\n".join(lines[table.lines[n] - 1] for n in positions)
        return f"[\n{records}\n]\n".encode()

    return replace(records_of_table(table, options), write=write)


def _parquet(source: Source, table: Table) -> Writer:
    def write(positions: Sequence[int]) -> bytes:
        file = io.BytesIO()
        pl.read_parquet(source.data)[table.lines[list(positions)] - 1].write_parquet(file)
        return file.getvalue()

    return write
