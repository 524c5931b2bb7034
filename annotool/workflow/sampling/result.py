"""What a sample looks like beside its population."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import numpy as np

from annotool.model.arrays import FloatArray, IntArray
from annotool.model.items import Item
from annotool.model.messages import Notice, counted
from annotool.model.sample import LENGTH, Design
from annotool.model.selection import Selection
from annotool.model.serialising import json_data, json_keys
from annotool.reports.blocks import (
    Block,
    Cell,
    Chart,
    Content,
    Figure,
    Figures,
    Paragraph,
    Section,
    Series,
    Table,
)
from annotool.reports.result import Result
from annotool.workflow import item_fields
from annotool.workflow.item_fields import Groups
from annotool.workflow.sampling.methods import Drawing
from annotool.workflow.sampling.records import Records

_MAX_FIELDS = 6
_MAX_VALUES = 20
_BANDS = 8
_RANDOM_SAMPLES = 10
_MAX_TO_MEASURE = 5_000


@dataclass(frozen=True)
class Distribution:
    """How the items divide over one field's values, or over bands of its numbers."""

    field: str
    groups: Sequence[str]
    population_counts: IntArray
    # The group of each drawn item.
    drawn_group: IntArray
    # The mean and the standard deviation, for a numeric field.
    population_spread: tuple[float, float] | None = None
    sample_spread: tuple[float, float] | None = None

    @property
    def sample_counts(self) -> IntArray:
        return np.bincount(self.drawn_group, minlength=len(self.groups))

    def select(self, group: int) -> Selection:
        description = f"In the sample, {self.field}: {self.groups[group]}"
        return Selection(description, np.flatnonzero(self.drawn_group == group))

    def chart(self) -> Chart:
        series = [
            Series("Population", self.groups, _percentages(self.population_counts)),
            Series("Sample", self.groups, _percentages(self.sample_counts), select=self.select),
        ]
        return Chart(f"Shares by {self.field}", "bars", self.field, "% of items", series)

    def table(self) -> Table:
        population, sample = self.population_counts, self.sample_counts
        rows = zip(
            self.groups,
            population.tolist(),
            [Cell(count, self.select(group)) for group, count in enumerate(sample.tolist())],
            _percentages(population),
            _percentages(sample),
            strict=True,
        )
        columns = [self.field, "Population", "Sample", "Population %", "Sample %"]
        return Table(f"Items by {self.field}", columns, list(rows), decimals=1)


@dataclass(frozen=True)
class Closeness:
    """The mean cosine similarity of an item outside a sample to the nearest one inside."""

    sample: float
    random_samples: Sequence[float]

    def figure(self) -> Figure:
        others = self.random_samples
        caption = f"{len(others)} random samples: {min(others):.3f} to {max(others):.3f}"
        return Figure("Closeness to the rest", self.sample, caption)


@dataclass(frozen=True)
class Representation:
    distributions: Sequence[Distribution] = ()
    closeness: Closeness | None = None

    def spreads(self) -> list[Block]:
        rows: list[list[Content]] = [
            [part.field, population[0], sample[0], population[1], sample[1]]
            for part in self.distributions
            if (population := part.population_spread) and (sample := part.sample_spread)
        ]
        columns = ["Field", "Population mean", "Sample mean", "Population sd", "Sample sd"]
        return [Table("Numeric fields", columns, rows, decimals=2)] if rows else []


def _percentages(counts: IntArray) -> list[float]:
    return (100 * counts / counts.sum()).tolist()


@dataclass(frozen=True)
class DrawnItem:
    id: str
    index: int
    probability: float | None


