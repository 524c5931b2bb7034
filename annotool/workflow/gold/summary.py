"""The counts and cautions that go with a build or a version."""

from collections.abc import Sequence

import numpy as np

from annotool.model.estimate import Notice
from annotool.model.gold import Basis, Standing, Status
from annotool.model.gold_rule import MODEL, Rule
from annotool.model.gold_version import VersionInfo
from annotool.model.phrases import counted, listed
from annotool.model.task import Task
from annotool.reports.gold.summary import GoldSummary
from annotool.workflow.gold.balance import Holdings, label_counts


def summarise(
    task: Task,
    rule: Rule,
    standing: Standing,
    notices: Sequence[Notice] = (),
    version: VersionInfo | None = None,
    splits: dict[str, int] | None = None,
) -> GoldSummary:
    gold = standing.has(Status.GOLD)
    labels = label_counts(Holdings(task, standing.values), standing, gold)
    estimated = rule.name == MODEL and gold.any()
    cautions = {
        "single_answer": (
            standing.basis == Basis.SINGLE,
            "Only one answer stands behind {} of the gold. --min-votes 2 keeps such items out.",
        ),
        "stale_decisions": (
            standing.stale,
            "Answers changed after the decision on {}. Decisions stand until you change them: "
            "see `annotool gold disputes --show stale`.",
        ),
    }
    notices = [*notices] + [
        Notice(code, message.format(counted(int(items.sum()), "item")))
        for code, (items, message) in cautions.items()
        if items.any()
    ]
    if emptied := [entry.label for entry in labels if entry.emptied]:
        message = f"The gold keeps under half of its due share of {listed(emptied)}."
        notices.append(Notice("label_emptied", message))
    return GoldSummary(
        task.name,
        rule,
        standing.basis,
        labels,
        float(np.mean(1 - standing.confidence[gold])) if estimated else None,
        tuple(notices),
        version,
        splits or {},
    )
