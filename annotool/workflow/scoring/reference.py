"""The gold that systems are scored against, from a file or a frozen version."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np

from annotool.formats.predictions.base import Predictions
from annotool.kinds import Form, Kind, kind_named
from annotool.kinds.parts import marked_standing
from annotool.kinds.scoring import Outputs, Scores
from annotool.model.answers import code_values, in_use
from annotool.model.arrays import MISSING, FloatArray, IntArray
from annotool.model.errors import InputError
from annotool.model.gold_version import SPLITS, GoldVersion
from annotool.model.items import Fields, Items
from annotool.model.messages import Notice, counted, listed
from annotool.model.parts import GRAY_COLUMN
from annotool.model.task import Task
from annotool.stats.fractions import ratio
from annotool.stats.item_statistics import ItemDesign
from annotool.workflow.item_fields import numbers_of
from annotool.workflow.item_groups import ItemGroups, find_groups

if TYPE_CHECKING:
    from annotool.storage.database import Database


# Given in place of a split, it asks for every item.
ALL_SPLITS = "all"

_VALUES_SPELLED = 4096

# The columns in which a gold export says how its items were sampled, split and voted on.
_WEIGHT, _SPLIT, _GROUP, _SHARE = "weight", "split", "group", "share_"
_EXPORTED_GROUP = "exported group"


@dataclass(frozen=True)
class Reference:
    """`rows` and `items` cover every item that the gold knows of, be it scored or not."""

    name: str
    task: Task
    rows: Predictions
    items: Items
    scored: IntArray
    gray: IntArray
    # Of the task's items, which differ from the rows where those are queries.
    gray_count: int = 0
    gold_count: int = 0
    version: GoldVersion | None = None
    notices: Sequence[Notice] = ()
    # For each row, its position in SPLITS or MISSING, where the gold has splits.
    parts: IntArray | None = None
    # The split that `scored` and `gray` were narrowed to, and what they were before.
    split: str | None = None
    unsplit: tuple[IntArray, IntArray] | None = None
    # For each row, where the items had unequal chances of being sampled.
    weights: FloatArray | None = None
    # The field that the splits keep together.
    declared_group: str | None = None
    groups: ItemGroups | None = None

    @classmethod
    def of(cls, rows: Predictions, task: Task) -> Reference:
        """The gold of a file, whose rows are normalized and have no repeats."""
        rows = _with_gray_marks(rows, task)
        valued = rows.outputs.value != MISSING
        is_gray = np.zeros(len(rows), dtype=bool) if rows.gray is None else rows.gray
        scored, gray = np.flatnonzero(valued & ~is_gray), np.flatnonzero(is_gray)
        if not len(scored):
            raise rows.error("no_gold_items", "No item has a gold value.")
        notices = list(rows.notices)
        if empty := len(rows) - len(scored) - len(gray):
            template = "Left out for having no gold value: {items}."
            notices.append(Notice("no_gold_value", template, items=counted(empty, "item")))
        counts = len(gray), len(scored)
        whole = cls(rows.source, task, rows, rows.items, scored, gray, *counts, notices=notices)
        columns = rows.items.fields if rows.exported is None else rows.exported.fields
        if _SPLIT in columns:
            code = {name: n for n, name in enumerate(SPLITS)}
            parts = np.array([code.get(cell, MISSING) for cell in columns[_SPLIT]])
            whole = replace(whole, parts=parts if (parts != MISSING).any() else None)
        return whole if rows.exported is None else _with_exported_design(whole, columns)

    def within(self, split: str | None) -> Reference:
        """One split, or with "all" every item. By default, a gold version's test part."""
        if split is None:
            is_version = self.version is not None or self.rows.exported is not None
            held = () if self.parts is None else self.parts[self.scored]
            split = "test" if is_version and SPLITS.index("test") in held else ALL_SPLITS
        if split == ALL_SPLITS:
            return self
        if split not in SPLITS:
            raise InputError(
                "unknown_split",
                "There is no split {name!r}, only {known}.",
                name=split,
                known=listed([*SPLITS, ALL_SPLITS]),
            )
        if self.parts is None:
            raise InputError(
                "no_splits",
                "The gold, {name}, has no splits. {action.gold_freeze} can make them.",
                name=self.name,
            )
        name, inside = f"{self.name}, {split} split", self.parts == SPLITS.index(split)
        scored, gray = (rows[inside[rows]] for rows in (self.scored, self.gray))
        if not len(scored):
            raise InputError("no_gold_items", "There are no gold items in {title}.", title=name)
        return replace(
            self,
            name=name,
            scored=scored,
            gray=gray,
            gold_count=len(scored),
            gray_count=len(gray),
            split=split,
            unsplit=(self.scored, self.gray),
        )

    def grouped_by(self, field: str | None) -> Reference:
        """With the groups of this field, or else the declared ones, or those plainly named."""
        groups = find_groups(self.items, field or self.declared_group)
        if groups is not None and groups.count(self.scored) < 2:
            if field is not None:
                raise InputError(
                    "one_group",
                    "All the scored items have the same {name!r}. Intervals need several groups.",
                    name=groups.field,
                )
            groups = None
        return replace(self, groups=groups)

    def design_of(self, rows: IntArray) -> ItemDesign:
        return ItemDesign(self.weights, self.groups and self.groups.group).take(rows)

    @property
    def with_votes(self) -> IntArray:
        """The gold and gray rows whose shares of the votes are known."""
        if (shares := self.rows.outputs.scores) is None:
            return self.scored[:0]
        rows = self.scored_and_gray
        return rows[~np.isnan(shares.matrix[rows]).any(axis=1)]

    @cached_property
    def scored_items(self) -> Items:
        return self.items if self._all_scored else self.items.subset(self.scored)

    @property
    def scored_and_gray(self) -> IntArray:
        return np.sort(np.append(self.scored, self.gray))

    def scored_part(self, outputs: Outputs) -> Outputs:
        return outputs if self._all_scored else outputs.take(self.scored)

    def digest(self) -> str:
        """A frozen version's hash, or that of the ids and values, whatever their file's format."""
        if self.version is not None:
            return self.version.info.hash
        outputs = self.scored_part(self.rows.outputs)
        codes, digest = outputs.value.tolist(), hashlib.sha256()
        spelled = lru_cache(_VALUES_SPELLED)(lambda code: _encoded(repr(outputs.values[code])))
        ids = [_encoded(f"{item}\t") for item in self.scored_items.ids]
        for line, row in enumerate(sorted(range(len(ids)), key=ids.__getitem__)):
            digest.update((b"\n" if line else b"") + ids[row] + spelled(codes[row]))
        return digest.hexdigest()

    @property
    def _all_scored(self) -> bool:
        return len(self.scored) == len(self.rows)


