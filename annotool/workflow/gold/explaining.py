"""How one item came to stand where it does."""

from dataclasses import replace

import numpy as np

from annotool.model.answer import Answer
from annotool.model.errors import InputError
from annotool.model.gold import Basis, Standing
from annotool.model.gold_rule import Rule
from annotool.model.gold_version import GoldVersion
from annotool.model.items import Item
from annotool.model.task import Task
from annotool.reports.gold.explanation import Explanation
from annotool.storage import decisions, revisions
from annotool.storage.database import Tx
from annotool.workflow.gold.building import Outcome


def explain_now(tx: Tx, outcome: Outcome, item: Item) -> Explanation:
    """Quick on a project of any size."""
    stored, index = outcome.stored, item.index
    decided = decisions.in_force_on(tx, stored, [index])
    standing = outcome.standing.only(index).under(replace(decided, item=decided.item - index))
    if further := decided.alternatives.get(index):
        standing = replace(standing, alternatives={0: further})
    said = (entry.answer for entry in revisions.of_item(tx, stored, index))
    answers = [answer for answer in said if answer.round == 1]
    told = _explanation(stored.task, outcome.rule, item, standing, 0, answers)
    return replace(told, history=decisions.history(tx, stored, index))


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
    told = _explanation(version.task, version.rule, frozen, version.standing, item.index, answers)
    return replace(told, version=version.info.name)


def _explanation(
    task: Task, rule: Rule, item: Item, standing: Standing, index: int, answers: list[Answer]
) -> Explanation:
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
