"""The counts of a gold standard: by status, by basis and by label."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from annotool.kinds import kind_named
from annotool.kinds.parts import Parts
from annotool.model.arrays import MISSING, BoolArray, IntArray
from annotool.model.coded_tuples import CodedTuples, entries_in, lengths
from annotool.model.columnar import taken
from annotool.model.gold import Basis, Rule, Standing, Status, has_status, in_dispute, rule_in_words
from annotool.model.gold_version import SPLITS, Audit, GoldContent, VersionInfo
from annotool.model.messages import Notice, counted, listed
from annotool.model.selection import Selection
from annotool.model.serialising import json_keys
from annotool.model.task import Task
from annotool.model.values import Value
from annotool.reports.blocks import (
    Block,
    Cell,
    Chart,
    Figure,
    Figures,
    Paragraph,
    Section,
    Series,
    Table,
)
from annotool.reports.result import Result
from annotool.workflow.gold.wording import REASONS, percent

_CAPTIONS = {
    Status.GOLD: "Gold",
    Status.GRAY: "Gray",
    Status.OPEN: "To decide",
    Status.PENDING: "Pending",
    Status.UNANSWERED: "Unanswered",
}

_MAX_POINTS = 12

NOT_AUDITED = "The error of the gold is not known: this version has not been audited."


@dataclass(frozen=True)
class LabelCount:
    """How many items hold one label."""

    label: str
    # With this label as their gold or proposed value.
    proposed: int
    gold: int
    # The label keeps under half the share of its items that labels keep on the whole.
    emptied: bool

    @classmethod
    def of_each(
        cls, labels: Sequence[str], proposed: Sequence[int], gold: Sequence[int], kept: float
    ) -> list["LabelCount"]:
        """`kept` is the share that stays gold on the whole."""
        return [
            cls(label, before, after, emptied=bool(after < before * kept / 2))
            for label, before, after in zip(labels, proposed, gold, strict=True)
        ]


@dataclass(frozen=True)
class PartCounts:
    """The spans, or whatever the `noun` is, in the items that are gold or only in dispute."""

    noun: str
    gold: int
    # Proposed by the rule and then set aside, or any version of a dispute that was marked gray.
    gray: int
    # Every version of every open dispute.
    unresolved: int

    @classmethod
    def of(cls, parts: Parts, standing: Standing) -> "PartCounts":
        counted = standing.has(Status.GOLD) | in_dispute(standing.basis)
        rows = standing.parts.where(counted[standing.parts.item] & ~standing.parts.has(Status.GOLD))
        rows = rows.where(parts.are_main(taken(rows.parts, rows.part)))
        is_open, sizes = rows.has(Status.OPEN), lengths(standing.values)
        if not parts.optional:
            # Each place has one kept part, which stays in the value whatever its status.
            unsettled = int((~is_open & rows.kept).sum()), int((is_open & rows.kept).sum())
            whole = int(sizes[standing.value[counted]].sum())
            return cls(parts.noun, whole - sum(unsettled), *unsettled)
        proposed = is_open & rows.kept & in_dispute(standing.basis)[rows.item]
        gray = ~is_open & (rows.kept | (rows.basis == Basis.MARKED))
        gold = sizes[standing.value[counted]].sum() - proposed.sum()
        return cls(parts.noun, int(gold), int(gray.sum()), int(is_open.sum()))

    def __str__(self) -> str:
        return f"{self.gold:,} gold, {self.gray:,} gray, {self.unresolved:,} in dispute"


def balance_table(labels: Sequence[LabelCount]) -> Table:
    rows = [
        (
            entry.label,
            entry.gold,
            entry.proposed - entry.gold,
            f"{before:.1f}% → {after:.1f}%" + (" (mostly lost)" if entry.emptied else ""),
        )
        for entry, before, after in zip(labels, *_percentages(labels), strict=True)
    ]
    return Table("Labels", ("Label", "Gold", "Left out", "Share: all → gold"), rows)


def balance_chart(labels: Sequence[LabelCount]) -> Chart:
    names, (before, after) = [entry.label for entry in labels], _percentages(labels)
    series = [Series("All items", names, before), Series("Gold", names, after)]
    return Chart("Label balance", "bars", "Label", "Share (%)", series)


def _percentages(labels: Sequence[LabelCount]) -> tuple[list[float], list[float]]:
    def of(counts: list[int]) -> list[float]:
        total = max(sum(counts), 1)
        return [100 * count / total for count in counts]

    return of([entry.proposed for entry in labels]), of([entry.gold for entry in labels])


def status_counts(basis: IntArray, *, frozen: bool) -> dict[str, int]:
    """In a version, the unresolved and the pending items are among the gray ones."""
    basis = basis[basis != Basis.RETIRED]
    gold, gray, unresolved, pending, unanswered = (
        int(has_status(basis, status).sum()) for status in _CAPTIONS
    )
    return {
        "items": len(basis),
        "gold": gold,
        "gray": gray + unresolved + pending if frozen else gray,
        "unresolved": unresolved,
        "pending": pending,
        "unanswered": unanswered,
    }


@json_keys(
    "task",
    "rule",
    "version",
    "counts",
    "basis",
    "labels",
    "splits",
    "notices",
    optional=["audit", "parts"],
)
@dataclass(frozen=True)
class GoldSummary(Result):
    """The gold as it is now or, with a `version`, as it was frozen."""

    task: str
    rule: Rule
    # Each item's `Basis`.
    item_basis: IntArray = field(repr=False)
    labels: Sequence[LabelCount]
    notices: Sequence[Notice]
    version: VersionInfo | None
    # The gold items in each part.
    splits: Mapping[str, int]
    # What an audit of this gold has found.
    audit: Audit | None = None
    parts: PartCounts | None = None

    @cached_property
    def counts(self) -> dict[str, int]:
        return status_counts(self.item_basis, frozen=self.version is not None)

    @cached_property
    def basis(self) -> dict[str, int]:
        counts = np.bincount(self.item_basis, minlength=max(Basis) + 1)
        counts[Basis.RETIRED] = 0
        return {basis.word: int(counts[basis]) for basis in Basis if counts[basis]}

    @property
    def title(self) -> str:
        if self.version is None:
            return f"Gold standard of {self.task}"
        return f"Gold version {self.version.name} of {self.task}"

    def sections(self) -> Sequence[Section]:
        return [Section("Overview", self._overview)]

    def basis_table(self) -> Table:
        present = sorted((Basis[word.upper()] for word in self.basis), key=lambda b: (not b, b))
        rows = [
            (self._caption(basis.status), REASONS[basis], self._items_on(basis))
            for basis in present
        ]
        return Table("How the items got there", ("Status", "Basis", "Items"), rows)

    def _overview(self) -> list[Block]:
        about = [Paragraph(f"Rule: {rule_in_words(self.rule)}")]
        if self.audit or self.version:
            about.insert(0, Paragraph(self.audit.summary if self.audit else NOT_AUDITED))
        if self.parts:
            about.append(Paragraph(f"{self.parts.noun.capitalize()}s: {self.parts}"))
        if self.version:
            about.append(Paragraph(self.version.hash, "SHA-256", quotable=True))
        blocks: list[Block] = [Figures(self._figures()), *about, self.basis_table()]
        if self.labels:
            blocks += [balance_table(self.labels), balance_chart(self.labels)]
        if self.splits:
            blocks.append(Table("Splits", ("Part", "Gold items"), list(self.splits.items())))
        return blocks

    def _figures(self) -> list[Figure]:
        counts = self.counts
        figures = [Figure("Gold", counts["gold"]), Figure("Gray", counts["gray"])]
        if self.version is None:
            figures.append(Figure("To decide", counts["unresolved"]))
            figures += [Figure("Pending", counts["pending"])] if counts["pending"] else []
        if self.audit and (error := self.audit.error).value is not None:
            caption = f"{percent(error.low)} to {percent(error.high)}, by audit"
            figures.append(Figure("Error", percent(error.value), caption))
        return figures

    def _caption(self, status: Status) -> str:
        left_out = self.version and status in (Status.OPEN, Status.PENDING)
        return _CAPTIONS[Status.GRAY if left_out else status]

    def _items_on(self, basis: Basis) -> Cell:
        selection = Selection(REASONS[basis], np.flatnonzero(self.item_basis == basis))
        return Cell(self.basis[basis.word], selection)


class Holdings:
    """Which values hold which labels. The points of a short numeric scale count as labels."""

    def __init__(self, task: Task, values: Sequence[Value]) -> None:
        kind = kind_named(task.kind)
        are_numbers = bool(values) and isinstance(values[0], float)
        if are_numbers and len(numbers := sorted(set(values))) <= _MAX_POINTS:
            self.labels = [kind.to_cell(number) for number in numbers]
            held = CodedTuples.of([(kind.to_cell(value),) for value in values])
        else:
            held = kind.label_sets(values)
            self.labels = list(dict.fromkeys([*task.label_names, *sorted(entries_in(held))]))
        place = {label: n for n, label in enumerate(self.labels)}
        self._value_count, self._value = len(values), held.owner
        self._label = np.array([place.get(name, MISSING) for name in held.entries], int)[held.code]

    def count(self, codes: IntArray) -> IntArray:
        """How many of these values hold each label."""
        uses = np.bincount(codes[codes != MISSING], minlength=self._value_count)
        return np.bincount(self._label, uses[self._value], len(self.labels)).astype(np.int64)

    def holding(self, label: str, codes: IntArray) -> BoolArray:
        return np.isin(codes, self._value[self._label == self.labels.index(label)])

    def rarest(self, codes: IntArray) -> IntArray:
        """For each value, the rank by rarity of its rarest label; for none, a rank of its own."""
        rank = np.argsort(np.argsort(self.count(codes), kind="stable"))
        rarest = np.full(self._value_count + 1, len(self.labels))
        np.minimum.at(rarest, self._value, rank[self._label])
        return rarest[codes]


def label_counts(holdings: Holdings, standing: Standing, gold: BoolArray) -> list[LabelCount]:
    """Each label's items among the gold ones, and among all those that were judged."""
    judged = gold | standing.has(Status.GOLD, Status.GRAY, Status.OPEN)
    kept = gold.sum() / max(np.count_nonzero(standing.value[judged] != MISSING), 1)
    before, after = (holdings.count(standing.value[rows]).tolist() for rows in (judged, gold))
    return LabelCount.of_each(holdings.labels, before, after, kept)


