"""Scores on parts of the gold."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from annotool.formats.spelling import spelling_key
from annotool.kinds import Kind
from annotool.kinds.scoring import Comparison
from annotool.model import eligibility
from annotool.model.arrays import MISSING, IntArray
from annotool.model.errors import InputError
from annotool.model.estimate import Estimate
from annotool.model.gold import MAJORITY, Rule
from annotool.model.gold_version import GoldVersion
from annotool.model.messages import listed
from annotool.workflow.item_fields import Groups, cells_of, groups_of
from annotool.workflow.scoring.plan import Plan
from annotool.workflow.scoring.reference import Reference
from annotool.workflow.scoring.scorecard import Slice, Slices

if TYPE_CHECKING:
    from annotool.storage.database import Database

AGREEMENT, BATCH = "agreement", "batch"

_LEVELS = ("all agree", "two thirds or more agree", "fewer agree", "one vote or none")
_NO_BATCH = "(not handed out)"
_MAX_SLICES = 200
_MAX_UNASKED = 20


@dataclass(frozen=True)
class Slicer:
    reference: Reference
    kind: Kind
    # One for each system, and the rows of the reference that they are about.
    comparisons: Sequence[Comparison]
    rows: IntArray
    measure: str
    plan: Plan

    def all(self) -> list[Slices]:
        """By agreement, and by each field that has a few values."""
        found = [self._by_agreement()] if self._has_votes else []
        for name in self.reference.items.fields:
            cells = cells_of(self.reference.items, name, self.rows)
            if 1 < len(set(map(str, cells))) <= min(_MAX_UNASKED, len(cells) // 2):
                found.append(self._sliced(name, *groups_of(cells)))
        return found

    def by_field(self, name: str) -> Slices:
        fields = self.reference.items.fields
        if batches := self.plan.batches:
            return self._sliced(BATCH, batches.names, batches.group[self.rows])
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
        names, codes = groups_of(cells_of(self.reference.items, name, self.rows))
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
        votes = self.reference.version.votes
        backing = self.kind.consensus.vote(votes.trimmed(), Rule(MAJORITY)).confidence
        alone = np.bincount(votes.item, minlength=len(backing)) < 2
        level = np.select([alone, backing == 1, backing >= 2 / 3], [3, 0, 1], 2)
        return self._sliced(AGREEMENT, _LEVELS, level[self.rows])

    def _sliced(self, field: str, names: Sequence[str], codes: IntArray) -> Slices:
        slices, scored = [], self.reference.scored
        for code, name in enumerate(names):
            if len(own := np.flatnonzero(codes == code)):
                scores = [self._estimate(comparison, own) for comparison in self.comparisons]
                with_gold = np.flatnonzero(np.isin(scored, self.rows[own]))
                slices.append(Slice(name, with_gold, len(own), scores))
        return Slices(field, self.measure, slices)

    def _estimate(self, comparison: Comparison, rows: IntArray) -> Estimate:
        return self.plan.estimate(comparison.statistics_of(rows, self.measure), self.measure)


def first_batches(database: Database, version: GoldVersion) -> Groups | None:
    """For each of the version's items, the first batch that got it a vote. None with no batches."""
    from annotool.storage.snapshot import take_snapshot

    votes = eligibility.votes(take_snapshot(database, version.info.task, details=True).answers)
    if votes.batch is None:
        return None
    first = np.full(len(votes.items), len(votes.batches))
    handed_out = votes.batch != MISSING
    np.minimum.at(first, votes.item[handed_out], votes.batch[handed_out])
    return Groups([*(batch.name for batch in votes.batches), _NO_BATCH], first)
