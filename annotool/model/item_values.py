"""A value for each of some items."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from annotool.model.arrays import IntArray
from annotool.model.columnar import concatenated, taken
from annotool.model.values import Value


@dataclass(frozen=True, eq=False)
class ItemValues(Mapping[int, Value]):
    """It reads like a dict by item index, but the values can stay columns.

    >>> some = ItemValues.of({7: "b", 2: "a"})
    >>> some.item.tolist(), some[7], some.get(3), list(some.of_each(np.array([7, 3]), ""))
    ([2, 7], 'b', None, ['b', ''])
    """

    # In ascending order.
    item: IntArray
    value: Sequence[Value]

    @classmethod
    def of(cls, values: Mapping[int, Value]) -> ItemValues:
        items = sorted(values)
        return cls(np.array(items, np.int64), [values[item] for item in items])

    def __len__(self) -> int:
        return len(self.item)

    def __iter__(self) -> Iterator[int]:
        return iter(self.item.tolist())

    def __getitem__(self, item: int) -> Value:
        row = int(self.item.searchsorted(item))
        if row == len(self) or self.item[row] != item:
            raise KeyError(item)
        return self.value[row]

    def of_each(self, items: IntArray, default: Value) -> Sequence[Value]:
        rows = np.where(np.isin(items, self.item), self.item.searchsorted(items), len(self))
        return taken(concatenated(self.value, [default]), rows)
