"""The items behind a figure."""

from collections.abc import Callable
from dataclasses import dataclass

from annotool.model.arrays import IntArray


@dataclass(frozen=True, eq=False)
class Selection:
    """Items that a reader can open from a figure, a cell or a bar.

    `indexes` may be a `partial` or a method that finds them, which runs only when someone asks to
    see the items. It must pickle, so it is never a lambda or a nested function.
    """

    description: str
    indexes: IntArray | Callable[[], IntArray]

    def find(self) -> IntArray:
        """The items' indexes."""
        return self.indexes() if callable(self.indexes) else self.indexes
