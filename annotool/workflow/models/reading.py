"""From a model's outputs as written to one valid answer per item.

The reader and the join are those of scoring. Whatever is no answer to the task, such as an LLM's
refusal or a label of its own making, is counted as off the list and never becomes a label.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Unpack

import numpy as np

from annotool.formats.cell_parsing import number_in
from annotool.formats.options import FileKeywords
from annotool.formats.predictions.base import Predictions, Side, entries_in
from annotool.formats.predictions.models import ModelOptions, ModelRows, read_models
from annotool.formats.predictions.normalizing import normalized_system
from annotool.kinds import CATEGORY, Form, Kind, kind_named
from annotool.kinds.scoring import Outputs, Rankings, ScoreOptions, ScoringInput
from annotool.model.answers import code_values
from annotool.model.arrays import MISSING, FloatArray, IntArray
from annotool.model.errors import InputError
from annotool.model.items import DOCUMENT_ID, QUERY_ID, Item, Items
from annotool.model.messages import Choice, Message, Notice, counted, listed, shortened
from annotool.model.models import ModelAnswers
from annotool.model.task import Task
from annotool.workflow.scoring.inputs import names_of
from annotool.workflow.scoring.joining import Joined, joined
from annotool.workflow.scoring.reference import Reference

_MAX_EXAMPLES = 5
_EXAMPLE_LENGTH = 60


class ModelKeywords(FileKeywords, total=False):
    """The options of every function that reads predictions: those of `FileKeywords`, and these.

    Attributes:
        label_columns: The column of the predictions, or one column for each of several models.
        annotator_column: The column that names each row's model. "" uses none.
        confidence_column: The model's confidence in its answer. "" uses none.
        label_separator: What stands between several labels in one cell.
        missing: Cells that mean no prediction.
    """

    label_columns: str | Sequence[str] | None
    annotator_column: str | None
    confidence_column: str | None
    label_separator: str | None
    missing: str | Sequence[object] | None


class Read(NamedTuple):
    predicted: ModelAnswers
    # Its ids that are none of the items'.
    extra: Sequence[str]
    notices: Sequence[Notice]


def model_options(**reading: Unpack[ModelKeywords]) -> ModelOptions:
    options = ModelOptions.of(**reading)
    options.refuse(options.given().keys() - ModelKeywords.__annotations__.keys(), "predictions")
    return options


def rows_of(
    sources: Sequence[Any], task: Task, items: Items, options: ModelOptions
) -> list[ModelRows]:
    """Every model in the sources, each with a name: the data's own, or else the file's."""
    gold = _reference(task, items).rows
    side = Side(options, False, kind_named(task.kind), gold, task.label_names)
    side = replace(side, task_column=task.column)
    found = []
    for data, name in zip(sources, names_of(sources), strict=True):
        name = name.replace("system", "model") if not isinstance(data, str) else name
        for own in read_models(data, name, side, task.name):
            rows = _with_ids(_by_pair(own.rows, items), items, options.join)
            found.append(own._replace(name=own.name or name, rows=rows))
    if twice := [name for name, count in Counter(own.name for own in found).items() if count > 1]:
        raise InputError(
            "model_twice",
            "Several of the sources hold a model called {names}. Give each model in one file.",
            names=listed(twice),
        )
    return found


def placed(own: ModelRows, task: Task, items: Items, options: ModelOptions) -> Read:
    """The model's answer for each of the items."""
    kind, name, rows = kind_named(task.kind), str(own.name), own.rows
    if isinstance(rows.outputs.values, Rankings):
        raise rows.error(
            "ranking_as_predictions",
            "This is a ranking, and not one grade per item. Use {action.score}, which keeps it.",
        )
    reference, screen = _reference(task, items), _Screen()
    numbered = replace(rows, outputs=Outputs.each(range(len(rows))), marks_only=False)
    row = joined(reference, numbered, CATEGORY).outputs.value

    rows = replace(rows, outputs=screen(rows.outputs, lambda raw: _is_readable(task, kind, raw)))
    screen.rows = np.flatnonzero(np.isin(row, screen.rows))
    rows = normalized_system(rows, task, kind, task.label_names, options)
    together = joined(reference, rows, kind)
    outputs = screen(together.outputs, lambda value: _is_valid(task, kind, value))
    lone = outputs.scores.matrix[:, 0] if outputs.scores and not outputs.scores.labels else None
    outputs = _decided(outputs, task, kind, items, name)
    outputs = screen(outputs, lambda value: _is_valid(task, kind, value))
    if kind.needs_text:
        fits = [
            value is None or _is_valid(task, kind, value, item)
            for value, item in zip(outputs.cells(), items, strict=True)
        ]
        screen.note(outputs, np.flatnonzero(np.logical_not(fits)))

    given = outputs.values.tolist() if outputs.numeric else outputs.values
    values, codes = code_values(given)
    value = np.append(codes, MISSING)[outputs.value]
    value[screen.rows] = MISSING
    examples = dict(screen.examples.most_common(_MAX_EXAMPLES))
    if (value == MISSING).all():
        raise rows.error(
            "no_usable_predictions",
            "None of the predictions of {name}, such as {examples}, is an answer to the task "
            "{task!r}. If they are in another column, name it with {option.label_column}.",
            name=name,
            examples=listed(examples) or "empty ones",
            task=task.name,
        )
    predicted = ModelAnswers(name, values, value, off_list=screen.rows, off_list_examples=examples)
    stated = lone if own.confidence is None else np.append(own.confidence, np.nan)[row]
    predicted = _with_scores(predicted, outputs, task, kind, stated, own.confidence is None)
    return Read(predicted, together.extra, [*rows.notices, *_notices(predicted, together)])


