"""What the caller wants to know."""

from collections.abc import Sequence
from dataclasses import dataclass

from annotool.kinds import Kind
from annotool.kinds.scoring import Comparison, ScoreOptions
from annotool.model.errors import InputError
from annotool.model.estimate import Estimate
from annotool.model.messages import listed
from annotool.model.progress import Progress
from annotool.stats.item_statistics import ItemStatistics
from annotool.workflow.item_fields import Groups

_MAX_HEADLINES = 7


@dataclass(frozen=True)
class Plan:
    # Empty for the measures that fit.
    asked: Sequence[str]
    # The measure to put first, if not the usual one.
    rank_by: str | None
    options: ScoreOptions
    intervals: bool
    seed: int
    by: str | None
    group: str | None
    progress: Progress
    # Each item's batch, which is read from the project only if `by` asks for it.
    batches: Groups | None = None

    @property
    def wants_all(self) -> bool:
        return list(self.asked) == ["all"]

    def measures_of(self, comparison: Comparison, kind: Kind) -> list[str]:
        if self.wants_all:
            names = [*comparison.measures, *kind.scoring.offered]
        else:
            names = [_measure(name, kind) for name in self.asked] or list(comparison.measures)
        return list(dict.fromkeys([*self._lead(kind), *names]))

    def headline_of(
        self, comparisons: Sequence[Comparison], measures: Sequence[Sequence[str]], kind: Kind
    ) -> list[str]:
        """The measures to show first, those that every system has before the others."""
        if self.asked and not self.wants_all:
            return list(measures[0])
        usual = [name for comparison in comparisons for name in comparison.headline]
        usual.sort(key=lambda name: sum(name not in own for own in measures))
        return list(dict.fromkeys([*self._lead(kind), *usual]))[:_MAX_HEADLINES]

    def tested(self, headline: Sequence[str]) -> Sequence[str]:
        """The measures asked for by name, or else the one that ranks the systems."""
        if not self.intervals:
            return ()
        return headline if self.asked and not self.wants_all else headline[:1]

    def estimate(self, statistics: ItemStatistics, measure: str) -> Estimate:
        return statistics.estimates([measure], intervals=self.intervals, seed=self.seed)[measure]

    def _lead(self, kind: Kind) -> list[str]:
        return [] if self.rank_by is None else [_measure(self.rank_by, kind)]


def _measure(name: str, kind: Kind) -> str:
    if (measure := kind.scoring.measure_named(name)) is None:
        raise InputError(
            "unknown_measure",
            "{name!r} is no measure for the kind {kind}. Choose from {offered}, or name another "
            "kind with {option.kind}.",
            name=name,
            kind=kind.name,
            offered=listed(kind.scoring.offered, 60),
        )
    return measure
