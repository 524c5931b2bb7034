"""The gold that each item would have without one of its votes."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import starmap

import numpy as np

from annotool.kinds.consensus import Consensus
from annotool.model.answers import Answers, in_use
from annotool.model.arrays import MISSING, IntArray
from annotool.model.columnar import concatenated
from annotool.model.gold import MAJORITY, MODEL, Rule
from annotool.model.items import Items
from annotool.model.ragged import batches, offsets_of, ranges
from annotool.model.values import Value
from annotool.stats.grouping import distinct_pairs
from annotool.stats.threads import in_threads

# In votes. Where a crowd answers every item, each vote is counted again for each distinct value.
BATCH_SIZE = 200_000


def without_own_vote(
    consensus: Consensus, votes: Answers, rule: Rule
) -> tuple[Sequence[Value], IntArray]:
    """For each vote, the value that its item's other votes settle, or MISSING where they do not.

    Returns the values, and a code into them for each vote. The model's rule is replaced by the
    majority, since the model has learnt from every vote.
    """
    if rule.name == MODEL:
        rule = replace(rule, name=MAJORITY, threshold=None)
    # Leaving out either of two equal votes gives the same result.
    item, _, case = distinct_pairs(votes.item, votes.value)
    left_out = np.empty(len(item), np.int64)
    left_out[case] = np.arange(len(votes))
    by_item, size = np.argsort(votes.item, kind="stable"), np.bincount(votes.item)
    starts = offsets_of(size)

    def settle(cases: slice) -> tuple[Sequence[Value], IntArray]:
        items = item[cases]
        rows, trial = by_item[ranges(starts[items], size[items])], np.arange(len(items))
        trial = trial.repeat(size[items])
        kept = rows != left_out[cases][trial]
        if not kept.any():
            return [], np.full(len(items), MISSING)
        others = votes.where(rows[kept]).trimmed()
        others = replace(others, items=Items.numbered(len(items)), item=trial[kept])
        proposals = consensus.vote(others, rule)
        return in_use(proposals.values, np.where(proposals.settled(rule), proposals.value, MISSING))

    parts = list(starmap(slice, batches(offsets_of(size[item]), BATCH_SIZE)))
    found, lists = np.full(len(item), MISSING), list[Sequence[Value]]()
    for cases, (values, code) in zip(parts, in_threads(settle, parts), strict=True):
        found[cases] = np.where(code == MISSING, MISSING, code + sum(map(len, lists)))
        lists.append(values)
    return concatenated(*lists), found[case].astype(np.int32)
