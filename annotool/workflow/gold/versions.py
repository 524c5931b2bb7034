"""The list of frozen versions, and the differences between two."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from annotool.kinds import kind_named
from annotool.model.answers import code_values
from annotool.model.arrays import MISSING, IntArray
from annotool.model.columnar import concatenated
from annotool.model.errors import InputError
from annotool.model.gold import Basis, Status, rule_in_words
from annotool.model.gold_version import SPLITS, GoldVersion, VersionInfo
from annotool.model.selection import Selection
from annotool.model.serialising import json_keys
from annotool.model.values import Value
from annotool.reports.blocks import Block, Figure, Figures, Paragraph, Section, Table
from annotool.reports.content import utc_time
from annotool.reports.result import Result
from annotool.storage.tasks import StoredTask

_SHORT_HASH = 12
_CHANGES = ("added", "removed", "changed", "moved")


@dataclass(frozen=True)
class VersionList(Result):
    versions: Sequence[VersionInfo]

    @property
    def title(self) -> str:
        return "Gold versions"

    def sections(self) -> Sequence[Section]:
        return [Section("", self._blocks)]

    def table(self) -> Table:
        columns = ("Name", "Task", "Gold", "Gray", "Frozen", "Hash", "Rule")
        rows = [
            (
                info.name,
                info.task,
                info.counts["gold"],
                info.counts["gray"],
                utc_time(info.frozen_at),
                info.hash[:_SHORT_HASH],
                rule_in_words(info.rule),
            )
            for info in self.versions
        ]
        return Table("", columns, rows, whole=True)

    def _blocks(self) -> list[Block]:
        return [self.table() if self.versions else Paragraph("No version has been frozen yet.")]


@json_keys("item", "change", "old", "new")
class Difference(NamedTuple):
    place: int
    item: str
    # "added" to the gold, "removed" from it, "changed" in value, or "moved" to another split.
    change: str
    old: str
    new: str


@json_keys("old", "new", "counts", "renamed", "items")
@dataclass(frozen=True)
class GoldDiff(Result):
    old: VersionInfo
    new: VersionInfo
    unchanged: int
    items: Sequence[Difference]
    # The new name of each label that was renamed or merged.
    renamed: Mapping[str, str]

    @property
    def counts(self) -> dict[str, int]:
        found = Counter(entry.change for entry in self.items)
        return {change: found[change] for change in _CHANGES} | {"unchanged": self.unchanged}

    @property
    def title(self) -> str:
        return f"Gold of {self.old.task}: from {self.old.name} to {self.new.name}"

    def sections(self) -> Sequence[Section]:
        return [Section("", self._blocks)]

    def _blocks(self) -> list[Block]:
        figures = [
            Figure(change.capitalize(), count, selection=self._selection(change))
            for change, count in self.counts.items()
            if count or change != "moved"
        ]
        blocks: list[Block] = [Figures(figures)]
        if self.old.hash == self.new.hash:
            blocks.append(Paragraph("The two versions have the same content and the same hash."))
        if self.old.rule != self.new.rule:
            old_rule, new_rule = rule_in_words(self.old.rule), rule_in_words(self.new.rule)
            blocks.append(Paragraph(f"Rule: {old_rule} → {new_rule}"))
        blocks += [Paragraph(f"Label: {old} → {new}") for old, new in self.renamed.items()]
        if self.items:
            columns = ("Item", "Change", self.old.name, self.new.name)
            blocks.append(Table("Items", columns, [entry[1:] for entry in self.items]))
        return blocks

    def _selection(self, change: str) -> Selection | None:
        places = np.array([entry.place for entry in self.items if entry.change == change], int)
        return Selection(change.capitalize(), places) if change in _CHANGES else None


def compare(stored: StoredTask, old: GoldVersion, new: GoldVersion) -> GoldDiff:
    """The differences. A renamed or merged label is listed once, and changes no item."""
    if old.info.task != new.info.task:
        raise InputError(
            "versions_of_two_tasks",
            "{old!r} is a version of the task {old_task!r}, and {new!r} of {new_task!r}. Only "
            "versions of one task can be compared.",
            old=old.info.name,
            old_task=old.info.task,
            new=new.info.name,
            new_task=new.info.task,
        )
    larger = max(old, new, key=lambda version: len(version.standing))
    count, kind = len(larger.standing), stored.kind
    names = {label: stored.name_among(new.task.label_names, label) for label in _labels(old)}
    renames = {label: name for label, name in names.items() if label != name}
    old_values = kind.relabel_all(old.standing.values, names)
    _, codes = code_values(concatenated(old_values, new.standing.values))
    before = _gold_codes(old, codes[: len(old_values)], count)
    after = _gold_codes(new, codes[len(old_values) :], count)
    changed = before != after
    for item in old.standing.alternatives.keys() | new.standing.alternatives.keys():
        if before[item] != MISSING != after[item]:
            changed[item] = set(old.standing.references(item)) != set(new.standing.references(item))
    for item in old.gray.keys() | new.gray.keys():
        if before[item] != MISSING != after[item]:
            changed[item] |= old.gray.get(item) != new.gray.get(item)
    parts = [np.append(v.split, np.full(count - len(v.split), MISSING)) for v in (old, new)]
    moved = (parts[0] != parts[1]) & (np.minimum(*parts) != MISSING) & (before != MISSING)
    ids, texts = larger.items.ids, larger.items.texts if kind.needs_text else None

    def state(version: GoldVersion, item: int, gold: bool) -> str:
        if item >= len(version.standing):
            return "(not in the project)"
        if not gold:
            return f"({Basis(version.standing.basis[item]).word.replace('_', ' ')})"
        values: tuple[Value, ...] = version.standing.references(item)
        values += (version.gray[item],) if item in version.gray else ()
        return " / ".join(kind.describe(value, texts[item] if texts else None) for value in values)

    differences = []
    for item in np.flatnonzero(changed | moved).tolist():
        was, now = before[item] != MISSING, after[item] != MISSING
        if changed[item]:
            change = "changed" if was and now else "added" if now else "removed"
            states = state(old, item, was), state(new, item, now)
        else:
            change, states = "moved", (SPLITS[parts[0][item]], SPLITS[parts[1][item]])
        differences.append(Difference(item, ids[item], change, *states))
    same = int(np.count_nonzero((before != MISSING) & ~changed & ~moved))
    return GoldDiff(old.info, new.info, same, differences, renames)


def _labels(version: GoldVersion) -> list[str]:
    used = kind_named(version.task.kind).labels_among(version.standing.values)
    return sorted({*version.task.label_names, *used})


def _gold_codes(version: GoldVersion, codes: IntArray, count: int) -> IntArray:
    standing, gold = version.standing, np.full(count, MISSING)
    rows = np.flatnonzero(standing.has(Status.GOLD))
    gold[rows] = codes[standing.value[rows]]
    return gold
