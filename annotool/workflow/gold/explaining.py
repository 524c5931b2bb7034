"""Why items stand where they do: one item in full, or many in a list."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from annotool.kinds import kind_named
from annotool.model.answers import Answer
from annotool.model.arrays import IntArray
from annotool.model.errors import InputError
from annotool.model.gold import (
    MODEL,
    Basis,
    PastDecision,
    Rule,
    Ruling,
    Standing,
    Status,
    rule_in_words,
)
from annotool.model.gold_version import GoldVersion
from annotool.model.items import Item, Items
from annotool.model.messages import Notice, counted, shortened
from annotool.model.serialising import json_keys
from annotool.model.task import Task
from annotool.model.values import Value
from annotool.reports.blocks import Block, Paragraph, Section, Table
from annotool.reports.content import utc_time
from annotool.reports.result import Result
from annotool.storage import decisions, revisions, standings
from annotool.storage.database import Tx
from annotool.workflow.gold.building import Outcome
from annotool.workflow.gold.disputes import Disputes, ListedDispute
from annotool.workflow.gold.wording import REASONS, reason_for

_MAX_TEXT_LENGTH = 600


class _Vote(NamedTuple):
    annotator: str
    value: Value | None
    unsure: bool
    note: str


@json_keys(
    "version",
    "values",
    "confidence",
    "rule",
    "ruling",
    "stale",
    "history",
    "disputes",
    "gray_regions",
    item="item.id",
    task="task.name",
    status="basis.status",
    basis="basis.word",
    answers="_votes",
)
@dataclass(frozen=True)
class Explanation(Result):
    """Where one item stands and why, with its answers and every decision on it."""

    task: Task
    rule: Rule
    item: Item
    basis: Basis
    # The gold value and any further references or, for an item that is not gold, the proposal.
    values: tuple[Value, ...]
    confidence: float | None
    ruling: Ruling | None
    stale: bool
    answers: Sequence[Answer]
    history: Sequence[PastDecision] = ()
    version: str | None = None
    # What the other copy says of each answer in an unsettled merge conflict.
    rivals: Sequence[Answer] = ()
    # Where values have parts: those that anybody differed on or, in a version, the gray marks.
    disputes: Sequence[ListedDispute] = ()
    gray_regions: Value | None = None

    @property
    def title(self) -> str:
        return f"Item {self.item.id} in {self.task.name}" + (
            f", version {self.version}" if self.version else ""
        )

    @property
    def verdict(self) -> str:
        """Where the item stands and why, in a sentence or two."""
        ruling, gold = self.ruling, self.basis.status is Status.GOLD
        head = {Status.GOLD: "Gold. ", Status.GRAY: "Gray. "}.get(self.basis.status, "")
        if ruling is None:
            sentences = [f"{head}{REASONS[self.basis]}."]
        else:
            why = f": {ruling.reason.rstrip('.')}." if ruling.reason else "."
            sentences = [f"{head}{REASONS[self.basis]} ({ruling.by}, {utc_time(ruling.at)}){why}"]
        if self.confidence is not None and ruling is None:
            backing = "Probability" if self.rule.name == MODEL else "Share of the votes"
            whose = "" if gold else " for the proposal"
            sentences.append(f"{backing}{whose}: {self.confidence:.0%}.")
        if self.stale:
            sentences.append("An answer has changed since.")
        return " ".join(sentences)

    @property
    def _votes(self) -> list[_Vote]:
        return [_Vote(a.annotator, a.value, a.unsure, a.note) for a in self.answers]

    def sections(self) -> Sequence[Section]:
        return [Section("", self._blocks)]

    def _blocks(self) -> list[Block]:
        kind, text = kind_named(self.task.kind), self.item.text or ""
        lines = [shortened(text, _MAX_TEXT_LENGTH), self.verdict]
        if self.values:
            role = "Value" if self.basis.status is Status.GOLD else "Proposal"
            lines.append(f"{role}: {self._described(self.values)}")
        if self.gray_regions:
            lines.append(f"Gray: {self._described([self.gray_regions])}")
        lines.append(f"Rule: {rule_in_words(self.rule)}")
        blocks: list[Block] = [Paragraph(line) for line in lines if line]
        if self.disputes:
            columns = ("Dispute", "Versions", "Status", "Best value", "Confidence")
            disputes = list(map(_dispute_row, self.disputes))
            blocks.append(Table("Disputes", columns, disputes, decimals=2, whole=True))
        for title, answers in ("Answers", self.answers), ("In the other copy", self.rivals):
            if answers:
                rows = [(a.annotator, kind.describe_answer(a, self.item.text)) for a in answers]
                blocks.append(Table(title, ("Annotator", "Answer"), rows, whole=True))
        if self.history:
            headings = ("When", "By", "Decision", "Reason")
            blocks.append(Table("Decisions", headings, list(map(self._past_row, self.history))))
        return blocks

    def _past_row(self, past: PastDecision) -> tuple[str, ...]:
        ruling = past.ruling
        what = self._described(past.values) or "gray"
        return (
            utc_time(ruling.at),
            ruling.by,
            f"{what} (taken back)" if past.taken_back else what,
            ruling.reason,
        )

    def _described(self, values: Sequence[Value]) -> str:
        kind = kind_named(self.task.kind)
        return " / ".join(kind.describe(value, self.item.text) for value in values)


def _dispute_row(entry: ListedDispute) -> tuple[str, str, str, str, float]:
    versions = (
        f"{number}: {words} [{', '.join(people) or 'nobody'}]"
        for number, words, people in entry.versions
    )
    return entry.name, "\n".join(versions), entry.verdict, entry.value, entry.confidence


def explain_now(tx: Tx, outcome: Outcome, item: Item) -> Explanation:
    """Explain an item as it stands now. This is quick on a project of any size."""
    explanation, disputes = examine(tx, outcome, item)
    return replace(explanation, disputes=disputes.listed()) if disputes else explanation


def examine(tx: Tx, outcome: Outcome, item: Item) -> tuple[Explanation, Disputes | None]:
    """The item as a whole and, where values have parts, the disputes over those."""
    stored, index = outcome.stored, item.index
    standing, own = standings.of_item(tx, stored, outcome.standing, index)
    answers = [entry.answer for entry in revisions.of_item(tx, stored, index, votes=True)]
    explanation = _explanation(stored.task, outcome.rule, item, standing, 0, answers)
    rivals = [
        conflict.rival.answer for conflict in outcome.conflicts if conflict.item.index == index
    ]
    explanation = replace(explanation, history=decisions.history(tx, stored, index), rivals=rivals)
    if own is None:
        return explanation, None
    others = [replace(rival, annotator=f"{rival.annotator} (other copy)") for rival in rivals]
    return explanation, Disputes(stored, item, [*answers, *others], own, standing.value_of(0))


def disputes_in(tx: Tx, outcome: Outcome, item: Item) -> Disputes:
    explanation, disputes = examine(tx, outcome, item)
    if disputes is None:
        raise InputError(
            "no_parts",
            "The task {task!r} is decided item by item, with {action.gold_decide}.",
            task=outcome.stored.task.name,
        )
    if explanation.basis is Basis.MARKED:
        raise InputError(
            "item_is_gray",
            "The whole item {item!r} is marked gray. Clear that first.",
            item=item.id,
        )
    return disputes


def explain_frozen(version: GoldVersion, item: Item) -> Explanation:
    if item.index >= len(version.standing):
        raise InputError(
            "item_after_version",
            "The item {item!r} came after the version {version!r}.",
            item=item.id,
            version=version.info.name,
        )
    votes = version.votes.where(version.votes.item == item.index).trimmed()
    answers = [
        Answer(version.task.name, item.index, votes.annotators[who], votes.values[value])
        for who, value in zip(votes.annotator.tolist(), votes.value.tolist(), strict=True)
    ]
    [frozen] = version.items.take([item.index])
    explanation = _explanation(
        version.task, version.rule, frozen, version.standing, item.index, answers
    )
    return replace(
        explanation, version=version.info.name, gray_regions=version.gray.get(item.index)
    )


def _explanation(
    task: Task, rule: Rule, item: Item, standing: Standing, index: int, answers: list[Answer]
) -> Explanation:
    basis = Basis(standing.basis[index])
    has_value = standing.best_value(index) is not None
    return Explanation(
        task,
        rule,
        item,
        basis,
        standing.references(index) if has_value else (),
        float(standing.confidence[index]) if has_value else None,
        standing.rulings.get(standing.ruling[index]),
        bool(standing.stale[index]),
        answers,
    )


@json_keys("item", "reason", "by", "value", "confidence", basis="basis.word")
class ListedItem(NamedTuple):
    item: str
    basis: Basis
    reason: str
    # A person, an imported file or a rule.
    by: str
    # The gold value or the proposal, for reading. None for a tie.
    value: str | None
    confidence: float | None


@json_keys("items", "notices")
@dataclass(frozen=True)
class ItemList(Result):
    """A list of items, such as the disputes or the gray zone."""

    name: str
    items: Sequence[ListedItem]
    notices: Sequence[Notice] = ()
    # The terminal shows every row without being asked.
    whole: bool = False

    @property
    def title(self) -> str:
        return f"{self.name}: {counted(len(self.items), 'item')}"

    def sections(self) -> Sequence[Section]:
        return [Section("", self._blocks)]

    def _blocks(self) -> list[Block]:
        if not self.items:
            return [Paragraph(f"{self.name}: no items.")]
        rows = [(e.item, e.reason, e.by, e.value or "", e.confidence) for e in self.items]
        columns = ("Item", "Reason", "By", "Best value", "Confidence")
        return [Table("", columns, rows, decimals=2, whole=self.whole)]


def listed_items(
    task: Task, rule: Rule, items: Items, standing: Standing, chosen: IntArray
) -> list[ListedItem]:
    kind, ids = kind_named(task.kind), items.ids
    texts = items.texts if kind.needs_text else None
    by_rule = f"rule {rule.name}"
    reasons = {basis: (basis, reason_for(basis, None)) for basis in Basis}
    columns = standing.basis, standing.ruling, standing.confidence
    listed = []
    for index, code, ruling_id, sure in zip(
        chosen.tolist(), *(column[chosen].tolist() for column in columns), strict=True
    ):
        (basis, reason), ruling = reasons[code], standing.rulings.get(ruling_id)
        value = standing.best_value(index)
        listed.append(
            ListedItem(
                ids[index],
                basis,
                reason_for(basis, ruling) if ruling else reason,
                ruling.by if ruling else by_rule,
                None if value is None else kind.describe(value, texts[index] if texts else None),
                None if value is None else sure,
            )
        )
    return listed
