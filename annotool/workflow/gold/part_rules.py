"""A rule, applied to each part of values that have parts."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from annotool.kinds.consensus import Proposals
from annotool.kinds.parts import Parts
from annotool.model.arrays import BoolArray, FloatArray, IntArray
from annotool.model.columnar import taken
from annotool.model.defaults import SEED
from annotool.model.gold import (
    MODEL,
    Basis,
    PartStanding,
    Rule,
    Standing,
    Status,
    has_status,
    in_dispute,
    reaches,
)
from annotool.model.item_values import ItemValues
from annotool.model.parts import PartVotes


class PartRule:
    """A rule on the parts, ready for any gray share.

    That is a share of the parts that the `counted` items would keep.
    """

    def __init__(self, votes: PartVotes, rule: Rule, counted: BoolArray) -> None:
        self._votes, self._counted = votes, counted
        gray = []
        if rule.min_agreement is not None:
            gray.append((~reaches(votes.agreement, rule.min_agreement), Basis.LOW_AGREEMENT))
        if rule.max_entropy is not None:
            gray.append((_entropy(votes.agreement) > rule.max_entropy + 1e-9, Basis.HIGH_ENTROPY))
        if rule.min_confidence is not None:
            gray.append((~reaches(votes.confidence, rule.min_confidence), Basis.LOW_CONFIDENCE))
        others = []
        if rule.name != MODEL or rule.gray_share is None:
            others.append((votes.tied, Basis.TIED))
        if rule.name == MODEL:
            others.append((np.ones_like(votes.tied), Basis.MODEL))
        others += [(~rule.backs(votes.agreement), Basis.DISPUTED)]
        others += [(votes.agreement == 1, Basis.UNANIMOUS)]
        self._aside = np.any([np.zeros_like(votes.tied), *(fits for fits, _ in gray)], axis=0)
        self._if_gray = _first_that_fits(gray, Basis.LOW_CONFIDENCE)
        self._otherwise = _first_that_fits(others, Basis.MAJORITY)

    def basis(self, gray_share: float | None) -> IntArray:
        """Each row's."""
        votes = self._votes
        aside = self._aside | self._least_certain(gray_share) if gray_share else self._aside
        # A part that lost to a rival in the gold is wrong, and its region would hide that rival.
        beaten = ~votes.kept & np.isin(votes.group, votes.group[votes.kept & ~aside])
        return np.where(aside & ~beaten, self._if_gray, self._otherwise)

    def _least_certain(self, share: float) -> BoolArray:
        """That share of the kept parts, and every other part that is less certain than those."""
        confidence, chosen = self._votes.confidence, self._order[: round(share * len(self._order))]
        least = confidence < confidence[chosen[~self._aside[chosen]]].max(initial=0)
        least[chosen] = True
        return least

    @cached_property
    def _order(self) -> IntArray:
        votes = self._votes
        rows = np.flatnonzero(votes.kept & votes.is_main & self._counted[votes.item])
        # Among equals chance decides, as the order of the text often follows its labels.
        draw = np.random.default_rng(SEED).random(len(rows))
        return rows[np.lexsort((draw, votes.confidence[rows], ~self._aside[rows]))]


def _first_that_fits(cases: Sequence[tuple[BoolArray, Basis]], default: Basis) -> IntArray:
    fits, bases = [fits for fits, _ in cases], [basis for _, basis in cases]
    return np.select(fits, bases, default) if cases else np.array(default)


def _entropy(share: FloatArray) -> FloatArray:
    """In bits, of the votes for and against."""
    both = np.stack([share, 1 - share])
    return np.asarray(-(both * np.log2(np.where(both > 0, both, 1))).sum(axis=0))


def judge_parts(
    parts: Parts, rule: Rule, proposals: Proposals, basis: IntArray, tied: BoolArray
) -> Standing:
    """Where the rule puts each part and each item. `basis` is what holds for an item as a whole."""
    votes, by_parts = proposals.parts, has_status(basis, Status.GOLD)
    assert votes
    own = PartRule(votes, rule, by_parts).basis(rule.gray_share)
    gray = has_status(own, Status.GRAY)
    applies = votes.given(votes.kept & has_status(own, Status.GOLD))

    def items_with(rows: BoolArray) -> BoolArray:
        return np.bincount(votes.item[rows], minlength=len(basis)) > 0

    cases = [~by_parts, *(items_with(applies & (own == b)) for b in (Basis.TIED, Basis.DISPUTED))]
    basis = np.select(cases, [basis, Basis.TIED, Basis.DISPUTED], basis)
    confidence = np.where(np.isnan(proposals.confidence), np.nan, 1.0)
    np.minimum.at(confidence, votes.item[applies & ~gray], votes.confidence[applies & ~gray])
    basis[(basis == Basis.MAJORITY) & (confidence == 1)] = Basis.UNANIMOUS

    doubtful = np.flatnonzero((own != Basis.UNANIMOUS) | ~votes.is_main)
    rows = doubtful[np.argsort(votes.item[doubtful], kind="stable")]
    used, part = np.unique(votes.part[rows], return_inverse=True)
    in_use = taken(votes.parts, used)
    listed = PartStanding(
        in_use, part, votes.item[rows], own[rows], votes.kept[rows], votes.confidence[rows]
    )
    standing = Standing.undecided(
        basis, proposals.values, proposals.value, confidence, tied, listed
    )
    return _without(parts, standing, np.unique(votes.item[gray & votes.kept]), Status.GRAY)


def with_disputes_gray(parts: Parts, standing: Standing) -> Standing:
    """As a version holds it: an item is gold but for its unresolved parts, which are gray."""
    disputed = in_dispute(standing.basis)
    standing = _without(parts, standing, np.flatnonzero(disputed), Status.GRAY, Status.OPEN)
    rows, confidence = standing.parts, np.where(disputed, 1.0, standing.confidence)
    settled = rows.where(rows.has(Status.GOLD) & disputed[rows.item])
    np.minimum.at(confidence, settled.item, settled.confidence)
    return replace(
        standing,
        basis=np.where(disputed, Basis.PARTLY, standing.basis),
        confidence=confidence,
        tied=standing.tied & ~disputed,
    )


def _without(parts: Parts, standing: Standing, items: IntArray, *statuses: Status) -> Standing:
    """With the parts of these statuses taken out of the items' values."""
    if not len(items):
        return standing
    leaving = standing.parts.where(standing.parts.has(*statuses)).parts_of(items)
    values = parts.without(standing.values_of(items), leaving)
    return standing.with_values(ItemValues(items, values))
