"""Measures of ranked lists, query by query, as `trec_eval -c` has them.

Sources: Manning, Raghavan and Schütze (2008), "Introduction to Information Retrieval", chapter 8;
Järvelin and Kekäläinen (2002), "Cumulated gain-based evaluation of IR techniques"; Buckley and
Voorhees (2004), "Retrieval evaluation with incomplete information".
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from annotool.model.arrays import BoolArray, FloatArray, IntArray
from annotool.stats.fractions import share
from annotool.stats.grouping import sums_by

# Beyond this, a sum of gains would overflow.
_HIGHEST_EXPONENT = 1000


class Graded(NamedTuple):
    """Judged documents, sorted by query and then by rank, which counts from 1."""

    query: IntArray
    rank: IntArray
    grade: FloatArray


def ideal_order(query: IntArray, grade: FloatArray) -> Graded:
    order = np.lexsort((-grade, query))
    query = query[order]
    return Graded(query, np.arange(1, len(query) + 1) - np.searchsorted(query, query), grade[order])


@dataclass(frozen=True)
class RankedLists:
    """`returned` holds the judged documents that the system returned, and `ideal` all of them.

    A document is relevant from the grade `level` up. A query with nothing relevant, or with
    nothing returned, scores 0, so no measure is undefined.

    >>> ideal = ideal_order(np.zeros(3, int), np.ones(3))
    >>> lists = RankedLists(Graded(np.array([0]), np.array([1]), np.ones(1)), ideal, queries=1)
    >>> lists.precision(5).tolist(), lists.ndcg().round(4).tolist()
    ([0.2], [0.4693])
    """

    returned: Graded
    ideal: Graded
    queries: int
    level: float = 1
    exponential_gain: bool = False

    def precision(self, cutoff: float) -> FloatArray:
        """P@k = relevant documents in the first k / k."""
        return self.hits(cutoff) / cutoff

    def recall(self, cutoff: float = np.inf) -> FloatArray:
        """Relevant documents in the first k / relevant documents."""
        return share(self.hits(cutoff), self.relevant)

    def r_precision(self) -> FloatArray:
        """P@R, where the query has R relevant documents."""
        return share(self.hits(self.relevant[self.returned.query]), self.relevant)

    def average_precision(self, cutoff: float = np.inf) -> FloatArray:
        """The sum over ranks of P(k) × (R(k) - R(k - 1)). Its mean over queries is MAP."""
        precision = self._so_far(self._hit) / self.returned.rank
        return share(self._summed(precision * self._within(cutoff)), self.relevant)

    def reciprocal_rank(self, cutoff: float = np.inf) -> FloatArray:
        """1 / the rank of the first relevant document. Its mean over queries is MRR."""
        first = self._within(cutoff) & (self._so_far(self._hit) == 1)
        return self._summed(first / self.returned.rank)

    def ndcg(self, cutoff: float = np.inf) -> FloatArray:
        """Σ gain / log2(rank + 1), over that of the ideal order. Gain = grade, or 2^grade - 1."""
        return share(self._dcg(self.returned, cutoff), self._dcg(self.ideal, cutoff))

    def bpref(self) -> FloatArray:
        """The mean over relevant documents of 1 - min(judged irrelevant above, R) / min(N, R)."""
        relevant = self.relevant[self.returned.query]
        irrelevant = sums_by(self.ideal.query, self._irrelevant(self.ideal), self.queries)
        above = np.minimum(self._so_far(self._irrelevant(self.returned)), relevant)
        credit = 1 - share(above, np.minimum(irrelevant[self.returned.query], relevant))
        return share(self._summed(credit * self._hit), self.relevant)

    def hits(self, cutoff: float | FloatArray = np.inf) -> FloatArray:
        return self._summed(self._within(cutoff))

    @cached_property
    def relevant(self) -> FloatArray:
        return sums_by(self.ideal.query, self.ideal.grade >= self.level, self.queries)

    @cached_property
    def _hit(self) -> BoolArray:
        return self.returned.grade >= self.level

    def _irrelevant(self, documents: Graded) -> BoolArray:
        """A negative grade marks a document that nobody judged."""
        return (documents.grade >= 0) & (documents.grade < self.level)

    def _within(self, cutoff: float | FloatArray) -> BoolArray:
        return self._hit & (self.returned.rank <= cutoff)

    def _summed(self, amounts: FloatArray | BoolArray) -> FloatArray:
        return sums_by(self.returned.query, amounts, self.queries)

    def _so_far(self, counted: BoolArray) -> IntArray:
        """How many of the query's documents are counted, down to each one."""
        before, query = np.append(0, np.cumsum(counted)), self.returned.query
        return before[1:] - before[np.searchsorted(query, np.arange(self.queries))][query]

    def _dcg(self, documents: Graded, cutoff: float) -> FloatArray:
        grade = documents.grade.clip(0) * (documents.rank <= cutoff)
        gain = np.exp2(grade.clip(max=_HIGHEST_EXPONENT)) - 1 if self.exponential_gain else grade
        return sums_by(documents.query, gain / np.log2(documents.rank + 1), self.queries)
