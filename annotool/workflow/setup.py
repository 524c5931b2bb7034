"""Setting a project up: its tasks, labels, guidelines and annotators. No change loses an answer."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

from annotool.kinds import kind_named
from annotool.kinds.cells import number_text
from annotool.model.errors import InputError
from annotool.model.messages import listed
from annotool.model.task import Label, Scale, Task, check_task, clean_name
from annotool.storage import annotators, tasks, values
from annotool.storage.database import Tx
from annotool.storage.tasks import StoredTask
from annotool.workflow.project import Project


class Setup:
    """Each method on a task returns that task as it then stands."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._database = project.database

    def add_task(
        self, name: str, kind: str = "category", labels: Iterable[str | Label] = (), **settings: Any
    ) -> Task:
        """`settings` are other attributes of `Task`. A `scale` may be a pair such as (1, 5)."""
        new = _edited(Task(name, kind), {"name": name, "labels": labels, **settings})
        with self._database.write() as tx:
            _refuse_taken(new.name, tasks.names(tx), "a task")
            return tasks.add(tx, new).task

    def change_task(self, task: str | None = None, **changes: Any) -> Task:
        """Set attributes of `Task`. New `labels` replace the list, and only unused ones may go."""
        return self._change(task, lambda _: changes)

    def remove_task(self, task: str) -> None:
        with self._database.write() as tx:
            stored = tasks.read(tx, task)
            if tasks.has_work(tx, stored):
                raise InputError(f"The task {task!r} has answers or gold, so it cannot be removed.")
            tasks.remove(tx, stored)

    def add_label(self, task: str | None, label: str | Label) -> Task:
        return self._change(task, lambda old: {"labels": (*old.labels, label)}, declare=False)

    def change_label(self, task: str | None, name: str, **changes: str) -> Task:
        """Set a label's `description`, `key` or `colour`."""

        def changed(old: Task) -> dict[str, Any]:
            target = _label(old, name)
            return {"labels": [replace(e, **changes) if e is target else e for e in old.labels]}

        return self._change(task, changed, declare=False)

    def remove_label(self, task: str | None, name: str) -> Task:
        def without(old: Task) -> dict[str, Any]:
            target = _label(old, name)
            return {"labels": [label for label in old.labels if label is not target]}

        return self._change(task, without, declare=False)

    def rename_label(self, task: str | None, name: str, new_name: str) -> Task:
        new_name = clean_name(new_name, "label")
        with self._database.write() as tx:
            stored = tasks.read(tx, task)
            if _label(stored.task, name).name != new_name:
                _refuse_taken(new_name, stored.task.label_names, "a label")
                tasks.rename_label(tx, stored, name, new_name)
            return tasks.read(tx, task).task

    def merge_labels(self, task: str | None, name: str, into: str) -> Task:
        """Every answer with the label `name` then reads as `into`."""
        before = self._project.task(task)
        if _label(before, name) is _label(before, into):
            raise InputError(f"{name!r} cannot be merged into itself.")
        self._project.safety.before("merging labels")
        with self._database.write() as tx:
            tasks.merge_label(tx, tasks.read(tx, task), name, into)
            return tasks.read(tx, task).task

    def add_annotator(self, name: str) -> str:
        """Returns the name as it is stored. One that the project has already is left as it is."""
        name = clean_name(name, "annotator")
        with self._database.write() as tx:
            [name] = annotators.as_known(tx, [name])
            annotators.ids_for(tx, [name])
        return name

    def rename_annotator(self, name: str, new_name: str) -> str:
        new_name = clean_name(new_name, "annotator")
        with self._database.write() as tx:
            others = set(annotators.names_by_id(tx).values()) - {name}
            _refuse_taken(new_name, others, "an annotator")
            annotators.rename(tx, annotators.id_of(tx, name), new_name)
        return new_name

    def remove_annotator(self, name: str) -> None:
        with self._database.write() as tx:
            annotator_id = annotators.id_of(tx, name)
            if annotators.has_revisions(tx, annotator_id):
                raise InputError(f"{name!r} has given answers, and so cannot be removed.")
            annotators.remove(tx, annotator_id)

    def _change(
        self, task: str | None, edit: Callable[[Task], dict[str, Any]], *, declare: bool = True
    ) -> Task:
        with self._database.write() as tx:
            stored = tasks.read(tx, task)
            old = stored.task
            changes = edit(old)
            # Touching one of the labels collected from files does not settle their order.
            if not declare and old.labels:
                changes["declared"] = old.declared
            new = _edited(old, changes)
            _refuse_taken(new.name, set(tasks.names(tx)) - {old.name}, "a task")
            _protect_answers(tx, stored, new)
            return tasks.change(tx, stored, new).task


def _edited(old: Task, changes: dict[str, Any]) -> Task:
    changes = dict(changes)
    if "name" in changes:
        changes["name"] = clean_name(changes["name"], "task")
    if "labels" in changes:
        changes["labels"] = tuple(_as_label(old, entry) for entry in changes["labels"])
    if isinstance(changes.get("scale"), tuple | list):
        changes["scale"] = Scale(*map(float, changes["scale"]))
    if "fields" in changes:
        changes["fields"] = tuple(changes["fields"])
    if changes.get("labels") or changes.get("scale"):
        changes.setdefault("declared", True)
    new = replace(old, **changes)
    check_task(new)
    kind_named(new.kind).check_task(new)
    return new


def _as_label(old: Task, entry: str | Label) -> Label:
    """A bare name keeps the description, key and colour that its label has."""
    if isinstance(entry, Label):
        return replace(entry, name=clean_name(entry.name, "label"))
    name = clean_name(str(entry), "label")
    return next((label for label in old.labels if label.name == name), Label(name))


def _protect_answers(tx: Tx, stored: StoredTask, new: Task) -> None:
    old = stored.task
    for name in set(old.label_names) - set(new.label_names):
        if values.uses_label(tx, stored, name):
            raise InputError(f"Answers use the label {name!r}. Merge it into another instead.")
    if not tasks.has_work(tx, stored):
        return
    kind = kind_named(new.kind)
    if kind.value_type(new) != stored.kind.value_type(old):
        if kind is stored.kind:
            raise InputError(
                "labels_or_numbers",
                "{task!r} has answers, so it cannot switch between labels and numbers.",
                task=old.name,
            )
        raise InputError(
            "kind_change",
            "The answers to {task!r} cannot become those of a {kind} task.",
            task=old.name,
            kind=kind.name,
        )
    if new.scale and new.scale != old.scale:
        for value in values.each(tx, stored):
            kind.check(new, value)


def _label(task: Task, name: str) -> Label:
    if name not in task.label_names:
        raise InputError(
            f"The task {task.name!r} has no label {name!r}, only {listed(task.label_names)}."
        )
    return task.labels[task.label_names.index(name)]


def _refuse_taken(name: str, taken: Iterable[str], what: str) -> None:
    if name in taken:
        raise InputError(f"There is already {what} called {name!r}.")


def task_summary(task: Task) -> str:
    """
    >>> from annotool.model.task import Scale
    >>> task_summary(Task("fluency", "rating", scale=Scale(1, 5)))
    'fluency (rating): 1 to 5'
    """
    scale = task.scale and f"{number_text(task.scale.low)} to {number_text(task.scale.high)}"
    choices = scale or ", ".join(task.label_names)
    return f"{task.name} ({task.kind})" + (f": {choices}" if choices else "")
