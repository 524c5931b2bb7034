"""Tasks with their labels and guidelines."""

import json
import time
from collections.abc import Mapping, Sequence
from dataclasses import asdict, astuple, dataclass

from sqlalchemy import delete, exists, insert, select, update

from annotool.kinds import Kind, kind_named
from annotool.model.errors import InputError
from annotool.model.messages import listed
from annotool.model.task import Label, Scale, Task
from annotool.storage.database import Tx
from annotool.storage.ids import new_uid, next_id
from annotool.storage.tables import former_task_name, guidelines, label, metadata, task

# What goes with a task when it is removed.
_OWN_TABLES = (label, guidelines, former_task_name)


@dataclass(frozen=True)
class StoredTask:
    """A task as it was read. What is saved through it stays right after a rename."""

    id: int
    uid: str
    task: Task
    # The uid of each label in use, by name.
    label_uids: Mapping[str, str]
    # Today's name for every uid, merged and retired ones included.
    label_names: Mapping[str, str]
    # Today's name for each name that a rename or a merge did away with.
    former_names: Mapping[str, str]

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


def names(tx: Tx) -> list[str]:
    return list(tx.scalars(select(task.c.name).order_by(task.c.id)))


def read_all(tx: Tx) -> list[StoredTask]:
    return [read(tx, name) for name in names(tx)]


def read(tx: Tx, name: str | None = None) -> StoredTask:
    """The named task or, without a name, the only one."""
    row = tx.execute(select(task).where(task.c.name == _chosen(names(tx), name))).one()
    labels = tx.execute(
        select(label).where(label.c.task_id == row.id).order_by(label.c.position, label.c.uid)
    ).all()
    in_use = [entry for entry in labels if entry.merged_into is None and not entry.retired]
    own_names = {entry.uid: entry.name for entry in labels}
    label_uids = {entry.name: entry.uid for entry in in_use}
    revision, markdown = tx.execute(
        select(guidelines.c.revision, guidelines.c.markdown)
        .where(guidelines.c.task_id == row.id)
        .order_by(guidelines.c.revision.desc())
        .limit(1)
    ).first() or (0, "")
    settings = json.loads(row.settings)
    return StoredTask(
        row.id,
        row.uid,
        Task(
            row.name,
            row.kind,
            tuple(Label(e.name, e.description, e.key, e.colour) for e in in_use),
            declared=settings["declared"],
            scale=settings["scale"] and Scale(*settings["scale"]),
            fields=tuple(settings["fields"]),
            start_from=settings["start_from"],
            file_order=settings["file_order"],
            guidelines=markdown,
            guidelines_revision=revision,
        ),
        label_uids,
        {entry.uid: own_names[entry.merged_into or entry.uid] for entry in labels},
        {
            entry.name: own_names[entry.merged_into]
            for entry in labels
            if entry.merged_into and entry.name not in label_uids
        },
    )


def _chosen(present: list[str], name: str | None) -> str:
    if not present:
        raise InputError("The project has no task yet. Import labels, or set up a task.")
    if name is None and len(present) > 1:
        raise InputError(f"The project has the tasks {listed(present)}. Choose one with --task.")
    if name is not None and name not in present:
        raise InputError(f"The project has no task {name!r}, only {listed(present)}.")
    return name or present[0]


def add(tx: Tx, new: Task, uid: str | None = None) -> StoredTask:
    row = {"id": next_id(tx, task), "uid": uid or new_uid(), "name": new.name, "kind": new.kind}
    tx.execute(insert(task).values(**row, settings=_settings(new)))
    return change(tx, read(tx, new.name), new)


def change(tx: Tx, stored: StoredTask, new: Task) -> StoredTask:
    """Make the task `new`. Labels are matched by name; those left out are retired."""
    this_task = task.c.id == stored.id
    row = {"name": new.name, "kind": new.kind, "settings": _settings(new)}
    tx.execute(update(task).where(this_task).values(row))
    if new.labels != stored.task.labels:
        _set_labels(tx, stored, new.labels)
    if new.guidelines != stored.task.guidelines:
        tx.execute(
            insert(guidelines).values(
                task_id=stored.id,
                revision=stored.task.guidelines_revision + 1,
                markdown=new.guidelines,
                written_at=int(time.time()),
            )
        )
    return read(tx, new.name)


def has_work(tx: Tx, stored: StoredTask) -> bool:
    """Whether anything but its own labels and guidelines belongs to the task."""
    return any(
        tx.scalar(select(exists().where(table.c.task_id == stored.id)))
        for table in metadata.tables.values()
        if "task_id" in table.c and table not in _OWN_TABLES
    )


def remove(tx: Tx, stored: StoredTask) -> None:
    for table in _OWN_TABLES:
        tx.execute(delete(table).where(table.c.task_id == stored.id))
    tx.execute(delete(task).where(task.c.id == stored.id))


def _settings(new: Task) -> str:
    plain = {
        name: getattr(new, name) for name in ("declared", "fields", "start_from", "file_order")
    }
    return json.dumps({**plain, "scale": new.scale and astuple(new.scale)})


def _set_labels(tx: Tx, stored: StoredTask, labels: tuple[Label, ...]) -> None:
    unmerged = (label.c.task_id == stored.id) & label.c.merged_into.is_(None)
    retired = tx.execute(select(label.c.name, label.c.uid).where(unmerged, label.c.retired))
    uids = {row.name: row.uid for row in retired} | dict(stored.label_uids)
    tx.execute(update(label).where(unmerged).values(retired=True))
    added = []
    for position, entry in enumerate(labels):
        row = {**asdict(entry), "position": position, "retired": False}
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
    former = {**asdict(Label(old)), "position": len(stored.label_names), "retired": False}
    tx.execute(insert(label).values(**former, uid=new_uid(), task_id=stored.id, merged_into=uid))


def merge_label(tx: Tx, stored: StoredTask, name: str, into: str) -> None:
    uid = stored.label_uids[name]
    leads_here = (label.c.uid == uid) | (label.c.merged_into == uid)
    tx.execute(update(label).where(leads_here).values(merged_into=stored.label_uids[into]))
