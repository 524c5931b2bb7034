"""Measures of spans: exact, partial and by slot errors."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from annotool.model.arrays import MISSING, BoolArray, FloatArray, IntArray
from annotool.stats.fractions import ratio
from annotool.stats.grouping import sums_by
from annotool.stats.item_statistics import ItemStatistics, ratio_statistics
from annotool.stats.scoring.contingency import (
    F_MEASURES,
    RIGHT_AND_WRONG,
    Contingency,
    Measures,
    RowLabels,
    contingency_rows,
    contingency_statistics,
    possible_rows,
    retrieval,
)
from annotool.stats.spans.columns import SpanColumns
from annotool.stats.spans.details import Matches
from annotool.stats.spans.matching import (
    SpanPairs,
    boundaries_differ,
    exact_pairs,
    one_to_one,
    overlapping_pairs,
)
from annotool.stats.text.tokens import Tokens

SLOT_OUTCOMES = ("correct", "type", "boundary", "type_and_boundary", "deletions", "insertions")

# What a pair earns for each of the first four outcomes.
_CREDITS = {"partial": (1, 1, 0.5, 0.5), "boundary": (1, 1, 0.0, 0), "overlap": (1, 0, 1.0, 0)}
# Between matchings of equal cost, the one with more exact pairs wins.
_TIE_BREAK = 1e-6


class SlotCosts(NamedTuple):
    """What a span costs for a wrong type, wrong boundaries and both. The defaults are Quaero's."""

    type: float = 0.5
    boundary: float = 0.5
    both: float = 1.0


@dataclass(frozen=True)
class SpanMatch:
    """A system's spans beside the gold's, row for row.

    An unanswered row misses its gold spans and is charged as many false ones, and at least one.
    """

    gold: SpanColumns
    system: SpanColumns
    labels: int
    unanswered: BoolArray

    def exact_statistics(self, beta: float = 1.0) -> ItemStatistics:
        """Precision, recall and F, where a span is right if its boundaries and type both are.

        The plain names are micro averages. Each is undefined as `retrieval` says.

        Source: Tjong Kim Sang and Buchholz (2000), "Introduction to the CoNLL-2000 shared task".

        >>> gold = SpanColumns.of([((0, 1, "A"),)], "AB")
        >>> system = SpanColumns.of([((0, 1, "B"), (0, 1, "A"))], "AB")
        >>> match = SpanMatch(gold, system, 2, np.array([False]))
        >>> round(match.exact_statistics().values()["f1"], 3)
        0.667
        """
        gold = RowLabels(self.gold.row, self.gold.label)
        tp = exact_pairs(self.gold, self.system).a
        charged = self.gold.where(self.unanswered[gold.row])
        rows = contingency_rows(
            RowLabels(gold.row[tp], gold.label[tp]),
            RowLabels(
                np.append(self.system.row, charged.row), np.append(self.system.label, charged.label)
            ),
            gold,
            (len(self.unanswered), self.labels),
            false_marks=self.unanswered & (self.gold.counts == 0),
        )

        def measures(counts: Contingency) -> Measures:
            averages = counts.averages(beta)
            return {name: averages[f"micro_{name}"] for name in F_MEASURES} | averages

        unseen = possible_rows(self.gold.label, self.system.label, self.labels)
        return contingency_statistics(rows, measures, _undefined(), unseen)

    def lenient_statistics(self, prefix: str) -> ItemStatistics:
        """Precision, recall and F1 with each span paired at most once, for the most credit.

        `partial` ignores types, and gives 1 for the same boundaries and 0.5 for an overlap.
        `boundary` gives only the former. `overlap` gives 1 for an overlap of the same type.

        Source: Segura-Bedmar, Martínez and Herrero-Zazo (2013), "SemEval-2013 task 9", which
        calls them partial, exact and type matching.

        >>> gold, system = (SpanColumns.of([((0, end, "A"),)], "A") for end in (4, 6))
        >>> SpanMatch(gold, system, 1, np.array([False])).lenient_statistics("partial").values()
        {'partial_precision': 0.5, 'partial_recall': 0.5, 'partial_f1': 0.5}
        """
        pairs, credit = self._credited(prefix)
        gold = self.gold.counts
        predicted = self.system.counts + self.unanswered * np.maximum(gold, 1)
        tp = np.bincount(self.gold.row[pairs.a], credit, len(gold))
        rows, finish = np.column_stack([tp, predicted, gold]), partial(_retrieval, prefix)
        return ItemStatistics(rows, finish, _undefined(f"{prefix}_"), unseen=RIGHT_AND_WRONG)

    def slot_statistics(self, costs: SlotCosts) -> ItemStatistics:
        """Slot error rate = (deletions + insertions + the costs of substitutions) / gold spans.

        Overlapping spans are paired at the least total cost. The rate can pass 1, and is
        undefined where the gold has no span. The columns are `SLOT_OUTCOMES`.

        Source: Makhoul, Kubala, Schwartz and Weischedel (1999), "Performance measures for
        information extraction".

        >>> gold, system = (SpanColumns.of([((0, end, "A"),)], "A") for end in (4, 6))
        >>> SpanMatch(gold, system, 1, np.array([False])).slot_statistics(SlotCosts()).values()
        {'ser': 0.5}
        """
        pairs, rows = self._slots(costs), len(self.unanswered)
        keys = self.gold.row[pairs.a] * 4 + self._faults(pairs)
        outcomes = np.bincount(keys, minlength=4 * rows).reshape(rows, 4)
        paired, weights = outcomes.sum(axis=1), np.array([0, *costs, 1, 1])

        def finish(totals: FloatArray) -> dict[str, FloatArray]:
            return {"ser": ratio(totals @ weights, totals[:, :-1].sum(axis=1))}

        table = np.column_stack([outcomes, self.gold.counts - paired, self.system.counts - paired])
        return ItemStatistics(table, finish, "the gold has no spans", unseen=np.eye(6)[[0, 4]])

    def overlaps_by_label(self, weights: FloatArray) -> FloatArray:
        """How many of the gold's spans of each type are met by a span of that type.

        `weights` has one entry per row.
        """
        pairs, credit = self._credited("overlap")
        return sums_by(
            self.gold.label[pairs.a], credit * weights[self.gold.row[pairs.a]], self.labels
        )

    def mistakes(self) -> tuple[SpanColumns, SpanColumns]:
        """The gold's spans and the system's that have no exact match."""
        pairs = exact_pairs(self.gold, self.system)
        return _without(self.gold, pairs.a), _without(self.system, pairs.b)

    def paired_labels(self, costs: SlotCosts) -> tuple[IntArray, IntArray, IntArray]:
        """The row and both labels of each slot. A side with no span has the label `labels`."""
        a, b = self._slots(costs)
        missed, false = _without(self.gold, a), _without(self.system, b)
        no_gold, no_system = (np.full(len(side.label), self.labels) for side in (false, missed))
        return (
            np.concatenate([self.gold.row[a], missed.row, false.row]),
            np.concatenate([self.gold.label[a], missed.label, no_gold]),
            np.concatenate([self.system.label[b], no_system, false.label]),
        )

    def _slots(self, costs: SlotCosts) -> SpanPairs:
        """The cheapest pairing. A pair saves one deletion and one insertion."""
        gains = 2 - np.array([-_TIE_BREAK, *costs])
        return one_to_one(self._overlaps, gains[self._faults(self._overlaps)])

    def _credited(self, prefix: str) -> tuple[SpanPairs, FloatArray]:
        credits = np.array(_CREDITS[prefix])
        pairs = one_to_one(self._overlaps, credits[self._faults(self._overlaps)])
        return pairs, credits[self._faults(pairs)]

    @cached_property
    def _overlaps(self) -> SpanPairs:
        return overlapping_pairs(self.gold, self.system)

    def _faults(self, pairs: SpanPairs) -> IntArray:
        """Each pair's place in `SLOT_OUTCOMES`."""
        gold, system, (a, b) = self.gold, self.system, pairs
        return 2 * boundaries_differ(gold, system, pairs) + (gold.label[a] != system.label[b])


