"""What changed between two versions."""

import numpy as np

from annotool.kinds import kind_named
from annotool.model.answers import code_values
from annotool.model.arrays import IntArray
from annotool.model.errors import InputError
from annotool.model.gold import NO_VALUE, Basis, Status
from annotool.model.gold_version import NO_SPLIT, SPLITS, GoldVersion
from annotool.model.values import Value
from annotool.reports.gold.versions import Difference, GoldDiff
from annotool.storage.tasks import StoredTask


def compare(stored: StoredTask, old: GoldVersion, new: GoldVersion) -> GoldDiff:
    """A renamed or merged label is listed once, and changes no item."""
    if old.info.task != new.info.task:
        raise InputError(
            f"{old.info.name!r} is a version of the task {old.info.task!r}, and {new.info.name!r} "
            f"of {new.info.task!r}. Only versions of one task can be compared."
        )
    larger = max(old, new, key=lambda version: len(version.standing))
    count, kind = len(larger.standing), stored.kind
    names = {label: stored.name_among(new.task.label_names, label) for label in _labels(old)}
    renames = {label: name for label, name in names.items() if label != name}
    old_values = [kind.relabel(value, names) for value in old.standing.values]
    _, codes = code_values([*old_values, *new.standing.values])
    before = _gold_codes(old, codes[: len(old_values)], count)
    after = _gold_codes(new, codes[len(old_values) :], count)
    changed = before != after
    for item in old.standing.alternatives.keys() | new.standing.alternatives.keys():
        if before[item] != NO_VALUE != after[item]:
            changed[item] = set(old.standing.references(item)) != set(new.standing.references(item))
    parts = [np.append(v.split, np.full(count - len(v.split), NO_SPLIT)) for v in (old, new)]
    moved = (parts[0] != parts[1]) & (np.minimum(*parts) != NO_SPLIT) & (before != NO_VALUE)
    ids, texts = larger.items.ids, larger.items.texts if kind.anchored else None

    def state(version: GoldVersion, item: int, gold: bool) -> str:
        if item >= len(version.standing):
            return "(not in the project)"
        if not gold:
            return f"({Basis(version.standing.basis[item]).word.replace('_', ' ')})"
        values: tuple[Value, ...] = version.standing.references(item)
        return " / ".join(kind.describe(value, texts[item] if texts else None) for value in values)

    differences = []
    for item in np.flatnonzero(changed | moved).tolist():
        was, now = before[item] != NO_VALUE, after[item] != NO_VALUE
        if changed[item]:
            change = "changed" if was and now else "added" if now else "removed"
            states = state(old, item, was), state(new, item, now)
        else:
            change, states = "moved", (SPLITS[parts[0][item]], SPLITS[parts[1][item]])
        differences.append(Difference(item, ids[item], change, *states))
    same = int(np.count_nonzero((before != NO_VALUE) & ~changed & ~moved))
    return GoldDiff(old.info, new.info, same, differences, renames)


def _labels(version: GoldVersion) -> list[str]:
    used = kind_named(version.task.kind).labels_among(version.standing.values)
    return sorted({*version.task.label_names, *used})


def _gold_codes(version: GoldVersion, codes: IntArray, count: int) -> IntArray:
    standing, gold = version.standing, np.full(count, NO_VALUE)
    rows = np.flatnonzero(standing.has(Status.GOLD))
    gold[rows] = codes[standing.value[rows]]
    return gold
