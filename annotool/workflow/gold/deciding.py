"""The lead's rulings. Each is one transaction, and one step of undo."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from annotool.kinds.parts import States
from annotool.model.arrays import BoolArray, IntArray
from annotool.model.columnar import taken
from annotool.model.errors import InputError
from annotool.model.gold import (
    Basis,
    Ruling,
    RulingKind,
    Standing,
    Status,
    check_share,
    in_dispute,
    reaches,
)
from annotool.model.items import Item
from annotool.model.messages import Notice, counted, listed
from annotool.model.operation import person
from annotool.model.parts import Verdict
from annotool.model.serialising import json_keys
from annotool.model.values import Value
from annotool.reports.blocks import Paragraph, Section
from annotool.reports.result import Result
from annotool.storage import decisions, gold_builds, items, operations, standings, undoing
from annotool.storage.database import Database, Tx
from annotool.storage.tasks import StoredTask
from annotool.workflow.gold.building import Outcome
from annotool.workflow.gold.disputes import Verdicts, add_verdicts


@json_keys("action", "items", "notices")
@dataclass(frozen=True)
class Ruled(Result):
    """What one ruling did, and to how many items."""

    action: str
    items: int
    summary: str
    notices: Sequence[Notice] = ()

    @property
    def title(self) -> str:
        return self.action.capitalize()

    def sections(self) -> Sequence[Section]:
        return [Section("", [Paragraph(self.summary)])]


class Act(NamedTuple):
    """Who rules and why. `answers_end` is what they saw; by default, every answer so far."""

    by: str | None = None
    reason: str = ""
    answers_end: int | None = None
    kind: RulingKind = RulingKind.BY_HAND


def indexes_of(tx: Tx, ids: str | Sequence[str]) -> list[int]:
    distinct = [ids] if isinstance(ids, str) else list(dict.fromkeys(map(str, ids)))
    if not distinct:
        raise InputError("no_items_named", "Name at least one item.")
    return items.indexes_of(tx, distinct)


def begin(tx: Tx, stored: StoredTask, act: Act) -> int:
    """Add a ruling, still without decisions, and return its id."""
    end = gold_builds.answers_end(tx) if act.answers_end is None else act.answers_end
    return decisions.add_ruling(tx, stored, act.kind, person(act.by), act.reason.strip(), end)


def rule_on(
    tx: Tx,
    stored: StoredTask,
    indexes: Sequence[int] | IntArray,
    values: Sequence[Value | None],
    act: Act,
) -> int:
    """Give each item its value, or None for gray. Returns the ruling's id."""
    ruling = begin(tx, stored, act)
    decisions.add(tx, stored, ruling, np.array(indexes, np.int64), values)
    return ruling


def checked_values(stored: StoredTask, raws: Sequence[object], item: Item) -> list[Value]:
    values = list(dict.fromkeys(stored.kind.check_new(stored.task, raw, item.text) for raw in raws))
    for value in values:
        stored.kind.check_fit(value, item)
    if not values:
        raise InputError("no_value", "A decision needs a value.")
    if len(values) > 1 and not stored.kind.is_written:
        raise InputError(
            "several_gold_values",
            "An item of the task {task!r} has one gold value. Only written answers can have "
            "several references. Where one answer holds several labels, write them as 'a|b'.",
            task=stored.task.name,
        )
    return values


def acceptable(standing: Standing, min_confidence: float) -> BoolArray:
    """The items whose proposal may be taken unseen. A tie is never broken that way."""
    check_share("min_confidence", min_confidence)
    parts = standing.parts
    rows = (parts.basis == Basis.DISPUTED) & reaches(parts.confidence, min_confidence)
    in_part = np.isin(np.arange(len(standing)), parts.item[rows]) & in_dispute(standing.basis)
    return in_part | (~standing.tied & reaches(standing.confidence, min_confidence))


def accept(
    tx: Tx, outcome: Outcome, indexes: IntArray, min_confidence: float, by: str | None, reason: str
) -> int:
    """Take the rule's proposals for these items unseen. Returns the ruling's id.

    Where values have parts, each disputed one is taken if it has `min_confidence`, and the gray
    and the decided ones stay as they are.
    """
    refuse_changed(tx, outcome, indexes)
    stored, standing, parts = outcome.stored, outcome.standing, outcome.stored.kind.parts
    act = Act(by, reason, outcome.answers_end, RulingKind.IN_BULK)
    if parts is None:
        return rule_on(tx, stored, indexes, standing.values_of(indexes), act)
    standing = standings.decided(tx, stored, standing)
    disputed = in_dispute(standing.basis)
    whole = indexes[~disputed[indexes]]
    ruling = rule_on(tx, stored, whole, standing.values_of(whole), act)
    rows = standing.parts.among(np.unique(indexes))[0]
    sure = (rows.basis == Basis.DISPUTED) & reaches(rows.confidence, min_confidence)
    rows = rows.where(np.where(disputed[rows.item], sure, rows.has(Status.GRAY)))
    verdict = np.select(
        [rows.has(Status.GRAY), rows.kept], [Verdict.GRAY, Verdict.KEEP], Verdict.DROP
    )
    given = parts.to_values(taken(rows.parts, rows.part))
    decisions.add(tx, stored, ruling, rows.item, given, verdict)
    return ruling


