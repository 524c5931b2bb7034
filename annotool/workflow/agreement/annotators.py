"""Each annotator against the others and against gold."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from annotool.kinds import study_of
from annotool.kinds.agreement import Study
from annotool.model import eligibility
from annotool.model.answers import Answers, in_use
from annotool.model.arrays import FloatArray, IntArray, none_for_nan
from annotool.model.progress import Progress
from annotool.model.selection import Selection
from annotool.reports.blocks import Content
from annotool.stats.agreement.coincidences import Coincidences, label_bias, rating_bias
from annotool.stats.fractions import ratio
from annotool.workflow.agreement import parts
from annotool.workflow.agreement.context import GoldValues
from annotool.workflow.agreement.findings import FigureTable, Findings, Row

_MAX_LEFT_OUT = 200
# An item with more distinct values than this is crowded.
_CROWDED = 20
# A few seconds' work on such items, in single labels compared.
_BUDGET = 500_000_000


def by_annotator(
    study: Study, measure: str, answers: Answers, gold: GoldValues | None, progress: Progress
) -> Findings:
    if study.votes.anonymous:
        return Findings()
    progress("Comparing each annotator with the others")
    votes = study.votes
    with_others = Coincidences(study.ratings).mean_closeness(study.closeness)
    if np.isnan(with_others).all() and gold is None:
        return Findings()
    with_gold = (
        None if gold is None else _closeness_to_gold(study, eligibility.independent(answers), gold)
    )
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
    return Findings({"by_annotator": FigureTable("By annotator", columns, rows, caption, "others")})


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
    return min(_MAX_LEFT_OUT, parts.affordable_passes(study), 1 + _BUDGET // max(1, comparisons))


def _closeness_to_gold(study: Study, votes: Answers, gold: GoldValues) -> FloatArray:
    """For each vote; NaN where its item has no gold value."""
    gold_of_item = np.full(max(votes.item.max(initial=0), gold.item.max()) + 1, -1)
    gold_of_item[gold.item] = gold.value
    wanted = gold_of_item[votes.item]
    known = wanted >= 0
    values, value = in_use(gold.values, wanted[known])
    votes = votes.trimmed()
    # Closeness is between the values of one study, so the gold's join the votes in a new one.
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
    closeness = np.full(len(votes), np.nan)
    closeness[known] = joint.closeness(given[known], right)
    return closeness


def _row(
    votes: Answers,
    code: int,
    figures: dict[str, Content],
    with_others: FloatArray,
    with_gold: FloatArray | None,
) -> Row:
    name = votes.annotators[code]

    items = partial(_items_of, votes, code)
    narrower = {"answers": Selection(f"Items that {name} answered", items)}
    if with_gold is not None:
        narrower["gold"] = Selection(f"Where {name} differs from gold", partial(items, with_gold))
    differing = Selection(f"Where {name} differs from another", partial(items, with_others))
    return Row(figures, differing, narrower)


def _items_of(votes: Answers, annotator: int, closeness: FloatArray | None = None) -> IntArray:
    """The annotator's items. With a `closeness` for each vote, those where it is below 1."""
    own = votes.annotator == annotator
    return np.sort(votes.item[own if closeness is None else own & (closeness < 1)])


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
