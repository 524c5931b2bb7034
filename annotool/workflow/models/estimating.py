"""`annotool.estimate`: label shares or a mean over all items, corrected by a human sample."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Unpack

import numpy as np

from annotool.formats.options import TaskKeywords
from annotool.formats.predictions.models import ModelOptions
from annotool.model.arrays import BoolArray, FloatArray
from annotool.model.errors import InputError
from annotool.model.estimate import Estimate
from annotool.model.messages import Notice, counted, listed
from annotool.model.models import ModelAnswers
from annotool.model.progress import Progress, silent
from annotool.model.serialising import json_keys
from annotool.reports.blocks import Block, Content, Paragraph, Section, Table
from annotool.reports.result import Result
from annotool.stats.prediction_powered import corrected_mean
from annotool.workflow.models.inputs import Compared, compared

MEAN = "mean"

_MIN_SAMPLE = 5
# A rating with no more steps than this has limits, and an exact interval to fall back on.
_MAX_STEPS = 11
# The sample is doubted where the model's predictions on it differ by this many standard errors.
_SUSPECT = 3.5


@dataclass(frozen=True)
class Quantity:
    """A label's share, or the mean."""

    name: str
    is_share: bool
    estimate: Estimate
    people_alone: Estimate
    model_alone: float
    # The interval is made of exact binomial limits.
    exact: bool


@json_keys(
    "model", "items", "sampled", "quantities", "notices", "methods", optional=["measures", "shares"]
)
@dataclass(frozen=True)
class EstimateResult(Result):
    model: str
    items: int
    sampled: int
    # How the sample came about, as a sentence.
    sampling: str
    quantities: Sequence[Quantity]
    notices: Sequence[Notice]

    @property
    def measures(self) -> Mapping[str, Estimate] | None:
        """The mean, for ratings."""
        return {q.name: q.estimate for q in self.quantities if not q.is_share} or None

    @property
    def shares(self) -> Mapping[str, Estimate] | None:
        return {q.name: q.estimate for q in self.quantities if q.is_share} or None

    @property
    def title(self) -> str:
        return f"{counted(self.items, 'item')}, from {self.model} and a sample of {self.sampled:,}"

    @property
    def methods(self) -> str:
        """What was done, as a paragraph for a paper."""
        what = " and ".join(
            n for n, own in (("the mean", self.measures), ("label shares", self.shares)) if own
        )
        exact = [quantity.name for quantity in self.quantities if quantity.exact]
        fallback = (
            f" For {listed(exact, 20)}, the sample has too few informative items for a normal "
            "interval, so the interval is made of exact binomial limits."
        )
        return (
            f"We estimated {what} over {counted(self.items, 'item')} by prediction-powered "
            "inference (PPI++; Angelopoulos, Duchi and Zrnic 2023), with 95% intervals. The "
            f"predictions of {self.model} were corrected by independent human answers on "
            f"{self.sampled:,} of the items, averaged within each item. {self.sampling}"
            + (fallback if exact else "")
        )

    def sections(self) -> Sequence[Section]:
        methods = Section("Methods", [Paragraph(self.methods, quotable=True)], True)
        return [Section("Estimate", self._blocks), methods]

    def _blocks(self) -> list[Block]:
        rows: list[list[Content]] = [
            [
                f"Items with {q.name}" if q.is_share else "Mean",
                *(q.estimate, q.people_alone, q.model_alone, "exact" if q.exact else "normal"),
            ]
            for q in self.quantities
        ]
        caption = (
            "The estimate is what people would have said of all the items. The model's own figure "
            "has its bias, and no interval. A share is that of the items, and each is estimated "
            f"by itself, so shares need not add up to 1. {self.sampling}"
        )
        columns = ["", "Estimate", "People alone", "Model alone", "Interval"]
        return [Table("", columns, rows, caption, whole=True)]


class _Design(NamedTuple):
    # For each row of the model: it is one of the items, and it is in the human sample.
    inside: BoolArray
    sampled: BoolArray
    weights: FloatArray | None
    description: str
    is_recorded: bool
    notices: Sequence[Notice] = ()


def estimate(
    people: Any,
    model: Any = None,
    *,
    name: str | None = None,
    assume_random: bool = False,
    system_column: str | None = None,
    progress: Progress = silent,
    **reading: Unpack[TaskKeywords],
) -> EstimateResult:
    """Estimate label shares or the mean over all items, from a model and a random human sample.

    Args:
        people: A project, or answers as for `judge`. Answers in files are taken to be a random
            sample of the model's items. A project uses the samples that it has drawn.
        model: Predictions for all the items: a path, a frame, a sequence, a mapping, or the name
            of a project's model. By default, a project's only one.
        name: The model to use, where the source holds several.
        assume_random: Take a project's answered items to be a random sample, though it did not
            draw them.
        system_column: The column of the model's answers.
        progress: Is told of each step.
        reading: How to read people's answers, such as `task`, `kind` and `item_column`.
    """
    options, sources = ModelOptions(system_column=system_column), [] if model is None else [model]
    with compared(people, sources, options, reading, progress) as sides:
        chosen = [own for own in sides.models if name in (None, own.name)]
        if len(chosen) != 1:
            raise InputError(
                "which_model",
                "Choose one of the models {names} with {option.name}.",
                names=listed(own.name for own in sides.models),
            )
        [predicted] = chosen
        design = _design(sides, predicted, assume_random)
    if design.sampled.sum() < _MIN_SAMPLE:
        raise InputError(
            "sample_too_small",
            "People have answered {items} of the random sample. An estimate needs {least} or more.",
            items=counted(int(design.sampled.sum()), "item"),
            least=_MIN_SAMPLE,
        )
    # The notices of other models in the same source say nothing about this estimate.
    own = [n for n in sides.notices if n.parameters.get("name", predicted.name) == predicted.name]
    notices, quantities, is_suspect = [*own, *design.notices], [], False
    rest = design.inside & ~design.sampled
    for title, is_share, y, f, bounds in _columns(sides, predicted):
        weights = None if design.weights is None else design.weights[design.sampled]
        alone = float(f[design.inside & predicted.given].mean())
        found = corrected_mean(y[design.sampled], f[design.sampled], f[rest], weights, bounds)
        quantities.append(
            Quantity(title, is_share, found.estimate, found.people, alone, found.exact)
        )
        is_suspect |= not design.is_recorded and _differ(f[design.sampled], f[rest])
    if predicted.confidence is not None and not design.is_recorded:
        is_suspect |= _differ(*(predicted.confidence[rows] for rows in (design.sampled, rest)))
    if is_suspect:
        notice = Notice(
            "sample_not_random",
            "The items that people answered differ from the others in what {name} says of them, so "
            "they are hardly a random sample. If they are not, this estimate does not hold.",
            name=predicted.name,
        )
        notices.append(notice)
    counts = int(design.inside.sum()), int(design.sampled.sum())
    return EstimateResult(predicted.name, *counts, design.description, quantities, notices)


