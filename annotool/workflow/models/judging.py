"""`annotool.judge`: may a model replace an annotator?"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Unpack

import numpy as np

from annotool.formats.options import TaskKeywords
from annotool.formats.predictions.models import ModelOptions
from annotool.kinds import Form
from annotool.kinds.scoring import Outputs, ScoreOptions, ScoringInput
from annotool.model.answers import Answers
from annotool.model.arrays import MISSING, FloatArray, IntArray
from annotool.model.errors import InputError
from annotool.model.estimate import Estimate
from annotool.model.messages import Notice, counted, listed
from annotool.model.models import EPSILON, ModelAnswers
from annotool.model.progress import Progress, silent
from annotool.model.ragged import offsets_of
from annotool.model.serialising import json_keys
from annotool.reports.blocks import Block, Content, Paragraph, Section, Table
from annotool.reports.result import Result
from annotool.stats import alt_test
from annotool.stats.prediction_powered import sample_mean
from annotool.workflow.models.inputs import Compared, compared

_BANDS = 5
_MIN_PEOPLE = 3
_SCORING = {
    "accuracy": "the share of equal answers",
    "rmse": "the root mean squared error",
    "errors": "the number of errors",
}


@dataclass(frozen=True)
class AgainstPerson:
    name: str
    items: int
    advantage_probability: float
    p: float
    beaten: bool


@dataclass(frozen=True)
class ConfidenceBand:
    low: float
    high: float
    # The mean share of an item's human answers that equal the model's.
    accuracy: Estimate
    # The same for all the items with at least this confidence, and their share of the items.
    accuracy_from_here: Estimate
    share_from_here: float


@dataclass(frozen=True)
class Verdict:
    name: str
    # The share of the tested annotators whom the model may replace.
    winning_rate: float
    advantage_probability: float
    passed: bool
    items: int
    annotators: Sequence[AgainstPerson]
    by_confidence: Sequence[ConfidenceBand]


@json_keys("models", "epsilon", "scoring", "notices", "methods")
@dataclass(frozen=True)
class JudgeResult(Result):
    models: Sequence[Verdict]
    epsilon: float
    # "accuracy", "rmse" or "errors".
    scoring: str
    notices: Sequence[Notice]

    @property
    def title(self) -> str:
        who = self.models[0].name if len(self.models) == 1 else "a model"
        return f"May {who} replace an annotator?"

    @property
    def methods(self) -> str:
        """What was done, as a paragraph for a paper."""
        outcomes = " ".join(
            f"On {counted(m.items, 'item')} and {counted(len(m.annotators), 'annotator')}, "
            f"{m.name} {'passed' if m.passed else 'did not pass'}, with a winning rate of "
            f"{m.winning_rate:.2f} and an advantage probability of {m.advantage_probability:.2f}."
            for m in self.models
        )
        return (
            "We ran the Alternative Annotator Test (Calderon, Reichart and Dror 2025) on the items "
            "with a prediction and two or more independent human answers. Each annotator with at "
            f"least {alt_test.MIN_ITEMS} such items was left out in turn, and they and the model "
            f"were scored against the other annotators by {_SCORING[self.scoring]}. One-sided "
            f"t-tests with epsilon = {self.epsilon:g} were corrected by Benjamini-Yekutieli at "
            f"{alt_test.FALSE_DISCOVERY_RATE:g}. A model passes if at least half of them reject. "
            + outcomes
        )

    def sections(self) -> Sequence[Section]:
        several = len(self.models) > 1
        sections = [
            Section("Verdict", self._verdicts),
            Section("By annotator", self._people, several),
        ]
        if any(model.by_confidence for model in self.models):
            sections.append(Section("By confidence", self._confidence))
        return [*sections, Section("Methods", [Paragraph(self.methods, quotable=True)], True)]

    def _verdicts(self) -> list[Block]:
        rows: list[list[Content]] = [
            [m.name, "yes" if m.passed else "no", m.winning_rate, m.advantage_probability, m.items]
            for m in sorted(self.models, key=lambda m: -m.advantage_probability)
        ]
        caption = (
            "The winning rate is the share of annotators whom the model is shown to match, within "
            f"epsilon = {self.epsilon:g}. It passes at 0.5. The advantage probability is how often "
            "it does at least as well as an annotator: use it to compare models. With few "
            "items per annotator, even a good model cannot be shown to pass."
        )
        columns = ["Model", "Passes", "Winning rate", "Advantage probability", "Items"]
        return [Table("", columns, rows, caption, whole=True)]

    def _people(self) -> list[Block]:
        columns = ["Annotator", "Items", "Model at least as good", "p", "Model may replace"]
        return [
            Table(
                model.name,
                columns,
                [
                    [p.name, p.items, p.advantage_probability, p.p, "yes" if p.beaten else "no"]
                    for p in model.annotators
                ],
            )
            for model in self.models
        ]

    def _confidence(self) -> list[Block]:
        columns = ["Confidence", "Items", "Accuracy", "Share from here up", "Accuracy from here up"]
        caption = "Accuracy is the share of people's answers that equal the model's."
        return [
            Table(
                f"{m.name} by confidence", columns, list(map(_band_row, m.by_confidence)), caption
            )
            for m in self.models
            if m.by_confidence
        ]


def _band_row(band: ConfidenceBand) -> list[Content]:
    name = " to ".join(dict.fromkeys(f"{end:.3g}" for end in (band.low, band.high)))
    return [name, band.accuracy.n, band.accuracy, band.share_from_here, band.accuracy_from_here]


def judge(
    people: Any,
    *models: Any,
    epsilon: float = EPSILON,
    system_column: str | None = None,
    confidence_column: str | None = None,
    progress: Progress = silent,
    **reading: Unpack[TaskKeywords],
) -> JudgeResult:
    """Test whether each model may replace an annotator, by the Alternative Annotator Test.

    Args:
        people: A project, a path, a data frame, an items-by-annotators array, or a mapping
            {annotator: {item: answer}}. Only independent answers are used.
        models: Paths, frames, sequences, mappings, or the names of a project's models. By default,
            all of a project's. One source may hold several models.
        epsilon: How far behind a person the model may be, for being cheaper: 0.2 for experts,
            0.15 for skilled annotators and 0.1 for crowd workers.
        system_column: The column of the models' answers.
        confidence_column: The column of their confidence.
        progress: Is told of each step.
        reading: How to read people's answers, such as `task`, `kind` and `item_column`.
    """
    if not 0 <= epsilon < 1:
        raise InputError("bad_epsilon", "Epsilon has to be at least 0, and below 1.")
    options = ModelOptions(system_column=system_column, confidence_column=confidence_column)
    with compared(people, models, options, reading, progress) as sides:
        answers, notices = sides.answers, list(sides.notices)
        if answers.anonymous:
            raise InputError("anonymous_votes", "The test needs to know who gave each answer.")
        overlapping = answers.where(np.bincount(answers.item)[answers.item] > 1)
        verdicts = []
        for done, model in enumerate(sides.models):
            progress("Testing", done, len(sides.models))
            verdicts.append(_verdict(sides, overlapping, model, epsilon, notices))
        return JudgeResult(verdicts, epsilon, _scoring(sides), list(dict.fromkeys(notices)))


def _scoring(sides: Compared) -> str:
    if sides.points([]) is not None:
        return "rmse"
    return "accuracy" if sides.kind.form(sides.answers.task) is Form.LABEL else "errors"


def _verdict(
    sides: Compared,
    overlapping: Answers,
    model: ModelAnswers,
    epsilon: float,
    notices: list[Notice],
) -> Verdict:
    votes = overlapping.where(model.given[overlapping.item])
    counts = np.bincount(votes.annotator, minlength=1)
    if counts.max() < alt_test.MIN_ITEMS:
        raise InputError(
            "too_few_items",
            "The test needs an annotator with {least} items that {name} and another annotator "
            "have answered too. The most that anyone has is {most}.",
            least=alt_test.MIN_ITEMS,
            name=model.name,
            most=int(counts.max()),
        )
    test = alt_test.alt_test(votes.annotator, *_scores(sides, votes, model), epsilon)
    against = [
        AgainstPerson(votes.annotators[who], *figures)
        for who, *figures in zip(*(column.tolist() for column in test), strict=True)
    ]
    items = len(np.unique(votes.item))
    if missing := len(np.unique(overlapping.item)) - items:
        template = "{name} has no prediction for {items}, which the test leaves out."
        notices.append(
            Notice("missing_predictions", template, name=model.name, items=counted(missing, "item"))
        )
    if len(few := np.flatnonzero((counts > 0) & (counts < alt_test.MIN_ITEMS))):
        template = "Not tested, for having fewer than {least} items: {names}."
        names = listed(votes.annotators[who] for who in few.tolist())
        notices.append(
            Notice("annotators_not_tested", template, least=alt_test.MIN_ITEMS, names=names)
        )
    if len(against) < _MIN_PEOPLE:
        template = "The test is meant for three or more annotators, and here rests on {count}."
        notices.append(Notice("few_annotators", template, count=len(against)))
    rate, advantage = float(test.beaten.mean()), float(test.advantage.mean())
    return Verdict(model.name, rate, advantage, rate >= 0.5, items, against, _bands(sides, model))


def _scores(sides: Compared, votes: Answers, model: ModelAnswers) -> tuple[Any, Any]:
    """For each answer, how well it and the model's fit the item's other answers."""
    item, said = votes.item, model.value[votes.item]
    theirs, ours = sides.points(votes.values), sides.points(model.values)
    if theirs is not None and ours is not None:
        given = theirs[votes.value]
        return alt_test.closeness(item, given, given), alt_test.closeness(item, given, ours[said])
    if _scoring(sides) == "accuracy":
        recoded = in_codes_of(votes, model)[item]
        person, program = (
            alt_test.equal_others(item, votes.value, c) for c in (votes.value, recoded)
        )
        return person, program
    own, other = _pairs(item)
    gold, left_out = (Outputs(votes.values, votes.value[rows]) for rows in (other, own))
    systems = [left_out, Outputs(model.values, said[own])]
    scoring, items = sides.kind.scoring.for_votes, votes.items.subset(item[own])
    inputs = ScoringInput(votes.task, ScoreOptions(), items, gold, systems, ["person", model.name])
    first, second = (
        -np.bincount(own, c.losses()) for c in scoring.compare(scoring.prepare(inputs))
    )
    return first, np.where(said == MISSING, -np.inf, second)


def in_codes_of(answers: Answers, model: ModelAnswers) -> IntArray:
    """The model's value for each item, as a code of `answers`. MISSING for any other value."""
    code: dict[Any, int] = {value: n for n, value in enumerate(answers.values)}
    return np.array([*(code.get(value, MISSING) for value in model.values), MISSING])[model.value]


