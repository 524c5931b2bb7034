"""The choices that decide how agreement is measured."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import inf

from annotool.model.defaults import SEED
from annotool.model.errors import InputError
from annotool.model.messages import listed

LEVELS = ("nominal", "ordinal", "interval", "ratio")
# Given in place of a field, it breaks a figure down by hand-out.
BATCH = "batch"
# Of a 95% interval, from end to end.
WANTED_WIDTH = 0.1


@dataclass(frozen=True)
class AgreementSettings:
    """None leaves a choice to the kind of task."""

    level: str | None = None
    measures: Sequence[str] | None = None
    # Between two labels, named in either order.
    distances: Mapping[tuple[str, str], float] | None = None
    # Items with one answer count in the chance term of Fleiss' kappa and its relatives.
    count_singles: bool = False
    intervals: bool = True
    seed: int = SEED
    # The weights of a span's position and of its label, and the number of shifted copies.
    gamma_alpha: float = 1.0
    gamma_beta: float = 1.0
    gamma_samples: int | None = None

    def __post_init__(self) -> None:
        if self.level not in (None, *LEVELS):
            raise InputError(
                "unknown_level",
                "There is no level {level!r}. Choose from {levels}.",
                level=self.level,
                levels=listed(LEVELS),
            )
        if self.level is not None and self.distances is not None:
            raise InputError(
                "level_and_distances",
                "Give either a level or distances: each says how far apart labels are.",
            )
        if not (0 < self.gamma_alpha < inf and 0 <= self.gamma_beta < inf):
            raise InputError(
                "bad_gamma_weights", "Gamma's alpha must be above 0, and its beta at least 0."
            )
        if self.gamma_samples is not None and self.gamma_samples < 1:
            raise InputError("bad_gamma_samples", "Gamma needs at least one sample.")

    def refuse_distances(self, kind: str) -> None:
        """For the kinds whose values have a distance of their own."""
        if self.distances is not None or self.level not in (None, "nominal"):
            raise InputError(
                "distances_not_used",
                "A level or distances apply to one label or rating per item, not to a {kind} task.",
                kind=kind,
            )
        if self.count_singles:
            raise InputError(
                "singles_not_used",
                "No measure of a {kind} task can count items that have one answer.",
                kind=kind,
            )
