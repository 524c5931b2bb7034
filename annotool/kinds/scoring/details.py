"""What lies behind a system's scores. A row is a position among the gold's items."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from annotool.model.arrays import FloatArray, IntArray
from annotool.model.estimate import Estimate

# Stretches of an item: as the gold has it, and as the system has it.
Alignment = Sequence[tuple[str, str]]
# None is an undefined number.
Columns = dict[str, Sequence[Estimate | float | int | None]]


@dataclass(frozen=True)
class Breakdown:
    """Measures and counts for each label, or each query."""

    # As in "label" and "labels".
    unit: str
    units: str
    # None where the units are the rows.
    names: Sequence[str] | None
    columns: Columns
    # The rows on which the system errs about the unit at a position.
    errors: Callable[[int], IntArray] | None = None


@dataclass(frozen=True)
class Confusion:
    """One entry for each thing judged: its row, its label in the gold and the system's label."""

    labels: Sequence[str]
    row: IntArray
    gold: IntArray
    system: IntArray

    def counts(self) -> IntArray:
        """The gold in rows, the system in columns."""
        size = len(self.labels)
        cells = self.gold.astype(np.int64) * size + self.system
        return np.bincount(cells, minlength=size * size).reshape(size, size)

    def commonest(self) -> list[tuple[int, int, int]]:
        """The gold's label, the system's and the count of each mistake, the commonest first."""
        wrong, size = self.gold != self.system, len(self.labels)
        cells = self.gold[wrong].astype(np.int64) * size + self.system[wrong]
        distinct, counts = np.unique(cells, return_counts=True)
        order = np.argsort(-counts, kind="stable")
        return [(*divmod(int(distinct[n]), size), int(counts[n])) for n in order]

    def rows(self, gold: int, system: int) -> IntArray:
        return np.unique(self.row[(self.gold == gold) & (self.system == system)])


@dataclass(frozen=True)
class Curves:
    """One label against the rest, at every threshold."""

    label: str
    false_positive_rate: FloatArray
    recall: FloatArray
    precision: FloatArray
