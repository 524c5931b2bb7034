"""One draw."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Protocol, Self

import numpy as np

from annotool.model.arrays import FloatArray, IntArray
from annotool.model.estimate import Notice
from annotool.model.items import Item, Items
from annotool.model.phrases import counted
from annotool.model.sample import Design
from annotool.model.selection import Selection
from annotool.reports.blocks import Block, Cell, Figure, Figures, Paragraph, Section, Table
from annotool.reports.result import Result
from annotool.reports.sampling.comparison import Comparison
from annotool.reports.sampling.overview import chances_text, design_text


class DrawnRecords(Protocol):
    @property
    def items(self) -> list[Item]: ...

    def for_project(self) -> Items: ...

    def to_bytes(self) -> bytes: ...

    def save(self, path: Path, *, force: bool) -> Sequence[Notice]: ...


@dataclass(frozen=True)
class SampleResult(Result):
    """The selections in its blocks are positions in `items`."""

    source: str
    # With the defaults that were used.
    design: Design
    # How many items could be drawn.
    population: int
    # Positions in the source from 0, ascending.
    indexes: IntArray
    # Each drawn item's chance of being drawn, where the method has one.
    probabilities: FloatArray | None
    notices: Sequence[Notice]
    records: DrawnRecords = field(repr=False)
    # A stream leaves nothing to compare with.
    compare: Callable[[], Comparison] = field(default=Comparison, repr=False)
    # What a project keeps it under.
    name: str | None = None
    path: Path | None = None

    def __len__(self) -> int:
        return len(self.indexes)

    @property
    def items(self) -> list[Item]:
        """A record without an id has its number in the source, from 1."""
        return self.records.items

    @property
    def ids(self) -> list[str]:
        return [item.id for item in self.items]

    def save(self, path: str | Path, *, force: bool = False) -> Self:
        """Write the records, in the format that the name ends in or else in the source's own."""
        notices = self.records.save(Path(path), force=force)
        return replace(self, path=Path(path), notices=[*self.notices, *notices])

    @property
    def title(self) -> str:
        return f"Sample of {self.source}"

    @property
    def summary(self) -> str:
        drawn = f"{len(self):,} of {counted(self.population, 'item')}"
        kept = f" Kept in the project as {self.name!r}." if self.name else ""
        saved = f" Saved as {self.path}." if self.path else ""
        return f"Drew {drawn} ({design_text(self.design)}).{kept}{saved}"

    def sections(self) -> Sequence[Section]:
        return [
            Section("Comparison", self._comparison),
            Section("Counts", self._counts, detailed=True),
            Section("Drawn items", lambda: [self._listing()], detailed=True),
        ]

    def to_json(self) -> dict[str, Any]:
        entries = zip(self.ids, self.indexes.tolist(), self._chances(), strict=True)
        return {
            "name": self.name,
            "source": self.source,
            "population": self.population,
            "size": len(self),
            "design": self.design.to_json(),
            "items": [{"id": key, "index": n, "probability": p} for key, n, p in entries],
            "notices": [notice.to_json() for notice in self.notices],
        }

    def _comparison(self) -> list[Block]:
        comparison = self.compare()
        share = f"{100 * len(self) / self.population:.3g}% of {self.population:,}"
        figures = [
            Figure(
                "Drawn", len(self), share, Selection("The sample", lambda: np.arange(len(self)))
            ),
            Figure("Chance of an item", chances_text(self.probabilities), self._on_estimates()),
        ]
        if comparison.closeness:
            figures.append(comparison.closeness.figure())
        charts = [part.chart() for part in comparison.distributions]
        return [Figures(figures), *charts, *comparison.spreads(), Paragraph(self.summary)]

    def _counts(self) -> list[Block]:
        return [part.table() for part in self.compare().distributions]

    def _on_estimates(self) -> str:
        if self.probabilities is None:
            return "no population estimates"
        unequal = " to " in chances_text(self.probabilities)
        return "estimates need weights" if unequal else "the same for all"

    def _chances(self) -> Sequence[float | None]:
        return [None] * len(self) if self.probabilities is None else self.probabilities.tolist()

    def _listing(self) -> Table:
        def opening(place: int) -> Selection:
            return Selection(f"Item {self.items[place].id}", lambda: np.array([place]))

        rows = [
            [Cell(item.id, opening(place)), chance, item.text]
            for place, (item, chance) in enumerate(zip(self.items, self._chances(), strict=True))
        ]
        return Table("Drawn items", ["Item", "Chance", "Text"], rows, decimals=5)
