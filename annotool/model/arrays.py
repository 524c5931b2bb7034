"""The arrays that columns are made of."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

IntArray = NDArray[np.integer[Any]]
FloatArray = NDArray[np.floating[Any]]
BoolArray = NDArray[np.bool_]

# The code that stands for nothing in any column of codes: a skip, no value, no match, no split.
# As an index it picks the last entry, so `np.append(table, default)[codes]` looks codes up.
MISSING = -1


def none_for_nan(numbers: FloatArray) -> list[Any]:
    return [None if np.isnan(number) else number for number in numbers.tolist()]


def whole_numbers(numbers: FloatArray) -> list[int]:
    """Counts that were summed as floats."""
    return numbers.round().astype(int).tolist()
