"""The ways of sharing items among annotators. Each fills in a `Plan`."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from annotool.kinds.consensus import disputed_items
from annotool.model import eligibility
from annotool.model.arrays import IntArray
from annotool.model.batch import Purpose
from annotool.model.errors import InputError
from annotool.model.messages import Notice, counted
from annotool.model.typed_text import as_names
from annotool.storage import annotators, assignments, batches, decisions, samples
from annotool.storage import items as stored_items
from annotool.storage.database import Database
from annotool.storage.revisions import joint_keys
from annotool.storage.snapshot import take_snapshot
from annotool.workflow.team.plan import AssignResult, Plan

DEFAULT_PER_ITEM = 2


def population(plan: Plan, sample: str | None, ids: Sequence[str] | None) -> IntArray:
    """The named items, or the sample's, or all."""
    if ids is not None and sample is not None:
        raise InputError("items_and_sample", "Name items or give {option.sample}, not both.")
    with plan.reading() as tx:
        if ids is not None:
            items: IntArray = np.array(stored_items.indexes_of(tx, as_names(ids)), np.int64)
        elif sample is not None:
            items = samples.read(tx, sample).items
        else:
            items = np.arange(stored_items.count(tx))
    if not len(items):
        raise InputError("no_items", "There are no items to assign. Import some first.")
    return np.unique(items)


def with_sample_notice(database: Database, result: AssignResult) -> AssignResult:
    """Whoever has just drawn a sample may expect it to be what is assigned."""
    with database.read() as tx:
        names = samples.names(tx)
    if not result.added or not names:
        return result
    notice = Notice(
        "all_items",
        "All items were assigned, not only the sample {name!r}, which takes {option.sample}.",
        name=names[-1],
    )
    return replace(result, notices=[*result.notices, notice])


def still_disputed(database: Database, task: str | None) -> IntArray:
    """The items whose votes differ, and on which the lead has not ruled."""
    stored, answers, _ = take_snapshot(database, task)
    with database.read() as tx:
        decided = decisions.in_force(tx, stored).item
    return np.setdiff1d(disputed_items(eligibility.votes(answers)), decided)


def share_out(
    plan: Plan, items: IntArray, per_item: int | None, overlap: float, sample: str | None
) -> None:
    _check_share(overlap)
    people = len(plan.names)
    per_item = min(DEFAULT_PER_ITEM, people) if per_item is None else per_item
    if not 1 <= per_item <= people:
        raise InputError(
            "too_few_annotators",
            "With {people}, no item can have {per_item}.",
            people=counted(people, "annotator"),
            per_item=per_item,
        )
    items = np.setdiff1d(items, plan.retired)
    held = plan.count(items, plan.complete)
    # Items that several people hold already are the first to count toward the overlap.
    draw = np.lexsort([plan.random.random(len(items)), plan.count(items, plan.voting) < 2])
    wanted = np.ones(len(items), dtype=int)
    wanted[draw[: round(overlap * len(items))]] = per_item
    plan.hand_out(*plan.choose(items, wanted - held), Purpose.INDEPENDENT, sample)


def one_more_opinion(plan: Plan, disputed: IntArray) -> None:
    waiting = plan.count(disputed, plan.voting & ~plan.started) > 0
    plan.hand_out(*plan.choose(disputed, np.where(waiting, 0, 1)), Purpose.TIE_BREAK)


def hand_over(plan: Plan, name: str) -> None:
    """Only first answers pass to others. A repeat goes with its item, and a redo is personal."""
    with plan.reading() as tx:
        own = assignments.read(tx, annotators.id_of(tx, name))
        handed_out = batches.read_all(tx)
    task_ids = {
        batch.uid: [stored.id for stored in plan.tasks if batch.covers(stored.uid)]
        for batch in handed_out
    }
    if plan.tasks:
        # The work on archived tasks stays where it is.
        own = own.where(np.isin(own.batch_uid, [uid for uid, ids in task_ids.items() if ids]))
    work = plan.workload
    begun = work.where(work.done & np.isin(work.annotator_id, own.annotator_id[:1]))
    own_keys, begun_keys = joint_keys(("item_id", "round", "batch_uid"), own._asdict(), vars(begun))
    undone = own.where(~np.isin(own_keys, begun_keys) & (own.purpose != Purpose.REDO))
    left = undone.where(np.isin(undone.purpose, eligibility.FIRST_PURPOSES))
    wanted = np.unique(left.item_id)
    # Whoever has an item only for other tasks can still take it.
    same_work = np.zeros(len(work), bool)
    for uid in np.unique(left.batch_uid).tolist():
        its_items = left.item_id[left.batch_uid == uid]
        same_work |= np.isin(work.item_id, its_items) & np.isin(work.task_id, task_ids[uid] or [0])
    people, items = plan.choose_others(wanted, np.ones(len(wanted), int), work.where(same_work))
    # The work stays in its batch, with its purpose.
    moved, by_item = left.where(np.isin(left.item_id, items)), np.argsort(items)
    takers = people[by_item[np.searchsorted(items[by_item], moved.item_id)]]
    plan.add(moved._replace(annotator_id=takers))
    dropped = undone.where(~np.isin(undone.item_id, np.setdiff1d(wanted, items)))
    plan.other_writes.append(partial(assignments.remove, old=dropped))


def hidden_repeats(plan: Plan, share: float) -> None:
    _check_share(share)
    work, chosen = plan.workload, []
    for person in plan.ids:
        own = np.unique(plan.held.item_id[(plan.held.annotator_id == person) & plan.complete])
        theirs = work.where(work.annotator_id == person)
        repeated = np.unique(theirs.item_id[theirs.purpose == Purpose.REPEAT])
        redone = theirs.item_id[theirs.purpose == Purpose.REDO]
        more = max(0, round(share * len(own)) - len(repeated))
        chosen.append(plan.random.permutation(np.setdiff1d(own, [*repeated, *redone]))[:more])
    people = np.repeat(plan.ids, [len(items) for items in chosen])
    plan.hand_out(people, np.concatenate(chosen), Purpose.REPEAT)


def _check_share(share: float) -> None:
    if not 0 <= share <= 1:
        raise InputError(
            "bad_share", "A share lies between 0 and 1, so {share:g} cannot be one.", share=share
        )
