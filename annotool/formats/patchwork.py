"""One column put together from those of several files."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from annotool.formats.cells import filled_in
from annotool.model.arrays import MISSING, BoolArray, IntArray
from annotool.model.lazy import LazyList


class Patchwork:
    """It keeps where each cell is to be found, so that no text is copied or even looked at."""

    def __init__(self, size: int) -> None:
        self._columns: list[Sequence[Any]] = []
        self._column = np.full(size, MISSING, dtype=np.int32)
        self._row = np.zeros(size, dtype=np.int32)

    def __getitem__(self, place: int) -> Any:
        column = self._column.item(place)
        return None if column == MISSING else self._columns[column][self._row.item(place)]

    def fill(self, places: IntArray, cells: Sequence[Any], *, overwrite: bool = False) -> IntArray:
        """Put each cell that is not None in its place. Gives the places that were empty."""
        given = filled_in(cells)
        first = given & ~self.filled(places)
        if len(rows := (given if overwrite else first).nonzero()[0]):
            self._column[places[rows]], self._row[places[rows]] = len(self._columns), rows
            self._columns.append(cells)
        return places[first]

    def filled(self, places: IntArray) -> BoolArray:
        return np.not_equal(self._column[places], MISSING)

    def at(self, places: IntArray) -> Sequence[Any]:
        columns = self._column[places]
        if len(places) and columns.min() == columns.max() != MISSING:
            only = self._columns[columns[0]]
            if np.array_equal(self._row[places], np.arange(len(only))):
                return only
        return LazyList(len(places), lambda: [self[place] for place in places.tolist()])
