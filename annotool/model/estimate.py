"""A reported number, and a remark that goes with a result."""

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


@dataclass(frozen=True)
class Notice:
    """Something that the reader of a result should know. Scripts match on `code`."""

    code: str
    message: str

    def to_json(self) -> dict[str, object]:
        return asdict(self)
