"""Setting a project up: its tasks, labels, guidelines and annotators. No change loses an answer."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager
from dataclasses import fields, replace
from types import EllipsisType
from typing import Any, cast

from annotool.kinds import kind_named
from annotool.kinds.cells import number_text
from annotool.kinds.spans import scheme
from annotool.model.errors import InputError
from annotool.model.messages import listed
from annotool.model.task import Attribute, Label, RelationType, Scale, Task, check_task, clean_name
from annotool.model.typed_text import as_names, caseless
from annotool.model.values import Spans
from annotool.storage import annotators, operations, revisions, tasks, values
from annotool.storage.database import Database, Tx
from annotool.storage.items import prepare as prepare_items
from annotool.storage.tasks import StoredTask
from annotool.workflow import revising
from annotool.workflow.revising import LabelUse, RetiredLabel
from annotool.workflow.safety import Safety

# A `Scale`, or (low, high) or (low, high, step).
ScaleLike = Scale | Sequence[float]

_DECLARED: dict[str, Callable[[Task, Any], Any]] = {
    "attributes": scheme.declared_attribute,
    "relations": scheme.declared_relation,
}


class Setup:
    """Define the tasks, labels and annotators of a project.

    A method that changes a task returns the changed task. If `task` is None, the project's only
    task is used.
    """

    def __init__(self, database: Database) -> None:
        self._database = database

    def add_task(
        self,
        name: str,
        kind: str = "category",
        labels: Iterable[str | Label] = (),
        *,
        scale: ScaleLike | None = None,
        fields: Sequence[str] = (),
        start_from: str | None = None,
        column: str | None = None,
        file_order: bool = False,
        guidelines: str = "",
        attributes: Iterable[str | Attribute] = (),
        relations: Iterable[str | RelationType] = (),
    ) -> Task:
        """Add a task: a question for annotators to answer.

        Args:
            name: What the task is called.
            kind: The kind of answer, such as "category", "rating" or "spans".
            labels: The labels in their order, as names or as `Label` objects.
            scale: For a rating without labels, its range, such as (1, 5) or (0, 1, 0.1).
            fields: What the desk shows, in order. "text" is the item's text.
            start_from: The field that a written answer, or a sentence's tags, start from.
            column: For tags of tokens, their column in CoNLL-U, such as "xpos".
            file_order: Give everyone the items in the order of the file, not each in their own.
            guidelines: Markdown, shown beside the desk.
            attributes: What a span may have besides its label. A bare name is a flag.
            relations: The types of relation between spans. A bare name has a direction.
        """
        blank = Task(
            name, kind, start_from=start_from, file_order=file_order, guidelines=guidelines
        )
        given = {"name": name, "labels": labels, "scale": scale, "fields": fields, "column": column}
        new = _edited(blank, given | {"attributes": attributes, "relations": relations})
        with self._operation("task", f"Added the task {new.name!r}") as tx:
            _refuse_taken(new.name, tasks.names(tx), "a task")
            added = tasks.add(tx, new).task
            prepare_items(tx)
            return added

    def change_task(
        self,
        task: str | None = None,
        *,
        name: str | None = None,
        kind: str | None = None,
        labels: Iterable[str | Label] | None = None,
        declared: bool | None = None,
        scale: ScaleLike | EllipsisType | None = ...,
        fields: Sequence[str] | None = None,
        start_from: str | EllipsisType | None = ...,
        column: str | EllipsisType | None = ...,
        file_order: bool | None = None,
        guidelines: str | None = None,
        attributes: Iterable[str | Attribute] | None = None,
        relations: Iterable[str | RelationType] | None = None,
    ) -> Task:
        """Change a task's settings. Those that are not given stay as they are.

        Args:
            task: The task to change.
            name: A new name. Files that use the old one still import.
            kind: Another kind, which must be able to hold the answers so far.
            labels: The whole list, in order. Only labels that no answer uses may be left out.
            declared: Whether the labels or the scale are final, so that files may not add to them.
            scale: A range as for `add_task`, or None for none. Its ends are fixed once someone has
                answered on it at a desk.
            fields: What the desk shows, in order. "text" is the item's text.
            start_from: The field that a written answer or tags start from, or None for none.
            column: For tags of tokens, their column in CoNLL-U, or None for none.
            file_order: Give everyone the items in the order of the file, not each in their own.
            guidelines: Markdown. Each change is kept as a revision.
            attributes: The whole list, in order. What answers use may not be left out.
            relations: The whole list of relation types, likewise.
        """
        plain = {
            "name": name,
            "kind": kind,
            "labels": labels,
            "declared": declared,
            "fields": fields,
            "file_order": file_order,
            "guidelines": guidelines,
            "attributes": attributes,
            "relations": relations,
        }
        removable = {"scale": scale, "start_from": start_from, "column": column}
        changes: dict[str, Any] = {key: new for key, new in plain.items() if new is not None}
        changes |= {key: new for key, new in removable.items() if new is not ...}
        return self._change(task, lambda _: changes)

    def remove_task(self, task: str) -> None:
        """Remove `task`. It must have no answers and no gold."""
        with self._operation("task", f"Removed the task {task!r}") as tx:
            stored = tasks.read(tx, task)
            if tasks.has_work(tx, stored):
                raise InputError(
                    "task_in_use",
                    "The task {task!r} has answers or gold, so it cannot be removed. Archive it.",
                    task=task,
                )
            tasks.remove(tx, stored)

    def archive_task(self, task: str) -> None:
        """Hide `task` from desks and lists. It keeps its data, and can still be used by name."""
        with self._operation("task", f"Archived the task {task!r}") as tx:
            tasks.set_archived(tx, tasks.read(tx, task), True)

    def restore_task(self, task: str) -> Task:
        """Make the archived `task` active again."""
        with self._operation("task", f"Restored the task {task!r}") as tx:
            stored = tasks.read(tx, task)
            if not stored.archived:
                raise InputError("not_archived", "The task {task!r} is not archived.", task=task)
            tasks.set_archived(tx, stored, False)
            return stored.task

    def archived_tasks(self) -> list[Task]:
        """List the archived tasks."""
        with self._database.read() as tx:
            return [stored.task for stored in tasks.read_all(tx, archived=True) if stored.archived]

    def add_label(self, task: str | None, label: str | Label) -> Task:
        """Add `label`, a name or a `Label`, at the end of the list of `task`."""
        return self._change(task, lambda old: {"labels": (*old.labels, label)}, declare=False)

    def change_label(
        self,
        task: str | None,
        name: str,
        *,
        description: str | None = None,
        key: str | None = None,
        colour: str | None = None,
    ) -> Task:
        """Change how a label is shown. What is not given stays as it is.

        Args:
            task: The label's task.
            name: The label.
            description: When to choose it.
            key: One letter or digit that chooses it at the desk. Empty goes by its position.
            colour: Written like #1f77b4. Empty goes by its position.
        """
        given = {"description": description, "key": key, "colour": colour}
        changes: dict[str, Any] = {part: text for part, text in given.items() if text is not None}

        def changed(old: Task) -> dict[str, Any]:
            target = _label(old, name)
            return {"labels": [replace(e, **changes) if e is target else e for e in old.labels]}

        return self._change(task, changed, declare=False)

    def remove_label(self, task: str | None, name: str) -> Task:
        """Remove the label `name` from `task`. No answer may use it."""

        def without(old: Task) -> dict[str, Any]:
            target = _label(old, name)
            return {"labels": [label for label in old.labels if label is not target]}

        return self._change(task, without, declare=False)

    def retire_label(
        self, task: str | None, name: str, *, message: str | None = None
    ) -> RetiredLabel:
        """Stop offering a label, and list the answers that have it.

        They keep the label and stay in agreement, but no item is gold with it.

        Args:
            task: The label's task.
            name: The label.
            message: Send those answers back for a redo, with this message.
        """
        with self._operation("label") as tx:
            stored = tasks.read(tx, task)
            return revising.retire(tx, stored, _label(stored.task, name), message)

    def split_label(
        self, task: str | None, name: str, into: Sequence[str], *, message: str | None = None
    ) -> RetiredLabel:
        """Retire a label, put finer ones in its place, and send its answers back for a redo.

        Args:
            task: The label's task.
            name: The label.
            into: Two labels or more, new or not. One may carry on the old name.
            message: Shown with each redo. By default, it says how the label was split.
        """
        with self._operation("label") as tx:
            stored = tasks.read(tx, task)
            return revising.split(tx, stored, _label(stored.task, name), as_names(into), message)

    def restore_label(self, task: str | None, name: str) -> Task:
        """Offer the retired label `name` of `task` again."""

        def restored(old: Task) -> dict[str, Any]:
            target = _label(old, name)
            return {"labels": [replace(e, retired=False) if e is target else e for e in old.labels]}

        return self._change(task, restored, declare=False)

    def answers_with_label(self, task: str | None, name: str) -> list[LabelUse]:
        """List the votes in `task` that use the label `name`: item, annotator and answer."""
        with self._database.read() as tx:
            stored = tasks.read(tx, task)
            return revising.uses_of(tx, stored, _label(stored.task, name).name)

    def rename_label(self, task: str | None, name: str, new_name: str) -> Task:
        """Rename the label `name` to `new_name`, in the task and in all its answers.

        Files that use the old name still import.
        """
        new_name = clean_name(new_name, "label")
        with self._operation("label", f"Renamed the label {name!r} to {new_name!r}") as tx:
            stored = tasks.read(tx, task)
            if _label(stored.task, name).name != new_name:
                _refuse_taken(new_name, stored.task.label_names, "a label")
                tasks.rename_label(tx, stored, name, new_name)
            return tasks.read(tx, task).task

    def merge_labels(self, task: str | None, name: str, into: str) -> Task:
        """Replace the label `name` with the label `into` in all answers, after a backup."""
        with self._database.read() as tx:
            before = tasks.read(tx, task).task
        if _label(before, name) is _label(before, into):
            raise InputError("same_label", "{name!r} cannot be merged into itself.", name=name)
        Safety(self._database).before("merging labels")
        with self._operation("label", f"Merged the label {name!r} into {into!r}") as tx:
            tasks.merge_label(tx, tasks.read(tx, task), name, into)
            merged = tasks.read(tx, task).task
            revising.require_offered_label(merged)
            return merged

    def set_attribute(self, task: str | None, attribute: str | Attribute) -> Task:
        """Add `attribute` to a span `task`, or replace the one of that name."""

        def edit(old: Task) -> dict[str, Any]:
            new = scheme.declared_attribute(old, attribute)
            return {"attributes": scheme.with_entry(old.attributes, new.name, new)}

        return self._change(task, edit)

    def rename_attribute(self, task: str | None, name: str, new_name: str) -> Task:
        """Rename the attribute `name` to `new_name`, in the task and in all its answers."""
        return self._change_entry(
            task, "attributes", name, lambda old: scheme.under_new_name(old, new_name)
        )

    def rename_choice(self, task: str | None, attribute: str, name: str, new_name: str) -> Task:
        """Rename the choice `name` of `attribute` to `new_name`, also in all answers."""
        return self._change_entry(
            task,
            "attributes",
            attribute,
            lambda old: scheme.with_choice_renamed(old, name, new_name),
        )

    def remove_attribute(self, task: str | None, name: str) -> Task:
        """Remove the attribute `name` from `task`. No answer may use it."""
        return self._change_entry(task, "attributes", name, lambda old: None)

    def set_relation(self, task: str | None, relation: str | RelationType) -> Task:
        """Add the type `relation` to a span `task`, or replace the one of that name."""

        def edit(old: Task) -> dict[str, Any]:
            new = scheme.declared_relation(old, relation)
            return {"relations": scheme.with_entry(old.relations, new.name, new)}

        return self._change(task, edit)

    def rename_relation(self, task: str | None, name: str, new_name: str) -> Task:
        """Rename the relation type `name` to `new_name`, in the task and in all its answers."""
        return self._change_entry(
            task, "relations", name, lambda old: scheme.under_new_name(old, new_name)
        )

    def remove_relation(self, task: str | None, name: str) -> Task:
        """Remove the relation type `name` from `task`. No answer may use it."""
        return self._change_entry(task, "relations", name, lambda old: None)

    def add_annotator(self, name: str) -> str:
        """Add the annotator `name`, if they are new. Returns the name as it is stored."""
        name = clean_name(name, "annotator")
        with self._operation("annotator", f"Added the annotator {name}") as tx:
            [name] = annotators.as_known(tx, [name], reuse_former=True)
            annotators.ids_for(tx, [name])
        return name

    def rename_annotator(self, name: str, new_name: str) -> str:
        """Rename the annotator `name` to `new_name`. Files with the old name still import."""
        new_name = clean_name(new_name, "annotator")
        with self._operation("annotator", f"Renamed the annotator {name} to {new_name}") as tx:
            annotator_id = annotators.id_of(tx, name)
            others = set(annotators.names_by_id(tx).values()) - {name}
            alike = [other for other in others if caseless(other) == caseless(new_name)]
            if new_name != name:
                _refuse_taken(alike[0] if alike else new_name, others, "an annotator")
                # It refuses a model's name.
                annotators.as_known(tx, [new_name], reuse_former=True)
                annotators.rename(tx, annotator_id, new_name)
        return new_name

    def remove_annotator(self, name: str) -> None:
        """Remove the annotator `name` and their assignments. They must have no answers."""
        with self._operation("annotator", f"Removed the annotator {name}") as tx:
            annotator_id = annotators.id_of(tx, name)
            if annotators.has_answers(tx, annotator_id):
                raise InputError(
                    "annotator_in_use",
                    "{name!r} has given answers, and so cannot be removed. Exclude them instead.",
                    name=name,
                )
            annotators.remove(tx, annotator_id)

    def _change_entry(
        self, task: str | None, setting: str, name: str, change: Callable[[Any], Any]
    ) -> Task:
        """Change one of the "attributes" or "relations", or remove it if `change` gives None."""

        def edit(old: Task) -> dict[str, Any]:
            entries = getattr(old, setting)
            new = change(scheme.entry_named(entries, name))
            return {setting: scheme.with_entry(entries, name, new)}

        return self._change(task, edit)

    def _change(
        self, task: str | None, edit: Callable[[Task], dict[str, Any]], *, declare: bool = True
    ) -> Task:
        with self._operation("task") as tx:
            stored = tasks.read(tx, task)
            old = stored.task
            changes = edit(old)
            # Touching one of the labels collected from files does not settle their order.
            if not declare and old.labels:
                changes["declared"] = old.declared
            new = _edited(old, changes)
            _refuse_taken(new.name, set(tasks.names(tx, archived=True)) - {old.name}, "a task")
            _protect_answers(tx, stored, new)
            revising.require_offered_label(new)
            operations.describe(tx, _change_summary(old, new))
            changed = tasks.change(tx, stored, new).task
            if new.kind != old.kind:
                prepare_items(tx)
            return changed

    def _operation(self, kind: str, summary: str = "") -> AbstractContextManager[Tx]:
        return operations.record(self._database, kind, summary)


def _change_summary(old: Task, new: Task) -> str:
    """
    >>> _change_summary(Task("tone", "category"), Task("tone", "category", (Label("mixed"),)))
    "Changed the task 'tone': added the label 'mixed'"
    """
    differing = [f.name for f in fields(Task) if getattr(old, f.name) != getattr(new, f.name)]
    parts = [name.replace("_", " ") for name in differing if name not in ("labels", "declared")]
    before, after = ({label.name: label for label in task.labels} for task in (old, new))
    for verb, names in {
        "added": [name for name in after if name not in before],
        "removed": [name for name in before if name not in after],
        "edited": [name for name, label in after.items() if before.get(name, label) != label],
    }.items():
        if names:
            parts.append(f"{verb} the label{'s' if names[1:] else ''} {listed(names, 4)}")
    return f"Changed the task {old.name!r}: {', '.join(parts) or 'the order of its labels'}"


def _edited(old: Task, changes: dict[str, Any]) -> Task:
    changes = dict(changes)
    if "name" in changes:
        changes["name"] = clean_name(changes["name"], "task")
    if "labels" in changes:
        changes["labels"] = tuple(_as_label(old, entry) for entry in as_names(changes["labels"]))
    if not isinstance(changes.get("scale"), Scale | None):
        changes["scale"] = _as_scale(changes["scale"])
    if "fields" in changes:
        changes["fields"] = tuple(as_names(changes["fields"]))
    for setting, declare in _DECLARED.items():
        if setting in changes:
            changes[setting] = tuple(declare(old, entry) for entry in as_names(changes[setting]))
    if changes.get("labels") or changes.get("scale"):
        changes.setdefault("declared", True)
    if changes.get("kind", old.kind) != old.kind:
        changes.setdefault("column", None)
    new = replace(old, **changes)
    check_task(new)
    kind_named(new.kind).check_task(new)
    return new


def _as_scale(numbers: Sequence[float]) -> Scale:
    try:
        return Scale(*map(float, as_names(numbers)))
    except (TypeError, ValueError):
        raise InputError(
            "bad_scale",
            "A scale is (low, high) or (low, high, step), not {given!r}.",
            given=numbers,
        ) from None


def _as_label(old: Task, entry: str | Label) -> Label:
    """A bare name keeps the description, key and colour that its label has."""
    if isinstance(entry, Label):
        return replace(entry, name=clean_name(entry.name, "label"))
    name = clean_name(str(entry), "label")
    return next((label for label in old.labels if label.name == name), Label(name))


def _protect_answers(tx: Tx, stored: StoredTask, new: Task) -> None:
    old = stored.task
    dropped = set(old.label_names) - set(new.label_names)
    if dropped and (used := dropped & values.labels_in_use(tx, stored)):
        raise InputError(
            "label_in_use",
            "Answers use the label {name!r}. Retire it, or merge it into another.",
            name=min(used),
        )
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
    if scheme.is_narrowed(old, new):
        scheme.refuse_loss(new, cast(list[Spans], values.in_use(tx, stored)))
    if old.is_rescaled_in(new) and revisions.any_from_desks(tx, stored):
        raise InputError(
            "scale_in_use",
            "People have answered {task!r} on its present scale, and their numbers would mean "
            "something else on another. Add a task with the new scale.",
            task=old.name,
        )
    if new.scale and new.scale != old.scale:
        for value in values.in_use(tx, stored):
            kind.check(new, value)


def _label(task: Task, name: str) -> Label:
    if name not in task.label_names:
        raise InputError(
            "unknown_label",
            "The task {task!r} has no label {name!r}, only {labels}.",
            task=task.name,
            name=name,
            labels=listed(task.label_names),
        )
    return task.labels[task.label_names.index(name)]


def _refuse_taken(name: str, taken: Iterable[str], what: str) -> None:
    if name in taken:
        raise InputError(
            "name_taken", "There is already {what} called {name!r}.", what=what, name=name
        )


def task_summary(task: Task) -> str:
    """
    >>> from annotool.model.task import Scale
    >>> task_summary(Task("fluency", "rating", scale=Scale(1, 5)))
    'fluency (rating): 1 to 5'
    """
    scale = task.scale and f"{number_text(task.scale.low)} to {number_text(task.scale.high)}"
    choices = scale or ", ".join(e.name + (" (retired)" if e.retired else "") for e in task.labels)
    lines = [f"{task.name} ({task.kind})" + (f": {choices}" if choices else "")]
    lines += [f"  attribute {a.name}: {', '.join(a.choices) or a.type}" for a in task.attributes]
    lines += [
        f"  relation {r.name}{'' if r.directed else ': no direction'}" for r in task.relations
    ]
    return "\n".join(lines)
