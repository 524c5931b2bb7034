"""How the votes fell on each item, as columns of an export."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from annotool.formats.export.table import json_objects
from annotool.kinds import kind_named
from annotool.model.answers import Answers
from annotool.model.arrays import FloatArray, IntArray
from annotool.model.coded_tuples import CodedTuples, entries_in
from annotool.model.columnar import first_uses
from annotool.model.task import Task
from annotool.model.values import Value
from annotool.stats.grouping import count_combinations, distinct_pairs
from annotool.workflow.gold.summary import Holdings


def vote_counts(votes: Answers, items: IntArray) -> pl.Series:
    """The votes for each value or, where an answer has several labels, for each label.

    The `items` are in ascending order.
    """
    votes = votes.where(np.isin(votes.item, items)).trimmed()
    voted, value, count = count_combinations(votes.item, votes.value)
    named = kind_named(votes.task.kind).vote_names(votes.values).take(value)
    item, name, pair = distinct_pairs(voted[named.owner], named.code)
    total, order = np.bincount(pair, count[named.owner]).astype(int), pair[first_uses(pair)]
    offsets = np.append(item.searchsorted(items), len(item))
    return json_objects(CodedTuples(named.entries, name[order], offsets), total[order])


def vote_shares(votes: Answers) -> dict[str, FloatArray]:
    """For each label, its share of each item's votes. NaN for an item without votes.

    Empty where votes are not for labels or for the points of a short scale.
    """
    # The first value nearly always tells, which spares spelling out a million texts.
    if not (_are_labels(votes.task, votes.values[:1]) and _are_labels(votes.task, votes.values)):
        return {}
    holdings, count = Holdings(votes.task, votes.values), len(votes.items)
    total = np.bincount(votes.item, minlength=count)
    total = np.where(total > 0, total, np.nan)
    return {
        label: np.bincount(votes.item, holdings.holding(label, votes.value), count) / total
        for label in holdings.labels
    }


def _are_labels(task: Task, values: Sequence[Value]) -> bool:
    names = entries_in(kind_named(task.kind).vote_names(values))
    return set(names) <= set(Holdings(task, values).labels)
