"""The lead's rulings. Each is one transaction, and one step of undo."""

import getpass
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from annotool.kinds import Form
from annotool.model.arrays import BoolArray
from annotool.model.errors import InputError
from annotool.model.gold import IN_BULK, Basis, Ruling, Standing, Status, reaches
from annotool.model.messages import Notice, counted, listed
from annotool.model.progress import Progress, silent
from annotool.model.values import Value
from annotool.storage import decisions, gold_builds, items, tasks
from annotool.storage.database import Tx
from annotool.storage.tasks import StoredTask
from annotool.workflow.gold.building import current_outcome
from annotool.workflow.gold.listing import ItemList, Ruled, listed_items
from annotool.workflow.project import Project


class Act(NamedTuple):
    """Who rules and why. `answers_end` is what they saw; by default, every answer so far."""

    by: str | None = None
    reason: str = ""
    answers_end: int | None = None


def in_bulk(reason: str) -> str:
    return f"{IN_BULK}: {reason.strip()}" if reason.strip() else IN_BULK


def person(name: str | None) -> str:
    """The name given, or else that of whoever is logged in."""
    try:
        return (name or "").strip() or getpass.getuser()
    except (OSError, KeyError):
        return "lead"


def indexes_of(tx: Tx, ids: str | Sequence[str]) -> list[int]:
    distinct = [ids] if isinstance(ids, str) else list(dict.fromkeys(map(str, ids)))
    if not distinct:
        raise InputError("Name at least one item.")
    return items.indexes_of(tx, distinct)


def begin(tx: Tx, stored: StoredTask, act: Act) -> int:
    end = gold_builds.answers_end(tx) if act.answers_end is None else act.answers_end
    return decisions.add_ruling(tx, stored, person(act.by), act.reason.strip(), end)


def rule_on(
    tx: Tx, stored: StoredTask, indexes: Sequence[int], values: Sequence[Value | None], act: Act
) -> int:
    """Give each item its value, or None for gray. Returns the ruling's id."""
    ruling = begin(tx, stored, act)
    decisions.add(tx, stored, ruling, np.array(indexes, np.int64), values)
    return ruling


def checked_values(stored: StoredTask, raws: Sequence[object], text: str | None) -> list[Value]:
    values = list(dict.fromkeys(stored.kind.check(stored.task, raw, text) for raw in raws))
    if not values:
        raise InputError("A decision needs a value.")
    if len(values) > 1 and stored.kind.uses_labels:
        raise InputError(
            f"An item of the task {stored.task.name!r} has one gold value. Only written answers "
            "can have several references."
            + (" Join labels with |, as in 'a|b'." if Form.LABELS in stored.kind.forms else "")
        )
    return values


def acceptable(standing: Standing, min_confidence: float) -> BoolArray:
    """The items whose proposal may be taken unseen. A tie is never broken that way."""
    if not 0 <= min_confidence <= 1:
        raise InputError(f"--min-confidence is a share from 0 to 1, not {min_confidence:g}.")
    return ~standing.tied & reaches(standing.confidence, min_confidence)


def reopen(tx: Tx, stored: StoredTask, indexes: Sequence[int], act: Act) -> None:
    decided = decisions.in_force_on(tx, stored, indexes).item
    if undecided := np.setdiff1d(indexes, decided).tolist():
        names = listed(item.id for item in items.read(tx, undecided))
        raise InputError(f"There is no decision on {names}. Nothing was changed.")
    decisions.withdraw(tx, stored, begin(tx, stored, act), indexes, gray_only=False)


def undo_latest(tx: Tx, stored: StoredTask) -> tuple[Ruling, list[int]]:
    latest = decisions.latest_ruling(tx, stored)
    if latest is None:
        raise InputError(f"There is no decision on the task {stored.task.name!r} to undo.")
    return latest, decisions.undo(tx, latest.id)


class GrayZone:
    def __init__(self, project: Project) -> None:
        self._project = project

    def mark(
        self,
        ids: str | Sequence[str],
        reason: str = "",
        *,
        task: str | None = None,
        by: str | None = None,
    ) -> Ruled:
        """Set items aside. No rule brings them back."""
        with self._project.database.write() as tx:
            stored, indexes = tasks.read(tx, task), indexes_of(tx, ids)
            rule_on(tx, stored, indexes, [None] * len(indexes), Act(by, reason))
        return Ruled("marked", len(indexes), f"Marked {counted(len(indexes), 'item')} gray.")

    def clear(
        self,
        ids: str | Sequence[str],
        reason: str = "",
        *,
        task: str | None = None,
        by: str | None = None,
        progress: Progress = silent,
    ) -> Ruled:
        """Take items out of the gray zone.

        One that was marked by hand goes back to where it stood before. One that the rule set
        aside gets the rule's proposal as your decision, which is the only way to overrule a rule.
        """
        outcome = current_outcome(self._project, task, progress)
        standing, stored = outcome.decided(self._project), outcome.stored
        with self._project.database.write() as tx:
            indexes = np.array(indexes_of(tx, ids))
            if len(others := indexes[~standing.has(Status.GRAY)[indexes]]):
                names = listed(item.id for item in items.read(tx, others.tolist()))
                raise InputError(f"Not in the gray zone: {names}. Nothing was changed.")
            by_hand = standing.basis[indexes] == Basis.MARKED
            ruled = indexes[~by_hand]
            if len(even := ruled[standing.tied[ruled]]):
                names = listed(item.id for item in items.read(tx, even.tolist()))
                raise InputError(
                    f"The votes are tied on {names}. Choose a value with `annotool gold decide`."
                )
            act = Act(by, reason or "Taken out of the gray zone", outcome.answers_end)
            ruling = begin(tx, stored, act)
            decisions.withdraw(tx, stored, ruling, indexes[by_hand].tolist(), gray_only=True)
            decisions.add(tx, stored, ruling, ruled, [standing.value_of(n) for n in ruled])
        notices = []
        if len(ruled):
            message = f"The rule's proposal is now your decision on {counted(len(ruled), 'item')}."
            notices.append(Notice("proposal_accepted", message))
        if still := int(outcome.decided(self._project).has(Status.GRAY)[indexes].sum()):
            message = f"The rule too sets {counted(still, 'item')} aside. Clear again to overrule."
            notices.append(Notice("gray_by_rule", message))
        summary = f"Cleared {counted(len(indexes), 'item')}."
        return Ruled("cleared", len(indexes), summary, tuple(notices))

    def list(
        self,
        ids: Sequence[str] = (),
        *,
        task: str | None = None,
        version: str | None = None,
        progress: Progress = silent,
    ) -> ItemList:
        """The gray zone as it is now or, with its unresolved items, as a version froze it."""
        notices: Sequence[Notice] = ()
        if version is not None:
            frozen = self._project.gold.version(version, task=task)
            about = frozen.task, frozen.rule, frozen.items, frozen.standing
            chosen = frozen.gray_items()
        else:
            outcome = current_outcome(self._project, task, progress)
            standing = outcome.decided(self._project)
            about = outcome.stored.task, outcome.rule, self._project.items, standing
            chosen = np.flatnonzero(standing.has(Status.GRAY))
            if waiting := int(standing.has(Status.OPEN).sum()):
                message = (
                    f"Undecided, and gray too if frozen so: {counted(waiting, 'item')}. "
                    "See `annotool gold disputes`."
                )
                notices = [Notice("unresolved", message)]
        if ids:
            with self._project.database.read() as tx:
                chosen = np.intersect1d(chosen, indexes_of(tx, ids))
        return ItemList("Gray zone", listed_items(*about, chosen), notices, whole=True)