def _pairs(item: IntArray) -> tuple[IntArray, IntArray]:
    """Every ordered pair of two rows with the same item."""
    order, sizes = np.argsort(item, kind="stable"), np.bincount(item)
    own = np.repeat(np.arange(len(item)), sizes[item])
    place = np.arange(len(own)) - offsets_of(sizes[item])[own]
    other = order[offsets_of(sizes)[item[own]] + place]
    return own[own != other], other[own != other]


def _bands(sides: Compared, model: ModelAnswers) -> list[ConfidenceBand]:
    """Bands with about as many items each, the most confident first."""
    if model.confidence is None:
        return []
    answers = sides.answers
    theirs, ours = sides.points(answers.values), sides.points(model.values)
    if theirs is None or ours is None:
        equal = answers.value == in_codes_of(answers, model)[answers.item]
    else:
        equal = theirs[answers.value] == ours[model.value[answers.item]]
    sizes = np.bincount(answers.item)
    rows = np.flatnonzero((sizes > 0) & (model.given & ~np.isnan(model.confidence))[: len(sizes)])
    if not len(rows):
        return []
    accuracy: FloatArray = np.bincount(answers.item, equal)[rows] / sizes[rows]
    confidence = model.confidence[rows]
    edges = np.unique(np.quantile(confidence, np.arange(_BANDS) / _BANDS, method="lower"))
    band = np.searchsorted(edges, confidence, "right") - 1
    return [
        ConfidenceBand(
            float(edges[n]),
            float(confidence[band == n].max()),
            sample_mean(accuracy[band == n], (0, 1)),
            sample_mean(accuracy[band >= n], (0, 1)),
            float((band >= n).mean()),
        )
        for n in reversed(range(len(edges)))
    ]
