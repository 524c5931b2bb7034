"""What each gray share would leave of the gold, before anything is applied."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from annotool.model.arrays import MISSING
from annotool.model.gold import Rule, Status, has_status
from annotool.model.progress import Progress
from annotool.reports.blocks import Block, Chart, Section, Series, Table
from annotool.reports.result import Result
from annotool.storage import decisions
from annotool.storage.database import Database
from annotool.workflow.gold import building
from annotool.workflow.gold.building import gather
from annotool.workflow.gold.summary import Holdings, LabelCount, label_counts

MAX_PERCENT = 80
RANKING_CAUTION = (
    "Confidence only ranks the items. It cannot see a mistake that most annotators share, so it is "
    "no error rate. To measure the error, freeze a version and audit it."
)


@dataclass(frozen=True)
class GrayStep:
    """What one gray share would leave."""

    share: float
    gold: int
    gray: int
    unresolved: int
    # Of the gold items that no person decided. It ranks them, and is no error rate.
    lowest_confidence: float | None
    labels: Sequence[LabelCount]

    @property
    def emptied(self) -> list[str]:
        return [entry.label for entry in self.labels if entry.emptied]


@dataclass(frozen=True)
class GrayPreview(Result):
    task: str
    rule: Rule
    # One for each whole percent, from 0.
    steps: Sequence[GrayStep]

    @property
    def title(self) -> str:
        return f"Gray shares for {self.task} under the rule {self.rule.name}"

    def sections(self) -> Sequence[Section]:
        return [Section("", self._blocks)]

    def chart(self, share: float | None = None) -> Chart:
        known = {100 * step.share: step.lowest_confidence for step in self.steps}
        points = {share: lowest for share, lowest in known.items() if lowest is not None}
        line = Series("Lowest confidence", list(points), list(points.values()))
        axes = "Set aside (%)", "Lowest confidence"
        marker = None if share is None else 100 * share
        return Chart("The least certain item that stays", "lines", *axes, [line], marker=marker)

    def _blocks(self) -> list[Block]:
        rows = [
            (
                step.share,
                step.gold,
                step.gray,
                step.lowest_confidence,
                ", ".join(step.emptied),
            )
            for step in self.steps[:51:5]
        ]
        columns = ("Gray share", "Gold", "Gray", "Lowest confidence", "Being emptied")
        return [Table("", columns, rows, RANKING_CAUTION, decimals=2), self.chart()]


def preview(database: Database, task: str | None, rule: Rule, progress: Progress) -> GrayPreview:
    evidence = gather(database, task, progress)
    if not len(evidence.votes):
        raise building.nobody_answered(evidence)
    rule = building.fit_rule(evidence, rule)
    with database.read() as tx:
        decided = decisions.in_force(tx, evidence.stored)
    proposals = building.propose(evidence, rule, decided, progress)
    none_aside = building.judge(evidence, replace(rule, gray_share=0), proposals).under(decided)
    by_hand = none_aside.ruling != MISSING
    holdings = Holdings(evidence.stored.task, none_aside.values)
    basis = building.before_share(evidence, replace(rule, gray_share=1), proposals)
    order = building.least_certain_first(evidence, basis, proposals)
    steps = []
    for points in range(MAX_PERCENT + 1):
        progress("Trying each share", points, MAX_PERCENT)
        shared = building.with_share(basis, order, points / 100) if points else none_aside.basis
        shared = np.where(by_hand, none_aside.basis, shared)
        gold = has_status(shared, Status.GOLD)
        by_rule = proposals.confidence[gold & ~by_hand]
        steps.append(
            GrayStep(
                points / 100,
                int(gold.sum()),
                int(has_status(shared, Status.GRAY).sum()),
                int(has_status(shared, Status.OPEN).sum()),
                float(by_rule.min()) if len(by_rule) else None,
                label_counts(holdings, none_aside, gold),
            )
        )
    return GrayPreview(evidence.stored.task.name, rule, steps)
