"""How one item came to stand where it does."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from annotool.kinds import kind_named
from annotool.model.answers import Answer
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
from annotool.model.items import Item
from annotool.model.messages import shortened
from annotool.model.task import Task
from annotool.model.values import Value
from annotool.reports.blocks import Block, Paragraph, Section, Table
from annotool.reports.content import utc_time
from annotool.reports.result import Result
from annotool.storage import decisions, revisions
from annotool.storage.database import Tx
from annotool.workflow.gold.building import Outcome
from annotool.workflow.gold.wording import REASONS, ruling_json

_MAX_TEXT_LENGTH = 600


@dataclass(frozen=True)
class Explanation(Result):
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

    def sections(self) -> Sequence[Section]:
        return [Section("", self._blocks)]

    def _blocks(self) -> list[Block]:
        kind, text = kind_named(self.task.kind), self.item.text or ""
        lines = [shortened(text, _MAX_TEXT_LENGTH), self.verdict]
        if self.values:
            role = "Value" if self.basis.status is Status.GOLD else "Proposal"
            lines.append(f"{role}: {self._described(self.values)}")
        lines.append(f"Rule: {rule_in_words(self.rule)}")
        blocks: list[Block] = [Paragraph(line) for line in lines if line]
        for title, answers in ("Answers", self.answers), ("In the other copy", self.rivals):
            if answers:
                rows = [(a.annotator, kind.describe_answer(a, self.item.text)) for a in answers]
                blocks.append(Table(title, ("Annotator", "Answer"), rows, whole=True))
        if self.history:
            columns = ("When", "By", "Decision", "Reason")
            blocks.append(Table("Decisions", columns, list(map(self._past_row, self.history))))
        return blocks

    def _past_row(self, past: PastDecision) -> tuple[str, ...]:
        ruling, what = past.ruling, self._described(past.values) or "gray"
        return (
            utc_time(ruling.at),
            ruling.by,
            f"{what} (taken back)" if past.taken_back else what,
            ruling.reason,
        )

    def _described(self, values: Sequence[Value]) -> str:
        kind = kind_named(self.task.kind)
        return " / ".join(kind.describe(value, self.item.text) for value in values)

    def to_json(self) -> dict[str, Any]:
        shown = ("annotator", "value", "unsure", "note")
        return {
            "item": self.item.id,
            "task": self.task.name,
            "version": self.version,
            "status": self.basis.status.value,
            "basis": self.basis.word,
            "values": self.values,
            "confidence": self.confidence,
            "rule": asdict(self.rule),
            "ruling": self.ruling and ruling_json(self.ruling),
            "stale": self.stale,
            "answers": [{name: getattr(answer, name) for name in shown} for answer in self.answers],
            "history": [
                {**ruling_json(past.ruling), "values": past.values, "taken_back": past.taken_back}
                for past in self.history
            ],
        }


def explain_now(tx: Tx, outcome: Outcome, item: Item) -> Explanation:
    """Explain an item as it stands now. This is quick on a project of any size."""
    stored, index = outcome.stored, item.index
    decided = decisions.in_force_on(tx, stored, [index])
    standing = outcome.standing.only(index).under(replace(decided, item=decided.item - index))
    if further := decided.alternatives.get(index):
        standing = replace(standing, alternatives={0: further})
    said = (entry.answer for entry in revisions.of_item(tx, stored, index))
    answers = [answer for answer in said if answer.round == 1]
    explanation = _explanation(stored.task, outcome.rule, item, standing, 0, answers)
    rivals = [
        conflict.rival.answer for conflict in outcome.conflicts if conflict.item.index == index
    ]
    return replace(explanation, history=decisions.history(tx, stored, index), rivals=rivals)


def explain_frozen(version: GoldVersion, item: Item) -> Explanation:
    if item.index >= len(version.standing):
        raise InputError(
            "item_after_version",
            "The item {item!r} came after the version {version!r}.",
            item=item.id,
            version=version.info.name,
        )
    votes = version.votes
    answers = [
        Answer(
            version.task.name,
            item.index,
            votes.annotators[votes.annotator[row]],
            votes.values[votes.value[row]],
        )
        for row in np.flatnonzero(votes.item == item.index)
    ]
    [frozen] = version.items.take([item.index])
    explanation = _explanation(
        version.task, version.rule, frozen, version.standing, item.index, answers
    )
    return replace(explanation, version=version.info.name)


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
