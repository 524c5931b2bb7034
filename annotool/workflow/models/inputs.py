"""People's answers and models' predictions on the same items, from files or from a project."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from annotool.formats.applicability import is_collection
from annotool.formats.cell_parsing import number_in
from annotool.formats.options import ReadOptions, TaskKeywords
from annotool.formats.predictions.models import ModelOptions, by_name_and_item
from annotool.formats.source import source_at
from annotool.kinds import RATING, Form, Kind, kind_named
from annotool.model import eligibility
from annotool.model.answers import Answers
from annotool.model.arrays import FloatArray
from annotool.model.errors import InputError
from annotool.model.items import Items
from annotool.model.messages import Notice
from annotool.model.models import ModelAnswers
from annotool.model.progress import Progress
from annotool.model.task import Task
from annotool.model.values import Value
from annotool.workflow.locations import OpenProject, is_project, using_database
from annotool.workflow.models.reading import off_list_notice, placed, rows_of
from annotool.workflow.sources import load_answers

# Whole numbers are ratings if people's disagreements are this much smaller than chance's.
_CLOSER_THAN_CHANCE = 0.85


@dataclass(frozen=True)
class Compared:
    # People's independent answers.
    answers: Answers
    # Each has a row for each of the answers' items, and then for items that only it knows.
    models: Sequence[ModelAnswers]
    # The labels are whole numbers, which were taken for ratings.
    as_ratings: bool
    notices: Sequence[Notice]
    project: OpenProject | None

    @property
    def kind(self) -> Kind:
        return kind_named(self.answers.task.kind)

    def points(self, values: Sequence[Value]) -> FloatArray | None:
        """Where the values lie on the scale, followed by NaN for MISSING to find."""
        if self.as_ratings:
            return np.array([*map(number_in, values), None], float)
        if self.kind.points(self.answers.task, []) is None:
            return None
        labels = [value for value in values if isinstance(value, str)]
        found = self.kind.points(self.answers.task, labels)
        named = dict(zip(labels, [] if found is None else found.tolist(), strict=True))
        return np.array([*(named[v] if isinstance(v, str) else v for v in values), None], float)


@contextmanager
def compared(
    people: Any,
    models: Sequence[Any],
    options: ModelOptions,
    reading: TaskKeywords,
    progress: Progress,
) -> Iterator[Compared]:
    """In a project, a model is a stored one's name or a file. With none, all that are stored."""
    if not is_project(people):
        if not models:
            raise InputError("no_model", "Give a model's predictions as well as people's answers.")
        yield _loaded(_as_long_table(people, reading), models, options, reading, progress)
        return
    from annotool.workflow.models.store import task_of

    with using_database(people) as database:
        with database.read() as tx:
            names = [model for model in models if isinstance(model, str)]
            reading = {**reading, "task": task_of(tx, reading.get("task"), names).task.name}
        yield _loaded(OpenProject(database), models, options, reading, progress)


def _loaded(
    people: Any,
    sources: Sequence[Any],
    options: ModelOptions,
    reading: TaskKeywords,
    progress: Progress,
) -> Compared:
    loaded = load_answers(people, progress=progress, **reading)
    answers, notices = eligibility.independent(loaded.answers), list(loaded.notices)
    if not len(answers):
        raise InputError("no_answers", "There are no answers that people gave independently.")
    is_stated = answers.task.declared or reading.get("kind") or reading.get("level")
    as_ratings = not is_stated and _are_ratings(answers)
    if as_ratings:
        notice = Notice(
            "read_as_ratings",
            "The labels are numbers, and were read as ratings. If they are classes with no order, "
            "give {option.kind:category}.",
        )
        notices.append(notice)
    project = people if isinstance(people, OpenProject) else None
    models, files = _stored(project, answers.task, sources)
    notices += [off_list_notice(model) for model in models if len(model.off_list)]
    task, items = (
        Task(answers.task.name, RATING.name) if as_ratings else answers.task,
        answers.items,
    )
    if not files:
        options.refuse(options.given(), "stored predictions")
    for own in rows_of(files, task, items, options):
        progress(f"Reading {own.name}")
        read = placed(own, task, items, options)
        if read.extra and not project:
            read = placed(own, task, _widened(items, list(dict.fromkeys(read.extra))), options)
        models.append(read.predicted)
        notices += read.notices
    return Compared(answers, models, as_ratings, notices, project)


def _widened(items: Items, ids: Sequence[str]) -> Items:
    """With further items, of which only the ids are known."""
    blank = [None] * len(ids)
    fields = {name: [*cells, *blank] for name, cells in items.fields.items()}
    return Items([*items.ids, *ids], items.texts and [*items.texts, *blank], fields)


def _stored(
    project: OpenProject | None, task: Task, sources: Sequence[Any]
) -> tuple[list[ModelAnswers], list[Any]]:
    """The stored models among the sources, and the other sources."""
    if project is None:
        return [], list(sources)
    from annotool.workflow.models.store import Models

    store = Models(project.database)
    known = [model.name for model in store.list(task.name).models]
    if not (sources or known):
        raise InputError("no_model", "The task {task!r} has no model yet.", task=task.name)
    is_name = [isinstance(s, str) and (s in known or not Path(s).exists()) for s in sources]
    names = [s for s, named in zip(sources, is_name, strict=True) if named] if sources else known
    files = [s for s, named in zip(sources, is_name, strict=True) if not named]
    return [store.predictions(name, task.name) for name in names], files


def _as_long_table(people: Any, reading: TaskKeywords) -> Any:
    """{annotator: {item: answer}}, which the models' ids then confirm."""
    given = {name for name, value in reading.items() if value is not None}
    if given - {"task", "kind", "level", "labels", "missing"}:
        return people
    is_file = isinstance(people, str | PathLike) and not is_collection(people)
    is_json = is_file and Path(people).suffix.lower() == ".json"
    nested = by_name_and_item(source_at(people, ReadOptions()) if is_json else people)
    if nested is None or any(
        isinstance(v, dict | list) for o in nested.values() for v in o.values()
    ):
        return people
    rows = [
        (str(item), str(name), None if value is None else str(value))
        for name, own in nested.items()
        for item, value in own.items()
    ]
    return pl.DataFrame(
        rows, dict.fromkeys(("item", "annotator", "label"), pl.String), orient="row"
    )


def _are_ratings(answers: Answers) -> bool:
    """Whether the labels are three or more numbers, and nothing shows that they have no order."""
    used = answers.trimmed()
    if kind_named(used.task.kind).forms != (Form.LABEL,) or len(used.values) < 3:
        return False
    points = np.array([number_in(value) for value in used.values], float)
    if np.isnan(points).any():
        return False
    order = np.argsort(used.item, kind="stable")
    steps = np.diff(points[used.value[order]])[np.diff(used.item[order]) == 0]
    shares = np.bincount(used.value) / len(used)
    by_chance = 2 * (shares @ points**2 - (shares @ points) ** 2) / (1 - shares @ shares)
    return not steps.any() or bool(
        (steps[steps != 0] ** 2).mean() < _CLOSER_THAN_CHANCE * by_chance
    )
