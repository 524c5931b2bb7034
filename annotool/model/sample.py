"""How a sample is drawn, and the sample that a project keeps."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from math import isclose, isfinite
from numbers import Integral
from typing import TYPE_CHECKING, Any

from annotool.model.defaults import SEED
from annotool.model.errors import InputError
from annotool.model.messages import listed

if TYPE_CHECKING:
    from annotool.model.arrays import FloatArray, IntArray

# Numeric fields that any text has: its characters, and its words.
LENGTH = "length"
WORDS = "words"

PREFERENCES = ("typical", "unusual")


@dataclass(frozen=True)
class Method:
    description: str
    # The attributes of `Design` that it reads, besides those that all methods do.
    settings: tuple[str, ...] = ()


METHODS = {
    "random": Method("Every item has the same chance."),
    "systematic": Method(
        "Regular steps from a random start, along the file or a numeric field.", ("by",)
    ),
    "stratified": Method(
        "Every value of a field gets its share of the sample.", ("by", "balanced")
    ),
    "representative": Method(
        "Similar items are clustered, and every cluster gets its share.", ("clusters", "vectors")
    ),
    "centroid": Method(
        "An item's chance depends on its distance to the centre of its cluster.",
        ("clusters", "prefer", "vectors"),
    ),
    "reservoir": Method("Every item has the same chance, in one pass over a file of any length."),
    "normal": Method("A numeric field follows a bell curve in the sample.", ("by", "mean", "sd")),
}


@dataclass(frozen=True)
class Design:
    """A setting that is None takes its method's default."""

    size: int
    method: str = "random"
    seed: int = SEED
    by: str | None = None
    # The strata get equal numbers, whatever their sizes.
    balanced: bool | None = None
    mean: float | None = None
    sd: float | None = None
    clusters: int | None = None
    prefer: str | None = None
    # The field or the file that gives each item's vector, in place of TF-IDF.
    vectors: str | None = None
    # Earlier samples whose items are left out.
    exclude: tuple[str, ...] = ()
    # Of items with the same text, only the first can be drawn.
    distinct: bool = False

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise InputError(
                f"There is no sampling method {self.method!r}. Choose from {listed(METHODS)}."
            )
        for name, least in (("size", 1), ("seed", 0), ("clusters", 1)):
            number = getattr(self, name)
            if number is not None:
                if not isinstance(number, Integral) or int(number) < least:
                    raise InputError(f"The {name} must be a whole number of {least} or more.")
                # numpy's integers have no JSON.
                object.__setattr__(self, name, int(number))
        if not isfinite((self.mean or 0) + (self.sd or 0)) or (self.sd or 0) < 0:
            raise InputError("The mean must be a number, and the sd a number of 0 or more.")
        if self.prefer not in (None, *PREFERENCES):
            raise InputError(f"The items to prefer are one of {listed(PREFERENCES)}.")
        for name in self.to_json():
            users = [key for key, method in METHODS.items() if name in method.settings]
            if users and self.method not in users:
                raise InputError(
                    f"The {self.method} method has no use for --{name}, "
                    f"which goes with --method {' or '.join(users)}."
                )

    def to_json(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value is not None}


@dataclass(frozen=True)
class Sample:
    name: str
    design: Design
    # What it was drawn from, and how many items there could be drawn.
    source: str
    population: int
    # Indexes in the project, ascending.
    items: IntArray
    # Each of those items' chance of being drawn, where the method has one.
    probabilities: FloatArray | None

    @property
    def unequal(self) -> bool:
        """Whether a figure for the population needs weights."""
        chances = self.probabilities
        return chances is not None and not isclose(chances.min(), chances.max(), rel_tol=1e-6)
