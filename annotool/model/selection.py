"""The items behind a figure."""

from collections.abc import Callable
from dataclasses import dataclass

from annotool.model.arrays import IntArray


@dataclass(frozen=True)
class Selection:
    """`find` gives the items' indexes. It runs only when someone asks to see them."""

    description: str
    find: Callable[[], IntArray]
