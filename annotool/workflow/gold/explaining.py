"""How one item came to stand where it does."""

from dataclasses import replace

import numpy as np

from annotool.model.answer import Answer
from annotool.model.errors import InputError
from annotool.model.gold import Basis, Standing
from annotool.model.gold_rule import Rule
from annotool.model.gold_version import GoldVersion
from annotool.model.items import Item
from annotool.model.progress import Progress
from annotool.model.task import Task
from annotool.reports.gold.explanation import Explanation
from annotool.storage import decisions, revisions
from annotool.workflow.gold.building import current_outcome
from annotool.workflow.project import Project


def explain_now(project: Project, item: Item, task: str | None, progress: Progress) -> Explanation:
    outcome = current_outcome(project, task, progress)
    with project.database.read() as tx:
        standing = outcome.standing.under(decisions.in_force_on(tx, outcome.stored, [item.index]))
        answers = [entry.answer for entry in revisions.of_item(tx, outcome.stored, item.index)]
        history = decisions.history(tx, outcome.stored, item.index)
    first_round = [answer for answer in answers if answer.round == 1]
    told = _explanation(outcome.stored.task, outcome.rule, item, standing, first_round)
    return replace(told, history=history)


def explain_frozen(version: GoldVersion, item: Item) -> Explanation:
    if item.index >= len(version.standing):
        raise InputError(f"The item {item.id!r} came after the version {version.info.name!r}.")
    votes = version.votes
    answers = [
        Answer(
            version.task.name,
            item.index,
            votes.annotators[votes.annotator[row]],
            votes.values[votes.value[row]],
        )
        for row in np.flatnonzero(votes.item == item.index)
    ]
    [frozen] = version.items.take([item.index])
    told = _explanation(version.task, version.rule, frozen, version.standing, answers)
    return replace(told, version=version.info.name)


def _explanation(
    task: Task, rule: Rule, item: Item, standing: Standing, answers: list[Answer]
) -> Explanation:
    index = item.index
    basis = Basis(standing.basis[index])
    has_value = standing.best_value(index) is not None
    return Explanation(
        task,
        rule,
        item,
        basis,
        standing.references(index) if has_value else (),
        float(standing.confidence[index]) if has_value else None,
        standing.rulings.get(standing.ruling[index]),
        bool(standing.stale[index]),
        answers,
    )
