"""Sharing work on large arrays among the cores. numpy lets go of Python's lock while it works."""

import os
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ThreadPoolExecutor
from threading import current_thread
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

# Each thread has its own part in memory, and more of them mostly wait for the lock.
MAX_THREADS = 2
_NAME = "statistics"

_cores = os.cpu_count() or 1


def leave_a_core_free() -> None:
    """For a process that works beside the window."""
    global _cores
    _cores = (os.cpu_count() or 1) - 1


def in_threads(
    work: Callable[[T], R], parts: Sequence[T], most: int = MAX_THREADS
) -> Generator[R, None, None]:
    """`map`, with several parts under way at once. Work that is shared already is not shared again.

    The parts that have not begun are dropped if the caller stops early. `work` must not be the
    first to import polars: on Windows, it crashes once the thread that imported it has ended.

    >>> list(in_threads(abs, [-1, 2, -3]))
    [1, 2, 3]
    """
    threads = min(most, _cores, len(parts))
    if threads < 2 or current_thread().name.startswith(_NAME):
        yield from map(work, parts)
        return
    with ThreadPoolExecutor(threads, _NAME) as pool:
        yield from pool.map(work, parts)
