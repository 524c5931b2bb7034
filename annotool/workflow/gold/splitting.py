"""Train, dev and test parts of a version."""

import json
import math
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from annotool.kinds import kind_named
from annotool.model.arrays import MISSING, IntArray
from annotool.model.errors import InputError
from annotool.model.gold import Standing, Status
from annotool.model.gold_version import SPLITS, GoldVersion, SplitPlan
from annotool.model.items import Items
from annotool.model.messages import Notice, counted, listed
from annotool.model.task import Task
from annotool.model.typed_text import evenly_spaced
from annotool.stats.splits import draw_parts, linked_groups
from annotool.workflow.gold.summary import Holdings


def split_shares(given: str | Sequence[float]) -> tuple[float, ...]:
    """The shares of train, dev and test. Two numbers are those of train and test.

    >>> split_shares("80,10,10"), split_shares([0.75, 0.25])
    ((0.8, 0.1, 0.1), (0.75, 0.0, 0.25))
    """
    parts = given.replace("/", ",").split(",") if isinstance(given, str) else given
    try:
        numbers = [float(str(part).strip().removesuffix("%")) for part in parts]
    except ValueError:
        numbers = []
    whole = next((w for w in (1, 100) if math.isclose(sum(numbers), w, rel_tol=0.011)), None)
    if len(numbers) not in (2, 3) or whole is None or min(numbers) < 0:
        raise InputError(
            "bad_split",
            "{given!r} is not a split. Give the shares of train, dev and test, which add up to 1 "
            "or to 100, such as 80,10,10.",
            given=given,
        )
    train, *dev, test = (round(number / sum(numbers), 9) for number in numbers)
    return train, dev[0] if dev else 0.0, test


def draw_splits(
    task: Task, items: Items, standing: Standing, plan: SplitPlan, earlier: GoldVersion | None
) -> tuple[IntArray, list[Notice]]:
    """Each item's part. Gray items get one too, for when they become gold."""
    before = np.full(len(standing), MISSING)
    if earlier is not None:
        before[: len(earlier.split)] = earlier.split
    rows = np.flatnonzero(~standing.has(Status.UNANSWERED) | (before != MISSING))
    keys = [[column[n] for n in rows.tolist()] for column in _linking(items, plan)]
    split = before.copy()
    stratum = _strata(task, standing)[rows]
    group = linked_groups(len(rows), keys)
    split[rows] = draw_parts(group, stratum, before[rows], plan.shares, plan.seed)
    return split, _notices(plan, earlier, before, split, standing)


def _linking(items: Items, plan: SplitPlan) -> list[Sequence[Hashable]]:
    columns: list[Sequence[Hashable]] = []
    if items.texts is not None:
        columns.append([_reading(text) for text in items.texts])
    if plan.group is not None:
        if plan.group not in items.fields:
            raise InputError(
                "unknown_field",
                "The items have no field {name!r}. Their fields are: {known}.",
                name=plan.group,
                known=listed(items.fields) or "none",
            )
        columns.append([_reading(_as_text(cell)) for cell in items.fields[plan.group]])
    return columns


def _as_text(cell: Any) -> str | None:
    return cell if cell is None or isinstance(cell, str) else json.dumps(cell, sort_keys=True)


def _reading(text: str | None) -> str | None:
    """Texts that differ only in case or spacing leak as badly as identical ones."""
    return evenly_spaced(text or "").casefold() or None


def _strata(task: Task, standing: Standing) -> IntArray:
    """By rating or by rarest label. What is not gold comes last."""
    if (points := kind_named(task.kind).points(task, standing.values)) is not None:
        rank = np.unique(points, return_inverse=True)[1]
        stratum = np.append(rank, 0)[standing.value]
    else:
        stratum = Holdings(task, standing.values).rarest(standing.value)
    return np.where(standing.has(Status.GOLD), stratum, stratum.max() + 1)


def _notices(
    plan: SplitPlan,
    earlier: GoldVersion | None,
    before: IntArray,
    split: IntArray,
    standing: Standing,
) -> list[Notice]:
    notices = []
    if earlier is not None and earlier.split_plan != plan:
        notices.append(
            Notice(
                "splits_kept",
                "Items keep the parts that they had in {version!r}, so the new shares and seed "
                "apply only to new items. {option.resplit:True} draws all parts afresh.",
                version=earlier.info.name,
            )
        )
    if moved := int(((before != MISSING) & (before != split)).sum()):
        notices.append(
            Notice(
                "splits_moved",
                "{items} moved toward train, to join their text or group.",
                items=counted(moved, "item"),
            )
        )
    gold = split[standing.has(Status.GOLD)]
    got = np.bincount(gold, minlength=len(SPLITS)) / len(gold)
    if (np.abs(got - plan.shares) > np.array(plan.shares) / 2 + 1e-9).any() and not notices:
        shares = ", ".join(f"{name} {share:.0%}" for name, share in zip(SPLITS, got, strict=True))
        notices.append(
            Notice(
                "splits_uneven",
                "Too few items or too large groups gave uneven parts: {shares}.",
                shares=shares,
            )
        )
    return notices
