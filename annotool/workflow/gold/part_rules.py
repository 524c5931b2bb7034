"""A rule, applied to each part of values that have parts."""

from dataclasses import replace

import numpy as np

from annotool.kinds.consensus import Proposals
from annotool.kinds.parts import Parts
from annotool.model.arrays import BoolArray, FloatArray, IntArray
from annotool.model.coded_tuples import taken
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


def part_basis(votes: PartVotes, rule: Rule, counted: BoolArray) -> IntArray:
    """Each row's basis. The gray share is a share of the parts that `counted` items would keep."""
    gray = []
    if rule.min_agreement is not None:
        gray.append((~reaches(votes.agreement, rule.min_agreement), Basis.LOW_AGREEMENT))
    if rule.max_entropy is not None:
        gray.append((_entropy(votes.agreement) > rule.max_entropy + 1e-9, Basis.HIGH_ENTROPY))
    if rule.min_confidence is not None:
        gray.append((~reaches(votes.confidence, rule.min_confidence), Basis.LOW_CONFIDENCE))
    aside = np.any([np.zeros(len(votes.item), bool), *(fits for fits, _ in gray)], axis=0)
    if rule.gray_share:
        least = _least_certain(votes, counted[votes.item], aside, rule.gray_share)
        gray.append((least, Basis.LOW_CONFIDENCE))
        aside |= least
    # A part that lost to a rival in the gold is wrong, and its region would hide that rival.
    beaten = ~votes.kept & np.isin(votes.group, votes.group[votes.kept & ~aside])
    cases = [(fits & ~beaten, basis) for fits, basis in gray]
    if rule.name != MODEL or rule.gray_share is None:
        cases.append((votes.tied, Basis.TIED))
    if rule.name == MODEL:
        cases.append((np.ones_like(aside), Basis.MODEL))
    cases += [(~rule.backs(votes.agreement), Basis.DISPUTED)]
    cases += [(votes.agreement == 1, Basis.UNANIMOUS)]
    fits, bases = zip(*cases, strict=True)
    return np.select(fits, bases, Basis.MAJORITY)


def _entropy(share: FloatArray) -> FloatArray:
    """In bits, of the votes for and against."""
    both = np.stack([share, 1 - share])
    return np.asarray(-(both * np.log2(np.where(both > 0, both, 1))).sum(axis=0))


def _least_certain(
    votes: PartVotes, counted: BoolArray, aside: BoolArray, share: float
) -> BoolArray:
    """That share of the kept parts, and every other part that is less certain than those."""
    rows = np.flatnonzero(votes.kept & votes.is_main & counted)
    # Among equals chance decides, as the order of the text often follows its labels.
    draw = np.random.default_rng(SEED).random(len(rows))
    order = rows[np.lexsort((draw, votes.confidence[rows], ~aside[rows]))]
    chosen = order[: round(share * len(order))]
    least = votes.confidence < votes.confidence[chosen[~aside[chosen]]].max(initial=0)
    least[chosen] = True
    return least


def judge_parts(
    parts: Parts, rule: Rule, proposals: Proposals, basis: IntArray, tied: BoolArray
) -> Standing:
    """Where the rule puts each part and each item. `basis` is what holds for an item as a whole."""
    votes, by_parts = proposals.parts, has_status(basis, Status.GOLD)
    assert votes
    own = part_basis(votes, rule, by_parts)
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
