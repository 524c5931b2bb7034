"""What a result shows as. Renderers draw these and know no statistics.

Every string in a block is plain text, often the user's own: a renderer escapes it.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from annotool.model.arrays import FloatArray, IntArray
from annotool.model.estimate import Estimate
from annotool.model.messages import Notice
from annotool.model.progress import Progress
from annotool.model.selection import Selection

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
    """`rows` may be a lazy sequence: renderers read only the rows that they show."""

    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Content | Cell]]
    caption: str = ""
    decimals: int = 3
    # The user asked for just these rows, so the terminal prints them all.
    whole: bool = False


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
    """A tab in the window and a heading elsewhere. Its blocks are worked out when it is shown."""

    title: str
    blocks: Callable[[], Sequence[Block]]
    # The terminal leaves a detailed section out unless it is asked for.
    detailed: bool = False
    # Slow groundwork, for a caller who shows progress. Otherwise `blocks` does it silently.
    prepare: Callable[[Progress], object] | None = None