def _with_gray_marks(rows: Predictions, task: Task) -> Predictions:
    """With the gray regions of a table's column marked in its values."""
    kind = kind_named(task.kind)
    columns = rows.items.fields if rows.exported is None else rows.exported.fields
    if kind.parts is None or GRAY_COLUMN not in columns or rows.outputs.columnar:
        return rows
    cells, marks = rows.outputs.cells(), {}
    for row, raw in enumerate(columns[GRAY_COLUMN]):
        if raw and cells[row] is not None:
            try:
                marks[row] = kind.coerce(task, raw)
            except InputError as error:
                template = "The gray regions cannot be read: {cause}"
                raise rows.error("bad_gray", template, row=row, cause=error.cause) from None
    marked = kind.parts.marked([cells[row] for row in marks], list(marks.values()))
    for row, value in zip(marks, marked, strict=True):
        cells[row] = value
    return replace(rows, outputs=Outputs(*code_values(cells)))


def _with_exported_design(gold: Reference, columns: Fields) -> Reference:
    """What a version knows of its items, from the columns of its export."""
    rows = gold.rows
    weights = numbers_of(columns[_WEIGHT], _WEIGHT) if _WEIGHT in columns else None
    if weights is not None and not (weights > 0).all():
        row = int(np.argmin(weights > 0))
        raise rows.error("bad_weight", "A weight has to be a number above 0.", row=row)
    shares = {
        name.removeprefix(_SHARE): numbers_of(cells, name)
        for name, cells in columns.items()
        if name.startswith(_SHARE)
    }
    # Without its gray items, the file has only the votes that mostly agree.
    if shares and rows.gray is not None:
        scores = Scores(list(shares), np.column_stack([*shares.values()]))
        rows = replace(rows, outputs=replace(rows.outputs, scores=scores))
    if _GROUP in columns:
        ids, texts = (partial(getattr, rows.items, name) for name in ("ids", "texts"))
        fields = {**rows.items.fields, _EXPORTED_GROUP: columns[_GROUP]}
        rows = replace(rows, items=Items(ids, texts, fields, length=len(rows)))
    group = _EXPORTED_GROUP if _GROUP in columns else None
    return replace(gold, rows=rows, items=rows.items, weights=weights, declared_group=group)


