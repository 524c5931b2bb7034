"""Items that are left out of the gold standard. Nothing is deleted, and all can come back."""

from collections.abc import Sequence

import numpy as np

from annotool.model.errors import InputError
from annotool.model.estimate import Notice
from annotool.model.gold import Basis, Status
from annotool.model.phrases import counted, listed
from annotool.model.progress import Progress, silent
from annotool.reports.gold.listing import ItemList, Ruled
from annotool.storage import decisions, items, tasks
from annotool.workflow.gold.building import current_outcome
from annotool.workflow.gold.deciding import Act, begin, indexes_of, rule_on
from annotool.workflow.gold.listing import listed_items
from annotool.workflow.project import Project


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
