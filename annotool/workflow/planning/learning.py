"""The built-in text model by itself: likely mistakes, likely examples, and its predictions."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Unpack

import numpy as np

from annotool.formats.options import ReadKeywords
from annotool.kinds import kind_named
from annotool.kinds.consensus import Proposals
from annotool.model.answers import in_use
from annotool.model.arrays import MISSING, BoolArray, FloatArray, IntArray
from annotool.model.errors import InputError
from annotool.model.messages import Notice, counted, listed, shortened
from annotool.model.models import ModelAnswers
from annotool.model.progress import Progress, silent
from annotool.model.selection import Selection
from annotool.model.serialising import json_keys
from annotool.model.typed_text import evenly_spaced
from annotool.reports.blocks import Block, Figure, Figures, Paragraph, Section, Table
from annotool.reports.result import Result
from annotool.stats.aggregation.voting import Ballots
from annotool.workflow.locations import using_database
from annotool.workflow.planning.result import item_cell
from annotool.workflow.planning.state import State, project_among, read_state
from annotool.workflow.text_prior import MIN_TEXTS, class_beliefs, text_priors, texts_of

MODEL_NAME = "built-in"
_EXCERPT = 120


@json_keys("item", "label", "predicted", "text")
class Finding(NamedTuple):
    item: str
    # Its decided value, or else that of its votes. None without either.
    label: str | None
    predicted: str
    text: str
    # The item's position among all items.
    position: int


@dataclass(frozen=True)
class Learnt(Result):
    task: str
    # Whether the texts predict the answers better than chance. If not, the lists are empty.
    helps: bool
    # Both lists have the likeliest first.
    mistakes: Sequence[Finding]
    label: str
    examples: Sequence[Finding]
    # The labels that examples can be found for, the rarest first.
    labels: Sequence[str]
    stored: bool
    notices: Sequence[Notice]

    @property
    def title(self) -> str:
        return "The built-in model"

    @property
    def summary(self) -> str:
        if not self.helps:
            return "So far the texts predict the answers no better than chance."
        kept = f" Its predictions are kept as “{MODEL_NAME}”." if self.stored else ""
        return f"Each item was predicted by a model that saw none of its answers.{kept}"

    def sections(self) -> Sequence[Section]:
        if not self.helps:
            return [Section("Overview", [Paragraph(self.summary)])]
        mistakes = _table(
            "Likely mistakes",
            self.mistakes,
            "The text points to another label. Read them: the model is often the one that errs.",
        )
        examples = _table(
            f"Likely examples of “{self.label}”",
            self.examples,
            "They lack that label now. They are no random sample, so count no shares on them.",
        )
        blocks: list[Block] = [*mistakes, Paragraph(self.summary)]
        return [Section("Likely mistakes", blocks), Section("Likely examples", examples)]


def _table(title: str, findings: Sequence[Finding], caption: str) -> list[Block]:
    rows = [
        (item_cell(each.item, each.position), each.label or "", each.predicted, each.text)
        for each in findings
    ]
    every = Selection(title, np.array([each.position for each in findings], np.int64))
    return [
        Figures([Figure(title, len(rows), selection=every)]),
        Table(title, ("Item", "Label now", "Predicted", "Text"), rows, caption, whole=True),
    ]


def learn(
    data: Any,
    *,
    label: str | None = None,
    top: int = 50,
    store: bool = False,
    task: str | None = None,
    kind: str | None = None,
    level: str | None = None,
    progress: Progress = silent,
    **reading: Unpack[ReadKeywords],
) -> Learnt:
    """Fit a linear model on TF-IDF to the team's answers, out of fold, and list what it finds.

    Args:
        data: A project, plain files or a frame, whose items have texts.
        label: List likely examples of this label. By default, of the rarest.
        top: The most items in each list.
        store: Keep the predictions in the project as the model "built-in", as for suggestions.
        task: The task, where there are several.
        kind: The kind of task, where a file does not settle it.
        level: Any but "nominal" reads a file's labels as ordered.
        progress: Told how far the work is.
        reading: How to read plain files, as for `agree`.
    """
    project = project_among(data)
    if store and project is None:
        raise InputError("needs_project", "{option.store} needs a project, not plain files.")
    state = read_state(data, progress, {"task": task, "kind": kind, "level": level, **reading})
    voted = state.weigh(progress)
    if not (priors := text_priors(state.votes, voted, progress)):
        raise InputError(
            "nothing_to_learn",
            "The built-in model needs {items} with a text, and answers that use two or more labels "
            "or points of a scale.",
            items=counted(MIN_TEXTS, "answered item"),
        )
    found = _Lists(state, voted, [prior.probabilities() for prior in priors])
    labels = found.rarest_first()
    label = labels[0] if label is None else label
    if label not in labels:
        raise InputError(
            "unknown_label",
            "No answer has the label {label!r}. They have {labels}.",
            label=label,
            labels=listed(labels),
        )
    name, notices = state.votes.task.name, list(state.notices)
    if not any(prior.weight for prior in priors):
        if store:
            raise InputError(
                "text_at_chance",
                "The texts predict the answers no better than chance, so nothing was stored.",
            )
        return Learnt(name, False, [], label, [], labels, False, notices)
    if store:
        from annotool.workflow.models.store import Models

        with using_database(project) as database:
            kept = Models(database).store(found.answers(), task=name, source="the team's answers")
        notices += kept.notices
    # A label that is too rare to have a weight is still ranked by its scores.
    ranking = np.vstack([(p if p.weight else p._replace(weight=1)).probabilities() for p in priors])
    examples = found.examples(label, ranking, top)
    return Learnt(name, True, found.mistakes(top), label, examples, labels, store, notices)


class _Lists:
    """What the texts alone say, beside the values that the items have."""

    def __init__(self, state: State, voted: Proposals, by_text: Sequence[FloatArray]) -> None:
        self._kind, self._items = kind_named(state.votes.task.kind), state.votes.items
        self._texts, count = texts_of(state.votes), len(self._items)
        self._usable: BoolArray = np.array([bool(text) for text in self._texts])
        self._usable[state.retired] = False
        # `decide` passes over items without votes, and here every item counts.
        everyone = Ballots(np.arange(count), np.zeros(count, np.int64), count)
        beliefs = [
            replace(belief, ballots=everyone, probabilities=probabilities)
            for belief, probabilities in zip(class_beliefs(voted), by_text, strict=True)
        ]
        self._predicted = self._kind.consensus.decide(voted.classes, beliefs)
        self._values = [*voted.values, *state.known.values()]
        self._value = voted.value.copy()
        self._value[list(state.known)] = len(voted.values) + np.arange(len(state.known))
        # With one belief per label, every second row says "yes".
        whole = len(by_text[0]) == len(voted.classes) and len(by_text) == 1
        self._rows = slice(None) if whole else slice(1, None, 2)
        self._labels = [c if isinstance(c, str) else self._kind.to_cell(c) for c in voted.classes]
        self._chances = np.vstack(by_text)[self._rows]
        names = list(map(set, self._kind.vote_names(self._values)))
        holds = np.array([[*(label in own for own in names), False] for label in self._labels])
        # Labels by items.
        self._has = holds[:, self._value]

    def rarest_first(self) -> list[str]:
        return [self._labels[n] for n in np.argsort(self._has.sum(axis=1), kind="stable")]

    def mistakes(self, top: int) -> list[Finding]:
        """Ranked by how much likelier the text finds its own value than the item's."""
        said = [*map(self._kind.to_cell, self._predicted.values)]
        cells = np.array([*map(self._kind.to_cell, self._values), ""])
        differs = (np.array(said)[self._predicted.value] != cells[self._value]) & self._usable
        distance = np.abs(self._has - self._chances).max(axis=0)
        return self._best(differs & (self._value != MISSING), distance, top)

    def examples(self, label: str, ranking: FloatArray, top: int) -> list[Finding]:
        row = self._labels.index(label)
        chance = ranking[self._rows][row]
        return self._best(self._usable & ~self._has[row] & (chance > chance.mean()), chance, top)

    def answers(self) -> ModelAnswers:
        values, value = in_use(
            self._predicted.values, np.where(self._usable, self._predicted.value, MISSING)
        )
        confidence = np.where(self._usable, self._predicted.confidence, np.nan)
        scores = np.where(self._usable, self._chances, np.nan).T
        return ModelAnswers(MODEL_NAME, values, value, confidence, self._labels, scores)

    def _best(self, among: BoolArray, score: FloatArray, top: int) -> list[Finding]:
        items: IntArray = np.flatnonzero(among)
        describe, predicted = self._kind.describe, self._predicted
        return [
            Finding(
                self._items.ids[item],
                None if self._value[item] == MISSING else describe(self._values[self._value[item]]),
                describe(predicted.values[predicted.value[item]]),
                shortened(evenly_spaced(self._texts[item]), _EXCERPT),
                item,
            )
            for item in items[np.argsort(-score[items], kind="stable")[:top]].tolist()
        ]
