"""Scoring ranked documents against graded ones. A row is a query."""

import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import zip_longest
from typing import Any

import numpy as np
import polars as pl

from annotool.kinds.cells import number_text
from annotool.kinds.measures import MEASURES
from annotool.kinds.rating.scoring import RatingScoring
from annotool.kinds.scoring import NO_PREDICTION, Alignment, Breakdown, Comparison, Outputs, Scoring
from annotool.model.arrays import FloatArray, whole_numbers
from annotool.model.items import Item
from annotool.model.ragged import ranges
from annotool.model.task import Task
from annotool.stats.item_statistics import ItemStatistics, mean_statistics
from annotool.stats.scoring.ranking import Graded, RankedLists, ideal_order

_MEASURES = (
    *("map", "ndcg", "ndcg@10", "mrr", "p@5", "p@10"),
    *("recall@10", "recall@100", "r_precision"),
)
_TAKE_CUTOFF = "|".join(name for name, measure in MEASURES.items() if measure.takes_cutoff)
_WITH_CUTOFF = re.compile(rf"(?:{_TAKE_CUTOFF})@[1-9]\d{{0,8}}")
_DOCUMENTS_SHOWN = 10


class RelevanceComparison(Comparison):
    """Both sides hold `Rankings`."""

    unit = "query"

    @property
    def measures(self) -> Sequence[str]:
        return _MEASURES

    @property
    def headline(self) -> Sequence[str]:
        return ("map", "ndcg", "ndcg@10", "mrr", "p@10", "recall@100")

    def compute(self, family: str) -> ItemStatistics:
        return mean_statistics({family: self._by_query(family)})

    def settings(self, measures: Sequence[str]) -> Mapping[str, object]:
        gain = "exponential" if self.options.exponential_gain else "linear"
        return {"relevant-from": number_text(self._lists.level), "gain": gain}

    def caption(self, measures: Sequence[str]) -> str:
        return f"A document is relevant from the grade {number_text(self._lists.level)} up."

    def counts(self, measures: Sequence[str]) -> Mapping[str, Mapping[str, float]]:
        return {"documents": {name: sum(counts) for name, counts in self._documents().items()}}

    def breakdown(self, measures: Sequence[str], intervals: bool, seed: int) -> Breakdown:
        scores = {measure: self._by_query(measure).tolist() for measure in measures}
        return Breakdown("query", "queries", None, {**self._documents(), **scores})

    def losses(self) -> FloatArray:
        return ((1 - self._by_query("ndcg")) * (self._lists.relevant > 0)).round(12)

    def alignment(self, row: int, item: Item) -> Alignment:
        """Rank by rank, the grade that belongs there and the grade that the system put there."""
        grades = dict(self.gold[row])
        ideal = [grade for grade in grades.values() if grade > 0][:_DOCUMENTS_SHOWN]
        if self.system[row] is None:
            return [(" ".join(map(number_text, ideal)), NO_PREDICTION)]
        predicted = [grades.get(document, 0) for document, _ in self.system[row][:_DOCUMENTS_SHOWN]]
        ideal += [0] * (len(predicted) - len(ideal))
        return list(zip_longest(map(number_text, ideal), map(number_text, predicted), fillvalue=""))

    def _documents(self) -> dict[str, list[int]]:
        lengths = np.append(np.diff(self.system.values.offsets), 0)
        return {
            "relevant": whole_numbers(self._lists.relevant),
            "returned": whole_numbers(lengths[self.system.value]),
            "relevant_returned": whole_numbers(self._lists.hits()),
        }

    def _by_query(self, measure: str) -> FloatArray:
        lists, (name, _, cutoff) = self._lists, measure.partition("@")
        if name in ("r_precision", "bpref"):
            return lists.r_precision() if name == "r_precision" else lists.bpref()
        measures = {
            "p": lists.precision,
            "recall": lists.recall,
            "map": lists.average_precision,
            "mrr": lists.reciprocal_rank,
            "ndcg": lists.ndcg,
        }
        return measures[name](float(cutoff or "inf"))

    @cached_property
    def _lists(self) -> RankedLists:
        judged, options = _table(self.gold).rename({"number": "grade"}), self.options
        # Most documents were never judged, and are dropped faster than they are joined.
        seen = pl.col("document").is_in(judged["document"].implode())
        returned = _ranked(_table(self.system)).filter(seen).join(judged, on=["row", "document"])
        columns = returned.sort("row", "rank").select("row", "rank", "grade")
        return RankedLists(
            Graded(*(column.to_numpy() for column in columns)),
            ideal_order(judged["row"].to_numpy(), judged["grade"].to_numpy()),
            len(self.gold),
            1 if options.relevance_level is None else options.relevance_level,
            options.exponential_gain,
        )


class RelevanceScoring(Scoring):
    comparison = RelevanceComparison
    offered = (*_MEASURES, "bpref")
    settings = ("relevance_level", "exponential_gain")
    by_query = True
    max_vote_pairs = 400_000
    missing_rule = "Each scores 0"

    def takes(self, outputs: Outputs) -> bool:
        return outputs.columnar or outputs.numeric

    def row_nouns(self, gold: Outputs) -> tuple[str, str]:
        return "query", "queries"

    def measure_named(self, name: str) -> str | None:
        return name.lower() if _WITH_CUTOFF.fullmatch(name.lower()) else super().measure_named(name)

    def coerce(self, task: Task, raw: Any) -> Any:
        return self.for_votes.coerce(task, raw)

    @property
    def for_votes(self) -> Scoring:
        return RatingScoring(self.kind)


def _table(side: Outputs) -> pl.DataFrame:
    """The documents of each row, one row after the other."""
    rankings, rows = side.values, np.flatnonzero(side.answered)
    lengths = np.diff(rankings.offsets)[side.value[rows]]
    documents, numbers = rankings.documents, rankings.numbers
    if not np.array_equal(side.value[rows], np.arange(len(rankings))):
        places = ranges(rankings.offsets[side.value[rows]], lengths)
        documents, numbers = documents.gather(places), numbers[places]
    return pl.DataFrame({"row": np.repeat(rows, lengths), "document": documents, "number": numbers})


def _ranked(table: pl.DataFrame) -> pl.DataFrame:
    """By falling score and then, as trec_eval breaks ties, by falling id."""
    row = table["row"].to_numpy()
    first = np.searchsorted(row, np.arange(row.max(initial=0) + 1))
    ordered = table.sort("row", "number", "document", descending=[False, True, True])
    return ordered.with_columns(rank=np.arange(1, len(row) + 1) - first[row])