def detail_statistics(prefix: str, found: Matches, what: str) -> ItemStatistics:
    """Precision, recall and F1 of relations or attributes. The gold is the first of `found`.

    >>> found = Matches(np.array([1]), np.array([2]), np.array([1]))
    >>> detail_statistics("relation", found, "relations").values()["relation_recall"]
    0.5
    """
    rows = np.column_stack([found.both, found.second, found.first])
    undefined = _undefined(f"{prefix}_", what)
    return ItemStatistics(rows, partial(_retrieval, prefix), undefined, unseen=RIGHT_AND_WRONG)


def _retrieval(prefix: str, totals: FloatArray) -> dict[str, FloatArray]:
    """From the totals of what is right, what was predicted and what the gold has."""
    measures = retrieval(totals[:, 0], totals[:, 1], totals[:, 2])
    return {f"{prefix}_{name}": measures[name] for name in ("precision", "recall", "f1")}


def token_statistics(gold: Tokens, system: Tokens, sentence: IntArray) -> ItemStatistics:
    """Token accuracy = tokens with the gold's tag / tokens. It is undefined with no tokens.

    `sentence` is the system's sentence for each of the gold's, or MISSING where it has none.

    >>> from annotool.stats.text.tokens import coded
    >>> token_statistics(coded([["VBD", "NA"]]), coded([["XBD", "NA"]]), np.array([0])).values()
    {'token_accuracy': 0.5}
    """
    code = {tag: n for n, tag in enumerate(gold.vocabulary)}
    as_gold = np.array([code.get(tag, MISSING) for tag in system.vocabulary], dtype=int)
    answered = np.flatnonzero(sentence >= 0)
    expected, predicted = gold.take(answered), system.take(sentence[answered])
    is_right = expected.codes == as_gold[predicted.codes]
    right = np.bincount(answered[expected.text_of[is_right]], minlength=len(gold))
    return ratio_statistics("token_accuracy", right, gold.lengths, "there are no tokens")


def _without(columns: SpanColumns, spans: IntArray) -> SpanColumns:
    return columns.where(np.bincount(spans, minlength=len(columns.label)) == 0)


def _undefined(prefix: str = "", what: str = "spans") -> dict[str, str]:
    precision = dict.fromkeys(
        [f"{prefix}precision", "micro_precision"], f"the system has no {what}"
    )
    return defaultdict(lambda: f"the gold has no {what}", precision)