@dataclass
class _Screen:
    """Takes the values that fail a test out of outputs, and remembers their rows."""

    rows: IntArray = field(default_factory=lambda: np.zeros(0, np.int64))
    examples: Counter[str] = field(default_factory=Counter)

    def note(self, outputs: Outputs, rows: IntArray) -> None:
        self.rows = np.union1d(self.rows, rows)
        self.examples.update(shortened(str(outputs[row]), _EXAMPLE_LENGTH) for row in rows.tolist())

    def __call__(self, outputs: Outputs, passes: Callable[[Any], bool]) -> Outputs:
        if outputs.columnar:
            return outputs
        values = outputs.values.tolist() if outputs.numeric else outputs.values
        good = np.array([passes(value) for value in values], bool)
        if good.all():
            return outputs
        self.note(outputs, np.flatnonzero(~np.append(good, True)[outputs.value]))
        kept = [value for value, is_good in zip(values, good, strict=True) if is_good]
        return outputs.recoded(kept, np.where(good, np.cumsum(good) - 1, MISSING))


def _reference(task: Task, items: Items) -> Reference:
    every = np.arange(len(items))
    nothing = Outputs([], np.full(len(items), MISSING))
    rows = Predictions("the items", "project", nothing, items, has_ids=True, verbatim=True)
    return Reference(rows.source, task, rows, items, every, every[:0])


def _by_pair(rows: Predictions, items: Items) -> Predictions:
    """A query and a document name an item, whatever its own id is."""
    ours, theirs = _pairs(items), _pairs(rows.items)
    known = dict(zip(ours, items.ids, strict=False))
    if not theirs or not ours or len(known) < len(ours):
        return rows
    ids = [known.get(pair, " ".join(pair)) for pair in theirs]
    return replace(rows, items=Items(ids), has_ids=True)


def _pairs(items: Items) -> list[tuple[str, str]]:
    queries, documents = (items.fields.get(name, ()) for name in (QUERY_ID, DOCUMENT_ID))
    return list(zip(map(str, queries), map(str, documents), strict=False))


def _with_ids(rows: Predictions, items: Items, join: str | None) -> Predictions:
    """Rows with none of the items' ids find their items by text. Ids must fit their texts."""
    texts = rows.items.texts
    if join == "id" or texts is None or items.texts is None:
        if join == "text":
            raise rows.error("no_texts", "{option.join:text} needs texts on both sides.")
        return rows
    if rows.has_ids and join is None and not set(items.ids).isdisjoint(rows.items.ids):
        known = dict(zip(items.ids, items.texts, strict=True))
        pairs = [(known[i], t) for i, t in zip(rows.items.ids, texts, strict=True) if known.get(i)]
        differing = sum(str(ours).split() != str(t).split() for ours, t in pairs if t)
        if 2 * differing <= len(pairs):
            return rows
        raise InputError(
            "ids_of_other_items",
            "Under {count:,} of its ids, it has other texts than the items have.",
            count=differing,
            file=rows.source,
            choices=[
                Choice(Message("by_text", "Match by text."), {"join": "text"}),
                Choice(Message("by_id", "Match by id all the same."), {"join": "id"}),
            ],
        )
    if list(texts) == list(items.texts):
        return replace(rows, items=Items(items.ids), has_ids=True)
    # Items with the same text take that text's rows in turn.
    ids: dict[str | None, list[str]] = {}
    for id, text in zip(reversed(items.ids), reversed(items.texts), strict=True):
        ids.setdefault(text, []).append(id)
    # Rows with ids may only spell them otherwise, so a few equal texts prove nothing.
    by_chance = min(len(texts), len(items)) // 2 if rows.has_ids else 0
    if join is None and sum(text in ids for text in texts if text) <= by_chance:
        return rows
    found = [
        own.pop() if (own := ids.get(text)) else f"{shortened(text or '', 30)} (row {row})"
        for row, text in enumerate(texts, 1)
    ]
    return replace(rows, items=Items(found), has_ids=True)


