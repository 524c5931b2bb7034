"""Tasks with their labels and guidelines."""

import json
import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict, astuple, dataclass, replace
from typing import Any

from sqlalchemy import ColumnElement, Row, delete, exists, func, insert, select, true, update

from annotool.kinds import Kind, kind_named
from annotool.model.answers import State
from annotool.model.errors import InputError
from annotool.model.gold import RulingKind
from annotool.model.messages import listed
from annotool.model.task import Label, Scale, Task, details_data, details_from
from annotool.storage import batches
from annotool.storage.database import Tx
from annotool.storage.tables import (
    ACTIVE_TASK,
    UNDONE,
    feedback,
    former_task_name,
    gold_build,
    gold_version,
    guidelines,
    label,
    new_uid,
    next_id,
    revision,
    ruling,
    task,
)

_DEFINITIONS = (
    select(task.c.uid, task.c.kind, task.c.settings).where(ACTIVE_TASK).order_by(task.c.id)
)

_Row = Row[*tuple[Any, ...]]


@dataclass(frozen=True)
class StoredTask:
    """A task as it was read. What is saved through it stays right after a rename."""

    id: int
    uid: str
    task: Task
    # The uid of each label in use, by name.
    label_uids: Mapping[str, str]
    # Today's name for every uid, merged and removed ones included.
    label_names: Mapping[str, str]
    # Today's name for each name that a rename or a merge did away with.
    former_names: Mapping[str, str]
    # What `task.fields` was before, at times when the task had answers.
    former_fields: Sequence[tuple[str, ...]] = ()
    archived: bool = False

    @property
    def screens(self) -> list[Task]:
        """The task with each choice of fields that its answers may have been given on."""
        return [self.task, *(replace(self.task, fields=names) for names in self.former_fields)]

    @property
    def kind(self) -> Kind:
        return kind_named(self.task.kind)

    def name_among(self, labels: Sequence[str], label: str) -> str:
        """What an earlier label is called among the `labels` that the task had at some time."""
        if label in labels:
            return label
        today = self.former_names.get(label, label)
        heirs = [name for name in labels if self.former_names.get(name, name) == today]
        return heirs[0] if len(heirs) == 1 else label


def names(tx: Tx, *, archived: bool = False) -> list[str]:
    """With `archived`, those of archived tasks too."""
    wanted = ~task.c.removed if archived else ACTIVE_TASK
    return list(tx.scalars(select(task.c.name).where(wanted).order_by(task.c.id)))


def former_task_names(tx: Tx) -> dict[str, str]:
    """Today's name for each name that a task had before, unless a task has it now."""
    former = select(former_task_name.c.name, task.c.name).join_from(former_task_name, task)
    taken = select(task.c.name).where(~task.c.removed)
    rows = tx.execute(former.where(~task.c.removed, former_task_name.c.name.not_in(taken)))
    return dict(rows.all())


def definitions(tx: Tx) -> Sequence[_Row]:
    """Changes whenever any task's kind or settings do. It is quick enough for every save."""
    return tx.execute(_DEFINITIONS).all()


def read_all(tx: Tx, *, archived: bool = False, removed: bool = False) -> list[StoredTask]:
    """With `archived`, the archived tasks too. With `removed`, every task that there ever was."""
    return _read_where(tx, true() if removed else ~task.c.removed if archived else ACTIVE_TASK)


def read(tx: Tx, name: str | None = None) -> StoredTask:
    """The named task, archived or not. Without a name, the only one that is not archived."""
    found = _read_where(
        tx, ACTIVE_TASK if name is None else (task.c.name == name) & ~task.c.removed
    )
    if len(found) == 1:
        return found[0]
    present = names(tx, archived=name is not None or not found)
    if not present:
        raise InputError("no_task", "The project has no task yet. Import labels, or set up a task.")
    if name is None:
        raise InputError(
            "which_task",
            "The project has the tasks {tasks}. Choose one with {option.task}."
            if found
            else "The project has only archived tasks: {tasks}. Name one with {option.task}.",
            tasks=listed(present),
        )
    raise InputError(
        "unknown_task",
        "The project has no task {name!r}, only {tasks}.",
        name=name,
        tasks=listed(present),
    )


