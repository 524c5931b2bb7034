"""The time spent on the item at the desk, and the recent pace."""

import time
from collections import deque
from statistics import median

_RECENT_ITEMS = 30
_MIN_ITEMS_FOR_PACE = 3


class Clock:
    def __init__(self) -> None:
        self._spent = 0.0
        self._since: float | None = time.monotonic()
        self._recent: deque[float] = deque(maxlen=_RECENT_ITEMS)

    @property
    def seconds(self) -> float:
        return self._spent + (0 if self._since is None else time.monotonic() - self._since)

    @property
    def pace(self) -> float | None:
        """Seconds per item of late. Being a median, it ignores a break for coffee."""
        return median(self._recent) if len(self._recent) >= _MIN_ITEMS_FOR_PACE else None

    def count(self, seconds: float) -> None:
        self._recent.append(seconds)

    def reset(self) -> None:
        self._spent = 0.0
        if self._since is not None:
            self._since = time.monotonic()

    def pause(self) -> None:
        self._spent, self._since = self.seconds, None

    def resume(self) -> None:
        self._spent, self._since = self.seconds, time.monotonic()
