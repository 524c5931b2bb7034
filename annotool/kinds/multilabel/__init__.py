"""Any number of labels per item."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from numbers import Real
from typing import TYPE_CHECKING, Any

from annotool.kinds.base import Form, Kind
from annotool.kinds.cells import entries_of, label_name, list_cell
from annotool.model.agreement_settings import AgreementSettings
from annotool.model.answers import Answers
from annotool.model.coded_tuples import CodedTuples
from annotool.model.errors import InputError
from annotool.model.messages import Message, translatable
from annotool.model.task import Task
from annotool.model.values import LabelSet

if TYPE_CHECKING:
    from annotool.kinds.agreement import Study
    from annotool.kinds.consensus import Consensus
    from annotool.kinds.scoring import Scoring

SEPARATOR = "|"


class MultilabelKind(Kind):
    name = "multilabel"
    title = "Several labels"
    description = translatable("Tick every label that applies, or none.")
    forms = (Form.LABELS, Form.LABEL)
    empty = ()

    def coerce(self, task: Task, raw: Any) -> LabelSet:
        if isinstance(raw, Real):
            return (label_name(raw),)
        entries = _split(raw) if isinstance(raw, str) else entries_of(raw, "labels")
        return tuple(sorted({label_name(entry) for entry in entries}))

    def to_cell(self, value: LabelSet) -> str:
        # An empty cell means no answer, so "none of them" needs the list form too.
        joined = SEPARATOR.join(value)
        return joined if value and _split(joined) == list(value) else list_cell(value)

    def labels_in(self, value: LabelSet) -> Iterable[str]:
        return value

    def relabel(self, value: LabelSet, names: Mapping[str, str]) -> LabelSet:
        return tuple(sorted({names[label] for label in value}))

    def vote_names(self, values: Sequence[LabelSet]) -> CodedTuples:
        return CodedTuples.of(values)

    def describe(self, value: LabelSet, text: str | None = None) -> str:
        return ", ".join(value) or str(Message("no_labels", translatable("none of the labels")))

    def study(self, votes: Answers, settings: AgreementSettings) -> Study:
        from annotool.kinds.multilabel.agreement import MultilabelStudy

        return MultilabelStudy(self, votes, settings)

    @property
    def consensus(self) -> Consensus:
        from annotool.kinds.multilabel.consensus import MultilabelConsensus

        return MultilabelConsensus()

    @property
    def scoring(self) -> Scoring:
        from annotool.kinds.multilabel.scoring import MultilabelScoring

        return MultilabelScoring(self)


def _split(cell: str) -> list[Any]:
    if cell.startswith("["):
        with suppress(InputError):
            return entries_of(cell, "labels")
    return [name for part in cell.split(SEPARATOR) if (name := part.strip())]
