"""A reported number."""

from dataclasses import dataclass

from annotool.model.serialising import json_keys


@json_keys("value", optional=["low", "high", "n", "observed", "expected", "undefined"])
@dataclass(frozen=True)
class Estimate:
    """A value with its 95% interval, or the reason why it is undefined. It is never NaN.

    Attributes:
        value: The value, or None if it is undefined.
        low: The lower limit of the interval, if there is one.
        high: The upper limit.
        n: The number of units, usually items, that the value is based on.
        observed: For a chance-corrected coefficient, the observed term.
        expected: The term expected by chance.
        undefined: The reason why `value` is None.
    """

    value: float | None
    low: float | None = None
    high: float | None = None
    n: int | None = None
    observed: float | None = None
    expected: float | None = None
    undefined: str | None = None
