"""A system's or a model judge's rankings against the gold ones."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from annotool.kinds.preference.consensus import pairs_in
from annotool.kinds.scoring import NO_PREDICTION, Alignment, Comparison, Scoring
from annotool.model.arrays import MISSING, FloatArray
from annotool.model.items import Item
from annotool.stats.fractions import ratio
from annotool.stats.grouping import distinct_pairs
from annotool.stats.item_statistics import ItemStatistics
from annotool.stats.preferences.pairs import TIE

_MEASURES = ("pairwise_accuracy", "decided_accuracy", "kendall_tau", "spearman", "accuracy")
_CORRELATIONS = ("kendall_tau", "spearman")


@dataclass(frozen=True)
class PreferenceComparison(Comparison):
    """Only the pairs that the gold compares count. One that the system leaves out is wrong."""

    measures = _MEASURES
    headline = _MEASURES[:3]

    @cached_property
    def _credit(self) -> dict[str, tuple[FloatArray, FloatArray]]:
        """For each measure and row, what the system earned and what it could have."""
        pairs, given = pairs_in([*self.gold.values, *self.system.values]), self.system.value
        # A missing ranking is compared as if it were the gold's, and then loses all of it.
        said = np.where(given == MISSING, self.gold.value, len(self.gold.values) + given)
        gold, system, row = distinct_pairs(self.gold.value, said)
        answered = system >= len(self.gold.values)
        both, alone = pairs.overlap(gold, system), pairs.overlap(gold, gold)
        same = (both.ours.outcome == both.theirs.outcome) & answered[both.ours.owner]
        right, wanted = both.total(same), alone.total()
        decided = alone.total(alone.ours.outcome != TIE)
        covers = answered & (both.total() == wanted)

        def correlation(found: FloatArray) -> tuple[FloatArray, FloatArray]:
            counts = (decided > 0).astype(float)
            return np.where(covers, np.nan_to_num(found), -1) * counts, counts

        credit = {
            "pairwise_accuracy": (right, wanted),
            "decided_accuracy": (both.total(same & (both.ours.outcome != TIE)), decided),
            "kendall_tau": correlation(both.kendall_tau()),
            "spearman": correlation(both.spearman()),
            "accuracy": ((right == wanted).astype(float), np.ones(len(gold))),
        }
        return {name: (earned[row], possible[row]) for name, (earned, possible) in credit.items()}

    def compute(self, family: str) -> ItemStatistics:
        earned, possible = self._credit[family]
        lowest = -1 if family in _CORRELATIONS else 0

        def finish(totals: FloatArray) -> dict[str, FloatArray]:
            return {family: ratio(totals[:, 0], totals[:, 1]).clip(lowest, 1)}

        worst_and_best = np.array([[lowest, 1], [1, 1]]) * possible.mean()
        rows = np.column_stack([earned, possible])
        return ItemStatistics(rows, finish, "the gold has only ties", unseen=worst_and_best)

    def losses(self) -> FloatArray:
        return 1 - ratio(*self._credit["pairwise_accuracy"])

    def alignment(self, row: int, item: Item) -> Alignment:
        return [(self.gold[row], self.system[row] or NO_PREDICTION)]

    def caption(self, measures: object) -> str:
        return (
            "Pairwise accuracy is over all pairs of candidates, and a tie is right only for a tie. "
            "The correlations are means over the items that the gold does not tie throughout."
        )


class PreferenceScoring(Scoring):
    comparison = PreferenceComparison
    offered = _MEASURES
    missing_rule = "Each counts as wrong on every pair"
