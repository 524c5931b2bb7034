"""Each annotator against the others and against gold."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from annotool.kinds.agreement import Study, study_of
from annotool.model.answers import Answers, in_use
from annotool.model.arrays import BoolArray, FloatArray, IntArray, none_for_nan
from annotool.model.progress import Progress
from annotool.model.selection import Selection
from annotool.model.values import Value
from annotool.reports.blocks import Content, Matrix
from annotool.reports.content import number_of
from annotool.stats.agreement.coincidences import Company, label_bias, rating_bias
from annotool.stats.fractions import ratio
from annotool.workflow.agreement import parts
from annotool.workflow.agreement.context import GoldValues
from annotool.workflow.agreement.result import Breakdown, Findings, Row

_VOTES_A_BATCH = 50_000
_MOST_LEFT_OUT = 200
# An item with more distinct values than this is crowded.
_CROWDED = 20
# A few seconds' work on such items, in single labels compared.
_BUDGET = 500_000_000

_MOST_MATRIX_ANNOTATORS = 20
_MOST_LISTED = 1000
_MOST_WITH_INTERVALS = 200
_PAIRS_A_BATCH = 1_000_000


def by_annotator(
    study: Study, measure: str, answers: Answers, gold: GoldValues | None, progress: Progress
) -> Findings:
    progress("Comparing each annotator with the others")
    votes = study.votes
    with_others = Company(study.ratings).mean_closeness(study.closeness)
    if np.isnan(with_others).all() and gold is None:
        return Findings()
    with_gold = None if gold is None else _closeness_to_gold(study, answers.votes(), gold)
    columns = {"annotator": "Annotator", "answers": "Answers"}
    figures: dict[str, list[Content]] = {
        "annotator": list(votes.annotators),
        "answers": np.bincount(votes.annotator, minlength=len(votes.annotators)).tolist(),
    }
    for key, title, column in _figures(study, with_others, with_gold):
        columns[key], figures[key] = title, column

    order = _worst_first(study, with_others)
    columns["without"], figures["without"] = "Without them", [None] * len(votes.annotators)
    left_out = order[: _affordable_to_leave_out(study)] if len(order) > 2 else []
    without = parts.without_each(study, measure, left_out)
    for done, code in enumerate(left_out):
        progress("Leaving out each annotator", done, len(left_out))
        figures["without"][code] = next(without)
    if not left_out:
        del columns["without"]

    rows = [
        _row(votes, code, {key: figures[key][code] for key in columns}, with_others, with_gold)
        for code in order
    ]
    caption = _caption(study, measure, gold, len(left_out), len(order))
    return Findings({"by_annotator": Breakdown("By annotator", columns, rows, caption, "others")})


def _figures(
    study: Study, with_others: FloatArray, with_gold: FloatArray | None
) -> Iterator[tuple[str, str, list[Content]]]:
    yield "others", f"{study.closeness_title} with others", _means(study.votes, with_others)
    if with_gold is not None:
        yield "gold", "With gold", _means(study.votes, with_gold)
    if study.points is not None:
        yield "bias", "Bias", _means(study.votes, rating_bias(study.ratings, study.points))
    elif study.labels:
        label, excess = label_bias(study.ratings, *study.marks(), len(study.labels))
        leans = np.abs(excess) > 1e-9
        names = [study.labels[code] for code in label]
        yield (
            "bias_label",
            "Bias on",
            [n if on else None for n, on in zip(names, leans, strict=True)],
        )
        yield "bias", "Bias", none_for_nan(excess)


def _means(votes: Answers, scores: FloatArray) -> list[Content]:
    known = ~np.isnan(scores)
    annotator, team = votes.annotator[known], len(votes.annotators)
    return none_for_nan(
        ratio(np.bincount(annotator, scores[known], team), np.bincount(annotator, None, team))
    )


def _worst_first(study: Study, with_others: FloatArray) -> list[int]:
    """By the disagreement that each adds in all, so that one bad answer tops no list."""
    known = ~np.isnan(with_others)
    typical = with_others[known].mean() if known.any() else 0
    surplus = np.bincount(study.votes.annotator, np.where(known, with_others - typical, 0))
    return study.team[np.argsort(surplus[study.team], kind="stable")].tolist()


def _affordable_to_leave_out(study: Study) -> int:
    """Where a whole crowd answered an item, comparing its distinct values is most of the work."""
    distinct = np.bincount(study.ratings.counts.item)
    crowded = distinct[distinct > _CROWDED]
    comparisons = study.effort * int((crowded * (crowded - 1) // 2).sum())
    return min(_MOST_LEFT_OUT, parts.affordable_passes(study), 1 + _BUDGET // max(1, comparisons))


def _closeness_to_gold(study: Study, votes: Answers, gold: GoldValues) -> FloatArray:
    """For each vote; NaN where its item has no gold value."""
    gold_of_item = np.full(max(votes.item.max(initial=0), gold.item.max()) + 1, -1)
    gold_of_item[gold.item] = gold.value
    wanted = gold_of_item[votes.item]
    # On a scale, closeness depends on the length that all the values span.
    batches = 1 if study.points is not None else 1 + len(votes) // _VOTES_A_BATCH
    closeness = np.full(len(votes), np.nan)
    for rows in np.array_split(np.argsort(votes.item, kind="stable"), batches):
        known = wanted[rows] >= 0
        right = in_use(gold.values, wanted[rows[known]])
        closeness[rows[known]] = _closeness(study, votes.where(rows).trimmed(), known, *right)
    return closeness


def _closeness(
    study: Study, votes: Answers, known: BoolArray, values: Sequence[Value], value: IntArray
) -> FloatArray:
    """Of the `known` votes, each to one of other `values`, by a study that holds both."""
    both = Answers(
        votes.task,
        votes.items,
        votes.annotators,
        (),
        np.append(votes.item, votes.item[known]),
        np.append(votes.annotator, votes.annotator[known]),
        np.append(votes.value, len(votes.values) + value),
    ).with_values([*votes.values, *values])
    joint = study_of(both, replace(study.settings, distances=None))
    given, right = np.split(joint.votes.value, [len(votes)])
    return joint.closeness(given[known], right)


def _row(
    votes: Answers,
    code: int,
    figures: dict[str, Content],
    with_others: FloatArray,
    with_gold: FloatArray | None,
) -> Row:
    name = votes.annotators[code]

    def items(rows: BoolArray | bool = True) -> IntArray:
        return np.sort(votes.item[(votes.annotator == code) & rows])

    narrower = {"answers": Selection(f"Items that {name} answered", items)}
    if with_gold is not None:
        narrower["gold"] = Selection(
            f"Where {name} differs from gold", lambda: items(with_gold < 1)
        )
    differing = Selection(f"Where {name} differs from another", lambda: items(with_others < 1))
    return Row(figures, differing, narrower)


def _caption(study: Study, measure: str, gold: GoldValues | None, left_out: int, team: int) -> str:
    notes = ["Those who add the most disagreement come first."]
    if study.points is not None:
        notes.append("Bias: how far above the others they rate the same items.")
    elif study.labels:
        notes.append(
            "Bias: how much more often, for each item, they give that label than the others do."
        )
    if left_out:
        which = f", for the first {left_out:,}" if left_out < team else ""
        notes.append(f"Without them: {study.measures()[measure].title} of the rest{which}.")
    if gold is not None and gold.from_votes:
        notes.append(
            f"{gold.from_votes:,} of the {len(gold.item):,} gold values were built from these same "
            "answers, which flatters agreement with gold."
        )
    return " ".join(notes)


class _Pair(NamedTuple):
    first: int
    second: int
    # How many items both answered.
    shared: int


def by_pair(study: Study, progress: Progress) -> Findings:
    pairs = _Pairs(study)
    leading, count = pairs.sharing_most(progress)
    if not count:
        return Findings()
    work = np.cumsum([2 * pair.shared for pair in leading]) / len(study.votes)
    listed = leading[: np.searchsorted(work, parts.affordable_passes(study, cost=4)) + 1]
    drawn = pairs.busiest()
    among = pairs.among(drawn)
    wanted, rows = sorted({*listed, *among}), {}
    with_intervals = set(listed[:_MOST_WITH_INTERVALS])
    for done, pair in enumerate(wanted):
        progress("Comparing annotators", done, len(wanted))
        rows[pair] = pairs.row(pair, intervals=pair in with_intervals)
    measures = parts.titles(study, study.pair_measures())
    columns = {"first": "Annotator", "second": "With", "items": "Items"} | measures
    caption = parts.only_the(len(listed), count, "pair", "that share the most items")
    table = Breakdown("By pair", columns, [rows[pair] for pair in listed], caption)
    placed = {(pair.first, pair.second): rows[pair] for pair in among}
    matrices = {"pair_matrix": _matrix(study, drawn.tolist(), placed)} if len(drawn) > 2 else {}
    return Findings({"by_pair": table}, matrices)


class _Pairs:
    """Annotators who share an item. One control item makes a pair of every two in a crowd."""

    def __init__(self, study: Study) -> None:
        self._study, votes = study, study.votes
        shape = (len(votes.annotators), len(votes.items))
        ones = np.ones(len(votes), np.int32)
        self._answered = csr_array((ones, (votes.annotator, votes.item)), shape)
        self._answerers = self._answered.T.tocsr()
        self._rows = parts.rows_by_group(votes.annotator, len(votes.annotators))

    def sharing_most(self, progress: Progress) -> tuple[list[_Pair], int]:
        """The pairs to list, and how many there are in all."""
        everyone = np.arange(len(self._study.votes.annotators))
        step = max(1, _PAIRS_A_BATCH // max(1, len(everyone)))
        best, count = np.empty((0, 3), int), 0
        for start in range(0, len(everyone), step):
            progress("Finding pairs of annotators", start, len(everyone))
            found = self._led_by(everyone[start : start + step])
            best, count = np.vstack([best, found]), count + len(found)
            best = best[np.argsort(-best[:, 2], kind="stable")[:_MOST_LISTED]]
        return list(map(_Pair._make, best.tolist())), count

    def among(self, annotators: IntArray) -> list[_Pair]:
        found = self._led_by(annotators)
        return list(map(_Pair._make, found[np.isin(found[:, 1], annotators)].tolist()))

    def _led_by(self, annotators: IntArray) -> IntArray:
        """In order, a row for each pair of one of these and a later annotator."""
        together = (self._answered[annotators] @ self._answerers).sorted_indices().tocoo()
        first, second = annotators[together.row], together.col
        return np.column_stack([first, second, together.data])[first < second]

    def busiest(self) -> IntArray:
        """The annotators with the most to compare, in their own order."""
        load = self._answered @ (self._answerers.sum(axis=1) - 1)
        most = min(_MOST_MATRIX_ANNOTATORS, np.count_nonzero(load))
        return np.sort(np.argsort(-load, kind="stable")[:most])

    def row(self, pair: _Pair, *, intervals: bool) -> Row:
        study = self._study
        names = study.votes.annotators[pair.first], study.votes.annotators[pair.second]
        votes = partial(self._votes, self._rows[pair.first], self._rows[pair.second])
        figures: dict[str, Content] = {"first": names[0], "second": names[1], "items": pair.shared}
        figures |= parts.measure_part(study, votes(), study.pair_measures(), intervals=intervals)
        both = " and ".join(names)
        shared = parts.compared(f"Items that {both} answered", votes)
        return Row(figures, parts.disputes(f"Where {both} differ", votes), {"items": shared})

    def _votes(self, ones: IntArray, others: IntArray) -> Answers:
        votes = self._study.votes
        _, ours, theirs = np.intersect1d(
            votes.item[ones], votes.item[others], assume_unique=True, return_indices=True
        )
        return votes.where(np.append(ones[ours], others[theirs]))


def _matrix(study: Study, drawn: list[int], rows: dict[tuple[int, int], Row]) -> Matrix:
    measure = study.pair_measures()[0]
    cells = np.full((len(drawn), len(drawn)), np.nan)
    for (one, other), row in rows.items():
        i, j = drawn.index(one), drawn.index(other)
        cells[i, j] = cells[j, i] = np.nan if (value := number_of(row[measure])) is None else value

    def select(i: int, j: int) -> Selection:
        row = rows.get((drawn[min(i, j)], drawn[max(i, j)]))
        return row.items if row else Selection("Nothing to compare", lambda: np.empty(0, int))

    names = [study.votes.annotators[code] for code in drawn]
    caption = parts.only_the(len(drawn), len(study.team), "annotator", "who share the most items")
    title = f"{study.measures()[measure].title} of each pair"
    return Matrix(title, "Annotator", "Other annotator", names, names, cells, select, caption)
