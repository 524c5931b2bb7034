"""CSV and TSV, with whatever separator and quoting they were saved with."""

import csv
import io
import re
from collections import Counter
from itertools import islice

import numpy as np
import polars as pl

from annotool.formats import limits
from annotool.formats.options import ReadOptions
from annotool.formats.source import Source
from annotool.formats.tables import names
from annotool.formats.tables.header import headed
from annotool.formats.tables.table import Table, is_unnamed, line_breaks
from annotool.model.arrays import IntArray
from annotool.model.errors import InputError
from annotool.model.spreadsheet import NEEDS_ESCAPE, NUMBER

_SEPARATORS = "\t;,|"
# Stands in for the separator of a file with one column.
_NO_SEPARATOR = "\x1f"
_SAMPLE_ROWS = 100
_SAMPLE_CHARACTERS = 100_000
_BLOCK_BYTES = 1 << 18

QUOTED = '"[^"]*(?:""[^"]*)*"'
_MARK = "'"


def read_delimited(source: Source, options: ReadOptions) -> Table:
    text, first_line = source.utf8, 1
    if text.find(b"\n", 0, -1) < 0:
        text = text.replace(b"\r", b"\n")
    separator = {"tab": "\t", "\\t": "\t"}.get(options.separator or "", options.separator)
    if stated := re.match(r'"?sep=(.)"?[\r\n]', source.head):
        text, first_line, separator = text.partition(b"\n")[2], 2, separator or stated[1]
    head = text[: 4 * _SAMPLE_CHARACTERS + 4].decode(errors="ignore")
    separator = (
        separator or _separator_of(head) or (" " if _ends_in_numbers(head) else _NO_SEPARATOR)
    )
    if len(separator.encode()) != 1 or separator in '"\r\n':
        raise InputError(
            "bad_separator",
            "{separator!r} cannot separate columns. Give one ASCII character.",
            separator=separator,
        )
    if b"\0" in text:
        raise InputError("not_text", "This is not a text file.", file=source.name)
    if _has_row_names(head, separator):
        text = separator.encode() + text
    quote = '"' if b'"' in text else None
    if quote and not is_well_quoted(text, separator):
        # Programs that write TSV with bare quotes in it mean none of them as quoting.
        if separator == "\t":
            quote = None
        else:
            text = _requoted(text, separator, source.name)
    text = _numbers_above(text, separator, quote, source.name) + text
    grid = _grid(text, separator, quote, source.name)
    lines = _lines(grid, text) + first_line
    if b"'" in text:
        grid = unescaped(grid)
    table = headed(Table(source.name, grid, lines, separator=separator), options.header)
    _refuse_long_rows(table, text, first_line)
    return table


def _separator_of(text: str) -> str | None:
    """The one that brings out column names or, failing that, splits the most rows evenly."""

    def fit(separator: str) -> tuple[int, int, int]:
        rows = [row for row in _sample(text, separator) if any(row)]
        split = [row for row in rows if len(row) > 1]
        named = max((len(names.USUAL & set(map(names.key, row))) for row in split[:10]), default=0)
        if named < 2 and (len(split) * 5 < len(rows) * 2 or _starts_with_one_name(rows)):
            return 0, 0, 0
        return named > 1, len(split), max(Counter(map(len, split)).values(), default=0)

    if is_spaced(text):
        return " "
    fits = {mark: fit(mark) for mark in _SEPARATORS if mark in text[:_SAMPLE_CHARACTERS]}
    best = max(fits, key=fits.__getitem__, default=None)
    return best if best and any(fits[best]) else None


def is_spaced(text: str) -> bool:
    """As R's write.table leaves a table: names with a space between, quoted or else all usual."""
    top = text[:_SAMPLE_CHARACTERS].partition("\n")[0].rstrip("\r")
    words = top.split(" ")
    are_usual = len(words) > 2 and all(
        w.isidentifier() and names.key(w) in names.USUAL for w in words
    )
    if not are_usual and not re.fullmatch(r'"[^"]+"(?: "[^"]+")+', top):
        return False
    header, *rows = filter(None, _sample(text, " "))
    return bool(rows) and all(len(row) - len(header) in (0, 1) for row in rows[:-1] or rows)


def _ends_in_numbers(text: str) -> bool:
    """Whether all lines have equally many words, of which the last two are numbers."""
    rows = list(filter(None, _sample(text, " ")))[:-1]
    is_even = len(rows) > 2 and len(set(map(len, rows))) == 1 and len(rows[0]) > 2
    return is_even and all(re.fullmatch(r"-?[\d.]+", cell) for row in rows for cell in row[-2:])


def _has_row_names(text: str, separator: str) -> bool:
    """R starts every row with its name, and gives that column no cell in the header."""
    # Under a bare header, one more comma in each row may as well belong to a text.
    if separator not in "\t " and not text.startswith('"'):
        return False
    header, *rows = _sample(text, separator) or [[]]
    # The sample may end within a row.
    rows = list(filter(None, rows[:-1] if len(text) > _SAMPLE_CHARACTERS else rows))
    return (
        len(header) > 1
        and {len(row) for row in rows} == {len(header) + 1}
        and len({row[0] for row in rows}) == len(rows)
        and any(row[-1].strip() for row in rows)
        and names.USUAL.isdisjoint(map(names.key, rows[0][:1]))
    )


def _starts_with_one_name(rows: list[list[str]]) -> bool:
    return bool(rows) and len(rows[0]) == 1 and names.key(rows[0][0]) in (*names.TEXT, "label")


def _sample(text: str, separator: str) -> list[list[str]]:
    lines = io.StringIO(text[:_SAMPLE_CHARACTERS].replace("\r", ""))
    return list(islice(csv.reader(lines, delimiter=separator), _SAMPLE_ROWS))


