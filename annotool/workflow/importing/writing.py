"""Carrying a plan out, in one transaction."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from annotool.model.answers import SKIPPED, Answers
from annotool.model.arrays import IntArray
from annotool.model.errors import InputError
from annotool.model.messages import Notice, counted
from annotool.model.progress import Progress, silent
from annotool.storage import items, tasks
from annotool.storage.answer_import import add_answers
from annotool.storage.database import Tx
from annotool.storage.decisions import AddedGold, add_gold
from annotool.storage.items import add_items
from annotool.storage.tasks import StoredTask
from annotool.workflow.importing.plan import ImportPlan
from annotool.workflow.importing.result import Changes, ImportResult, TaskChanges
from annotool.workflow.project import Project


def carry_out(project: Project, plan: ImportPlan, progress: Progress = silent) -> ImportResult:
    progress("Backing up")
    project.safety.before("import")
    with project.database.write() as tx:
        result = _write(tx, plan, progress)
        # The last chance to stop.
        progress("Saving")
    return result


def foresee(project: Project | None, plan: ImportPlan, progress: Progress = silent) -> ImportResult:
    """What `carry_out` would report, with the project left as it is."""
    if project is not None and plan.known_items:
        with project.database.rehearse() as tx:
            return replace(_write(tx, plan, progress), written=False)
    reading = plan.reading
    each = [
        TaskChanges(task, _all_new(reading.answers, task.name), _all_new(reading.gold, task.name))
        for task in plan.tasks
    ]
    return replace(_result(plan, Changes(len(reading.items)), each, []), written=False)


def _all_new(found: Sequence[Answers], task: str) -> Changes:
    own = [answers for answers in found if answers.task.name == task]
    return Changes(sum(len(a) - (0 if a.replaced is None else int(a.replaced.sum())) for a in own))


def _write(tx: Tx, plan: ImportPlan, progress: Progress) -> ImportResult:
    present = {stored.task.name: stored for stored in tasks.read_all(tx)}
    same_tasks = [stored.task for stored in present.values()] == list(plan.known_tasks)
    if not same_tasks or items.count(tx) != plan.known_items:
        raise InputError("The project changed while the files were read. Import them again.")
    reading = plan.reading
    indexes, new, changed = add_items(tx, reading.items, progress)
    each, notices = [], []
    for task in plan.tasks:
        stored = present.get(task.name)
        stored = tasks.change(tx, stored, task) if stored else tasks.add(tx, task)
        added, gold = Changes(), AddedGold(0, 0, 0, 0)
        for answers in (a for a in reading.answers if a.task.name == task.name):
            added = Changes(*add_answers(tx, stored, answers, indexes, plan.source, progress))
        for values in (a for a in reading.gold if a.task.name == task.name):
            gold = _add_gold(tx, stored, values, indexes, plan.source)
        each.append(TaskChanges(task, added, Changes(gold.new, gold.changed, gold.unchanged)))
        if gold.overruled:
            message = (
                f"On {counted(gold.overruled, 'item')}, someone has decided otherwise than the "
                "imported gold. Their decision stands."
            )
            notices.append(Notice("gold_overruled", message))
    return _result(plan, Changes(new, changed, len(indexes) - new - changed), each, notices)


def _add_gold(
    tx: Tx, stored: StoredTask, gold: Answers, indexes: IntArray, source: str
) -> AddedGold:
    given = np.flatnonzero(gold.value != SKIPPED)
    values = [gold.values[code] for code in gold.value[given].tolist()]
    return add_gold(tx, stored, indexes[gold.item[given]], values, source)


def _result(
    plan: ImportPlan, item_changes: Changes, each: list[TaskChanges], notices: list[Notice]
) -> ImportResult:
    reading = plan.reading
    return ImportResult(
        reading.understood,
        reading.account.fates,
        reading.account.left_out,
        reading.annotators,
        item_changes,
        each,
        (*reading.notices, *notices),
    )
