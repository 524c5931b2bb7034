"""One form for the same gold, however a project came by it, so that its hash is the same."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from annotool.model.answers import Answers
from annotool.model.arrays import IntArray
from annotool.model.gold import NO_VALUE, Standing

_Entry = TypeVar("_Entry")

# Beyond these, a probability differs between machines.
_DECIMALS = 6


def canonical_standing(standing: Standing) -> Standing:
    values, value = _in_use(standing.values, standing.value)
    confidence = np.where(value == NO_VALUE, np.nan, standing.confidence.round(_DECIMALS))
    return replace(standing, values=values, value=value, confidence=confidence)


def canonical_votes(votes: Answers) -> Answers:
    names, annotator = _in_use(votes.annotators, votes.annotator)
    by_name = np.argsort(np.argsort(np.array(names, object)))[annotator]
    order = np.argsort(votes.item.astype(np.int64) * len(names) + by_name, kind="stable")
    values, value = _in_use(votes.values, votes.value[order])
    item, annotator = votes.item[order], by_name[order]
    return Answers(votes.task, votes.items, sorted(names), values, item, annotator, value)


def _in_use(entries: Sequence[_Entry], codes: IntArray) -> tuple[list[_Entry], IntArray]:
    """The entries that the codes use, in order of first use, and the codes into them."""
    first_use = np.full(len(entries) + 1, len(codes))
    first_use[codes[::-1]] = np.arange(len(codes))[::-1]
    used = codes[np.sort(first_use[:-1][first_use[:-1] < len(codes)])]
    recoded = np.full(len(entries) + 1, NO_VALUE, np.int32)
    recoded[used] = np.arange(len(used))
    return [entries[code] for code in used.tolist()], recoded[codes]
