"""Finding the header among a sheet's first rows, or finding that there is none."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate
from typing import cast

import numpy as np
import polars as pl

from annotool.formats import limits
from annotool.formats.tables import names
from annotool.formats.tables.table import Table, unnamed
from annotool.model.messages import Message, Notice

_SAMPLE_ROWS = 300
_MAX_TITLE_ROWS = 20
_MIN_NUMBERED = 5

_FIGURE = re.compile(r"\d[\d./: -]{5,}(?:[AP]M.*)?")

_DECIMAL = re.compile(r"-?\d+(\.\d*)?")

_Row = Sequence[str]


def headed(grid: Table, has_header: bool | None) -> Table:
    """Name a grid's columns, and drop the title above them and the columns with nothing in."""
    grid = cleaned(_without_padding(grid))
    if not len(grid):
        raise grid.error(Message("empty_file", "The file is empty."))
    rows = [[(cell or "").strip() for cell in row] for row in grid.frame.head(_SAMPLE_ROWS).rows()]
    top = _first_full_row(rows)
    notices = list(grid.notices)
    if has_header is None:
        has_header = _is_header(rows[top], rows[top + 1 :])
        if not has_header:
            message = (
                "The first row was read as data. If it is a header, give {option.header:True}."
            )
            notices.append(Notice("no_header", message))
    top, titles = _under_groups(rows, top) if has_header else (top, [""] * len(rows[top]))
    start = top + has_header + any(map(_is_a_rule, rows[top + 1 : top + 2]))
    body = replace(grid, frame=grid.frame[start:], lines=grid.lines[start:])
    if has_header:
        body = _without_repeats(body, grid.frame.row(top))
    return _without_captions(
        replace(with_names(body, titles), has_header=has_header, notices=notices)
    )


def _under_groups(rows: Sequence[_Row], top: int) -> tuple[int, _Row]:
    """The header's last row and its titles, where a row of groups stands over repeated names."""
    for lower in (top, top + 1):
        if not 0 < lower < len(rows) - 1:
            continue
        groups = list(accumulate(rows[lower - 1], _or_left))
        row, columns = rows[lower], list(zip(*rows[lower + 1 :], strict=True))
        twice = [n for n, cell in enumerate(row) if cell and row.count(cell) > 1]
        are_names = len({row[n] for n in twice}) > 1 and not any(
            row[n] in columns[n] or _looks_like_data(row[n], columns[n]) for n in twice
        )
        if are_names and 1 < len({groups[n] for n in twice}) < len(
            {(groups[n], row[n]) for n in twice}
        ) == len(twice):
            own = enumerate(zip(rows[lower - 1], row, strict=True))
            return lower, [
                f"{groups[n]} {cell}" if n in twice else cell or above for n, (above, cell) in own
            ]
    return top, rows[top]


def _or_left(left: str, cell: str) -> str:
    return cell or left


def _without_captions(table: Table) -> Table:
    """Qualtrics puts each question's wording under the header, and under that its internal ids."""
    own = table.find_all(["startdate", "responseid", "v1"])
    if len(table) < 2 or not own:
        return table
    first, second = table.frame.head(2).rows(named=True)
    is_caption = any(names.key(first[name] or "") in names.ABOUT_RESPONSE for name in own)
    has_ids = any("ImportId" in (second[name] or "") for name in own)
    if not (is_caption or has_ids):
        return table
    captions = {name: cell for name, cell in first.items() if cell}
    return replace(table, captions=captions).where(np.arange(len(table)) > has_ids)


def _without_padding(grid: Table) -> Table:
    """Where a space follows every comma of the first line, it belongs to the comma throughout."""
    top = list(filter(None, grid.frame.row(0)[1:])) if grid.separator and len(grid) else []
    if not top or not all(cell.startswith(" ") for cell in top):
        return grid
    first, *others = grid.frame
    return replace(grid, frame=pl.DataFrame([first, *(c.str.strip_prefix(" ") for c in others)]))


def cleaned(grid: Table) -> Table:
    """With null for every empty cell, no empty row and no cell past the limit."""
    frame = grid.frame
    if not frame.width:
        return grid
    sizes = (cells.str.len_bytes() for cells in frame if cells.null_count() < len(cells))
    ranges = [(size.min(), size.max()) for size in sizes]
    if any(cast(int, most) > limits.FIELD_CHARACTERS for _, most in ranges):
        longest = frame.select(pl.max_horizontal(pl.all().str.len_chars())).to_series()
        row = longest.arg_max() or 0
        what, line = "A field has {} characters", int(grid.lines[row])
        limits.refuse_past(limits.FIELD_CHARACTERS, longest[row], what, grid.name, line)
    if any(least == 0 for least, _ in ranges):
        frame = frame.select(pl.when(pl.all() != "").then(pl.all()))
    # Most tables have a column with something in every row, and their first is often one.
    for column in frame.iter_columns():
        if not column.has_nulls() and str(column.min() or "")[:1].strip():
            return replace(grid, frame=frame)
    filled = frame.select(pl.any_horizontal(pl.all().str.contains(r"\S").fill_null(False)))
    return replace(grid, frame=frame).where(filled.to_series().to_numpy())


