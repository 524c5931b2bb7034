"""The parts of a value, such as its spans, each of which becomes gold or gray by itself."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from annotool.model.arrays import BoolArray, FloatArray, IntArray
from annotool.model.values import Stretch, Value

# Stands in a value for whatever is gray there: as a label, an attribute or a relation type.
GRAY_LABEL = "GRAY_REGION"
# The column of a gold table with each item's gray marks.
GRAY_COLUMN = "gray_regions"


class Part(NamedTuple):
    """One thing that an answer says about the item's characters or tokens `start` to `end`."""

    start: int
    end: int
    # The smallest value of the kind that says it, so that it is stored and renamed like any other.
    value: Value


class Verdict(IntEnum):
    """What the lead decided about one part. Stored as numbers."""

    DROP = 0
    KEEP = 1
    GRAY = 2


@dataclass(frozen=True)
class PartVotes:
    """How the votes fell on each part that anyone gave, one row per part of an item."""

    item: IntArray
    parts: Sequence[Part]
    part: IntArray
    # It belongs to the best value, provided that the parts that it requires do.
    kept: BoolArray
    # The share of votes behind keeping or dropping it.
    agreement: FloatArray
    # The same or, from the model, the probability that this is right.
    confidence: FloatArray
    tied: BoolArray
    # Rows with the same number compete for one place.
    group: IntArray
    # Pairs of a row and a row that it requires.
    requires: IntArray

    @cached_property
    def is_main(self) -> BoolArray:
        """The rows that require no other, such as spans and not their attributes."""
        return self.given(np.zeros(len(self.item), bool))

    def given(self, present: BoolArray) -> BoolArray:
        """The rows for which all that they require is `present`."""
        row, required = self.requires.T
        return np.bincount(row[~present[required]], minlength=len(self.item)) == 0


def regions_of(stretches: Iterable[Stretch]) -> list[Stretch]:
    """The stretches in order, with those that overlap joined.

    >>> regions_of([(7, 9), (0, 4), (2, 5), (5, 6)])
    [(0, 5), (5, 6), (7, 9)]
    """
    regions: list[Stretch] = []
    for start, end in sorted(stretches):
        if regions and start < regions[-1][1]:
            regions[-1] = regions[-1][0], max(end, regions[-1][1])
        else:
            regions.append((start, end))
    return regions


def touches(regions: Sequence[Stretch], start: int, end: int) -> bool:
    """Whether a stretch overlaps any of the regions.

    >>> touches([(0, 5), (7, 9)], 5, 7), touches([(0, 5), (7, 9)], 4, 6)
    (False, True)
    """
    following = bisect_right(regions, start, key=itemgetter(1))
    return following < len(regions) and regions[following][0] < end