def _numbers_above(text: bytes, separator: str, quote: str | None, file: str) -> bytes:
    """polars takes the number of columns from the first line, which may be a title. So a line of
    numbers goes on top, with a spare column to catch a row that has too many cells."""
    start = text[: text.find(b"\n", 2 * _SAMPLE_CHARACTERS) + 1 or None].decode()
    bare = re.sub(QUOTED, "", start) if quote else start
    width = max(line.count(separator) for line in bare.split("\n", _SAMPLE_ROWS)[:-1] or [bare]) + 2
    # A line takes at least a byte, so most files need no counting.
    lines = text.count(b"\n") if len(text) * width > limits.CELLS else 0
    limits.refuse_large_table(lines, width - 1, file)
    return f"{separator.join(map(str, range(width)))}\n".encode()


def _grid(content: bytes, separator: str, quote: str | None, file: str) -> pl.DataFrame:
    try:
        return pl.read_csv(
            content,
            separator=separator,
            quote_char=quote,
            infer_schema=False,
            truncate_ragged_lines=True,
        )
    except pl.exceptions.PolarsError as error:
        raise InputError(
            "not_a_table",
            "This is not a table: {cause}",
            cause=str(error).splitlines()[0],
            file=file,
        ) from None


def _lines(grid: pl.DataFrame, content: bytes) -> IntArray:
    """Each row's line from 0, where a quoted cell may run over several."""
    rows = np.arange(grid.height, dtype=np.int32)
    if b'"' not in content or content.count(b"\n", 0, -1) == grid.height:
        return rows
    breaks = line_breaks(grid)
    return rows + (breaks.cumsum() - breaks).astype(np.int32)


def _refuse_long_rows(table: Table, content: bytes, first_line: int) -> None:
    """A cell past the header's end most often means that those before it have shifted."""
    last = table.header[-1]
    if not table.has_header or not table.separator or not is_unnamed(last) or not len(table):
        return
    above = content.split(b"\n", table.lines[0] - first_line + 1)[1:-1]
    width = max(len(row) for row in _sample(b"\n".join(above).decode(), table.separator))
    if int(last.split()[-1]) > width:
        raise InputError(
            "row_too_long",
            "This row has more cells than the header's {width}. "
            "A cell with {separator!r} in it needs quotation marks around it.",
            width=width,
            separator=table.separator,
            file=table.name,
            line=int(table.lines[table.frame[last].is_not_null().arg_max() or 0]),
        )


def is_well_quoted(text: bytes, separator: str) -> bool:
    """Whether every quotation mark is CSV's own. polars would silently drop the others.

    The marks take turns to open and to close, where a doubled one closes and opens again. Beside
    each, on the outside, must then be another mark, a separator or a line end.
    """
    is_border = np.isin(np.arange(256), list(f'"\n{separator}'.encode()))
    data, count = np.frombuffer(text, np.uint8), 0
    for start in range(0, len(data), _BLOCK_BYTES):
        marks = start + np.flatnonzero(data[start : start + _BLOCK_BYTES] == ord('"'))
        before, after = marks[count % 2 :: 2] - 1, marks[1 - count % 2 :: 2] + 1
        # At either end of the text, clipping finds the mark itself.
        returns = data.take(after, mode="clip") == ord("\r")
        after[returns] += data.take(after[returns] + 1, mode="clip") == ord("\n")
        if not is_border[data.take(np.append(before, after), mode="clip")].all():
            return False
        count += len(marks)
    return count % 2 == 0


def _requoted(text: bytes, separator: str, file: str) -> bytes:
    """Quote the cells in which someone typed a quotation mark."""
    mark = re.escape(separator)
    proper = f" *({QUOTED})[ \\r]*(?={mark}|\\n|\\Z)"
    stray = f'[^"{mark}\\r\\n]*+"[^{mark}\\r\\n]*'

    def repaired(cell: re.Match[bytes]) -> bytes:
        if cell[1]:
            return cell[1]
        if cell[0].startswith(b'"') and cell[0].count(b'"') % 2:
            line = text.count(b"\n", 0, cell.start()) + 1
            raise InputError(
                "unclosed_quote",
                "A quotation mark opens a cell, and none closes it.",
                file=file,
                line=line,
            )
        return b'"' + cell[0].replace(b'"', b'""') + b'"'

    return re.sub(f"(?<![^{mark}\\n])(?:{proper}|{stray})".encode(), repaired, text)


def needs_escape(cells: pl.Series) -> pl.Series:
    starts_so = cells.str.contains(NEEDS_ESCAPE).fill_null(False)
    return starts_so & ~cells.str.contains(NUMBER) if starts_so.any() else starts_so


def escaped(cells: pl.Series) -> pl.Series:
    """The cells with an apostrophe before each that a spreadsheet would run as a formula.

    >>> escaped(pl.Series(["=1+1", "-1", "it's", "'@home"])).to_list()
    ["'=1+1", '-1', "it's", "''@home"]
    """
    risky = needs_escape(cells)
    return (_MARK + cells).zip_with(risky, cells).alias(cells.name) if risky.any() else cells


def unescaped(frame: pl.DataFrame) -> pl.DataFrame:
    """Undo `escaped` in each column of text."""
    return frame.with_columns(_unescaped(column) for column in frame if column.dtype == pl.String)


def _unescaped(cells: pl.Series) -> pl.Series:
    marked = cells.str.starts_with(_MARK)
    if not marked.any():
        return cells
    risky = needs_escape(cells)
    if (risky & ~marked).any():
        # Whatever wrote this column did not escape it, so its quotes are part of the text.
        return cells
    return cells.str.slice(1).zip_with(risky, cells)
