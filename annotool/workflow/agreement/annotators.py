"""Each annotator against the others and against gold."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from annotool.kinds import kind_named, study_of
from annotool.kinds.agreement import Study
from annotool.kinds.leave_one_out import without_own_vote
from annotool.model import eligibility
from annotool.model.answers import Answers, in_use
from annotool.model.arrays import MISSING, FloatArray, IntArray, none_for_nan
from annotool.model.columnar import concatenated
from annotool.model.estimate import Estimate
from annotool.model.progress import Progress
from annotool.model.selection import Selection
from annotool.model.values import Value
from annotool.reports.blocks import Content
from annotool.stats.agreement.by_annotator import AnnotatorMeans
from annotool.stats.agreement.coincidences import Coincidences, label_bias, rating_bias
from annotool.stats.fractions import ratio
from annotool.workflow.agreement import parts
from annotool.workflow.agreement.changes import Changes
from annotool.workflow.agreement.context import GoldValues
from annotool.workflow.agreement.findings import FigureTable, Findings, Row

_BIAS_LEVEL = 0.05
_MAX_LEFT_OUT = 200
# An item with more distinct values than this is crowded.
_CROWDED = 20
# A few seconds' work on such items, in single labels compared.
_BUDGET = 500_000_000


class _Credit(NamedTuple):
    """For each vote, how well it agrees with something, out of how much. 0 of 0 for nothing."""

    earned: FloatArray
    possible: FloatArray


def by_annotator(
    study: Study, measure: str, answers: Answers, gold: GoldValues | None, progress: Progress
) -> Findings:
    if study.votes.anonymous:
        return Findings()
    progress("Comparing each annotator with the others")
    votes, coincidences = study.votes, Coincidences(study.ratings)
    if not coincidences.others.any() and gold is None:
        return Findings()
    with_others = _Credit(*coincidences.closeness(study.closeness, study.value_sizes))
    with_gold = None if gold is None else _against_gold(study, answers, gold)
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
    changes = Changes(study, measure)
    for done, code in enumerate(left_out):
        progress("Leaving out each annotator", done, len(left_out))
        figures["without"][code] = changes.without(code)
    if not left_out:
        del columns["without"]

    rows = [
        _row(votes, code, {key: figures[key][code] for key in columns}, with_others, with_gold)
        for code in order
    ]
    caption = _caption(study, measure, gold, len(left_out), len(order))
    return Findings({"by_annotator": FigureTable("By annotator", columns, rows, caption, "others")})


def _figures(
    study: Study, with_others: _Credit, with_gold: _Credit | None
) -> Iterator[tuple[str, str, list[Content]]]:
    yield "others", f"{study.closeness_title} with others", _shares(study, with_others)
    if with_gold is not None:
        yield "gold", "With gold", _shares(study, with_gold)
    if study.points is not None:
        means = _mean_differences(study, rating_bias(study.ratings, study.points))
        yield "bias", "Bias", _estimates(study, means, means.interval())
    elif study.labels:
        label, excess = label_bias(study.ratings, *study.marks(), len(study.labels))
        means = _mean_differences(study, excess)
        # Each annotator's label is the most extreme of all, so all of them count as tested.
        tests = len(study.team) * len(study.labels)
        leans = means.p_values() * tests < _BIAS_LEVEL
        sizes = _estimates(study, means, means.interval())
        names = [study.labels[code] for code in label]
        for key, title, column in (("bias_label", "Bias on", names), ("bias", "Bias", sizes)):
            yield key, title, [cell if on else None for cell, on in zip(column, leans, strict=True)]


def _means(study: Study, amount: FloatArray, weight: FloatArray) -> AnnotatorMeans:
    votes = study.votes
    design = study.design.take(votes.item)
    unit = votes.item if design.groups is None else design.groups
    share = design.relative_weights(len(votes))
    team = len(votes.annotators)
    return AnnotatorMeans.of(votes.annotator, unit, amount * share, weight * share, team)


def _mean_differences(study: Study, differences: FloatArray) -> AnnotatorMeans:
    return _means(study, np.nan_to_num(differences), np.isfinite(differences).astype(float))


def _shares(study: Study, credit: _Credit) -> list[Content]:
    means = _means(study, *credit)
    return _estimates(study, means, means.share_interval())


def _estimates(
    study: Study, means: AnnotatorMeans, ends: tuple[FloatArray, FloatArray]
) -> list[Content]:
    low, high = ends if study.settings.intervals else np.full((2, means.team), np.nan)
    columns = map(none_for_nan, (means.value, low, high))
    return [None if row[0] is None else Estimate(*row) for row in zip(*columns, strict=True)]


def _worst_first(study: Study, credit: _Credit) -> list[int]:
    """By the disagreement that each adds in all, so that one bad answer tops no list."""
    typical = ratio(credit.earned.sum(), credit.possible.sum(), 0.0)
    surplus = np.bincount(study.votes.annotator, credit.earned - typical * credit.possible)
    return study.team[np.argsort(surplus[study.team].round(9), kind="stable")].tolist()


def _affordable_to_leave_out(study: Study) -> int:
    """Where a whole crowd answered an item, comparing its distinct values is most of the work."""
    distinct = np.bincount(study.ratings.counts.item)
    crowded = distinct[distinct > _CROWDED]
    comparisons = study.effort * int((crowded * (crowded - 1) // 2).sum())
    return min(_MAX_LEFT_OUT, parts.affordable_passes(study), 1 + _BUDGET // max(1, comparisons))


def _against_gold(study: Study, answers: Answers, gold: GoldValues) -> _Credit:
    """Each independent answer against gold that it had no part in."""
    own = eligibility.independent(answers)
    values, wanted = _gold_for_each(own, eligibility.votes(answers), gold)
    known = wanted != MISSING
    values, value = in_use(values, wanted[known])
    own = own.trimmed()
    # Closeness is between the values of one study, so the gold's join the votes in a new one.
    both = Answers(
        own.task,
        own.items,
        own.annotators,
        (),
        np.append(own.item, own.item[known]),
        np.append(own.annotator, own.annotator[known]),
        np.append(own.value, len(own.values) + value),
    ).with_values(concatenated(own.values, values))
    joint = study_of(both, replace(study.settings, distances=None))
    given, true = np.split(joint.votes.value, [len(own)])
    earned, possible = np.zeros((2, len(own)))
    possible[known] = (joint.value_sizes[given[known]] + joint.value_sizes[true]) / 2
    earned[known] = joint.closeness(given[known], true) * possible[known]
    return _Credit(earned, possible)


def _gold_for_each(
    own: Answers, votes: Answers, gold: GoldValues
) -> tuple[Sequence[Value], IntArray]:
    """The gold value that each of `own` is held against, as a code into the list, or MISSING."""
    decided = np.full(max(len(own.items), gold.item.max(initial=0) + 1), MISSING)
    decided[gold.item] = gold.value
    wanted = decided[own.item]
    if gold.rule is None:
        return gold.values, wanted
    consensus = kind_named(votes.task.kind).consensus
    rebuilt, value = without_own_vote(consensus, votes, consensus.fitted(votes, gold.rule))
    keys = [a.item.astype(np.int64) * len(a.annotators) + a.annotator for a in (own, votes)]
    _, ours, theirs = np.intersect1d(keys[0], keys[1], assume_unique=True, return_indices=True)
    usable = (wanted[ours] == MISSING) & (value[theirs] != MISSING)
    usable &= ~np.isin(own.item[ours], gold.gray)
    wanted[ours[usable]] = len(gold.values) + value[theirs[usable]]
    return concatenated(gold.values, rebuilt), wanted


def _row(
    votes: Answers,
    code: int,
    figures: dict[str, Content],
    with_others: _Credit,
    with_gold: _Credit | None,
) -> Row:
    name, items = votes.annotators[code], partial(_items_of, votes, code)
    narrower = {"answers": Selection(f"Items that {name} answered", items)}
    if with_gold is not None:
        narrower["gold"] = Selection(f"Where {name} differs from gold", partial(items, with_gold))
    differing = Selection(f"Where {name} differs from another", partial(items, with_others))
    return Row(figures, differing, narrower)


def _items_of(votes: Answers, annotator: int, credit: _Credit | None = None) -> IntArray:
    """The annotator's items. With a `credit` for each vote, those where it falls short."""
    own = votes.annotator == annotator
    return np.sort(
        votes.item[own if credit is None else own & (credit.earned < credit.possible - 1e-9)]
    )


def _caption(study: Study, measure: str, gold: GoldValues | None, left_out: int, team: int) -> str:
    notes = [
        "Those who add the most disagreement come first.",
        "Where their intervals overlap, the order may be chance.",
    ]
    if study.points is not None:
        notes.append("Bias: how far above the others they rate the same items.")
    elif study.labels:
        notes.append(
            "Bias: how much more often, per item, they give that label than the others do. "
            "It is shown only where a test, corrected for all annotators and labels, finds it."
        )
    if left_out:
        which = f", for the first {left_out:,}" if left_out < team else ""
        notes.append(f"Without them: {study.measures()[measure].title} of the rest{which}.")
    if gold is not None and gold.rule is not None:
        notes.append(
            "With gold: against the lead's decision or, where there is none, the value that the "
            "other annotators' votes settle without their own."
        )
    return " ".join(notes)
