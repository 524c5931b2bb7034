"""A uniform sample of a stream whose length is not known."""

import math
import random
from collections.abc import Sequence
from typing import Generic, TypeVar

Record = TypeVar("Record")


class Reservoir(Generic[Record]):
    """After n records, each has had a chance of exactly size / n to be kept.

    This is Li's (1994) algorithm L: it works out how many records to pass over, and never looks
    at those. The sample does not depend on how the stream is cut into batches.

    >>> reservoir = Reservoir(2, seed=1)
    >>> reservoir.offer("abc"), reservoir.offer("defg")
    (None, None)
    >>> reservoir.seen, len(reservoir.kept())
    (7, 2)
    """

    def __init__(self, size: int, seed: int) -> None:
        self.seen = 0
        self._size = size
        self._random = random.Random(seed)
        self._slots: list[tuple[int, Record]] = []
        self._wanted = 0
        # Think of a random key for each record: this is the log of the largest key that is kept.
        self._log_key = 0.0

    def offer(self, batch: Sequence[Record]) -> None:
        first, self.seen = self.seen, self.seen + len(batch)
        while self._wanted < self.seen:
            entry = (self._wanted, batch[self._wanted - first])
            if len(self._slots) < self._size:
                self._slots.append(entry)
            else:
                self._slots[self._random.randrange(self._size)] = entry
            self._wanted += 1 + (self._to_pass() if len(self._slots) == self._size else 0)

    def kept(self) -> list[tuple[int, Record]]:
        """Each record with its position in the stream, in that order."""
        return sorted(self._slots, key=lambda entry: entry[0])

    def _to_pass(self) -> int:
        self._log_key -= self._random.expovariate(1) / self._size
        return int(self._random.expovariate(1) / -math.log(-math.expm1(self._log_key)))