def with_names(body: Table, titles: Sequence[str]) -> Table:
    """A second column of the same name is numbered. One with no name and no cell is dropped."""
    columns: dict[str, pl.Series] = {}
    for number, (title, cells) in enumerate(zip(titles, body.frame, strict=True), start=1):
        if title or cells.null_count() < len(cells):
            name = re.sub(r"^Unnamed: \d+$", "", title) or unnamed(number)
            # polars would take such a name for a pattern.
            name += " " if re.fullmatch(r"\*|\^.*\$", name, re.DOTALL) else ""
            while name in columns:
                name = f"{name} ({number})"
            columns[name] = cells
    return replace(body, frame=pl.DataFrame(columns))


def _first_full_row(rows: Sequence[_Row]) -> int:
    """Titles fill one cell, or two as in "Task: | sentiment", and fewer than the header."""
    filled = [sum(map(bool, row)) for row in rows]
    for number, row in enumerate(rows[:_MAX_TITLE_ROWS]):
        is_title = filled[number] == 1 < max(filled) and not _is_over_an_index(rows[number:])
        if filled[number] == 2:
            later = zip(rows[number + 1 : number + 6], filled[number + 1 :], strict=False)
            is_title = _usual_names(row) < 2 and any(
                count > 2 and _usual_names(other) for other, count in later
            )
        if not is_title:
            return number
    return 0


def _is_a_rule(row: _Row) -> bool:
    """As Markdown draws under a header."""
    return all(re.fullmatch(r"(:?-{3,}:?|:-+:?|-+:)?", cell) for cell in row)


def _is_over_an_index(rows: Sequence[_Row]) -> bool:
    """pandas and R write no name over their first column."""
    top, *below = rows
    return bool(top[1] and below) and all(row[0] and not any(row[2:]) for row in below)


def _usual_names(row: _Row) -> int:
    return len({names.key(cell) for cell in row if len(cell) < 40} & names.USUAL)


def _is_header(row: _Row, below: Sequence[_Row]) -> bool:
    """A header's cells are unlike those under them."""
    if _usual_names(row) > 1:
        return True
    columns = list(zip(*below, strict=True)) or [()] * len(row)
    pairs = [(cell, column) for cell, column in zip(row, columns, strict=True) if cell]
    if _usual_names([cell for cell, column in pairs if cell not in column]):
        return True
    if any(_heads_figures(cell, column) for cell, column in pairs):
        return True
    # Annotators or items may be numbered 1, 2, 3 and so on.
    if any(
        ",".join(["", *map(str, range(n, n + _MIN_NUMBERED)), ""]) in ",".join([*row, ""])
        for n in (0, 1)
    ):
        return True
    # pandas writes no name over its index.
    if not row[0] and below and all(columns[0]):
        return True
    cells = {cell.casefold() for other in below for cell in other}
    return not any(
        _looks_like_data(cell, column) or (cell.casefold() in cells and len(cell) > 1)
        for cell, column in pairs
    )


def _heads_figures(cell: str, column: Sequence[str]) -> bool:
    """Whether it is a name over many dates, decimals or long numbers."""
    figures = list(filter(None, column))
    is_name = len(cell) > 3 and not re.search(r"\d", cell)
    if not is_name or len(figures) <= 5:
        return False
    are_decimals = all(map(_DECIMAL.fullmatch, figures)) and "." in "".join(figures)
    return are_decimals or all(map(_FIGURE.fullmatch, figures))


def _looks_like_data(cell: str, column: Sequence[str]) -> bool:
    def pattern(text: str) -> str:
        return re.sub(r"[-+]?\d+(?:[.,]\d+)?", "0", text)

    is_sentence = len(cell) > 60 or (cell.count(" ") > 1 and cell[-1] in ".!")
    return is_sentence or pattern(cell) in map(pattern, column)


def _without_repeats(body: Table, header: Sequence[str | None]) -> Table:
    """Files that were joined end to end have their header more than once."""
    named = [(cells, title) for cells, title in zip(body.frame, header, strict=True) if title]
    same = np.full(len(body), len(named) > 1)
    for cells, title in named:
        if same.any():
            same &= cells.eq_missing(title).to_numpy()
    return body.where(~same)
