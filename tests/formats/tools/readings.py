"""A `Reading` as plain data to compare."""

from pathlib import Path

from tests.projects import rows_of

EXAMPLES = Path(__file__).resolve().parents[3] / "resources" / "examples"


def tasks_of(answers):
    """For each task's name, its kind and the (item id, annotator, value) that count."""
    current = (a if a.replaced is None else a.where(~a.replaced) for a in answers)
    return {own.task.name: (own.task.kind, rows_of(own)) for own in current}


def only_task(reading):
    [(_, rows)] = tasks_of(reading.answers).values()
    return rows
