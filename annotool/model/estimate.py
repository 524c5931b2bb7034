"""A reported number."""

from dataclasses import asdict, dataclass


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

    def to_json(self) -> dict[str, object]:
        known = {name: part for name, part in asdict(self).items() if part is not None}
        return {"value": self.value, **known}
