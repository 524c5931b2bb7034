"""Mathet's gamma: agreement on where the spans are and on what they are called, at once."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from annotool.model.arrays import FloatArray, IntArray
from annotool.model.defaults import SEED
from annotool.model.progress import Progress, silent
from annotool.model.ragged import batches, offsets_of, owners, ranges
from annotool.stats.agreement.coefficient import Undefined, coefficient, disagreement_ratio
from annotool.stats.fractions import share
from annotool.stats.item_statistics import ItemStatistics
from annotool.stats.spans.columns import SpanColumns
from annotool.stats.spans.matching import overlap_count, overlapping_pairs

if TYPE_CHECKING:
    from scipy.sparse import csc_array


GROUP_BATCH_SIZE = 200_000
_MAX_GROUPS = 2_000_000
_TOLERANCE = 1e-7

# The solver is not linear, so it gets this many spans of two annotators at a time. Each further
# annotator multiplies the groups that a span can be in.
SPAN_BATCH_SIZE = 6000

# Per annotator, in a stretch of text within which spans are shifted.
_SPANS_PER_STRETCH = 50

_MIN_SAMPLES, _MAX_SAMPLES = 2, 30
# With so many shifted spans, the expected disorder is known to well within 1%.
_ENOUGH_SHIFTED_SPANS = 30_000


@dataclass(frozen=True)
class Continua:
    """A row of `spans` is one annotator's answer. Document `i` has the next `team[i]` rows."""

    spans: SpanColumns
    team: IntArray

    @cached_property
    def _first_rows(self) -> IntArray:
        return offsets_of(self.team)

    @cached_property
    def sizes(self) -> IntArray:
        """How many spans each document has."""
        return np.diff(self.spans.offsets[self._first_rows])

    @cached_property
    def document(self) -> IntArray:
        """For each span."""
        return owners(offsets_of(self.sizes))

    @cached_property
    def member(self) -> IntArray:
        """For each span, its annotator's place in the document's team."""
        return self.spans.row - self._first_rows[self.document]

    def take(self, documents: IntArray) -> Continua:
        team = self.team[documents]
        return Continua(self.spans.take(ranges(self._first_rows[documents], team)), team)

    def joined(self, lengths: IntArray) -> tuple[Continua, IntArray, IntArray]:
        """Short documents with teams of one size, set end to end in stretches.

        Returns the stretches, their lengths, and each document's stretch.
        """
        order = np.argsort(self.team, kind="stable")
        team, own = self.team[order], self.take(order)
        part = offsets_of(own.sizes)[:-1] // (_SPANS_PER_STRETCH * team)
        starts = (np.diff(part, prepend=-1) != 0) | (np.diff(team, prepend=0) != 0)
        stretch = np.cumsum(starts) - 1
        before = offsets_of(lengths[order] + 1)[:-1]
        origin = (before - before[starts][stretch])[own.document]
        row = offsets_of(team[starts])[stretch[own.document]] + own.member
        by_row = np.argsort(row, kind="stable")
        spans = SpanColumns(
            (own.spans.start + origin)[by_row],
            (own.spans.end + origin)[by_row],
            own.spans.label[by_row],
            offsets_of(np.bincount(row, minlength=team[starts].sum())),
        )
        joined_lengths = np.bincount(stretch, lengths[order] + 1).astype(np.int64) - 1
        return Continua(spans, team[starts]), joined_lengths, stretch[np.argsort(order)]

    def shifted(self, lengths: IntArray, generator: np.random.Generator) -> Continua:
        """Each annotator's spans move on together. Those that start past the end come round."""
        spans, length = self.spans, np.maximum(lengths, 1).repeat(self.team)
        start = (spans.start + generator.integers(length)[spans.row]) % length[spans.row]
        order = np.lexsort((start, spans.row))
        end = start + spans.end - spans.start
        moved = SpanColumns(start[order], end[order], spans.label[order], spans.offsets)
        return Continua(moved, self.team)


