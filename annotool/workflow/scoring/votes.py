"""Scoring where a row is a vote, and an item has several."""

from dataclasses import dataclass, replace

import numpy as np

from annotool.kinds import Kind
from annotool.kinds.scoring import MISSING, Comparison, Contest, Outputs, Scoring
from annotool.model.arrays import FloatArray, IntArray
from annotool.model.estimate import Estimate
from annotool.workflow.scoring.items import ChosenItems
from annotool.workflow.scoring.plan import Plan
from annotool.workflow.scoring.standard import Standard


@dataclass(frozen=True)
class VoteScoring:
    """`standard` has a row for each of the project's items. `plan` has the settled options."""

    standard: Standard
    kind: Kind
    measure: str
    plan: Plan

    def compared(
        self, scoring: Scoring, items: IntArray, wanted: Outputs, said: Outputs
    ) -> Comparison:
        chosen = ChosenItems(self.standard.items, items)
        sides = _trimmed(wanted), [_trimmed(said)]
        contest = Contest(self.standard.task, self.plan.options, chosen, *sides, ["The system"])
        return scoring.compare(scoring.prepare(contest))[0]

    def by_item(
        self,
        comparison: Comparison,
        measure: str,
        items: IntArray,
        rows: IntArray | None = None,
        weights: FloatArray | None = None,
    ) -> Estimate:
        """An item's rows together weigh 1, and are resampled together."""
        rows = np.arange(len(items)) if rows is None else rows
        if not len(rows):
            return Estimate(None, undefined="no such item has several votes")
        tally, place = (
            comparison.tally_of(rows, measure),
            np.unique(items[rows], return_inverse=True)[1],
        )
        shares = np.ones(len(rows)) if weights is None else weights[rows]
        shares = shares / np.bincount(place, shares)[place]
        grouped = tally.grouped(place, shares if tally.divisible else None)
        return grouped.estimates(intervals=self.plan.intervals, seed=self.plan.seed)[measure]


def _trimmed(outputs: Outputs) -> Outputs:
    """Without the values that no row has."""
    if not isinstance(outputs.values, list):
        return outputs
    used = np.unique(outputs.value[outputs.value != MISSING])
    value = np.where(outputs.value == MISSING, MISSING, np.searchsorted(used, outputs.value))
    return replace(outputs, values=[outputs.values[code] for code in used], value=value)
