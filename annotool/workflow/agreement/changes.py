"""What a measure would be without an annotator, or with two labels as one."""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from operator import methodcaller

import numpy as np

from annotool.kinds.agreement import Study
from annotool.model.arrays import IntArray
from annotool.model.estimate import Estimate
from annotool.model.ragged import offsets_of, ranges
from annotool.stats.agreement.coefficient import Undefined
from annotool.stats.item_statistics import ItemStatistics
from annotool.workflow.agreement.parts import rows_by_group, value_of


class Changes:
    """Where a change touches few items, only those are measured anew."""

    def __init__(self, study: Study, measure: str) -> None:
        self._study, self._measure = study, measure

    def without(self, annotator: int) -> Estimate:
        def change(study: Study) -> Study:
            return study.on(study.votes.where(study.votes.annotator != annotator))

        return self._after(change, self._study.votes.item[self._by_annotator[annotator]])

    def merging(self, one: int, other: int, uses: IntArray) -> Estimate | None:
        """With `one` for `other`, or None where that has no meaning. `uses` counts each label."""
        study = self._study
        if self._measure == study.headline:
            # It is the same whichever label is kept, and the rarer one is on fewer items.
            rarer, commoner = sorted([one, other], key=uses.item)
            if (items := study.changed_by_merging(commoner, rarer)) is not None:
                return self._after(methodcaller("merged", commoner, rarer), items)
        merged = study.merged(one, other)
        return None if merged is None else value_of(merged, self._measure)

    def _after(self, change: Callable[[Study], Study], items: IntArray) -> Estimate:
        """`change` has no effect on other items than these, and keeps what the columns count."""
        study, whole, (by_item, offsets) = self._study, self._whole, self._by_item
        sizes = offsets[items + 1] - offsets[items]
        if whole is None or whole.columns is None or 2 * sizes.sum() > len(study.votes):
            return value_of(change(study), self._measure)
        part = study.on(study.votes.where(by_item[ranges(offsets[items], sizes)]))
        # A part's sums must line up with those of the whole.
        part.pooling = study.pools_pairs
        old, new = (each.measures()[self._measure].build() for each in (part, change(part)))
        return whole.exchanging(old, new).estimate(intervals=False)

    @cached_property
    def _whole(self) -> ItemStatistics | None:
        with suppress(Undefined):
            return self._study.measures()[self._measure].build()
        return None

    @cached_property
    def _by_item(self) -> tuple[IntArray, IntArray]:
        """The votes' rows in order of their items, and where each item's rows begin."""
        item = self._study.votes.item
        return np.argsort(item, kind="stable").astype(np.int32), offsets_of(np.bincount(item))

    @cached_property
    def _by_annotator(self) -> list[IntArray]:
        votes = self._study.votes
        return rows_by_group(votes.annotator, len(votes.annotators))