def _read_where(tx: Tx, condition: ColumnElement[bool]) -> list[StoredTask]:
    chosen = select(task.c.id).where(condition)
    labels: dict[int, list[_Row]] = defaultdict(list)
    in_order = select(label).order_by(label.c.position, label.c.uid)
    for entry in tx.execute(in_order.where(label.c.task_id.in_(chosen))):
        labels[entry.task_id].append(entry)
    other = guidelines.alias()
    newest = select(func.max(other.c.revision)).where(other.c.task_id == task.c.id)
    in_force = (guidelines.c.task_id == task.c.id) & (
        guidelines.c.revision == newest.correlate(task).scalar_subquery()
    )
    rows = tx.execute(
        select(task, guidelines.c.revision, guidelines.c.markdown)
        .select_from(task.outerjoin(guidelines, in_force))
        .where(condition)
        .order_by(task.c.id)
    )
    return [_stored_task(row, labels[row.id]) for row in rows]


def _stored_task(row: _Row, labels: Sequence[_Row]) -> StoredTask:
    in_use = [entry for entry in labels if entry.merged_into is None and not entry.removed]
    own_names = {entry.uid: entry.name for entry in labels}
    label_uids = {entry.name: entry.uid for entry in in_use}
    settings = json.loads(row.settings)
    return StoredTask(
        row.id,
        row.uid,
        Task(
            row.name,
            row.kind,
            tuple(Label(e.name, e.description, e.key, e.colour, e.retired) for e in in_use),
            declared=settings["declared"],
            scale=settings["scale"] and Scale(*settings["scale"]),
            fields=tuple(settings["fields"]),
            start_from=settings["start_from"],
            file_order=settings["file_order"],
            column=settings.get("column"),
            guidelines=row.markdown or "",
            guidelines_revision=row.revision or 0,
            **details_from(settings),
        ),
        label_uids,
        {entry.uid: own_names[entry.merged_into or entry.uid] for entry in labels},
        {
            entry.name: own_names[entry.merged_into]
            for entry in labels
            if entry.merged_into and not entry.removed and entry.name not in label_uids
        },
        [tuple(fields) for fields in settings.get("former_fields", ())],
        row.archived,
    )


def add(tx: Tx, new: Task, uid: str | None = None) -> StoredTask:
    """A removed task of this name and type of value comes back, so that its packages still fit."""
    for namesake in _read_where(tx, task.c.name == new.name):
        if namesake.archived and new.name in names(tx, archived=True):
            raise InputError(
                "task_archived",
                "The task {name!r} is archived. Bring it back with {action.task_restore}, or "
                "choose another name.",
                name=new.name,
            )
        same_type = namesake.kind.value_type(namesake.task) == kind_named(new.kind).value_type(new)
        if uid is None and same_type:
            tx.execute(update(task).filter_by(id=namesake.id).values(removed=False, archived=False))
            return change(tx, read(tx, new.name), new)
    _free_name(tx, new.name)
    batches.close_to_new_tasks(tx)
    row = {"id": next_id(tx, task), "uid": uid or new_uid(), "name": new.name, "kind": new.kind}
    tx.execute(insert(task).values(**row, settings=_settings(new)))
    return change(tx, read(tx, new.name), new)


def change(tx: Tx, stored: StoredTask, new: Task) -> StoredTask:
    """Make the task `new`. Labels are matched by name; those left out are removed."""
    if new == stored.task:
        return stored
    old, former_fields = stored.task, list(stored.former_fields)
    if new.fields != old.fields and old.fields not in former_fields and has_work(tx, stored):
        former_fields.append(old.fields)
    row = {"name": new.name, "kind": new.kind, "settings": _settings(new, former_fields)}
    if new.name != old.name:
        _free_name(tx, new.name)
    if stored.kind.value_type(old) != kind_named(new.kind).value_type(new):
        # Only withdrawn answers are left, whose values the new kind could not read.
        _forget_answers(tx, stored)
    tx.execute(update(task).where(task.c.id == stored.id).values(row))
    if new.name != old.name:
        tx.execute(delete(former_task_name).filter_by(name=old.name))
        tx.execute(insert(former_task_name).values(name=old.name, task_id=stored.id))
    if new.labels != stored.task.labels:
        _set_labels(tx, stored, new.labels)
    if new.guidelines != stored.task.guidelines:
        _add_guidelines(tx, stored.id, new.guidelines)
    return read(tx, new.name)


