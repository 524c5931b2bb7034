"""TRANSITIONAL."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from annotool.stats.item_statistics import ItemStatistics as Tally

__all__ = ["Tally", "stacked"]


def stacked(parts: Sequence[Tally]) -> Tally:
    """One tally from those of several batches of items, each with a row an item."""
    # A measure that is undefined for some of the items is so for all.
    if len(parts) == 1 or not all(part.divisible for part in parts):
        return min(parts, key=lambda part: part.divisible)
    tables = [part.rows for part in parts]
    if all(isinstance(table, np.ndarray) for table in tables):
        return replace(parts[0], rows=np.concatenate(tables))
    from scipy.sparse import csr_array, vstack

    return replace(parts[0], rows=vstack(list(map(csr_array, tables)), format="csr"))
