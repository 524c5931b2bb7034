"""Small projects and answers, built from plain rows."""

import numpy as np

from annotool.kinds import kind_named
from annotool.model.answers import Answers, code_values
from annotool.model.items import Items
from annotool.model.task import Label, Task
from annotool.storage import tasks
from annotool.storage.answer_import import add_answers
from annotool.storage.items import add_items


def task_of(kind="category", labels=(), name="label", **settings):
    settings.setdefault("declared", bool(labels))
    return Task(name, kind, tuple(map(Label, labels)), **settings)


def answers_of(task, rows, items=None, **columns):
    """`rows` are (item id, annotator, value), with None for a skip."""
    items = items or Items(list(dict.fromkeys(row[0] for row in rows)))
    annotators = list(dict.fromkeys(row[1] for row in rows))
    kind = kind_named(task.kind)
    values, codes = code_values([v if v is None else kind.coerce(task, v) for _, _, v in rows])
    index = {key: n for n, key in enumerate(items.ids)}
    return Answers(
        task,
        items,
        annotators,
        values,
        np.array([index[row[0]] for row in rows], dtype=np.int32),
        np.array([annotators.index(row[1]) for row in rows], dtype=np.int32),
        codes,
        **columns,
    )


def store(project, answers):
    """Put answers, their items and their task into a project."""
    with project.database.write() as tx:
        known = answers.task.name in tasks.names(tx)
        stored = tasks.read(tx, answers.task.name) if known else tasks.add(tx, answers.task)
        return add_answers(tx, stored, answers, add_items(tx, answers.items).indexes, "test")


def rows_of(answers):
    """The set of (item id, annotator, value), with None for a skip."""
    values = [*answers.values, None]
    return {
        (answers.items.ids[item], answers.annotators[annotator], values[value])
        for item, annotator, value in zip(
            answers.item, answers.annotator, answers.value, strict=True
        )
    }