def summarise(
    task: Task,
    rule: Rule,
    standing: Standing,
    notices: Sequence[Notice] = (),
    version: VersionInfo | None = None,
    splits: dict[str, int] | None = None,
) -> GoldSummary:
    gold, parts = standing.has(Status.GOLD), kind_named(task.kind).parts
    labels = label_counts(Holdings(task, standing.values), standing, gold)
    return GoldSummary(
        task.name,
        rule,
        standing.basis,
        labels,
        (*notices, *_cautions(standing, labels)),
        version,
        splits or {},
        parts=PartCounts.of(parts, standing) if parts else None,
    )


def summary_of(
    content: GoldContent, info: VersionInfo | None, notices: Sequence[Notice] = ()
) -> GoldSummary:
    splits = {name: len(content.gold_items(name)) for name in SPLITS if content.split_plan}
    return summarise(content.task, content.rule, content.standing, notices, info, splits)


def conflict_notice(standing: Standing) -> Notice | None:
    if not (conflicts := np.count_nonzero(standing.basis == Basis.CONFLICT)):
        return None
    return Notice(
        "merge_conflicts",
        "An answer was edited in two copies on {items}. Such an item is not gold until you "
        "decide it, or settle its conflict with {action.settle}.",
        items=counted(int(conflicts), "item"),
    )


def _cautions(standing: Standing, labels: Sequence[LabelCount]) -> Iterator[Notice]:
    if conflicts := conflict_notice(standing):
        yield conflicts
    if single := int((standing.basis == Basis.SINGLE).sum()):
        yield Notice(
            "single_answer",
            "Only one answer stands behind {items} of the gold. {option.min_votes:2} keeps such "
            "items out.",
            items=counted(single, "item"),
        )
    if stale := int(standing.stale.sum()):
        yield Notice(
            "stale_decisions",
            "Answers changed after the decision on {items}. Decisions stand until you change "
            "them: see {action.gold_disputes}.",
            items=counted(stale, "item"),
        )
    if emptied := [entry.label for entry in labels if entry.emptied]:
        yield Notice(
            "label_emptied",
            "The gray zone and open disputes have taken most of the items of {labels}, far more "
            "than of other labels.",
            labels=listed(emptied),
        )
