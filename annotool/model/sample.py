"""How a sample is drawn, and the sample that a project keeps."""

from __future__ import annotations

from dataclasses import dataclass
from math import isclose, isfinite
from numbers import Integral
from typing import TYPE_CHECKING

from annotool.model.defaults import SEED
from annotool.model.errors import InputError
from annotool.model.messages import Message, listed
from annotool.model.serialising import json_keys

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


_SETTINGS = ("by", "balanced", "mean", "sd", "clusters", "prefer", "vectors")


@json_keys("size", "method", "seed", *_SETTINGS, "exclude", "distinct", optional=_SETTINGS)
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
                "no_such_method",
                "There is no sampling method {name!r}. Choose from {known}.",
                name=self.method,
                known=listed(METHODS),
            )
        for name, least in (("size", 1), ("seed", 0), ("clusters", 1)):
            number = getattr(self, name)
            if number is not None:
                if not isinstance(number, Integral) or int(number) < least:
                    raise InputError(
                        "bad_number",
                        "The {name} must be a whole number of {least} or more.",
                        name=name,
                        least=least,
                    )
                # numpy's integers have no JSON.
                object.__setattr__(self, name, int(number))
        if not isfinite((self.mean or 0) + (self.sd or 0)) or (self.sd or 0) < 0:
            raise InputError(
                "bad_number", "The mean must be a number, and the sd a number of 0 or more."
            )
        if self.prefer not in (None, *PREFERENCES):
            raise InputError(
                "bad_preference",
                "The items to prefer are one of {known}.",
                known=listed(PREFERENCES),
            )
        for name in _SETTINGS:
            users = [key for key, method in METHODS.items() if name in method.settings]
            if getattr(self, name) is not None and self.method not in users:
                raise InputError(
                    "option_not_applicable",
                    "The {method} method has no use for {setting}, which goes with {users}.",
                    method=self.method,
                    setting=Message("option", "{option." + name + "}"),
                    users=" or ".join(users),
                )


@json_keys("name", "source", "population", "size", "design")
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
    def size(self) -> int:
        return len(self.items)

    @property
    def unequal(self) -> bool:
        """Whether a figure for the population needs weights."""
        chances = self.probabilities
        return chances is not None and not isclose(chances.min(), chances.max(), rel_tol=1e-6)


@dataclass(frozen=True, eq=False)
class Weighting:
    """How some items were sampled, and what each one counts for in a figure for the population."""

    # For every item of the project, how many items of the population it stands for. It is 1 for
    # an item that no sample drew. None where all items count alike.
    weights: FloatArray | None = None
    # For a methods section. Empty where no sample drew the items.
    description: str = ""
