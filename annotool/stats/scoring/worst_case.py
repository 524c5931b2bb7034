"""Where the false alarms of missing predictions cost an average most."""

import numpy as np

from annotool.model.arrays import FloatArray

_HALVINGS = 50
_WIDEST_LOG = 40.0


def worst_spread(
    tops: FloatArray, bottoms: FloatArray, room: FloatArray, amount: FloatArray
) -> FloatArray:
    """The x that make each row's Σ top / (bottom + x) least, with 0 ≤ x ≤ room and Σ x ≤ amount.

    At the least, every fraction that takes a part falls equally fast, and so its bottom + x is
    a common level times √top. Halving finds that level.

    >>> tops, bottoms, room = np.array([[[1, 4, 1]], [[1, 2, 9]], [[5, 5, 5]]])
    >>> worst_spread(tops, bottoms, room, np.array([3])).round(6).tolist()
    [[1.0, 2.0, 0.0]]
    """
    roots = np.sqrt(tops)

    def spread(log_level: FloatArray) -> FloatArray:
        return np.clip(roots * np.exp(log_level)[:, None] - bottoms, 0, room)

    high, step = np.full(len(amount), _WIDEST_LOG), _WIDEST_LOG
    for _ in range(_HALVINGS):
        high -= step * (spread(high - step).sum(axis=1) > amount)
        step /= 2
    return spread(high)
