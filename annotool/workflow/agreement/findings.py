"""The tables of the diagnosis, with the items behind each figure."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

from annotool.model.estimate import Estimate
from annotool.model.selection import Selection
from annotool.reports.blocks import Block, Cell, Chart, Content, Matrix, Series, Table, data_frame
from annotool.reports.content import number_of

if TYPE_CHECKING:
    import polars as pl

# The key of a test's p-value.
P_VALUE = "p"

_MAX_BARS = 25


@dataclass(frozen=True)
class Row(Mapping[str, Content]):
    """Figures by their keys in the JSON."""

    figures: Mapping[str, Content]
    selection: Selection = field(repr=False, compare=False)
    # For the figures that have other items behind them than the row as a whole.
    narrower: Mapping[str, Selection] = field(default_factory=dict, repr=False, compare=False)

    def __getitem__(self, key: str) -> Content:
        return self.figures[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self.figures)

    def __len__(self) -> int:
        return len(self.figures)

    def behind(self, key: str) -> Selection:
        return self.narrower.get(key, self.selection)


@dataclass(frozen=True)
class FigureTable(Sequence[Row]):
    """A table of rows. `columns` gives each figure's heading, and the first names the row."""

    title: str
    columns: Mapping[str, str]
    rows: Sequence[Row]
    caption: str = ""
    # The figure to draw, and how.
    charted: str | None = None
    style: Literal["bars", "lines"] = "bars"

    def __getitem__(self, index: Any) -> Any:
        return self.rows[index]

    def __len__(self) -> int:
        return len(self.rows)

    def to_frame(self) -> pl.DataFrame:
        """A polars frame with one column per figure, and two more for each interval."""
        return data_frame(self.rows, self.columns)

    def blocks(self) -> list[Block]:
        """The table without its empty columns, and its chart."""
        if not self.rows:
            return []
        keys = [key for key in self.columns if any(row.get(key) is not None for row in self.rows)]
        cells = [[Cell(_shown(row, key), row.behind(key)) for key in keys] for row in self.rows]
        headings = [self.columns[key] for key in keys]
        return [Table(self.title, headings, cells, self.caption), *self._chart()]

    def _chart(self) -> list[Chart]:
        if (key := self.charted) is None:
            return []
        rows = [row for row in self.rows if number_of(row.figures.get(key)) is not None]
        if len(rows) < 2:
            return []
        caption = f"The first {_MAX_BARS} rows of the table." if len(rows) > _MAX_BARS else ""
        rows, name = rows[:_MAX_BARS], next(iter(self.columns))
        points = [_with_ends(row[key]) for row in rows]
        y, low, high = (list(part) for part in zip(*points, strict=True))
        series = Series(
            self.columns[key],
            [str(row[name]) for row in rows],
            y,
            low if low != high else None,
            high if low != high else None,
            select=[row.behind(key) for row in rows].__getitem__,
        )
        title = f"{self.columns[key]} {self.title[0].lower()}{self.title[1:]}"
        return [Chart(title, self.style, self.columns[name], self.columns[key], [series], caption)]


def _shown(row: Row, key: str) -> Content:
    content = row.figures.get(key)
    is_tiny_p = key == P_VALUE and isinstance(content, float) and content < 0.001
    return "< 0.001" if is_tiny_p else content


def _with_ends(content: Content) -> tuple[float, float, float]:
    value = number_of(content) or 0.0
    if isinstance(content, Estimate) and content.low is not None and content.high is not None:
        return value, content.low, content.high
    return value, value, value


@dataclass(frozen=True)
class Findings(Mapping[str, Any]):
    """One side of the diagnosis: its tables and matrices, by their keys in the JSON."""

    tables: Mapping[str, FigureTable] = field(default_factory=dict)
    matrices: Mapping[str, Matrix] = field(default_factory=dict)

    def __getitem__(self, key: str) -> Any:
        return self.tables[key] if key in self.tables else self.matrices[key]

    def __iter__(self) -> Iterator[str]:
        return iter([*self.tables, *self.matrices])

    def __len__(self) -> int:
        return len(self.tables) + len(self.matrices)

    def blocks(self) -> list[Block]:
        tables = [block for table in self.tables.values() for block in table.blocks()]
        return [*self.matrices.values(), *tables]
