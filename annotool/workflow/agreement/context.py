"""What agreement draws on besides the answers: gold, the gray zone, fields and distances."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from typing import Any

import numpy as np

from annotool.formats.distances import read_distances
from annotool.formats.spelling import unify
from annotool.kinds import kind_named
from annotool.kinds.cells import label_name
from annotool.model.answers import Answers
from annotool.model.arrays import IntArray
from annotool.model.errors import InputError
from annotool.model.gold import Basis, Standing, Status
from annotool.model.items import Items
from annotool.model.progress import Progress
from annotool.model.values import Value
from annotool.workflow.item_fields import field_named
from annotool.workflow.sources import Loaded, load_answers


@dataclass(frozen=True)
class GoldValues:
    """One row per item that has a gold value."""

    item: IntArray
    values: Sequence[Value]
    value: IntArray
    # How many of the values were built from the very answers that are held against them.
    from_votes: int = 0


def standing_of(loaded: Loaded) -> Standing | None:
    if loaded.project is None:
        return None
    from annotool.storage import gold_builds, tasks

    with loaded.project.database.read() as tx:
        return gold_builds.current_standing(tx, tasks.read(tx, loaded.answers.task.name))


def dated(loaded: Loaded, votes: Answers) -> Answers:
    """The votes with their times, which a project's snapshot leaves out to be twice as fast."""
    if loaded.project is None:
        return votes
    from annotool.storage.snapshot import with_times

    return with_times(loaded.project.database, votes)


def gray_items(standing: Standing | None, votes: Answers) -> IntArray:
    """The gray items that have a vote."""
    if standing is None:
        return np.empty(0, int)
    gray = np.flatnonzero(standing.has(Status.GRAY))
    return gray[np.isin(gray, votes.item, kind="table")] if len(gray) else gray


def gold_of(standing: Standing | None) -> GoldValues | None:
    if standing is None:
        return None
    if not len(item := np.flatnonzero(standing.has(Status.GOLD))):
        return None
    from_votes = np.isin(standing.basis[item], [Basis.DECIDED, Basis.IMPORTED], invert=True)
    return GoldValues(item, standing.values, standing.value[item], int(from_votes.sum()))


def gold_in(source: Any, answers: Answers, progress: Progress) -> GoldValues:
    """From a file or a frame, joined to the answers by item id."""
    task = answers.task
    labels = task.label_names if task.declared and task.labels else None
    loaded = load_answers(source, as_="gold", kind=task.kind, labels=labels, progress=progress)
    gold = loaded.answers.votes()
    index = {key: n for n, key in enumerate(answers.items.ids)}
    item = np.array([index.get(key, -1) for key in gold.items.ids], dtype=int)[gold.item]
    if not (item >= 0).any():
        raise InputError(
            "no_common_items", "The gold values and the answers have no item id in common."
        )
    values = _respelled(gold, task.label_names)
    return GoldValues(item[item >= 0], values, gold.value[item >= 0])


def _respelled(gold: Answers, known: Sequence[str]) -> list[Value]:
    names, kind = unify(gold.task.label_names, known), kind_named(gold.task.kind)
    return [kind.relabel(value, names) for value in gold.values]


def fields_named(items: Items, wanted: Sequence[str]) -> list[str]:
    return [field_named(items, name) for name in wanted]


def distances_of(
    given: str | PathLike[str] | Mapping[tuple[Any, Any], float], answers: Answers
) -> dict[tuple[str, str], float]:
    """By pair of labels, spelled as the task spells them."""
    distances = given if isinstance(given, Mapping) else read_distances(given)
    pairs = {(label_name(a), label_name(b)): float(far) for (a, b), far in distances.items()}
    name = unify([label for pair in pairs for label in pair], answers.task.label_names)
    return {(name[one], name[other]): distance for (one, other), distance in pairs.items()}
