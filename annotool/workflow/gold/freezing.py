"""Making a version of the gold standard that never changes."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeVar

import numpy as np

from annotool.model.answers import Answers
from annotool.model.arrays import IntArray
from annotool.model.defaults import SEED
from annotool.model.errors import InputError
from annotool.model.estimate import Estimate
from annotool.model.gold import NO_VALUE, Standing, Status
from annotool.model.gold_version import (
    NO_SPLIT,
    SPLITS,
    GoldContent,
    GoldVersion,
    SplitPlan,
    VersionInfo,
)
from annotool.model.messages import Notice, counted
from annotool.model.progress import Progress
from annotool.model.task import clean_name
from annotool.storage import gold_versions
from annotool.storage.database import Tx
from annotool.storage.gold_versions import Sealed
from annotool.workflow.gold.building import current_outcome, gather
from annotool.workflow.gold.card import data_card
from annotool.workflow.gold.deciding import person
from annotool.workflow.gold.splitting import draw_splits, split_shares
from annotool.workflow.gold.summary import GoldSummary, status_counts, summarise
from annotool.workflow.project import Project

_Entry = TypeVar("_Entry")

# Beyond these, a probability differs between machines.
_DECIMALS = 6


class SplitRequest(NamedTuple):
    """What is None stays as in the task's last version with splits."""

    shares: str | Sequence[float] | None
    group: str | None
    seed: int | None
    afresh: bool


def freeze(
    project: Project,
    name: str,
    task: str | None,
    request: SplitRequest,
    by: str | None,
    progress: Progress,
) -> GoldSummary:
    name, task = clean_name(name, "gold version"), project.task(task).name
    with project.database.read() as tx:
        _refuse_taken(tx, name, task)
    task_id, info, sealed, summary, card = _draft(project, name, task, request, by, progress)
    with project.database.write() as tx:
        _refuse_taken(tx, name, task)
        info = replace(info, id=gold_versions.free_id(tx))
        gold_versions.add(tx, task_id, info, sealed, card)
    return replace(summary, version=info)


def _draft(
    project: Project,
    name: str,
    task: str,
    request: SplitRequest,
    by: str | None,
    progress: Progress,
) -> tuple[int, VersionInfo, Sealed, GoldSummary, str]:
    """All that is stored. The answers and texts behind it are let go before the writing."""
    plan, earlier = _plan(project, task, request)
    evidence = gather(project, task, progress)
    outcome = current_outcome(project, task, progress, evidence)
    standing = canonical_standing(outcome.decided(project))
    if not standing.has(Status.GOLD).any():
        raise InputError(
            f"No item of the task {task!r} is gold yet. Choose a rule with `annotool gold build`, "
            "or decide some items."
        )
    votes = canonical_votes(evidence.votes)
    # Before the texts are loaded, as both take much room.
    progress("Measuring agreement")
    agreement = _agreement(votes)
    frozen_task, items = evidence.stored.task, evidence.votes.items
    split, notices = np.full(len(standing), NO_SPLIT), [*outcome.notices, *_left_out(standing)]
    if plan is not None:
        progress("Drawing the splits")
        split, split_notices = draw_splits(frozen_task, items, standing, plan, earlier)
        notices += split_notices
    content = GoldContent(frozen_task, outcome.rule, items, standing, votes, plan, split)
    progress("Freezing")
    sealed = gold_versions.seal(content)
    counts, made = status_counts(standing.basis, frozen=True), (int(time.time()), person(by))
    info = VersionInfo(0, name, task, sealed.hash, *made, str(outcome.rule), counts, bool(plan))
    summary = summary_of(content, info, notices)
    return evidence.stored.id, info, sealed, summary, data_card(content, summary, agreement)


def summary_of(
    content: GoldContent, info: VersionInfo, notices: Sequence[Notice] = ()
) -> GoldSummary:
    splits = {name: len(content.gold_items(name)) for name in SPLITS if content.split_plan}
    return summarise(content.task, content.rule, content.standing, notices, info, splits)


def _agreement(votes: Answers) -> Mapping[str, Estimate]:
    from annotool.workflow.agreement import headline_figures

    return headline_figures(votes) if len(votes.annotators) > 1 else {}


def _refuse_taken(tx: Tx, name: str, task: str) -> None:
    if any(info.name == name for info in gold_versions.infos(tx, task)):
        raise InputError(
            f"The task {task!r} already has a gold version {name!r}, and a version never changes. "
            "Choose another name."
        )


def _plan(
    project: Project, task: str, request: SplitRequest
) -> tuple[SplitPlan | None, GoldVersion | None]:
    """The plan, and the version whose parts the items keep."""
    with project.database.read() as tx:
        infos = gold_versions.infos(tx, task)
    # A version passes its splits on, so the last one has them if any does.
    last = gold_versions.load(project.database, None, task) if infos and infos[-1].split else None
    before = last.split_plan if last else None
    if request.shares is not None:
        plan = replace(before or SplitPlan((), SEED), shares=split_shares(request.shares))
    elif before is not None:
        plan = before
    elif request.group is not None or request.afresh:
        raise InputError("Give the shares of train, dev and test too, such as --split 80,10,10.")
    else:
        return None, None
    seed = plan.seed if request.seed is None else request.seed
    plan = replace(plan, seed=seed, group=request.group or plan.group)
    return plan, None if request.afresh else last


def _left_out(standing: Standing) -> list[Notice]:
    reasons = {
        "unresolved": (Status.OPEN, "Still undecided, and on the gray list as unresolved: {}."),
        "pending": (
            Status.PENDING,
            "Waiting for answers, and on the gray list: {}.",
        ),
    }
    return [
        Notice(code, message.format(counted(count, "item")))
        for code, (status, message) in reasons.items()
        if (count := int(standing.has(status).sum()))
    ]


def canonical_standing(standing: Standing) -> Standing:
    values, value = _in_use(standing.values, standing.value)
    confidence = np.where(value == NO_VALUE, np.nan, standing.confidence.round(_DECIMALS))
    return replace(standing, values=values, value=value, confidence=confidence)


def canonical_votes(votes: Answers) -> Answers:
    names, annotator = _in_use(votes.annotators, votes.annotator)
    by_name = np.argsort(np.argsort(np.array(names, object)))[annotator]
    order = np.argsort(votes.item.astype(np.int64) * len(names) + by_name, kind="stable")
    values, value = _in_use(votes.values, votes.value[order])
    item, annotator = votes.item[order], by_name[order]
    return Answers(votes.task, votes.items, sorted(names), values, item, annotator, value)


def _in_use(entries: Sequence[_Entry], codes: IntArray) -> tuple[list[_Entry], IntArray]:
    """The entries that the codes use, in order of first use, and the codes into them."""
    first_use = np.full(len(entries) + 1, len(codes))
    first_use[codes[::-1]] = np.arange(len(codes))[::-1]
    used = codes[np.sort(first_use[:-1][first_use[:-1] < len(codes)])]
    recoded = np.full(len(entries) + 1, NO_VALUE, np.int32)
    recoded[used] = np.arange(len(used))
    return [entries[code] for code in used.tolist()], recoded[codes]
