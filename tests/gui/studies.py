"""A small labelled project, whose labels a careless widget would garble."""

from annotool.model.items import Items
from tests.projects import answers_of, store, task_of

LABELS = ["<s>x</s>", "R&D", "$5 or $6"]


def label_study(project):
    """Three items: agreed on, disputed, and not answered."""
    items = Items(["a", "b", "c"], ["<b>one</b>", "two", "trois"], {"from": ["x", "y", "z"]})
    rows = [
        ("a", "ann", LABELS[0]),
        ("a", "bob", LABELS[0]),
        ("b", "ann", LABELS[0]),
        ("b", "bob", LABELS[1]),
    ]
    store(project, answers_of(task_of(labels=LABELS), rows, items))
    return project