def gray_verdicts(states: States) -> Verdicts:
    """What keeps the gray parts gray under a decision on their whole item."""
    return {part: Verdict.GRAY for part, state in states.items() if state.status is Status.GRAY}


def settle(tx: Tx, outcome: Outcome, item: Item, verdicts: Verdicts, act: Act) -> Ruling:
    """Decide on some parts of an item."""
    refuse_changed(tx, outcome, np.array([item.index]))
    stored = outcome.stored
    if stored.task.retired_labels:
        for part in (part for part, verdict in verdicts.items() if verdict is Verdict.KEEP):
            stored.kind.check_new(stored.task, part.value)
    ruling = begin(tx, stored, act)
    add_verdicts(tx, stored, ruling, item.index, verdicts)
    return decisions.ruling_of(tx, ruling)


def refuse_changed(tx: Tx, outcome: Outcome, indexes: IntArray) -> None:
    """A value that was chosen for an item as the outcome saw it must not land on other content."""
    changed = indexes[items.revisions_of(tx, indexes) != outcome.item_revision[indexes]]
    if len(changed):
        raise InputError(
            "item_changed",
            "The content of {items} has changed since it was loaded. Nothing was decided. "
            "Reload the project, and look again.",
            items=_named(tx, changed),
        )


def reopen(tx: Tx, stored: StoredTask, indexes: Sequence[int], act: Act) -> None:
    decided = decisions.in_force_on(tx, stored, indexes).item
    in_part = decisions.on_parts(tx, stored, indexes).item
    if len(undecided := np.setdiff1d(indexes, np.append(decided, in_part))):
        raise InputError(
            "no_decision",
            "There is no decision on {items}. Nothing was changed.",
            items=_named(tx, undecided),
        )
    decisions.withdraw(tx, stored, begin(tx, stored, act), indexes, gray_only=False)


def undo_latest(tx: Tx, stored: StoredTask) -> tuple[Ruling, list[int]]:
    latest = decisions.latest_ruling(tx, stored)
    if latest is None:
        raise InputError(
            "nothing_to_undo",
            "There is no decision on the task {task!r} to undo.",
            task=stored.task.name,
        )
    return latest, undoing.undo_ruling(tx, latest.id)


def clear_gray(
    database: Database, outcome: Outcome, ids: str | Sequence[str], by: str | None, reason: str
) -> Ruled:
    """Take back gray marks. An item that the rule set aside gets its proposal as a decision."""
    standing, stored = outcome.decided(database), outcome.stored
    with operations.record(database, "ruling", "Took items out of the gray zone") as tx:
        indexes = np.array(indexes_of(tx, ids))
        if len(others := indexes[~standing.has(Status.GRAY)[indexes]]):
            raise InputError(
                "not_gray",
                "Not in the gray zone: {items}. Nothing was changed.",
                items=_named(tx, others),
            )
        by_hand = standing.basis[indexes] == Basis.MARKED
        by_rule = indexes[~by_hand]
        if len(tied := by_rule[standing.tied[by_rule]]):
            raise InputError(
                "tied_votes",
                "The votes are tied on {items}. Choose a value with {action.gold_decide}.",
                items=_named(tx, tied),
            )
        refuse_changed(tx, outcome, by_rule)
        act = Act(by, reason or "Taken out of the gray zone", outcome.answers_end)
        ruling = begin(tx, stored, act)
        decisions.withdraw(tx, stored, ruling, indexes[by_hand].tolist(), gray_only=True)
        decisions.add(tx, stored, ruling, by_rule, [standing.value_of(n) for n in by_rule])
    notices = []
    if len(by_rule):
        notices.append(
            Notice(
                "proposal_accepted",
                "The rule's proposal is now your decision on {items}.",
                items=counted(len(by_rule), "item"),
            )
        )
    if still_gray := int(outcome.decided(database).has(Status.GRAY)[indexes].sum()):
        notices.append(
            Notice(
                "gray_by_rule",
                "The rule too sets {items} aside. Clear again to overrule.",
                items=counted(still_gray, "item"),
            )
        )
    summary = f"Cleared {counted(len(indexes), 'item')}."
    return Ruled("cleared", len(indexes), summary, tuple(notices))


def _named(tx: Tx, indexes: IntArray) -> str:
    return listed(item.id for item in items.read(tx, indexes.tolist()))
