"""Making a version of the gold standard that never changes."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple, TypeVar

import numpy as np

from annotool.model import eligibility
from annotool.model.answers import Answers
from annotool.model.arrays import MISSING, IntArray
from annotool.model.columnar import first_uses, taken
from annotool.model.defaults import SEED
from annotool.model.errors import InputError
from annotool.model.gold import Basis, Standing, Status
from annotool.model.gold_version import GoldContent, GoldVersion, SplitPlan, VersionInfo
from annotool.model.item_values import ItemValues
from annotool.model.messages import Notice, counted
from annotool.model.operation import person
from annotool.model.progress import Progress
from annotool.model.task import clean_name
from annotool.storage import gold_versions, operations, tasks
from annotool.storage.database import Database, Tx
from annotool.workflow.agreement import agree
from annotool.workflow.gold.building import current_outcome, gather
from annotool.workflow.gold.card import data_card
from annotool.workflow.gold.part_rules import with_disputes_gray
from annotool.workflow.gold.splitting import draw_splits, split_shares
from annotool.workflow.gold.summary import GoldSummary, conflict_notice, status_counts, summary_of
from annotool.workflow.item_weights import item_weights
from annotool.workflow.lasting_threads import meanwhile
from annotool.workflow.sources import Loaded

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
    database: Database,
    name: str,
    task: str | None,
    request: SplitRequest,
    by: str | None,
    progress: Progress,
    go_ahead: Callable[[GoldSummary], bool] | None,
) -> GoldSummary:
    """Store the gold as it is now, and summarise the new version. See `Gold.freeze`."""
    name = clean_name(name, "gold version")
    with database.read() as tx:
        task = tasks.read(tx, task).task.name
        _refuse_taken(tx, name, task)
    plan, earlier = _plan(database, task, request)
    evidence = gather(database, task, progress)
    outcome = current_outcome(database, task, progress, evidence)
    standing, parts = outcome.decided(database), outcome.stored.kind.parts
    standing = canonical_standing(with_disputes_gray(parts, standing) if parts else standing)
    if not standing.has(Status.GOLD).any():
        if conflicts := conflict_notice(standing):
            raise InputError("nothing_is_gold", "No item is gold yet. {cause}", cause=conflicts)
        raise InputError(
            "nothing_is_gold",
            "No item of the task {task!r} is gold yet. Choose a rule with {action.gold_build}, or "
            "decide some items.",
            task=task,
        )
    votes = canonical_votes(evidence.votes)
    frozen_task, items = evidence.stored.task, evidence.votes.items
    split, notices = np.full(len(standing), MISSING), [*outcome.notices, *_left_out(standing)]
    if plan is not None:
        progress("Drawing the splits")
        split, split_notices = draw_splits(frozen_task, items, standing, plan, earlier)
        notices += split_notices
    sampling = item_weights(database, np.flatnonzero(~standing.has(Status.UNANSWERED)))
    gray = parts.gray_marks(standing) if parts else ItemValues.of({})
    if parts and not parts.optional:
        # So far a proposal has stood in for each gray part. It must not pass for gold.
        clear = parts.outside(standing.values_of(gray.item), gray.value)
        standing = canonical_standing(standing.with_values(ItemValues(gray.item, clear)))
    content = GoldContent(
        frozen_task,
        outcome.rule,
        items,
        standing,
        votes,
        plan,
        split,
        sampling=sampling,
        independent=_independent(evidence.answers, votes, len(standing)),
        gray=gray,
    )
    summary = summary_of(content, None, notices)
    if go_ahead is not None and not go_ahead(summary):
        return summary
    progress("Measuring agreement")
    compared = len(votes.annotators) > 1
    # Items in several parts are of several groups.
    group = plan.group if plan and len(np.unique(split[split != MISSING])) > 1 else None
    loaded = Loaded(evidence.answers, "", (), database)
    # Both spend most of their time in libraries that let the other thread run.
    seal = partial(gold_versions.seal, replace(content, items=items.loaded()))
    with meanwhile(seal, "sealing") as sealing:
        agreement = agree(loaded, group=group, progress=progress) if compared else None
        progress("Freezing")
    sealed = sealing.result()
    counts, made = status_counts(standing.basis, frozen=True), (int(time.time()), person(by))
    info = VersionInfo(0, name, task, sealed.hash, *made, str(outcome.rule), counts, bool(plan))
    card = data_card(content, replace(summary, version=info), agreement, outcome.used_text)
    with operations.record(database, "freeze", f"Froze the gold of {task!r} as {name!r}") as tx:
        _refuse_taken(tx, name, task)
        info = replace(info, id=gold_versions.free_id(tx))
        gold_versions.add(tx, evidence.stored.id, info, sealed, card)
    return replace(summary, version=info)


def _independent(answers: Answers, votes: Answers, items: int) -> Answers | None:
    """None where they are simply the votes. Items that were added meanwhile are left out."""
    found = eligibility.independent(answers)
    found = found.where(found.item < items)
    is_plain = len(found) == len(votes) and eligibility.revised(answers) is None
    return None if is_plain else canonical_votes(found)


def _refuse_taken(tx: Tx, name: str, task: str) -> None:
    if any(info.name == name for info in gold_versions.infos(tx, task)):
        raise InputError(
            "gold_version_exists",
            "The task {task!r} already has a gold version {name!r}, and a version never changes. "
            "Choose another name.",
            task=task,
            name=name,
        )


def _plan(
    database: Database, task: str, request: SplitRequest
) -> tuple[SplitPlan | None, GoldVersion | None]:
    """The plan, and the version whose parts the items keep."""
    with database.read() as tx:
        infos = gold_versions.infos(tx, task)
    # A version passes its splits on, so the last one has them if any does.
    last = gold_versions.load(database, None, task) if infos and infos[-1].split else None
    before = last.split_plan if last else None
    if request.shares is not None:
        plan = replace(before or SplitPlan((), SEED), shares=split_shares(request.shares))
    elif before is not None:
        plan = before
    elif request.group is not None or request.afresh:
        raise InputError(
            "split_needed",
            "Give the shares of train, dev and test too, such as {option.split:80,10,10}.",
        )
    else:
        return None, None
    seed = plan.seed if request.seed is None else request.seed
    plan = replace(plan, seed=seed, group=request.group or plan.group)
    return plan, None if request.afresh else last


def _left_out(standing: Standing) -> list[Notice]:
    notices = []
    if undecided := int(standing.has(Status.OPEN).sum()):
        notices.append(
            Notice(
                "unresolved",
                "Still undecided, so gray as unresolved in the version: {items}.",
                items=counted(undecided, "item"),
            )
        )
    if partly := int((standing.basis == Basis.PARTLY).sum()):
        notices.append(
            Notice(
                "unresolved_regions",
                "The disputes that are still undecided in {items} are gray regions.",
                items=counted(partly, "item"),
            )
        )
    if pending := int(standing.has(Status.PENDING).sum()):
        notices.append(
            Notice(
                "pending",
                "Waiting for answers, so gray in the version: {items}.",
                items=counted(pending, "item"),
            )
        )
    return notices


def canonical_standing(standing: Standing) -> Standing:
    """The form that is hashed: the same whatever the machine or the order of the values."""
    values, value = _in_use(standing.values, standing.value)
    confidence = np.where(value == MISSING, np.nan, standing.confidence.round(_DECIMALS))
    rows = standing.parts
    rows = replace(rows, confidence=rows.confidence.round(_DECIMALS))
    rows = rows.where(~rows.has(Status.GOLD) | (rows.kept & (rows.confidence < 1)))
    return replace(
        standing, values=values, value=value, confidence=confidence, parts=rows.in_order()
    )


def canonical_votes(votes: Answers) -> Answers:
    """The form that is hashed: by item, and then by annotator's name."""
    names, annotator = _in_use(votes.annotators, votes.annotator)
    by_name = np.argsort(np.argsort(np.array(names, object)))[annotator]
    order = np.argsort(votes.item.astype(np.int64) * len(names) + by_name, kind="stable")
    values, value = _in_use(votes.values, votes.value[order])
    item, annotator = votes.item[order], by_name[order]
    return Answers(votes.task, votes.items, sorted(names), values, item, annotator, value)


def _in_use(entries: Sequence[_Entry], codes: IntArray) -> tuple[Sequence[_Entry], IntArray]:
    """The entries that the codes use, in order of first use, and the codes into them."""
    given = codes[codes != MISSING]
    used = given[first_uses(given)]
    recoded = np.full(len(entries) + 1, MISSING, np.int32)
    recoded[used] = np.arange(len(used))
    return taken(entries, used), recoded[codes]
