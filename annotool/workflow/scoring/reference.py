"""The gold that systems are scored against, from a file or a frozen version."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np

from annotool.formats.predictions.base import Predictions
from annotool.kinds import Form, Kind, kind_named
from annotool.kinds.scoring import Outputs, Scores
from annotool.model.answers import in_use
from annotool.model.arrays import MISSING, IntArray
from annotool.model.errors import InputError
from annotool.model.gold_version import GoldVersion
from annotool.model.items import Items
from annotool.model.messages import Notice, counted
from annotool.model.task import Task
from annotool.stats.fractions import ratio

if TYPE_CHECKING:
    from annotool.storage.database import Database


_VALUES_SPELLED = 4096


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
    split: str | None = None
    notices: Sequence[Notice] = ()

    @classmethod
    def of(cls, rows: Predictions, task: Task) -> Reference:
        """The gold of a file, whose rows are normalized and have no repeats."""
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
        return cls(rows.source, task, rows, rows.items, scored, gray, *counts, notices=notices)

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
            digest.update(b"\n" * (line > 0) + ids[row] + spelled(codes[row]))
        return digest.hexdigest()

    @property
    def _all_scored(self) -> bool:
        return len(self.scored) == len(self.rows)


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
        notices=[*gold.notices, notice] if repeated else gold.notices,
    )


def together(values: Sequence[object], kind: Kind) -> tuple[object, ...]:
    """Several references, or the union of several sets of labels."""
    lists = (
        value if isinstance(value, tuple) else (value,) for value in values if value is not None
    )
    distinct = tuple(dict.fromkeys(chain.from_iterable(lists)))
    return tuple(sorted(distinct, key=str)) if kind.uses_labels else distinct or ("",)


def frozen_reference(
    database: Database, name: str | None, task: str | None, split: str | None
) -> Reference:
    """The named gold version of a project, or the latest."""
    from annotool.storage import gold_versions

    version = gold_versions.load(database, name, task)
    info, scored, gray = version.info, version.gold_items(split), version.gray_items(split)
    title = f"{info.name} of {info.task}" + (f", {split} split" if split else "")
    if not len(scored):
        raise InputError(
            "no_gold_items", "The gold version {title} has no gold items.", title=title
        )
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
        split,
        [latest] if name is None else [],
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
    standing, gold = version.standing, version.gold_items()
    used, codes = in_use(standing.values, standing.value[gold])
    values: list[object] = list(used)
    value = np.full(len(standing), MISSING)
    value[gold] = codes
    if kind_named(version.task.kind).scoring.several_references:
        for item in np.intersect1d(list(standing.alternatives), gold).astype(int).tolist():
            value[item] = len(values)
            values.append(standing.references(item))
    return Outputs(values, value)
