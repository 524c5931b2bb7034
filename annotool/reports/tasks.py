"""A task in one line."""

from annotool.kinds.cells import number_text
from annotool.model.task import Task


def task_summary(task: Task) -> str:
    """
    >>> from annotool.model.task import Scale
    >>> task_summary(Task("fluency", "rating", scale=Scale(1, 5)))
    'fluency (rating): 1 to 5'
    """
    scale = task.scale and f"{number_text(task.scale.low)} to {number_text(task.scale.high)}"
    choices = scale or ", ".join(task.label_names)
    return f"{task.name} ({task.kind})" + (f": {choices}" if choices else "")
