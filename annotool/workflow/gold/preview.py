"""What each gray share would leave of the gold, before anything is applied."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from annotool.kinds.consensus import Proposals
from annotool.model.answers import code_values
from annotool.model.arrays import MISSING, FloatArray
from annotool.model.gold import MODEL, Basis, Decisions, Rule, Status, has_status
from annotool.model.progress import Progress
from annotool.reports.blocks import Block, Chart, Section, Series, Table
from annotool.reports.result import Result
from annotool.storage import decisions
from annotool.storage.database import Database
from annotool.workflow.gold import building
from annotool.workflow.gold.building import Evidence, gather
from annotool.workflow.gold.summary import Holdings, LabelCount, label_counts
from annotool.workflow.gold.wording import percent

MAX_PERCENT = 80
ERROR_CAUTION = (
    "The expected error is the model's own estimate. It cannot see a mistake that most "
    "annotators share, so the real error is often higher."
)


@dataclass(frozen=True)
class GrayStep:
    """What one gray share would leave."""

    share: float
    gold: int
    gray: int
    unresolved: int
    expected_error: float | None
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
        points = [
            (100 * step.share, 100 * step.expected_error)
            for step in self.steps
            if step.expected_error is not None
        ]
        line = Series("Expected error", [x for x, _ in points], [y for _, y in points])
        axes = "Set aside (%)", "Expected error (%)"
        marker = None if share is None else 100 * share
        return Chart("Error of what stays", "lines", *axes, [line], marker=marker)

    def _blocks(self) -> list[Block]:
        rows = [
            (
                step.share,
                step.gold,
                step.gray,
                percent(step.expected_error),
                ", ".join(step.emptied),
            )
            for step in self.steps[:51:5]
        ]
        columns = ("Gray share", "Gold", "Gray", "Expected error", "Being emptied")
        return [Table("", columns, rows, ERROR_CAUTION, decimals=2), self.chart()]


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
    seen = by_hand & (none_aside.basis != Basis.ACCEPTED)
    error = np.where(seen, 0, _chance_of_error(evidence, rule, proposals, decided, progress))
    holdings = Holdings(evidence.stored.task, none_aside.values)
    basis = building.before_share(evidence, replace(rule, gray_share=1), proposals)
    order = building.least_certain_first(evidence, basis, proposals)
    steps = []
    for points in range(MAX_PERCENT + 1):
        progress("Trying each share", points, MAX_PERCENT)
        shared = building.with_share(basis, order, points / 100) if points else none_aside.basis
        shared = np.where(by_hand, none_aside.basis, shared)
        gold = has_status(shared, Status.GOLD)
        steps.append(
            GrayStep(
                points / 100,
                int(gold.sum()),
                int(has_status(shared, Status.GRAY).sum()),
                int(has_status(shared, Status.OPEN).sum()),
                float(error[gold].mean()) if gold.any() else None,
                label_counts(holdings, none_aside, gold),
            )
        )
    return GrayPreview(evidence.stored.task.name, rule, steps)


def _chance_of_error(
    evidence: Evidence, rule: Rule, proposals: Proposals, decided: Decisions, progress: Progress
) -> FloatArray:
    """A share of votes is no probability, so the model is asked about any rule's values."""
    if rule.name == MODEL:
        return 1 - proposals.confidence
    model_rule = replace(rule, name=MODEL, threshold=None)
    weighed = building.propose(evidence, model_rule, decided, progress)
    _, codes = code_values([*proposals.values, *weighed.values])
    codes = np.append(codes, MISSING)
    same = codes[proposals.value] == codes[len(proposals.values) :][weighed.value]
    # Near enough counts as right where there is a tolerance.
    same |= bool(rule.tolerance)
    doubt = 1 - weighed.confidence
    return np.where(same, doubt, np.maximum(doubt, weighed.confidence))
