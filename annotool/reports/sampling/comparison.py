"""A sample beside its population."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from annotool.model.arrays import IntArray
from annotool.model.selection import Selection
from annotool.reports.blocks import Block, Cell, Chart, Content, Figure, Series, Table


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
        return Selection(description, lambda: np.flatnonzero(self.drawn_group == group))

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
class Comparison:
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
