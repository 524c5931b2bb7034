"""The smallest gray share that an audit shows to meet a target error."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from annotool.model.arrays import MISSING, IntArray
from annotool.model.defaults import SEED
from annotool.model.errors import InputError
from annotool.model.gold import Basis, Status
from annotool.model.gold_version import GoldVersion
from annotool.model.messages import counted
from annotool.model.serialising import json_keys
from annotool.stats.binomial import last_passing, upper_limit
from annotool.storage import (
    decisions,
    operations,
    tasks,
)
from annotool.storage.database import Database
from annotool.workflow.gold import deciding
from annotool.workflow.gold.audit.findings import AuditedItem
from annotool.workflow.gold.deciding import Act
from annotool.workflow.gold.preview import MAX_PERCENT


@json_keys("error", "gray_share", "bound", "gold", "set_aside", "applied")
@dataclass(frozen=True)
class Target:
    """The smallest gray share under which the audit shows the error to be at most `error`."""

    error: float
    # Of the answered items, with those that are gray already. None if no share is shown to do.
    gray_share: float | None
    # The one-sided 95% limit of the error of what stays gold.
    bound: float | None
    gold: int
    # The indexes of the gold items that have to go, the least certain first.
    leaving: Sequence[int] = field(repr=False)
    applied: bool = False

    @property
    def set_aside(self) -> int:
        return len(self.leaving)

    @property
    def summary(self) -> str:
        target = f"an error of at most {100 * self.error:g}%"
        if self.gray_share is None:
            return (
                f"This audit cannot show {target} at any gray share. More answers, verdicts on its "
                "disagreements, or a higher target may help."
            )
        limit = f"(one-sided 95% limit {self.bound:.1%})"
        if not self.leaving:
            return f"The version has {target} as it is {limit}."
        leaving = counted(self.set_aside, "more item")
        step = f"{leaving} went gray" if self.applied else f"It sets {leaving} aside"
        return (
            f"A gray share of {self.gray_share:.0%} leaves {counted(self.gold, 'gold item')} "
            f"with {target} {limit}. {step}, the least certain first."
        )


def find_target(version: GoldVersion, found: Sequence[AuditedItem], error: float) -> Target:
    """Walk from a large gray share toward none, for as long as the audit shows `error` is met."""
    order = _least_certain_first(version)
    answered = int((~version.standing.has(Status.UNANSWERED)).sum())
    gray = answered - len(order)
    cuts = np.round(np.arange(MAX_PERCENT + 1) / 100 * answered).astype(np.int64) - gray
    cuts = np.unique(np.append(cuts[(cuts > 0) & (cuts < len(order))], 0))[::-1]
    rank = np.full(len(version.standing), MISSING)
    rank[order] = np.arange(len(order))

    def staying(entries: Sequence[AuditedItem]) -> IntArray:
        return len(entries) - np.searchsorted(np.sort(rank[[e.index for e in entries]]), cuts)

    counting = [entry for entry in found if entry.counts]
    count, doubted = staying(counting), staying([e for e in counting if not e.right])
    if (step := last_passing(doubted, count, error)) is None:
        return Target(error, None, None, len(order), ())
    cut, bound = int(cuts[step]), float(upper_limit(doubted[step], count[step], 0.05))
    return Target(error, (gray + cut) / answered, bound, len(order) - cut, order[:cut].tolist())


def _least_certain_first(version: GoldVersion) -> IntArray:
    """The gold items. The order rests on the version alone, never on what the audit found."""
    standing, gold = version.standing, version.gold_items()
    decided = np.isin(standing.basis, (Basis.DECIDED, Basis.IMPORTED))
    votes = np.bincount(version.votes.item, minlength=len(standing))
    draw = np.random.default_rng(SEED).random(len(standing))
    return gold[np.lexsort([key[gold] for key in (draw, votes, standing.confidence, decided)])]


def apply_target(database: Database, version: GoldVersion, target: Target, by: str | None) -> None:
    """Mark the items gray in one ruling. Those that were decided since the freeze stay so."""
    if target.gray_share is None:
        raise InputError("target_not_met", "{finding}", finding=target.summary)
    reason = (
        f"Least certain, set aside for an error of at most {100 * target.error:g}% "
        f"(audit of {version.info.name})"
    )
    done = f"Marked a gray share of {target.gray_share:.0%}, from the audit of {version.info.name}"
    with operations.record(database, "gray", done) as tx:
        stored = tasks.read(tx, version.info.task)
        now = decisions.in_force(tx, stored)
        since = now.item[~np.isin(now.ruling, list(version.standing.rulings))]
        if leaving := np.setdiff1d(target.leaving, since).astype(np.int64).tolist():
            deciding.rule_on(tx, stored, leaving, [None] * len(leaving), Act(by, reason))
