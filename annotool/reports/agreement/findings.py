"""Where the disagreement lies: tables of figures, each with the items behind it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

from annotool.model.estimate import Estimate
from annotool.model.progress import Progress, silent
from annotool.model.selection import Selection
from annotool.reports.blocks import Block, Cell, Chart, Content, Matrix, Series, Table
from annotool.reports.content import number_of
from annotool.reports.result import json_data

_MOST_BARS = 25


@dataclass(frozen=True)
class Row:
    figures: Mapping[str, Content]
    items: Selection
    # For the figures that have other items behind them than the row as a whole.
    narrower: Mapping[str, Selection] = field(default_factory=dict)

    def __getitem__(self, key: str) -> Content:
        return self.figures[key]

    def behind(self, key: str) -> Selection:
        return self.narrower.get(key, self.items)

    def to_json(self) -> dict[str, object]:
        return json_data(self.figures)


@dataclass(frozen=True)
class Breakdown:
    """`columns` gives each figure's heading. The first names the row."""

    title: str
    columns: Mapping[str, str]
    rows: Sequence[Row]
    caption: str = ""
    # The figure to draw, and how.
    charted: str | None = None
    style: Literal["bars", "lines"] = "bars"

    def to_json(self) -> list[dict[str, object]]:
        return [row.to_json() for row in self.rows]

    def blocks(self) -> list[Block]:
        if not self.rows:
            return []
        cells = [
            [Cell(row.figures.get(key), row.behind(key)) for key in self.columns]
            for row in self.rows
        ]
        return [Table(self.title, list(self.columns.values()), cells, self.caption), *self._chart()]

    def _chart(self) -> list[Chart]:
        if (key := self.charted) is None:
            return []
        rows = [row for row in self.rows if number_of(row.figures.get(key)) is not None]
        if len(rows) < 2:
            return []
        caption = f"The first {_MOST_BARS} rows of the table." if len(rows) > _MOST_BARS else ""
        rows, name = rows[:_MOST_BARS], next(iter(self.columns))
        points = [_with_ends(row[key]) for row in rows]
        y, low, high = (list(part) for part in zip(*points, strict=True))
        series = Series(
            self.columns[key],
            [str(row[name]) for row in rows],
            y,
            low if low != high else None,
            high if low != high else None,
            select=lambda position: rows[position].behind(key),
        )
        title = f"{self.columns[key]} {self.title[0].lower()}{self.title[1:]}"
        return [Chart(title, self.style, self.columns[name], self.columns[key], [series], caption)]


def _with_ends(content: Content) -> tuple[float, float, float]:
    value = number_of(content) or 0.0
    if isinstance(content, Estimate) and content.low is not None and content.high is not None:
        return value, content.low, content.high
    return value, value, value


@dataclass(frozen=True)
class Findings:
    """One side of the diagnosis. The keys of `tables` are those of the JSON."""

    tables: Mapping[str, Breakdown] = field(default_factory=dict)
    matrices: Mapping[str, Matrix] = field(default_factory=dict)

    def __getitem__(self, key: str) -> Sequence[Row]:
        return self.tables[key].rows

    def blocks(self) -> list[Block]:
        tables = [block for table in self.tables.values() for block in table.blocks()]
        return [*self.matrices.values(), *tables]

    def to_json(self) -> dict[str, Any]:
        matrices = {
            key: {
                "rows": list(matrix.rows),
                "columns": list(matrix.columns),
                "cells": [[None if x != x else x for x in row] for row in matrix.cells.tolist()],
            }
            for key, matrix in self.matrices.items()
        }
        return {key: table.to_json() for key, table in self.tables.items()} | matrices


class Finder(Protocol):
    """Works its findings out when it is first called."""

    def __call__(self, progress: Progress = silent) -> Findings: ...


@dataclass(frozen=True)
class Diagnosis:
    labels: Finder
    confusions: Finder
    annotators: Finder
    pairs: Finder
    fields: Finder
    time: Finder
