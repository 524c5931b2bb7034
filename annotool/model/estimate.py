"""A reported number."""

from dataclasses import dataclass

from annotool.model.serialising import json_keys


@json_keys("value", optional=["low", "high", "n", "observed", "expected", "undefined"])
@dataclass(frozen=True)
class Estimate:
    """A value with its 95% interval, or the reason that there is none. Never NaN."""

    value: float | None
    low: float | None = None
    high: float | None = None
    n: int | None = None
    observed: float | None = None
    expected: float | None = None
    undefined: str | None = None
