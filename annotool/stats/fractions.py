"""Dividing arrays whose denominators may be zero."""

import numpy as np
from numpy.typing import ArrayLike

from annotool.model.arrays import FloatArray


def ratio(part: ArrayLike, whole: ArrayLike, otherwise: float = np.nan) -> FloatArray:
    """NaN, which stands for undefined, where `whole` is zero.

    >>> ratio([1, 1], [2, 0]).tolist()
    [0.5, nan]
    """
    # Dividing everywhere and mending the gaps is several times as fast as dividing under a mask.
    with np.errstate(divide="ignore", invalid="ignore"):
        quotient = np.asarray(np.divide(part, whole), float)
    np.copyto(quotient, otherwise, where=np.equal(whole, 0))
    return quotient


def share(part: ArrayLike, whole: ArrayLike) -> FloatArray:
    """Zero where `whole` is zero, for definitions that say so."""
    return ratio(part, whole, 0.0)
