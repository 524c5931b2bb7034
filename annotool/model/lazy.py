"""Columns that become Python lists only if someone reads them."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any, TypeVar

T = TypeVar("T")


class LazyList(Sequence[T]):
    """Agreement never looks at an id or a text, and making a million strings takes time.

    Without a `length`, asking for it makes the list.
    """

    def __init__(self, length: int | None, make: Callable[[], list[T]]) -> None:
        self._length = length
        self._make = make

    @cached_property
    def _list(self) -> list[T]:
        made = self._make()
        # Let go of what the list was made from.
        self._make = lambda: made
        return made

    def __len__(self) -> int:
        return len(self._list) if self._length is None else self._length

    def __getitem__(self, index: Any) -> Any:
        return self._list[index]

    def __iter__(self) -> Iterator[T]:
        return iter(self._list)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and self._list == list(other)

    def __repr__(self) -> str:
        return repr(self._list)


def row_numbers(count: int) -> Sequence[str]:
    """Ids for rows that have none."""
    return LazyList(count, lambda: list(map(str, range(1, count + 1))))
