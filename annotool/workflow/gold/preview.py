"""What each gray share would leave of the gold, before anything is applied."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from annotool.kinds.consensus import Proposals
from annotool.model.arrays import MISSING
from annotool.model.coded_tuples import CodedTuples
from annotool.model.gold import Basis, Rule, Status, has_status, in_dispute
from annotool.model.progress import Progress
from annotool.reports.blocks import Block, Chart, Section, Series, Table
from annotool.reports.result import Result
from annotool.storage import decisions, standings
from annotool.storage.database import Database
from annotool.workflow.gold import building
from annotool.workflow.gold.building import Evidence, gather
from annotool.workflow.gold.part_rules import PartRule
from annotool.workflow.gold.summary import Holdings, LabelCount, PartCounts, label_counts

MAX_PERCENT = 80
_BY_HAND = (Basis.DECIDED, Basis.IMPORTED, Basis.ACCEPTED, Basis.MARKED)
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
    # What the steps count.
    unit: str = "item"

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
        return Chart(
            f"The least certain {self.unit} that stays", "lines", *axes, [line], marker=marker
        )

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
        columns = (
            "Gray share",
            f"Gold {self.unit}s",
            "Gray",
            "Lowest confidence",
            "Mostly lost",
        )
        return [Table("", columns, rows, RANKING_CAUTION, decimals=2), self.chart()]


def preview(database: Database, task: str | None, rule: Rule, progress: Progress) -> GrayPreview:
    evidence = gather(database, task, progress)
    if not len(evidence.votes):
        raise building.nobody_answered(evidence)
    rule = building.fit_rule(evidence, rule)
    with database.read() as tx:
        decided = decisions.in_force(tx, evidence.stored)
    proposals = building.propose(evidence, rule, decided, progress)
    if parts := evidence.stored.kind.parts:
        steps = list(_part_steps(database, evidence, rule, proposals, progress))
        return GrayPreview(evidence.stored.task.name, rule, steps, parts.noun)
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


def _part_steps(
    database: Database, evidence: Evidence, rule: Rule, proposals: Proposals, progress: Progress
) -> Iterator[GrayStep]:
    """The steps in counts of parts. Those that were decided stay as they are."""
    votes, parts = proposals.parts, evidence.stored.kind.parts
    assert votes and parts
    by_rule = building.judge(evidence, replace(rule, gray_share=0), proposals)
    with database.read() as tx:
        now = standings.decided(tx, evidence.stored, by_rule)
    counted = has_status(building.before_share(evidence, rule, proposals), Status.GOLD)
    free = votes.is_main & (now.has(Status.GOLD) | in_dispute(now.basis))[votes.item]
    ruled = np.flatnonzero(now.ruling != MISSING)
    rows = np.flatnonzero(np.isin(votes.item, ruled))
    rows = rows[np.argsort(votes.item[rows], kind="stable")]
    sizes = np.bincount(votes.item, minlength=len(now))[ruled]
    given = CodedTuples.sized(votes.parts, votes.part[rows], sizes)
    by_hand = np.append(np.isin(now.parts.among(ruled)[0].basis, _BY_HAND), True)
    free[rows] &= ~by_hand[given.positions_in(now.parts.parts_of(ruled))]
    holdings = Holdings(evidence.stored.task, parts.to_values(votes.parts))
    proposed = holdings.count(votes.part[free & votes.kept]).tolist()
    totals = PartCounts.of(parts, now)
    judged = PartRule(votes, replace(rule, gray_share=0), counted)
    for points in range(MAX_PERCENT + 1):
        progress("Trying each share", points, MAX_PERCENT)
        basis = judged.basis(points / 100)
        gold = free & votes.kept & has_status(basis, Status.GOLD)
        gray = free & votes.kept & has_status(basis, Status.GRAY)
        counts = np.array([gold.sum(), gray.sum(), (free & has_status(basis, Status.OPEN)).sum()])
        if not points:
            decided = np.array([totals.gold, totals.gray, totals.unresolved]) - counts
        share, left = gold.sum() / max(sum(proposed), 1), holdings.count(votes.part[gold]).tolist()
        labels = LabelCount.of_each(holdings.labels, proposed, left, share)
        lowest = float(votes.confidence[gold].min()) if gold.any() else None
        gold_count, gray_count, unresolved = (counts + decided).tolist()
        yield GrayStep(points / 100, gold_count, gray_count, unresolved, lowest, labels)