@dataclass(frozen=True)
class Dissimilarity:
    """alpha x ((|start shift| + |end shift|) / sum of lengths)² + beta x [labels differ]."""

    alpha: float = 1.0
    beta: float = 1.0

    def between(self, spans: SpanColumns, one: IntArray, other: IntArray) -> FloatArray:
        start, end = spans.start[one], spans.end[one]
        other_start, other_end = spans.start[other], spans.end[other]
        moved = np.abs(start - other_start) + np.abs(end - other_end)
        position = moved / (end - start + other_end - other_start)
        return self.alpha * position**2 + self.beta * (spans.label[one] != spans.label[other])


class SpanGroups(NamedTuple):
    """Groups of one size, a column each, and what each saves over leaving its spans alone."""

    spans: IntArray
    saving: FloatArray


class CandidateGroups:
    """The groups of spans worth considering, in documents whose teams are all of one size.

    With P pairs of annotators, a group costs 1 plus the strain (dissimilarity - 1) / P of each
    pair of its spans, and a lone span costs 1. So a span whose strains add up to 1 or more is as
    well off alone, and no group that holds such a span need be considered.
    """

    def __init__(self, continua: Continua, dissimilarity: Dissimilarity) -> None:
        self._continua = continua
        self._dissimilarity = dissimilarity
        self._team = int(continua.team[0])
        self._pairs = self._team * (self._team - 1) / 2
        self._slots, self._neighbours = self._find_neighbours()

    def __iter__(self) -> Iterator[SpanGroups]:
        choices = np.diff(self._slots).reshape(-1, self._team) + 1.0
        with np.errstate(over="ignore"):
            most_groups = choices.prod(axis=1)
            self._refuse_past_reach(most_groups.sum())
        for first, stop in batches(offsets_of(most_groups.astype(int)), GROUP_BATCH_SIZE):
            yield from self._grown_from(np.arange(first, stop))

    def _refuse_past_reach(self, groups: float) -> None:
        if groups > _MAX_GROUPS:
            raise Undefined(
                f"the exact alignment of {self._team} annotators' spans on one item is out of "
                "reach; measure fewer annotators at a time"
            )

    def _grown_from(self, roots: IntArray) -> Iterator[SpanGroups]:
        """Add the root's neighbours to its groups, in the order of their annotators."""
        spans, strains = roots[np.newaxis], np.zeros((1, len(roots)))
        member = self._continua.member
        while spans.size:
            start = self._slots[spans[0] * self._team + member[spans[-1]] + 1]
            choices = self._slots[(spans[0] + 1) * self._team] - start
            added = self._neighbours[ranges(start, choices)]
            spans, strains = spans.repeat(choices, axis=1), strains.repeat(choices, axis=1)
            new = self._strain(spans, added)
            spans, strains = np.vstack([spans, added]), np.vstack([strains + new, new.sum(axis=0)])
            worst = strains.max(axis=0)
            good = worst < 1
            yield SpanGroups(spans[:, good], len(spans) - 1 - strains[:, good].sum(axis=0) / 2)
            # Each annotator still to come can relieve a span by 1 / P at most.
            to_come = self._team - 1 - member[added]
            hopeful = (to_come > 0) & (worst - to_come / self._pairs < 1)
            spans, strains = spans[:, hopeful], strains[:, hopeful]

    def _strain(self, one: IntArray, other: IntArray) -> FloatArray:
        return (self._dissimilarity.between(self._continua.spans, one, other) - 1) / self._pairs

    def _find_neighbours(self) -> tuple[IntArray, IntArray]:
        """The later annotators' spans that could share a group with each span.

        Those of span `s` from team member `m` begin at `slots[s * team + m]`.
        """
        spans, member = self._continua.spans, self._continua.member
        most_strain = 1 + (self._team - 2) / self._pairs
        reach = np.sqrt((most_strain * self._pairs + 1) / self._dissimilarity.alpha)
        # Spans are near enough only if they overlap once each is stretched by that factor.
        middle, radius = (spans.start + spans.end) / 2, reach * (spans.end - spans.start) / 2
        start = np.maximum(middle - radius, 0).astype(int)
        end = np.minimum(middle + radius + 1, spans.end.max()).astype(int)
        order = np.lexsort((start, self._continua.document))
        offsets = offsets_of(self._continua.sizes)
        stretched = SpanColumns(start[order], end[order], spans.label[order], offsets)
        self._refuse_past_reach(overlap_count(stretched))
        one, other = (order[side] for side in overlapping_pairs(stretched, stretched))
        near = (member[one] < member[other]) & (self._strain(one, other) < most_strain)
        slot = (one * self._team + member[other])[near]
        filled = np.bincount(slot, minlength=len(member) * self._team)
        return offsets_of(filled), other[near][np.argsort(slot, kind="stable")]


