"""A list that is made only if someone reads it."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any, TypeVar

from annotool.model.arrays import IntArray

T = TypeVar("T")


class LazyList(Sequence[T]):
    """`make` is called on first use."""

    def __init__(self, make: Callable[[], Sequence[T]]) -> None:
        self._make = make

    @cached_property
    def made(self) -> Sequence[T]:
        made = self._make()
        # Let go of what the list was made from.
        self._make = lambda: made
        return made

    def only(self, rows: IntArray) -> Sequence[T] | None:
        """The entries at these positions, if it pays to make them without the others."""
        return None

    def __len__(self) -> int:
        return len(self.made)

    def __getitem__(self, index: Any) -> Any:
        return self.made[index]

    def __iter__(self) -> Iterator[T]:
        return iter(self.made)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)

    def __reduce__(self) -> tuple[Any, ...]:
        return made, (self.made,)

    def __repr__(self) -> str:
        return repr(self.made)


def made(entries: Sequence[T]) -> Sequence[T]:
    """The sequence itself, or the one that a lazy list stands for."""
    return entries.made if isinstance(entries, LazyList) else entries
