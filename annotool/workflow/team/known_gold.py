"""Putting decided items to use: as controls, as practice, and as examples in the guidelines.

An item's gold is known where the lead decided it or imported it. What a rule made of the votes is
not sure enough to judge anyone by.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from annotool.kinds.shown import shown_fields
from annotool.model import eligibility
from annotool.model.arrays import MISSING, IntArray
from annotool.model.batch import Purpose
from annotool.model.errors import InputError
from annotool.model.gold import Rule, RulingKind
from annotool.model.messages import Notice, counted, listed
from annotool.model.typed_text import literal_markdown
from annotool.model.values import Value
from annotool.storage import decisions, feedback, items, operations, tasks, values
from annotool.storage.database import Database, Tx
from annotool.storage.feedback import Feedback, FeedbackKind
from annotool.storage.revisions import joint_keys
from annotool.storage.snapshot import take_snapshot
from annotool.storage.tasks import StoredTask
from annotool.workflow.team.plan import Plan

_EXAMPLES_HEADING = "## Examples"


class Known(NamedTuple):
    # Any of them is right.
    values: tuple[Value, ...]
    reason: str


def known_gold(tx: Tx, stored: StoredTask) -> dict[int, Known]:
    """By item index. A decision that uses a retired label, or that was amended, is left out."""
    decided, known = decisions.in_force(tx, stored), {}
    amended = set(decisions.on_parts(tx, stored).item.tolist())
    columns = (column.tolist() for column in (decided.item, decided.value, decided.ruling))
    for item, code, ruling_id in zip(*columns, strict=True):
        if code == MISSING or item in amended:
            continue
        accepted = (decided.values[code], *decided.alternatives.get(item, ()))
        ruling = decided.rulings[ruling_id]
        if stored.task.retired_labels.isdisjoint(stored.kind.labels_among(accepted)):
            known[item] = Known(
                accepted, ruling.reason if ruling.kind is RulingKind.BY_HAND else ""
            )
    return known


def set_apart(plan: Plan) -> IntArray:
    """The items that serve as controls or practice, and so are not shared out with the rest."""
    return np.unique(
        plan.held.item_id[np.isin(plan.held.purpose, (Purpose.CONTROL, Purpose.PRACTICE))]
    )


def choose_controls(plan: Plan, count: int) -> IntArray:
    """Items that nobody has been shown the answer to. Those that fewest hold come first."""
    with plan.reading() as tx:
        shown = [*feedback.of_kind(tx, FeedbackKind.SOLUTION), *_examples(tx)]
    decided = _decided(plan, _gold_by_task(plan))
    return _choose(plan, count, np.setdiff1d(decided, [entry.item_id for entry in shown]))


def mix_in(plan: Plan, controls: IntArray) -> None:
    """Add the controls to the work of everyone who got any in the plan's batch."""
    if len(controls) and len(plan.takers):
        plan.hand_out(*_new_to(plan, plan.takers, controls), Purpose.CONTROL)


def practise(plan: Plan, count: int | None, ids: Sequence[str]) -> None:
    """Give everyone the named items, or `count` that have a reason if possible."""
    if (count is None) == (not ids):
        raise InputError("practice_items", "Give a number of practice items, or name the items.")
    gold = _gold_by_task(plan)
    decided = _decided(plan, gold)
    if count is None:
        with plan.reading() as tx:
            chosen: IntArray = np.array(items.indexes_of(tx, ids), np.int64)
        if open_ids := [
            id for id, known in zip(ids, np.isin(chosen, decided), strict=True) if not known
        ]:
            raise _not_decided(open_ids)
        chosen = np.unique(chosen)
    else:
        controls = plan.held.item_id[plan.held.purpose == Purpose.CONTROL]
        explained = [i for known in gold for i, entry in known.items() if entry.reason]
        chosen = _choose(plan, count, np.setdiff1d(decided, controls), explained)
    people, given = _new_to(plan, plan.ids, chosen)
    plan.hand_out(people, given, Purpose.PRACTICE)
    indexes = np.unique(given).tolist()
    for stored, known in zip(plan.tasks, gold, strict=True):
        solutions = {index: known[index] for index in indexes}
        plan.other_writes.append(partial(_set_solutions, stored, solutions))


def _set_solutions(stored: StoredTask, solutions: Mapping[int, Known], tx: Tx) -> None:
    feedback.remove(tx, FeedbackKind.SOLUTION, stored.id, list(solutions))
    entries = [
        Feedback(FeedbackKind.SOLUTION, index, known.reason, task_id=stored.id, value_id=value_id)
        for index, known in solutions.items()
        for value_id in values.ids_for(tx, stored, known.values).tolist()
    ]
    feedback.add(tx, entries)


def _gold_by_task(plan: Plan) -> list[dict[int, Known]]:
    with plan.reading() as tx:
        return [known_gold(tx, stored) for stored in plan.tasks]


