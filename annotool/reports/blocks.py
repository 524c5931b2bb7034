"""What a result shows as. Renderers draw these and know no statistics.

Every string in a block is plain text, often the user's own: a renderer escapes it. Blocks pickle,
so whatever is worked out later is a method or a `partial`, never a lambda or a nested function.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, Protocol

from annotool.model.arrays import FloatArray, IntArray
from annotool.model.estimate import Estimate
from annotool.model.messages import Notice
from annotool.model.progress import Progress, silent
from annotool.model.selection import Selection
from annotool.model.serialising import json_keys

if TYPE_CHECKING:
    import polars as pl

Content = str | int | float | Estimate | None


@dataclass(frozen=True)
class Cell:
    """Content with the items behind it. Plain content needs no `Cell`."""

    content: Content
    selection: Selection | None = None


@dataclass(frozen=True)
class Paragraph:
    text: str
    title: str = ""
    # Meant to be pasted elsewhere, as a methods paragraph or a signature is.
    quotable: bool = False


@dataclass(frozen=True)
class Figure:
    title: str
    content: Content
    caption: str = ""
    selection: Selection | None = None


@dataclass(frozen=True)
class Figures:
    """Headline numbers."""

    figures: Sequence[Figure]
    decimals: int = 3


@dataclass(frozen=True)
class Table:
    """A table of a report, with a `title`, `columns` and `rows`, which may be a lazy sequence.

    Iterate over it to get each row as a dict, or call `to_frame`.
    """

    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Content | Cell]]
    caption: str = ""
    decimals: int = 3
    # The user asked for just these rows, so the terminal prints them all.
    whole: bool = False

    def __iter__(self) -> Iterator[dict[str, Content]]:
        """Each row by column heading.

        >>> list(Table("Counts", ["Label", "Items"], [["yes", Cell(3)]]))
        [{'Label': 'yes', 'Items': 3}]
        """
        keys = self._keys()
        for row in self.rows:
            contents = [cell.content if isinstance(cell, Cell) else cell for cell in row]
            yield dict(zip(keys, contents, strict=True))

    def to_frame(self) -> pl.DataFrame:
        """A polars frame with unrounded numbers, and two more columns for each interval."""
        return data_frame(self, self._keys())

    def _keys(self) -> list[str]:
        """The headings, numbered where they repeat: a label may be called as another column is."""
        seen: Counter[str] = Counter()
        keys = []
        for name in self.columns:
            seen[name] += 1
            keys.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
        return keys


@json_keys("rows", "columns", "cells")
@dataclass(frozen=True)
class Matrix:
    """A heat map of counts or of fractions, with NaN for an empty cell. Both axes are named."""

    title: str
    row_axis: str
    column_axis: str
    rows: Sequence[str]
    columns: Sequence[str]
    cells: FloatArray | IntArray
    select: Callable[[int, int], Selection] | None = None
    caption: str = ""


@dataclass(frozen=True)
class Series:
    """`x` holds the bars' names or the line's positions; `low` and `high` are intervals."""

    name: str
    x: Sequence[str] | Sequence[float]
    y: Sequence[float]
    low: Sequence[float] | None = None
    high: Sequence[float] | None = None
    select: Callable[[int], Selection] | None = None


@dataclass(frozen=True)
class Chart:
    """`x_axis` and `y_axis` name the series' `x` and `y`, however the bars are laid out."""

    title: str
    style: Literal["bars", "lines"]
    x_axis: str
    y_axis: str
    series: Sequence[Series]
    caption: str = ""
    # A position on the x axis of a line chart to point out.
    marker: float | None = None


Block = Paragraph | Figures | Table | Matrix | Chart | Notice


@dataclass(frozen=True)
class Section:
    """A tab in the window and a heading elsewhere.

    `content` is the blocks, or a method or `partial` that works them out when they are shown.
    """

    title: str
    content: Sequence[Block] | Callable[[], Sequence[Block]]
    # The terminal leaves a detailed section out unless it is asked for.
    detailed: bool = False
    # Slow groundwork that can report its progress.
    prepare: Callable[[Progress], object] | None = None

    def blocks(self, progress: Progress = silent) -> Sequence[Block]:
        if self.prepare:
            self.prepare(progress)
        return self.content() if callable(self.content) else self.content


class Report(Protocol):
    """What a renderer needs of a result."""

    @property
    def title(self) -> str: ...

    def sections(self) -> Sequence[Section]: ...


def data_frame(records: Iterable[Mapping[str, Any]], columns: Iterable[str]) -> pl.DataFrame:
    """A polars frame. An estimate's interval takes two more columns, as `x_low` and `x_high`."""
    import polars as pl

    rows = list(records)
    frame: dict[str, list[Any]] = {}
    for name in columns:
        cells = [row.get(name) for row in rows]
        frame[name] = [cell.value if isinstance(cell, Estimate) else cell for cell in cells]
        if any(isinstance(cell, Estimate) and cell.low is not None for cell in cells):
            for end in ("low", "high"):
                frame[f"{name}_{end}"] = [getattr(cell, end, None) for cell in cells]
    return pl.DataFrame(frame, strict=False)