def _design(sides: Compared, model: ModelAnswers, assume_random: bool) -> _Design:
    answered = np.bincount(sides.answers.item, minlength=len(model)) > 0
    assumed = "The answered items were taken to be a simple random sample."
    if sides.project is None:
        if assume_random:
            raise InputError("option_not_applicable", "{option.assume_random} goes with a project.")
        return _Design(answered | model.given, answered, None, assumed, is_recorded=False)
    from annotool.storage import items, samples
    from annotool.workflow.item_weights import covering, weighting

    with sides.project.database.read() as tx:
        inside, drawn = np.isin(np.arange(len(model)), items.active(tx)), samples.read_all(tx)
    if answered[inside].all():
        return _Design(inside, answered, None, "People answered every item.", is_recorded=True)
    if assume_random:
        return _Design(inside, answered, None, assumed, is_recorded=False)
    waves = [wave for wave in covering(drawn, int(inside.sum())) if answered[wave.items].any()]
    if not waves:
        raise InputError(
            "no_random_sample",
            "No answered item is from a random sample of all the project's items. Draw one with "
            "{action.sample}, and have it answered. If you drew the answered items at random "
            "yourself, give {option.assume_random:True}.",
        )
    members = inside & np.isin(np.arange(len(model)), np.concatenate([w.items for w in waves]))
    found, notices = weighting(waves, answered & members), []
    if others := int((answered & ~members).sum()):
        template = "Left out, as no random sample drew them: people's answers on {items}."
        notices.append(Notice("not_sampled", template, items=counted(others, "item")))
    if unanswered := int((members & ~answered).sum()):
        notice = Notice(
            "sample_unanswered",
            "The sample has no independent answer on {items}. The estimate holds only if those "
            "are like the rest.",
            items=counted(unanswered, "item"),
        )
        notices.append(notice)
    return _Design(inside, answered & members, found.weights, found.description, True, notices)


def _columns(
    sides: Compared, model: ModelAnswers
) -> Iterator[tuple[str, bool, FloatArray, FloatArray, tuple[float, float] | None]]:
    """Each quantity's name, whether it is a share, people's and the model's values, and limits."""
    answers, kind = sides.answers, sides.kind
    sizes = np.bincount(answers.item, minlength=len(model)).clip(1)

    def by_item(of_value: FloatArray) -> FloatArray:
        means: FloatArray = np.bincount(answers.item, of_value[answers.value], len(model)) / sizes
        return means

    theirs, ours = sides.points(answers.values), sides.points(model.values)
    if theirs is not None and ours is not None:
        said, steps = ours[model.value], np.unique(theirs[answers.value])
        every = np.concatenate([steps, said[~np.isnan(said)]])
        bounds = (float(every.min()), float(every.max())) if len(steps) <= _MAX_STEPS else None
        # Any stand-in for a missing prediction leaves the estimate unbiased.
        yield MEAN, False, by_item(theirs), np.nan_to_num(said, nan=float(np.nanmean(said))), bounds
        labels = answers.task.label_names
        named = sides.points(labels)
        assert named is not None
        for point, label in sorted(zip(named[:-1].tolist(), labels, strict=True)):
            yield label, True, by_item(1.0 * (theirs == point)), 1.0 * (said == point), (0, 1)
        return
    if not answers.task.labels:
        raise InputError("nothing_to_estimate", "These answers have no labels and no mean.")
    given, predicted = ([{*kind.labels_in(v)} for v in side.values] for side in (answers, model))
    scores = model.scores
    are_chances = scores is not None and not ((scores < 0) | (scores > 1)).any()
    for label in answers.task.label_names:
        f = np.array([*(label in own for own in predicted), False], float)[model.value]
        if scores is not None and are_chances and label in model.labels:
            column = scores[:, model.labels.index(label)]
            f = np.where(np.isnan(column), f, column)
        yield label, True, by_item(np.array([label in own for own in given], float)), f, (0, 1)


def _differ(sampled: FloatArray, rest: FloatArray) -> bool:
    sampled, rest = sampled[~np.isnan(sampled)], rest[~np.isnan(rest)]
    if min(len(sampled), len(rest)) < _MIN_SAMPLE:
        return False
    error = np.append(sampled, rest).std() * np.sqrt(1 / len(sampled) + 1 / len(rest))
    # One item more or less never counts, which spares rare labels a false alarm.
    slack = np.ptp(rest) / min(len(sampled), len(rest))
    return bool(abs(sampled.mean() - rest.mean()) > _SUSPECT * error + slack + 1e-9)
