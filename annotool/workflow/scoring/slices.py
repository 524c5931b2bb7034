"""Scores on parts of the gold, and for the population that it was drawn from."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from annotool.formats.spelling import spelling_key
from annotool.kinds import Kind
from annotool.kinds.scoring import Comparison
from annotool.model.arrays import IntArray
from annotool.model.errors import InputError
from annotool.model.estimate import Estimate
from annotool.model.gold import MAJORITY, Rule
from annotool.model.messages import listed
from annotool.model.sample import Sample
from annotool.stats.item_statistics import ItemDesign
from annotool.workflow.item_fields import groups_of
from annotool.workflow.scoring.plan import Plan
from annotool.workflow.scoring.reference import Reference
from annotool.workflow.scoring.scorecard import Slice, Slices

AGREEMENT = "agreement"

_LEVELS = ("all agree", "two thirds or more agree", "fewer agree", "one vote or none")
_MAX_SLICES = 200
_MAX_UNASKED = 20


@dataclass(frozen=True)
class Slicer:
    reference: Reference
    kind: Kind
    comparisons: Sequence[Comparison]
    measure: str
    plan: Plan

    def all(self) -> list[Slices]:
        """By agreement, and by each field that has a few values."""
        found = [self._by_agreement()] if self._has_votes else []
        for name, cells in self.reference.scored_items.fields.items():
            if 1 < len(set(map(str, cells))) <= min(_MAX_UNASKED, len(cells) // 2):
                found.append(self._sliced(name, *groups_of(cells)))
        return found

    def by_field(self, name: str) -> Slices:
        fields = self.reference.scored_items.fields
        if name not in fields:
            name = next((own for own in fields if spelling_key(own) == spelling_key(name)), name)
        if name not in fields and name == AGREEMENT and self._has_votes:
            return self._by_agreement()
        if name not in fields:
            known = [*fields, AGREEMENT] if self._has_votes else list(fields)
            if not known:
                raise InputError(
                    "unknown_field", "The gold's items have no field {name!r}.", name=name
                )
            raise InputError(
                "unknown_field",
                "The gold's items have no field {name!r}, only {known}.",
                name=name,
                known=listed(known, 20),
            )
        names, codes = groups_of(fields[name])
        if len(names) > _MAX_SLICES:
            raise InputError(
                "too_many_slices",
                "The field {name!r} has {count:,} values, and the limit is {limit}.",
                name=name,
                count=len(names),
                limit=_MAX_SLICES,
            )
        return self._sliced(name, names, codes)

    @property
    def _has_votes(self) -> bool:
        return self.reference.version is not None and not self.kind.scoring.by_query

    def _by_agreement(self) -> Slices:
        assert self.reference.version is not None
        votes, scored = self.reference.version.votes, self.reference.scored
        backing = self.kind.consensus.vote(votes.trimmed(), Rule(MAJORITY)).confidence
        alone = np.bincount(votes.item, minlength=len(backing)) < 2
        level = np.select([alone, backing == 1, backing >= 2 / 3], [3, 0, 1], 2)
        return self._sliced(AGREEMENT, _LEVELS, level[scored])

    def _sliced(self, field: str, names: Sequence[str], codes: IntArray) -> Slices:
        slices = []
        for code, name in enumerate(names):
            if len(rows := np.flatnonzero(codes == code)):
                scores = [self._estimate(comparison, rows) for comparison in self.comparisons]
                slices.append(Slice(name, rows, scores))
        return Slices(field, self.measure, slices)

    def _estimate(self, comparison: Comparison, rows: IntArray) -> Estimate:
        statistics = comparison.statistics_of(rows, self.measure)
        return statistics.estimates(intervals=self.plan.intervals, seed=self.plan.seed)[
            self.measure
        ]


@dataclass(frozen=True)
class PopulationScorer:
    """Where the gold's items were drawn with unequal chances, each counts 1 / its chance."""

    reference: Reference
    kind: Kind
    plan: Plan

    @cached_property
    def sample(self) -> Sample | None:
        """The latest sample that holds all of the gold's items, if its chances are unequal."""
        if self.kind.scoring.by_query:
            return None
        scored = self.reference.scored
        holding = [s for s in self.plan.samples() if np.isin(scored, s.items).all()]
        return holding[-1] if holding and holding[-1].unequal else None

    @property
    def sample_name(self) -> str | None:
        return self.sample.name if self.sample else None

    def estimates(self, comparison: Comparison, measures: Sequence[str]) -> dict[str, Estimate]:
        """Those of the measures that are made of sums over items."""
        if self.sample is None or self.sample.probabilities is None:
            return {}
        chances = self.sample.probabilities[
            np.searchsorted(self.sample.items, self.reference.scored)
        ]
        divisible = [name for name in measures if comparison.statistics(name).divisible]
        weighted = comparison.under(ItemDesign(1 / chances))
        return weighted.estimates(divisible, self.plan.intervals, self.plan.seed)
