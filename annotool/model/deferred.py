"""A part of a result that is worked out only when it is wanted."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

T = TypeVar("T")


class Deferred(Generic[T]):
    """Call it for the value, which `work_out` gives once.

    It pickles as that value, so `work_out` may read a database.

    >>> import pickle
    >>> pickle.loads(pickle.dumps(Deferred(lambda: 6 * 7)))()
    42
    """

    _value: T

    def __init__(self, work_out: Callable[[], T]) -> None:
        self._work_out: Callable[[], T] | None = work_out

    def __call__(self) -> T:
        if (work_out := self._work_out) is not None:
            self._value = work_out()
            self._work_out = None
        return self._value

    def __getstate__(self) -> dict[str, Any]:
        return {"_value": self(), "_work_out": None}
