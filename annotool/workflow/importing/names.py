"""What the names in a file stand for, after tasks, labels or annotators were renamed.

A name that was given up still means its former owner. One that has passed to another owner, as
when two labels swap names, has two meanings. So each import records what its names stood for.
"""

from collections.abc import Mapping
from typing import NamedTuple

from annotool.formats.assembly import Aliases
from annotool.storage import annotators, tasks
from annotool.storage.answer_import import NameRecord, name_records
from annotool.storage.database import Tx
from annotool.storage.tasks import StoredTask


class EarlierNames(NamedTuple):
    """The names as they were at an earlier import."""

    aliases: Aliases
    # The names that meant something else then, each with today's name for that.
    moved: Mapping[str, str]
    # No import since has used those names in their present meaning.
    is_latest: bool


def present_aliases(tx: Tx) -> Aliases:
    labels = {stored.task.name: stored.former_names for stored in tasks.read_all(tx)}
    return Aliases(tasks.former_task_names(tx), annotators.former_names(tx), labels)


def earlier_names(tx: Tx, present: Aliases, read_as: Mapping[str, str]) -> list[EarlierNames]:
    """Each other meaning that the names had at an import, the latest first.

    `read_as` gives today's name for each annotator in the files.
    """
    stored_tasks = {stored.id: stored for stored in tasks.read_all(tx)}
    task_names = {stored.uid: stored.task.name for stored in stored_tasks.values()}
    people = {uid: name for name, uid in annotators.uids_by_name(tx).items()}
    moved, history = Aliases(), []
    for task_id, record in name_records(tx):
        stored = stored_tasks[task_id]
        task = stored.task.name
        in_files = {name: uid for name, uid in record.annotators.items() if read_as.get(name)}
        labels = _moved(
            moved.labels.get(task, {}), record.labels, stored.label_names, stored.former_names
        )
        moved = Aliases(
            _moved(moved.tasks, record.tasks, task_names, present.tasks),
            _moved(moved.annotators, in_files, people, read_as),
            {name: own for name, own in {**moved.labels, task: labels}.items() if own},
        )
        history.append(moved)
    distinct: list[Aliases] = []
    for entry in reversed(history):
        if entry != Aliases() and entry not in distinct:
            distinct.append(entry)
    return [EarlierNames(_over(present, each), _pairs(each), each == moved) for each in distinct]


def name_record(
    tx: Tx, stored: StoredTask, aliases: Aliases, read_as: Mapping[str, str]
) -> NameRecord:
    """What the names stand for in an import into this task."""
    task = stored.task.name
    people, own_aliases = annotators.uids_by_name(tx), aliases.labels.get(task, {})
    task_names = [name for name in (task, *aliases.tasks) if aliases.tasks.get(name, name) == task]
    labels = {name: name for name in stored.label_uids} | dict(own_aliases)
    return NameRecord(
        dict.fromkeys(task_names, stored.uid),
        {old: stored.label_uids[new] for old, new in labels.items() if new in stored.label_uids},
        {old: people[new] for old, new in read_as.items() if new in people},
    )


def _moved(
    before: Mapping[str, str],
    recorded: Mapping[str, str],
    names: Mapping[str, str],
    present: Mapping[str, str],
) -> dict[str, str]:
    """`before`, brought up to a record of uids, whose owners now have these `names`."""
    meant = {**before, **{name: names[uid] for name, uid in recorded.items() if uid in names}}
    return {name: owner for name, owner in meant.items() if owner != present.get(name, name)}


def _over(present: Aliases, moved: Aliases) -> Aliases:
    return Aliases(
        {**present.tasks, **moved.tasks},
        {**present.annotators, **moved.annotators},
        {task: {**own, **moved.labels.get(task, {})} for task, own in present.labels.items()},
    )


def _pairs(moved: Aliases) -> dict[str, str]:
    groups = (moved.tasks, moved.annotators, *moved.labels.values())
    return {old: new for group in groups for old, new in group.items()}