def _free_name(tx: Tx, name: str) -> None:
    """A removed task gives its name up when another wants it."""
    holder = update(task).where(task.c.name == name, task.c.removed)
    tx.execute(holder.values(name=task.c.name + "-" + task.c.uid))


def _forget_answers(tx: Tx, stored: StoredTask) -> None:
    own = update(revision).filter_by(task_id=stored.id)
    replaced_by = func.coalesce(revision.c.replaced_by, revision.c.id)
    tx.execute(own.values(outdated=UNDONE, replaced_by=replaced_by))
    tx.execute(delete(gold_build).filter_by(task_id=stored.id))


def _add_guidelines(tx: Tx, task_id: int, markdown: str) -> None:
    newest = tx.scalar(select(func.max(guidelines.c.revision)).filter_by(task_id=task_id)) or 0
    row = {"task_id": task_id, "revision": newest + 1, "written_at": int(time.time())}
    tx.execute(insert(guidelines).values(**row, markdown=markdown))


def revert_guidelines(tx: Tx, task_id: int, number: int) -> None:
    """Return to the text before a revision by a further one, as answers name the one they saw."""
    before = select(guidelines.c.markdown).filter_by(task_id=task_id, revision=number - 1)
    _add_guidelines(tx, task_id, tx.scalar(before) or "")


def has_work(tx: Tx, stored: StoredTask) -> bool:
    """Whether the task has answers, gold or examples. What was withdrawn does not count."""
    conditions = {
        revision: revision.c.replaced_by.is_(None) & (revision.c.state != State.WITHDRAWN),
        # An item's history shows the decisions that were undone, unless they were imported.
        ruling: ~ruling.c.undone | (ruling.c.kind != RulingKind.IMPORTED.value),
        gold_version: true(),
        feedback: true(),
    }
    return any(
        tx.scalar(select(exists().where(table.c.task_id == stored.id, condition)))
        for table, condition in conditions.items()
    )


def remove(tx: Tx, stored: StoredTask) -> None:
    tx.execute(update(task).filter_by(id=stored.id).values(removed=True))


def set_archived(tx: Tx, stored: StoredTask, archived: bool) -> None:
    tx.execute(update(task).filter_by(id=stored.id).values(archived=archived))


def _settings(new: Task, former_fields: Sequence[tuple[str, ...]] = ()) -> str:
    plain = {
        name: getattr(new, name) for name in ("declared", "fields", "start_from", "file_order")
    }
    plain |= {"column": new.column} if new.column else {}
    scale = new.scale and astuple(new.scale)
    return json.dumps(
        {**plain, "scale": scale, "former_fields": former_fields, **details_data(new)}
    )


def _set_labels(tx: Tx, stored: StoredTask, labels: tuple[Label, ...]) -> None:
    unmerged = (label.c.task_id == stored.id) & label.c.merged_into.is_(None)
    removed = tx.execute(select(label.c.name, label.c.uid).where(unmerged, label.c.removed))
    uids = {row.name: row.uid for row in removed} | dict(stored.label_uids)
    tx.execute(update(label).where(unmerged).values(removed=True))
    added = []
    for position, entry in enumerate(labels):
        row = {**asdict(entry), "position": position, "removed": False}
        if entry.name in uids:
            tx.execute(update(label).where(label.c.uid == uids[entry.name]).values(row))
        else:
            added.append({**row, "uid": new_uid(), "task_id": stored.id})
    if added:
        tx.execute(insert(label), added)


def rename_label(tx: Tx, stored: StoredTask, old: str, new: str) -> None:
    """The old name is remembered, so that files which use it still import."""
    uid = stored.label_uids[old]
    tx.execute(update(label).where(label.c.uid == uid).values(name=new))
    former = {**asdict(Label(old)), "position": len(stored.label_names), "removed": False}
    tx.execute(insert(label).values(**former, uid=new_uid(), task_id=stored.id, merged_into=uid))


def merge_label(tx: Tx, stored: StoredTask, name: str, into: str) -> None:
    uid = stored.label_uids[name]
    leads_here = (label.c.uid == uid) | (label.c.merged_into == uid)
    tx.execute(update(label).where(leads_here).values(merged_into=stored.label_uids[into]))