def best_packing(holds: csc_array, saving: FloatArray) -> IntArray:
    """The chosen columns of `holds`, which is spans by groups.

    The linear programme nearly always has a whole solution, so integers are asked for only in
    the clusters of spans where it does not.
    """
    if not len(saving):
        return np.empty(0, int)
    taken, price = _relaxed(holds, saving)
    split = (taken > _TOLERANCE) & (taken < 1 - _TOLERANCE)
    if split.any():
        cluster = _clusters(holds)
        for number in np.unique(cluster[split]):
            groups = np.flatnonzero(cluster == number)
            taken[groups] = _whole(holds[:, groups], saving[groups], price, taken[groups])
    return np.flatnonzero(taken > 0.5)


def _relaxed(holds: csc_array, saving: FloatArray) -> tuple[FloatArray, FloatArray]:
    """How much of each group to take if parts were allowed, and the price of each span."""
    from scipy.optimize import linprog

    once = np.ones(holds.shape[0])
    solution = linprog(-saving, holds, once, method="highs-ds", options={"presolve": False})
    return solution.x, -solution.ineqlin.marginals


def _clusters(holds: csc_array) -> IntArray:
    """A number for each group, shared by groups that are linked through their spans."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import connected_components

    first = holds.indices[holds.indptr[:-1]]
    links = (first.repeat(np.diff(holds.indptr)), holds.indices)
    graph = csr_array((holds.data, links), shape=(holds.shape[0],) * 2)
    return connected_components(graph, directed=False)[1][first]


def _whole(
    holds: csc_array, saving: FloatArray, price: FloatArray, relaxed: FloatArray
) -> FloatArray:
    """The best whole solution.

    A group that falls short of its spans' price by more than a known solution falls short of the
    relaxed one cannot improve on that solution. So a first try with few groups bounds a second.
    """
    from scipy.optimize import milp

    shortfall, allowed = price @ holds - saving, 0.1
    while True:
        groups = np.flatnonzero(shortfall <= allowed + _TOLERANCE)
        solution = milp(
            -saving[groups],
            constraints=(holds[:, groups], 0, 1),
            integrality=1,
            options={"mip_rel_gap": 0},
        )
        gap = saving @ relaxed + solution.fun
        if gap <= allowed + _TOLERANCE:
            return np.bincount(groups, solution.x, len(saving)).astype(float)
        allowed = gap


def best_costs(
    continua: Continua, dissimilarity: Dissimilarity, progress: Progress, stage: str
) -> FloatArray:
    """Every span alone costs 1; the best choice of groups saves the most on that."""
    costs, done = continua.sizes.astype(float), 0
    # The largest teams go first, so that one that is out of reach is found at once.
    for team in np.unique(continua.team)[::-1].tolist():
        alike = np.flatnonzero((continua.team == team) & (continua.sizes > 1))
        size = max(1, SPAN_BATCH_SIZE >> (team - 2))
        for first, stop in batches(offsets_of(continua.sizes[alike]), size):
            progress(stage, done, len(continua.spans.start))
            batch = continua.take(alike[first:stop])
            costs[alike[first:stop]] -= _best_savings(batch, dissimilarity)
            done += len(batch.document)
    return costs


def _best_savings(continua: Continua, dissimilarity: Dissimilarity) -> FloatArray:
    from scipy.sparse import csc_array

    found = list(CandidateGroups(continua, dissimilarity))
    saving = np.concatenate([groups.saving for groups in found])
    spans = np.concatenate([groups.spans.T.ravel() for groups in found])
    offsets = offsets_of(np.concatenate([np.full(len(g.saving), len(g.spans)) for g in found]))
    # Before scipy 1.15, the solver takes only 32-bit indexes.
    columns = np.ones(len(spans)), spans.astype(np.int32), offsets.astype(np.int32)
    holds = csc_array(columns, (len(continua.document), len(saving)))
    chosen = best_packing(holds, saving)
    document = continua.document[spans[offsets[chosen]]]
    return np.bincount(document, saving[chosen], len(continua.team)).astype(float)


def gamma(
    documents: Continua,
    lengths: IntArray,
    dissimilarity: Dissimilarity,
    samples: int,
    seed: int = SEED,
    progress: Progress = silent,
) -> ItemStatistics:
    """1 - observed disorder / expected disorder, pooled over documents.

    An alignment puts the spans into groups with at most one span per annotator. A group costs the
    mean dissimilarity over all pairs of annotators, a pair with an empty side costing 1. Disorder
    is the cost of the best alignment over the mean number of spans per annotator. Its expectation
    is the mean over `samples` copies, in which each annotator's spans are shifted at random round
    a long stretch of text. Short documents are joined for that: round a single sentence, spans
    would often land on each other, and gamma would depend on how the text was cut.
    Undefined where no span was marked.
    Source: Mathet, Widlöcher and Métivier (2015), The unified and holistic method gamma for
    inter-annotator agreement measure and alignment.

    >>> from annotool.stats.spans.columns import SpanColumns
    >>> a, b = ((0, 4, "X"), (10, 14, "Y"), (20, 22, "X")), ((0, 6, "X"), (10, 14, "X"))
    >>> document = Continua(SpanColumns.of([a, b], "XY"), team=np.array([2]))
    >>> found = gamma(document, np.array([22]), Dissimilarity(), samples=30).estimate()
    >>> round(found.observed, 3)
    0.816
    """
    observed = best_costs(documents, dissimilarity, progress, "Aligning spans")
    stretches, joined_lengths, stretch = documents.joined(lengths)
    copies = np.tile(np.arange(len(joined_lengths)), samples)
    shifted = stretches.take(copies).shifted(joined_lengths[copies], np.random.default_rng(seed))
    by_chance = best_costs(shifted, dissimilarity, progress, "Aligning shifted spans")
    mean_cost = by_chance.reshape(samples, len(joined_lengths)).mean(axis=0)
    expected = documents.sizes * share(mean_cost, stretches.sizes)[stretch]
    statistics = np.column_stack([observed, expected, documents.sizes / documents.team])
    _, typical_cost, typical_spans = statistics.sum(axis=0) / max(1, len(lengths))
    unseen = [[cost, typical_cost, typical_spans] for cost in (0, typical_cost)]

    def finish(totals: FloatArray) -> dict[str, FloatArray]:
        return disagreement_ratio(totals[:, 0] / totals[:, 2], totals[:, 1] / totals[:, 2])

    return coefficient(
        np.vstack([statistics, unseen]),
        np.append(np.ones(len(lengths), int), [0, 0]),
        finish,
        len(lengths),
        undefined="no span was marked on the items that annotators share",
        unseen_items=1,
    )


def samples_for(spans: int) -> int:
    """How many shifted copies to draw: the more spans, the fewer are needed."""
    return min(_MAX_SAMPLES, max(_MIN_SAMPLES, -(-_ENOUGH_SHIFTED_SPANS // max(1, spans))))
