"""Which task each file's answers belong to, and whose they are."""

from collections.abc import Sequence

from annotool.formats.options import ReadOptions
from annotool.formats.pile import Batch
from annotool.formats.spelling import spelling_notice, unify
from annotool.kinds import Kind, kind_named
from annotool.model.defaults import TASK_NAME
from annotool.model.errors import InputError
from annotool.model.messages import Notice, listed
from annotool.model.task import Task


def by_task(
    batches: Sequence[Batch], options: ReadOptions, tasks: Sequence[Task] | None
) -> list[tuple[Task, list[Batch]]]:
    """Each task as far as it is known beforehand. `tasks` are a project's, in an import."""
    groups = _by_name(batches, options, tasks)
    return [(_task(name, group, options, tasks or ()), group) for name, group in groups.items()]


def _by_name(
    batches: Sequence[Batch], options: ReadOptions, tasks: Sequence[Task] | None
) -> dict[str, list[Batch]]:
    """--task chooses among the files' tasks. It also names one that has no name, or is imported."""
    real = [batch.raw for batch in batches if not batch.raw.coverage]
    named = list(dict.fromkeys(raw.task for raw in real if raw.task))
    if not real:
        return {}
    if options.task and named and options.task not in named:
        if len(named) > 1 or tasks is None:
            raise InputError(f"There is no task {options.task!r} here, only {listed(named)}.")
        return {options.task: list(batches)}
    kind = kind_named(options.kind) if options.kind else real[0].kind
    wanted = [options.task] if options.task else named or _likely_tasks(kind, tasks or ())
    if len(wanted) > 1 and not all(raw.task for raw in real):
        raise InputError(f"There are the tasks {listed(wanted)}. Choose one with --task.")
    return {name: [b for b in batches if b.raw.task in (None, name)] for name in wanted}


def _likely_tasks(kind: Kind | None, tasks: Sequence[Task]) -> list[str]:
    """For answers that name no task: those that could take them, or else a new one."""
    fitting = [task.name for task in tasks if kind is None or _could_take(task, kind)]
    if fitting or kind is None:
        return fitting or [TASK_NAME]
    return [kind.name if any(task.name == TASK_NAME for task in tasks) else TASK_NAME]


def _could_take(task: Task, kind: Kind) -> bool:
    own = kind_named(task.kind)
    return own is kind or (kind.single and (own.single or own.several))


def _task(name: str, batches: Sequence[Batch], options: ReadOptions, tasks: Sequence[Task]) -> Task:
    stated = sorted({batch.raw.kind.name for batch in batches if batch.raw.kind})
    for task in tasks:
        if task.name == name:
            if options.kind not in (None, task.kind):
                raise InputError(
                    f"The task {name!r} is of the kind {task.kind!r}, not {options.kind!r}. "
                    "Name another task with --task."
                )
            return task
    if len(stated) > 1 and not options.kind:
        raise InputError(f"The files hold answers of the kinds {listed(stated)}. Give --kind.")
    return Task(name, options.kind or next(iter(stated), ""))


def annotator_names(
    batches: Sequence[Batch], options: ReadOptions, known: Sequence[str]
) -> tuple[dict[str, str], Notice | None]:
    """The final name for each one in the files. It is empty for those to leave out."""
    raws = [batch.raw for batch in batches if not batch.raw.gold]
    written = dict.fromkeys(name for raw in raws for name in raw.annotators)
    typed = (name for raw in raws if not raw.verbatim for name in raw.annotators)
    unified = unify(dict.fromkeys(typed), known)
    names = {name: unified.get(name, name) for name in written}
    chosen = options.annotator_names
    if unknown := chosen.keys() - written.keys() - set(names.values()):
        raise InputError(f"There is no annotator {listed(sorted(unknown))} to rename.")
    final = {old: chosen.get(old, chosen.get(new, new)) for old, new in names.items()}
    return final, spelling_notice(unified, "annotator")