@json_keys("name", "source", "population", "size", "design", "notices", items="drawn")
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
    records: Records = field(repr=False)
    # A stream leaves nothing to compare with.
    compare: Callable[[], Representation] = field(default=Representation, repr=False)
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
            Section("Drawn items", self._listing, detailed=True),
        ]

    @property
    def size(self) -> int:
        return len(self)

    @property
    def drawn(self) -> list[DrawnItem]:
        """Each drawn item's id, position in the source and chance of being drawn."""
        return list(map(DrawnItem, self.ids, self.indexes.tolist(), self._chances()))

    def _comparison(self) -> list[Block]:
        comparison = self.compare()
        share = f"{100 * len(self) / self.population:.3g}% of {self.population:,}"
        figures = [
            Figure("Drawn", len(self), share, Selection("The sample", np.arange(len(self)))),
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

    def _listing(self) -> list[Block]:
        def opening(place: int) -> Selection:
            return Selection(f"Item {self.items[place].id}", np.array([place]))

        rows = [
            [Cell(item.id, opening(place)), chance, item.text]
            for place, (item, chance) in enumerate(zip(self.items, self._chances(), strict=True))
        ]
        return [Table("Drawn items", ["Item", "Chance", "Text"], rows, decimals=5)]


def compare(drawing: Drawing, positions: IntArray) -> Representation:
    """On what the design went by, on the texts' length, and on the fields that can be charted."""
    items, eligible, by = drawing.items, drawing.eligible, drawing.design.by
    found = []
    if drawing.groups is not None:
        found.append(_distribution(by or "cluster", drawing.groups, None, positions))
    names = [by, LENGTH if items.texts is not None else None, *items.fields]
    for name in dict.fromkeys(filter(None, names)):
        if len(found) == _MAX_FIELDS:
            break
        if name != by or drawing.groups is None:
            cells = item_fields.cells_of(items, name, eligible)
            if (grouped := _grouped(cells)) is not None:
                found.append(_distribution(name, *grouped, positions))
    return Representation(found, _closeness(drawing, positions))


def _grouped(cells: list[Any]) -> tuple[Groups, FloatArray | None] | None:
    """None for a field such as a title, whose values are too many to show."""
    numbers = item_fields.numbers_if_any(cells)
    if numbers is None:
        few = len(set(map(str, cells[:2000]))) <= 2 * _MAX_VALUES
        return (item_fields.groups_of(cells), None) if few else None
    edges = np.unique(numbers[~np.isnan(numbers)])
    if len(edges) > _BANDS + 2:
        # A few extreme values would otherwise squeeze all others into one band.
        low, high = np.nanquantile(numbers, [0.01, 0.99])
        edges = np.linspace(low, high, _BANDS + 1)[1:-1]
    return item_fields.bands_of(numbers, edges), numbers


def _distribution(
    name: str, groups: Groups, numbers: FloatArray | None, positions: IntArray
) -> Distribution:
    spreads = [None, None] if numbers is None else [_spread(numbers), _spread(numbers[positions])]
    return Distribution(
        name,
        groups.names,
        np.bincount(groups.group),
        groups.group[positions],
        *spreads,
    )


def _spread(numbers: FloatArray) -> tuple[float, float] | None:
    known = numbers[~np.isnan(numbers)]
    return (float(known.mean()), float(known.std())) if len(known) else None


def _closeness(drawing: Drawing, positions: IntArray) -> Closeness | None:
    population, size = len(drawing.eligible), len(positions)
    if drawing.vectors is None or size == population or size > _MAX_TO_MEASURE:
        return None
    from annotool.stats.sampling.similarity import closeness

    random = np.random.default_rng(drawing.design.seed)
    others = [random.choice(population, size, replace=False) for _ in range(_RANDOM_SAMPLES)]
    own, *by_chance = (closeness(drawing.vectors, drawn, random) for drawn in [positions, *others])
    return Closeness(own, by_chance)


def design_text(design: Design) -> str:
    """
    >>> design_text(Design(10, "stratified", by="topic", balanced=True))
    'stratified, by topic, balanced, seed 0'
    """
    settings = json_data(design)
    del settings["size"], settings["method"]
    settings["exclude"] = " ".join(design.exclude)
    words = [
        name if value is True else f"{name} {f'{value:.6g}' if isinstance(value, float) else value}"
        for name, value in sorted(settings.items(), key=lambda entry: entry[0] == "seed")
        if value is not False and value != ""
    ]
    return ", ".join([design.method, *words])


def chances_text(probabilities: FloatArray | None) -> str:
    if probabilities is None:
        return "not known"
    return " to ".join(dict.fromkeys(f"{p:.3g}" for p in (min(probabilities), max(probabilities))))
