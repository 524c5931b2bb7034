"""`project.gold`: building, deciding, freezing and exporting a task's gold standard."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from annotool.model.gold import UNANIMOUS, Rule, Status
from annotool.model.gold_version import GoldVersion
from annotool.model.messages import counted, listed
from annotool.model.progress import Progress, silent
from annotool.storage import gold_versions, items, tasks
from annotool.workflow.gold import building, deciding, explaining, freezing
from annotool.workflow.gold.adjudication import Queue, worst_first
from annotool.workflow.gold.deciding import Act
from annotool.workflow.gold.explaining import Explanation
from annotool.workflow.gold.exporting import GoldExport
from annotool.workflow.gold.listing import ItemList, Ruled, listed_items
from annotool.workflow.gold.preview import GrayPreview, preview
from annotool.workflow.gold.summary import GoldSummary, summarise
from annotool.workflow.gold.versions import GoldDiff, VersionList, compare
from annotool.workflow.project import Project


class Gold:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._database = project.database

    def build(
        self,
        rule: str | Rule = UNANIMOUS,
        *,
        task: str | None = None,
        progress: Progress = silent,
        **settings: Any,
    ) -> GoldSummary:
        """Run a rule over the answers, and make it the task's rule. `settings` are `Rule`'s."""
        outcome = building.build(self._project, task, _rule(rule, settings), progress)
        standing = outcome.decided(self._project)
        return summarise(outcome.stored.task, outcome.rule, standing, outcome.notices)

    def preview(
        self,
        rule: str | Rule = UNANIMOUS,
        *,
        task: str | None = None,
        progress: Progress = silent,
        **settings: Any,
    ) -> GrayPreview:
        """What each gray share would leave of the gold. Nothing is changed."""
        return preview(self._project, task, _rule(rule, settings), progress)

    def summary(
        self, version: str | None = None, *, task: str | None = None, progress: Progress = silent
    ) -> GoldSummary:
        """The counts of a version or, without one, of what a freeze would hold now."""
        if version is not None:
            frozen = self.version(version, task=task)
            return freezing.summary_of(frozen, frozen.info)
        outcome = building.current_outcome(self._project, task, progress)
        standing = outcome.decided(self._project)
        return summarise(outcome.stored.task, outcome.rule, standing, outcome.notices)

    def disputes(
        self, show: str = "open", *, task: str | None = None, progress: Progress = silent
    ) -> ItemList:
        """The items that need a person, worst first. `show` names another `Queue`."""
        queue = Queue.named(show)
        outcome = building.current_outcome(self._project, task, progress)
        standing = outcome.decided(self._project)
        chosen = worst_first(
            queue.holds(standing.basis, standing.stale), outcome.standing.confidence
        )
        about = outcome.stored.task, outcome.rule, self._project.items, standing
        return ItemList(queue.value, listed_items(*about, chosen), outcome.notices)

    def decide(
        self,
        id: str,
        *values: Any,
        reason: str = "",
        task: str | None = None,
        by: str | None = None,
    ) -> Ruled:
        """Give an item its gold value. A written answer may have several, as references."""
        with self._database.write() as tx:
            stored = tasks.read(tx, task)
            [item] = items.read(tx, deciding.indexes_of(tx, [id]))
            checked = deciding.checked_values(stored, values, item.text)
            deciding.rule_on(tx, stored, [item.index] * len(checked), checked, Act(by, reason))
        described = " / ".join(stored.kind.describe(value, item.text) for value in checked)
        return Ruled("decided", 1, f"The gold value of {item.id} is now: {described}")

    def accept(
        self,
        *,
        min_confidence: float,
        reason: str = "",
        task: str | None = None,
        by: str | None = None,
        progress: Progress = silent,
    ) -> Ruled:
        """Take the proposal for every undecided item that has this confidence. Ties stay open."""
        outcome = building.current_outcome(self._project, task, progress)
        standing = outcome.decided(self._project)
        chosen = standing.has(Status.OPEN) & deciding.acceptable(standing, min_confidence)
        indexes = np.flatnonzero(chosen).tolist()
        act = Act(by, deciding.in_bulk(reason), outcome.answers_end)
        if indexes:
            with self._database.write() as tx:
                values = [standing.value_of(index) for index in indexes]
                deciding.rule_on(tx, outcome.stored, indexes, values, act)
        summary = f"Accepted the proposal for {counted(len(indexes), 'item')}."
        return Ruled("accepted", len(indexes), summary, outcome.notices)

    def reopen(
        self, ids: str | Sequence[str], *, task: str | None = None, by: str | None = None
    ) -> Ruled:
        """Take back every decision on these items, imported gold too, and let the rule speak."""
        with self._database.write() as tx:
            stored, indexes = tasks.read(tx, task), deciding.indexes_of(tx, ids)
            deciding.reopen(tx, stored, indexes, Act(by))
        return Ruled("reopened", len(indexes), f"Reopened {counted(len(indexes), 'item')}.")

    def undo(self, *, task: str | None = None) -> Ruled:
        """Take back the latest decision, gray mark, acceptance or import of gold."""
        with self._database.write() as tx:
            ruling, indexes = deciding.undo_latest(tx, tasks.read(tx, task))
            names = listed((item.id for item in items.read(tx, indexes[:3])), most=3)
        what = names if len(indexes) <= 3 else counted(len(indexes), "item")
        return Ruled("undone", len(indexes), f"Undid the ruling by {ruling.by} on {what}.")

    def explain(
        self,
        id: str,
        *,
        version: str | None = None,
        task: str | None = None,
        progress: Progress = silent,
    ) -> Explanation:
        """Why an item is or is not gold, now or in a version."""
        item = self._project.item(str(id))
        if version is not None:
            return explaining.explain_frozen(self.version(version, task=task), item)
        outcome = building.current_outcome(self._project, task, progress)
        with self._database.read() as tx:
            return explaining.explain_now(tx, outcome, item)

    def freeze(
        self,
        name: str,
        *,
        split: str | Sequence[float] | None = None,
        group: str | None = None,
        seed: int | None = None,
        resplit: bool = False,
        task: str | None = None,
        by: str | None = None,
        progress: Progress = silent,
    ) -> GoldSummary:
        """Keep the gold as it is now under a name, for good.

        Once a version has splits, later ones have them too, and items keep their part unless
        `resplit` is set.
        """
        request = freezing.SplitRequest(split, group, seed, resplit)
        return freezing.freeze(self._project, name, task, request, by, progress)

    def versions(self, *, task: str | None = None) -> VersionList:
        """Those of one task or of all, oldest first."""
        with self._database.read() as tx:
            return VersionList(gold_versions.infos(tx, task))

    def version(self, name: str | None = None, *, task: str | None = None) -> GoldVersion:
        """The named version, or the latest."""
        return gold_versions.load(self._database, name, task)

    def card(self, name: str | None = None, *, task: str | None = None) -> str:
        """A version's data card, in Markdown."""
        with self._database.read() as tx:
            return gold_versions.card(tx, gold_versions.find(tx, name, task))

    def diff(self, old: str, new: str, *, task: str | None = None) -> GoldDiff:
        before, after = self.version(old, task=task), self.version(new, task=task)
        with self._database.read() as tx:
            return compare(tasks.read(tx, before.info.task), before, after)

    def export(
        self,
        name: str,
        path: str | Path,
        *,
        with_gray: bool = False,
        with_votes: bool = False,
        split: str | None = None,
        gray_list: str | Path | None = None,
        card: str | Path | None = None,
        task: str | None = None,
        progress: Progress = silent,
        **writing: Any,
    ) -> GoldExport:
        """Write a version. `writing` takes `format`, `with_text`, `drop_overlaps` and `force`."""
        from annotool.formats.export.options import WriteOptions
        from annotool.workflow.gold.exporting import Contents, export

        apart = [None if entry is None else Path(entry) for entry in (gray_list, card)]
        contents = Contents(with_gray, with_votes, split, *apart)
        version = self.version(name, task=task)
        return export(version, Path(path), contents, WriteOptions(**writing), progress)


def _rule(rule: str | Rule, settings: dict[str, Any]) -> Rule:
    given = {name: setting for name, setting in settings.items() if setting is not None}
    return replace(rule if isinstance(rule, Rule) else Rule(rule), **given)