def _is_readable(task: Task, kind: Kind, raw: Any) -> bool:
    """Whether it has the form of a number or of JSON data, where the task needs one."""
    form = kind.form(task)
    if form not in (Form.NUMBER, Form.JSON) or (isinstance(raw, str) and not raw.strip()):
        return True
    are_tags = form is Form.JSON and all(isinstance(tag, str) for tag in entries_in(raw) or [0])
    try:
        return are_tags or number_in(raw) is not None or kind.coerce(task, raw) is not None
    except InputError:
        return False


def _is_valid(task: Task, kind: Kind, value: Any, item: Item | None = None) -> bool:
    """A number may lie between the steps of a scale."""
    if isinstance(value, float) and Form.NUMBER in kind.forms:
        steps = [number_in(name) for name in task.label_names]
        if task.declared and task.scale:
            steps = [task.scale.low, task.scale.high]
        known = [step for step in steps if step is not None]
        return len(known) == len(steps) and (not known or min(known) <= value <= max(known))
    try:
        checked = kind.check(task, value, item.text if item else None)
        if item:
            kind.check_fit(checked, item)
    except InputError:
        return False
    return True


def _decided(outputs: Outputs, task: Task, kind: Kind, items: Items, name: str) -> Outputs:
    """With answers in place of tags and of bare scores, as scoring would decide them."""
    if not outputs.columnar and not (outputs.scores and kind.scoring.label_scores):
        return replace(outputs, scores=None)
    nothing = Outputs(list(kind.choices(task) or ()), np.full(len(items), MISSING))
    inputs = ScoringInput(task, ScoreOptions(), items, nothing, [outputs], [name])
    return kind.scoring.prepare(inputs).systems[0]


def _with_scores(
    predicted: ModelAnswers,
    outputs: Outputs,
    task: Task,
    kind: Kind,
    confidence: FloatArray | None,
    prefer_scores: bool,
) -> ModelAnswers:
    """Unless it is stated, the confidence is the score of the answer's least certain part."""
    if outputs.scores is None or not outputs.scores.labels:
        return replace(predicted, confidence=confidence)
    known = np.isin(outputs.scores.labels, task.label_names)
    labels = [label for label in outputs.scores.labels if label in task.label_names]
    scores = outputs.scores.matrix[:, known]
    if prefer_scores:
        sets = [set(kind.labels_in(value)) for value in predicted.values] + [set()]
        chosen = np.array([[label in own for label in labels] for own in sets])[predicted.value]
        others = np.inf if kind.empty is None else 1 - scores
        least = np.where(chosen, scores, others).min(axis=1)
        confidence = np.where(predicted.value == MISSING, np.nan, least)
    return replace(predicted, confidence=confidence, labels=labels, scores=scores)


def _notices(predicted: ModelAnswers, together: Joined) -> list[Notice]:
    notices, name = list(together.notices), predicted.name
    if len(predicted.off_list):
        notices.append(off_list_notice(predicted))
    if together.duplicate:
        notice = Notice(
            "duplicate_predictions",
            "{name} has {some}, such as for {ids}. An item's last one counts.",
            name=name,
            some=counted(len(together.duplicate), "duplicate prediction"),
            ids=listed(together.duplicate, 3),
        )
        notices.append(notice)
    return notices


def off_list_notice(predicted: ModelAnswers) -> Notice:
    return Notice(
        "off_list",
        "{name} gave no valid answer on {items}, such as {examples}. They count as wrong.",
        name=predicted.name,
        items=counted(len(predicted.off_list), "item"),
        examples=", ".join(f"{text!r} ({n:,})" for text, n in predicted.off_list_examples.items()),
    )
