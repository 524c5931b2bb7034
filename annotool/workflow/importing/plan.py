"""Reading and checking files against a project, with nothing written."""

from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from annotool.formats.assembly import Known
from annotool.formats.detect import read_sources
from annotool.formats.options import ReadOptions
from annotool.formats.reading import Reading
from annotool.kinds import kind_named
from annotool.model.answers import Answers
from annotool.model.errors import InputError
from annotool.model.messages import counted, listed
from annotool.model.progress import Progress, silent
from annotool.model.task import Task
from annotool.storage import annotators, tasks
from annotool.workflow.locations import is_project_location
from annotool.workflow.project import Project
from annotool.workflow.sources import as_list


@dataclass(frozen=True)
class ImportPlan:
    reading: Reading
    # The files' names, to be kept with what they brought.
    source: str
    # As they will be after the import.
    tasks: Sequence[Task]
    # The project as it was when the files were checked against it.
    known_tasks: Sequence[Task]
    known_items: int


def plan_import(
    project: Project | None,
    sources: Sequence[Any],
    *,
    progress: Progress = silent,
    **reading_options: Any,
) -> ImportPlan:
    """`project` is None for one that is yet to be made."""
    package_for = project.package_for if project else None
    options = ReadOptions.of(**{"owner": package_for, **reading_options})
    sources = [each for source in sources for each in as_list(source)]
    for source in filter(is_project_location, sources):
        raise InputError("This is a project. Bring its answers in with `annotool merge`.", source)
    known = _known(project) if project else Known()
    reading = read_sources(sources, options, known, progress)
    if package_for and reading.gold:
        raise InputError(
            "This is a package, and gold in it would never be merged. Import the gold into the "
            "project itself, or give --as labels."
        )
    found = {"labels": reading.answers, "gold": reading.gold}.get(options.as_ or "")
    if found is not None and not found:
        raise InputError(
            f"There are no answers here, only {counted(len(reading.items), 'item')}. "
            "If a column holds them, name it with --label-column."
        )
    before = {task.name: task for task in known.tasks}
    after: dict[str, Task] = {}
    for answers in (*reading.answers, *reading.gold):
        name = answers.task.name
        if name in before:
            _refuse_misfit(before[name], answers, options)
        scale = after.get(name, answers.task).scale
        after[name] = kind_named(answers.task.kind).fit_task(answers.task, answers.values, scale)
    names = (Path(s).name if isinstance(s, str | PathLike) else "Python" for s in sources)
    source = ", ".join(dict.fromkeys(names))
    return ImportPlan(reading, source, list(after.values()), known.tasks, len(known.items or ()))


def _known(project: Project) -> Known:
    with project.database.read() as tx:
        stored, names = tasks.read_all(tx), annotators.names_by_id(tx)
    return Known(
        project.items,
        [each.task for each in stored],
        {each.task.name: each.former_names for each in stored},
        list(names.values()),
    )


def _refuse_misfit(old: Task, answers: Answers, options: ReadOptions) -> None:
    new, kind = answers.task, kind_named(answers.task.kind)
    if lost := [name for name in old.label_names if name not in new.label_names]:
        raise InputError(f"--labels leaves out {listed(lost)}, which the task {old.name!r} has.")
    if new.kind != old.kind or (old.scale and new.labels):
        raise InputError(
            f"The task {old.name!r} takes other answers than these. Name a new task with --task."
        )
    known = set(old.label_names)
    if options.task or not known or any(known & {*kind.labels_in(v)} for v in answers.values):
        return
    if len(used := kind.labels_among(answers.values)) > 1:
        raise InputError(
            f"The labels {listed(sorted(used), 4)} are all new to the task {old.name!r}, which "
            f"has {listed(old.label_names, 4)}. Name this task or a new one with --task."
        )