def _encoded(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


def without_repeats(gold: Predictions, kind: Kind) -> Predictions:
    """One row per id. Different values for one id are several references or labels, or refused."""
    if gold.ids is None or len(set(gold.ids)) == len(gold):
        return gold
    rows: dict[str, list[int]] = {}
    for row, item in enumerate(gold.ids):
        rows.setdefault(item, []).append(row)
    first = np.array([own[0] for own in rows.values()])
    outputs, repeated = gold.outputs.take(first), len(gold) - len(rows)
    differing = {
        place: values
        for place, own in enumerate(rows.values())
        if len(own) > 1 and len(values := list(dict.fromkeys(gold.outputs[n] for n in own))) > 1
    }
    if differing and not (kind.scoring.several_references or Form.LABELS in kind.forms):
        item = gold.ids[first[next(iter(differing))]]
        raise gold.error(
            "several_gold_values",
            "The item {item!r} has several different values, and the gold may have only one. "
            "If each row is one of an item's labels, say {option.kind:multilabel}. If they are "
            "annotators' answers, build a gold standard from them in a project.",
            row=rows[item][1],
            item=item,
        )
    if differing:
        cells = outputs.cells()
        for place, values in differing.items():
            cells[place] = together(values, kind)
        outputs, repeated = (
            Outputs.each(cells),
            repeated - sum(len(v) - 1 for v in differing.values()),
        )
    notice = Notice(
        "duplicate_gold",
        "{file} repeats {rows}, each of which counts once.",
        file=gold.source,
        rows=counted(repeated, "row"),
    )
    return replace(
        gold,
        outputs=outputs,
        items=gold.items.subset(first),
        lines=None if gold.lines is None else gold.lines[first],
        gray=None if gold.gray is None else gold.gray[first],
        exported=None if gold.exported is None else gold.exported.subset(first),
        notices=[*gold.notices, notice] if repeated else gold.notices,
    )


def together(values: Sequence[object], kind: Kind) -> tuple[object, ...]:
    """Several references, or the union of several sets of labels."""
    lists = (
        value if isinstance(value, tuple) else (value,) for value in values if value is not None
    )
    distinct = tuple(dict.fromkeys(chain.from_iterable(lists)))
    return tuple(sorted(distinct, key=str)) if kind.uses_labels else distinct or ("",)


def frozen_reference(database: Database, name: str | None, task: str | None) -> Reference:
    """The named gold version of a project, or the latest."""
    from annotool.storage import gold_versions
    from annotool.workflow.gold.audit.findings import with_audit

    version = with_audit(database, gold_versions.load(database, name, task))
    info, scored, gray = version.info, version.gold_items(), version.gray_items()
    title = f"{info.name} of {info.task}"
    latest = Notice(
        "latest_gold_version",
        "Scored against {name!r}, the latest gold version of the task {task!r}.",
        name=info.name,
        task=info.task,
    )
    return Reference(
        title,
        version.task,
        Predictions(
            title, "project", _gold_values(version), version.items, has_ids=True, verbatim=True
        ),
        version.items,
        scored,
        gray,
        len(gray),
        len(scored),
        version,
        [latest] if name is None else [],
        parts=version.split if version.split_plan else None,
        weights=version.sampling.weights,
        declared_group=version.split_plan.group if version.split_plan else None,
    )


def with_vote_shares(reference: Reference, kind: Kind) -> Reference:
    """For each item, the share of its annotators who gave each label."""
    if reference.version is None or not (labels := reference.task.label_names):
        return reference
    from scipy.sparse import csr_array

    votes, code = reference.version.votes, {name: n for n, name in enumerate(labels)}
    has_label = np.zeros((len(votes.values), len(labels)))
    for row, value in enumerate(votes.values):
        has_label[row, [code[label] for label in kind.labels_in(value)]] = 1
    shape = len(reference.items), len(votes.values)
    given = csr_array((np.ones(len(votes)), (votes.item, votes.value)), shape=shape)
    shares = ratio(given @ has_label, given.sum(axis=1)[:, np.newaxis])
    outputs = replace(reference.rows.outputs, scores=Scores(labels, shares))
    return replace(reference, rows=replace(reference.rows, outputs=outputs))


def _gold_values(version: GoldVersion) -> Outputs:
    """Elsewhere than on gold items, a value is only a proposal."""
    kind, gold = kind_named(version.task.kind), version.gold_items()
    standing = marked_standing(kind.parts, version)
    values, codes = in_use(standing.values, standing.value[gold])
    value = np.full(len(standing), MISSING)
    value[gold] = codes
    if not kind.scoring.several_references:
        return Outputs(values, value)
    items = np.intersect1d(np.fromiter(standing.alternatives, int), gold)
    value[items] = len(values) + np.arange(len(items))
    return Outputs([*values, *map(standing.references, items.tolist())], value)
