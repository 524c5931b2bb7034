"""Projects with votes to make gold of."""

import csv

from annotool.model.items import Items
from tests.projects import answers_of, store, task_of

ANNOTATORS = ("ana", "bo", "cy", "di", "ed")
# For each kind, its labels and two values that are far apart.
EXAMPLES = {
    "category": ("xy", "x", "y"),
    "multilabel": ("xy", ("x", "y"), ()),
    "rating": ((), 1.0, 5.0),
    "spans": ("xy", ((0, 2, "x"),), ((4, 6, "y"),)),
    "text": ((), "été", "winter"),
    "tokens": ("xy", ("x", "x"), ("y", "y")),
    "preference": ((), "A > B", "B > A"),
    "relevance": ("012", "0", "2"),
}


def votes_of(task, votes, texts=None, fields=None, **columns):
    """`votes` gives each item's values, in the order of ANNOTATORS. None is a skip."""
    rows = [
        (item, annotator, value)
        for item, values in votes.items()
        for annotator, value in zip(ANNOTATORS, values, strict=False)
    ]
    return answers_of(task, rows, Items(list(votes), texts, fields or {}), **columns)


def voted(project, votes, task=None, **more):
    store(project, votes_of(task or task_of(labels="xyz"), votes, **more))
    return project


def standing_of(project, task=None):
    """Each item's basis and best value, as `explain` tells them."""
    told = {item: project.gold.explain(item, task=task) for item in project.items.ids}
    return {item: (e.basis.word, *e.values) for item, e in told.items()}


def codes(result):
    return [notice.code for notice in result.notices]


def read_rows(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))