def _decided(plan: Plan, gold: Sequence[Mapping[int, Known]]) -> IntArray:
    """The items with known gold for every task of the plan."""
    found = np.fromiter(set.intersection(*map(set, gold or [{}])), np.int64)
    return np.setdiff1d(found, plan.retired)


def _choose(
    plan: Plan, count: int, candidates: IntArray, preferred: Sequence[int] = ()
) -> IntArray:
    if not 1 <= count <= len(candidates):
        raise InputError(
            "too_little_gold",
            "The project has {known} with known gold that can be used here, so {count:,} cannot "
            "be chosen. Decide more with {action.gold_decide}, or import gold values.",
            known=counted(len(candidates), "item"),
            count=count,
        )
    holders = plan.count(candidates, np.isin(plan.held.annotator_id, plan.ids))
    draws = plan.random.random(len(candidates))
    return candidates[np.lexsort([draws, ~np.isin(candidates, preferred), holders])[:count]]


def _new_to(plan: Plan, people: IntArray, chosen: IntArray) -> tuple[IntArray, IntArray]:
    """Each of the people with each of the items that they have never had."""
    person, item = np.repeat(people, len(chosen)), np.tile(chosen, len(people))
    pairs = {"annotator_id": person, "item_id": item}
    keys, held = joint_keys(list(pairs), pairs, vars(plan.held))
    new = ~np.isin(keys, held)
    if not new.all():
        template = "Of the items with known gold, {count} left out: the annotator has had the item."
        count = counted(int((~new).sum()), "assignment was", "assignments were")
        plan.notices.append(Notice("gold_seen", template, count=count))
    return person[new], item[new]


class Accuracy(NamedTuple):
    """One annotator's answers on items with known gold."""

    answered: int
    right: int
    # The indexes of the items with a wrong answer.
    wrong: IntArray


def accuracies(
    database: Database, chosen: Sequence[StoredTask], purposes: Sequence[Purpose]
) -> dict[tuple[str, Purpose], Accuracy]:
    """By annotator and purpose, against the decisions as they are now."""
    found: dict[tuple[str, Purpose], list[tuple[int, bool]]] = defaultdict(list)
    for stored in chosen:
        answers = take_snapshot(database, stored.task.name).answers
        with database.read() as tx:
            gold = known_gold(tx, stored)
        agree = partial(stored.kind.consensus.agree, stored.task, Rule())
        for purpose in purposes:
            given = eligibility.given_for(answers, purpose)
            for item, person, code in np.column_stack(
                [given.item, given.annotator, given.value]
            ).tolist():
                if item in gold:
                    right = any(agree(value, given.values[code]) for value in gold[item].values)
                    found[given.annotators[person], purpose].append((item, right))
    return {
        key: Accuracy(
            len(marks),
            sum(right for _, right in marks),
            np.unique([item for item, right in marks if not right]).astype(np.int64),
        )
        for key, marks in found.items()
    }


def add_examples(
    database: Database, ids: Sequence[str], task: str | None, reason: str | None
) -> int:
    """Append decided items to the guidelines, and return how many were not there yet."""
    database.refuse_package()
    with operations.record(database, "example") as tx:
        stored = tasks.read(tx, task)
        gold = known_gold(tx, stored)
        chosen = items.read(tx, items.indexes_of(tx, list(dict.fromkeys(ids))))
        if open_ids := [item.id for item in chosen if item.index not in gold]:
            raise _not_decided(open_ids)
        present = {entry.item_id for entry in _examples(tx) if entry.task_id == stored.id}
        new = [item for item in chosen if item.index not in present]
        if not new:
            return 0
        parts = [stored.task.guidelines.rstrip()]
        headings = [line.strip() for line in parts[0].splitlines() if line.startswith("#")]
        if headings[-1:] != [_EXAMPLES_HEADING]:
            parts.append(_EXAMPLES_HEADING)
        for item in new:
            known = gold[item.index]
            answer = " / ".join(stored.kind.describe(value, item.text) for value in known.values)
            why = literal_markdown(known.reason if reason is None else reason)
            parts += [
                f"> {literal_markdown(text)}" for text in shown_fields([stored.task], item).values()
            ]
            parts.append(f"**{literal_markdown(answer) or '–'}**" + (f": {why}" if why else ""))
        tasks.change(tx, stored, replace(stored.task, guidelines="\n\n".join(filter(None, parts))))
        feedback.add(tx, [Feedback(FeedbackKind.EXAMPLE, e.index, task_id=stored.id) for e in new])
        operations.describe(tx, f"Made an example of {listed(item.id for item in new)}")
        return len(new)


def _examples(tx: Tx) -> list[Feedback]:
    return feedback.of_kind(tx, FeedbackKind.EXAMPLE)


def _not_decided(ids: Sequence[str]) -> InputError:
    return InputError(
        "not_decided",
        "The gold of {ids} is not known. Decide first, with {action.gold_decide}.",
        ids=listed(ids),
    )
